package toolset

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/servername"
)

// listTimeout keeps one silent server from holding up an agent's turn.
const listTimeout = 10 * time.Second

// A server is one member of a set.
type server struct {
	name string

	started chan struct{} // closed once caller or err is set
	caller  runtime.Caller
	err     error
	// owned is the session that the set made and so must close, or nil.
	owned         *runtime.Session
	stopListening func()

	latest atomic.Pointer[listing]
}

// A listing is what a server offered when it was asked. It never changes.
type listing struct {
	server *server
	served []runtime.Tool
	tools  Tools
	scope  scope
	// err says why the tools are missing or out of date.
	err error
}

// A scope says whose tools a listing holds.
type scope int

const (
	scopeUnknown scope = iota // only a session says, and only if it could list
	scopePublic               // every caller's
	scopeSession              // those of the session's own credentials
	scopeCaller               // those of one call's credentials
)

// privateFrom reports whether the listing may be for other credentials than those of a call with opts.
func (l *listing) privateFrom(opts []runtime.CallOption) bool {
	return l.scope == scopeCaller || (l.scope == scopeSession && hasHeader(opts))
}

// standsIn reports whether the listing may be offered to a caller with opts, whose own listing has failed.
func (l *listing) standsIn(opts []runtime.CallOption) bool {
	return l != nil && l.scope != scopeUnknown && l.scope != scopeCaller && !hasHeader(opts)
}

// start connects, and lists the tools for the first time.
func (s *server) start(ctx context.Context, connect func() (runtime.Caller, error)) {
	defer close(s.started)
	s.caller, s.err = connect()
	if s.err != nil {
		return
	}
	if session := runtime.SessionOf(s.caller); session != nil {
		// A session asks to hear of changes only while it has a handler. Hearing of one marks its listing stale.
		s.stopListening = session.OnListChanged(func(runtime.List) {})
	}
	s.list(ctx, nil)
}

func (s *server) ready() bool {
	select {
	case <-s.started:
		return s.err == nil
	default:
		return false
	}
}

// await returns nil once the server has connected.
func (s *server) await(ctx context.Context) error {
	select {
	case <-s.started:
	case <-ctx.Done():
	}
	select {
	case <-s.started:
		return s.err
	default:
		return fmt.Errorf("still starting: %w", context.Cause(ctx))
	}
}

// ended returns why the server's session has ended for good, or nil.
func (s *server) ended() error {
	if session := runtime.SessionOf(s.caller); session != nil {
		return session.Err()
	}
	return nil
}

// health reports what is wrong with a server that has connected.
func (s *server) health() error {
	if err := s.ended(); err != nil {
		return err
	}
	return s.latest.Load().err
}

// list returns the server's tools for the caller of ctx and opts. While they are unchanged it returns
// the same listing, so that the set can keep its index and its respelled schemas.
func (s *server) list(ctx context.Context, opts []runtime.CallOption) *listing {
	last := s.latest.Load()
	next := s.fetch(ctx, opts)
	switch {
	case next.err == nil && last.sameAs(next):
		return last
	case next.err == nil:
		next.tools = s.offer(next.served)
	case last.standsIn(opts) && s.ended() == nil:
		next.tools, next.scope = last.tools, last.scope
	}
	s.latest.Store(next)
	return next
}

func (l *listing) sameAs(other *listing) bool {
	return l != nil && l.err == nil && l.scope == other.scope && reflect.DeepEqual(l.served, other.served)
}

// hasHeader reports whether a call may bring credentials of its own.
func hasHeader(opts []runtime.CallOption) bool {
	settings, _ := runtime.ReadCallOptions(opts...) // the request reports an invalid option
	return len(settings.Header) > 0
}

// fetch leaves it to a session to say when its list is stale, and asks any other Caller every time.
func (s *server) fetch(ctx context.Context, opts []runtime.CallOption) *listing {
	if err := s.ended(); err != nil {
		return &listing{server: s, err: err}
	}
	ctx, cancel := context.WithTimeout(servername.With(ctx, s.name), listTimeout)
	defer cancel()
	switch lister := runtime.ListerOf(s.caller).(type) {
	case nil:
		return &listing{server: s, err: runtime.ErrCannotList}
	case *runtime.Session:
		cached, err := lister.CachedTools(ctx, opts...)
		if err != nil {
			return &listing{server: s, err: err}
		}
		fetched := &listing{server: s, served: cached.Tools(), scope: scopePublic}
		if cached.PerCaller() || hasHeader(opts) {
			fetched.scope = scopeCaller
		} else if cached.Private() {
			fetched.scope = scopeSession
		}
		return fetched
	default:
		var served []runtime.Tool
		for tool, err := range lister.Tools(ctx) {
			if err != nil {
				return &listing{server: s, err: err}
			}
			served = append(served, tool)
		}
		return &listing{server: s, served: served}
	}
}

// offer names the tools that a model may see. Of a tool that is listed twice, it keeps the first.
func (s *server) offer(served []runtime.Tool) Tools {
	var tools Tools
	seen := map[string]bool{}
	for _, definition := range served {
		if !seen[definition.Name] && forModel(definition) {
			tools = append(tools, Tool{
				Name:       toolName(s.name, definition.Name),
				Server:     s.name,
				Definition: definition,
				cache:      newSchemaCache(definition.InputSchema),
			})
		}
		seen[definition.Name] = true
	}
	return tools
}

func (s *server) close() error {
	<-s.started
	if s.owned != nil {
		return s.owned.Close()
	}
	if s.stopListening != nil {
		s.stopListening()
	}
	return nil
}

// naming is the outermost interceptor of each server.
func (s *server) naming(next runtime.Caller) runtime.Caller { return named{next, s.name} }

// named tells the interceptors of each call which server it goes to.
type named struct {
	caller runtime.Caller
	server string
}

func (n named) Unwrap() runtime.Caller { return n.caller }

func (n named) CallTool(
	ctx context.Context, name string, args any, opts ...runtime.CallOption,
) (*runtime.ToolResult, error) {
	return n.caller.CallTool(servername.With(ctx, n.server), name, args, opts...)
}

func (n named) ReadResource(
	ctx context.Context, uri string, opts ...runtime.CallOption,
) (*runtime.ResourceResult, error) {
	return n.caller.ReadResource(servername.With(ctx, n.server), uri, opts...)
}

func (n named) GetPrompt(
	ctx context.Context, name string, args map[string]string, opts ...runtime.CallOption,
) (*runtime.PromptResult, error) {
	return n.caller.GetPrompt(servername.With(ctx, n.server), name, args, opts...)
}
