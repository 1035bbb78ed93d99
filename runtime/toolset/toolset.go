// Package toolset gives an agent the tools of many servers as one list.
//
// [Start] connects to the servers in parallel. [Set.Tools] lists what they
// offer under names that model providers accept, and [Set.Call] routes a
// model's call back. A server that fails is reported, and the others go on.
// [AnthropicResult] and its kin turn what a call returns into the model's next message.
package toolset

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcpgen/mcpgen/runtime"
)

// A Source names servers and says how to reach each. [Servers] is one, and so
// is a file loaded by the config package.
type Source interface {
	Names() []string
	Transport(name string) (runtime.Transport, error)
}

// Servers is a [Source] written in Go: transports by server name.
type Servers map[string]runtime.Transport

// Names returns the names of the servers, sorted.
func (s Servers) Names() []string { return slices.Sorted(maps.Keys(s)) }

// Transport returns the transport of the server called name.
func (s Servers) Transport(name string) (runtime.Transport, error) {
	if s[name] == nil {
		return nil, errors.New("it has no transport")
	}
	return s[name], nil
}

// Callers are servers that are already connected, by name. Each must be a [runtime.ToolLister], or wrap one.
type Callers map[string]runtime.Caller

// A Set holds the tools of several servers. It is safe for concurrent use.
type Set struct {
	servers []*server
	cancel  context.CancelFunc
	closed  atomic.Bool
	// index is the last one built, and is used again for the same listings.
	index atomic.Pointer[index]
}

// Start begins to connect to every server of source, and returns at once. Each
// session gets opts. ctx bounds the connecting, not the life of the set, which
// lasts until [Set.Close].
func Start(ctx context.Context, source Source, opts ...runtime.Option) *Set {
	ctx, set := newSet(ctx, source.Names())
	for _, s := range set.servers {
		transport, err := source.Transport(s.name)
		go s.start(ctx, func() (runtime.Caller, error) {
			if err != nil {
				return nil, err
			}
			// An interceptor, so that calls through [Set.Session] carry the name too.
			naming := runtime.WithInterceptor(s.naming)
			s.owned, err = runtime.Connect(ctx, transport, slices.Concat([]runtime.Option{naming}, opts)...)
			return s.owned, err
		})
	}
	return set
}

// New is like [Start] for Callers that you already have, such as sessions with options of their own
// or sessions of the official SDK. It puts the interceptors around each. [Set.Close] closes none of them.
func New(ctx context.Context, callers Callers, interceptors ...runtime.Interceptor) *Set {
	ctx, set := newSet(ctx, slices.Sorted(maps.Keys(callers)))
	for _, s := range set.servers {
		caller := s.naming(runtime.Intercept(callers[s.name], interceptors...))
		go s.start(ctx, func() (runtime.Caller, error) { return caller, nil })
	}
	return set
}

func newSet(ctx context.Context, names []string) (context.Context, *Set) {
	ctx, cancel := context.WithCancel(ctx)
	set := &Set{cancel: cancel}
	for _, name := range names {
		set.servers = append(set.servers, &server{name: name, started: make(chan struct{})})
	}
	return ctx, set
}

// Wait blocks until every server is ready or has failed, or ctx ends. It
// returns nil if all is well, and otherwise joins a [*ServerError] for each
// server that is not ready and a [*CollisionError] for each contested name.
// The set is usable either way. Call it again at any time for a new report.
func (set *Set) Wait(ctx context.Context) error {
	var problems []error
	for _, s := range set.servers {
		err := s.await(ctx)
		if err == nil {
			err = s.health()
		}
		if err != nil {
			problems = append(problems, &ServerError{Server: s.name, Err: err})
		}
	}
	problems = append(problems, set.latest().collisionErrors()...)
	return errors.Join(problems...)
}

// Caller waits for one server and returns it, for a generated client or for resources and prompts.
// Its calls pass the set's interceptors, which see the server's name.
func (set *Set) Caller(ctx context.Context, name string) (runtime.Caller, error) {
	i := slices.IndexFunc(set.servers, func(s *server) bool { return s.name == name })
	if i < 0 {
		return nil, &ServerError{Server: name, Err: errors.New("the set has no such server")}
	}
	if err := set.servers[i].await(ctx); err != nil {
		return nil, &ServerError{Server: name, Err: err}
	}
	return set.servers[i].caller, nil
}

// Session is like [Set.Caller], but returns the server's session itself, for subscriptions and the like.
func (set *Set) Session(ctx context.Context, name string) (*runtime.Session, error) {
	caller, err := set.Caller(ctx, name)
	if err != nil {
		return nil, err
	}
	session := runtime.SessionOf(caller)
	if session == nil {
		return nil, &ServerError{Server: name, Err: errors.New("it has no session; use Set.Caller")}
	}
	return session, nil
}

// Tools returns the tools of the servers that are ready, sorted by name. Call it before each turn:
// it asks again each server whose list has changed or expired, or is private to another caller.
// A session that does not answer within ten seconds keeps its last list, unless that may be
// another caller's, and [Set.Wait] reports it.
//
// If a user's credentials are in [runtime.WithHeader], give that option here and to [Set.Call].
func (set *Set) Tools(ctx context.Context, opts ...runtime.CallOption) Tools {
	return slices.Clone(set.refresh(ctx, opts, func(*server) bool { return true }).tools)
}

// Call runs the tool that [Set.Tools], or an export of it, lists under name. args is the model's
// JSON object; empty means none. It is sent as it is, except that a property which the export
// renamed gets its own name back. It waits for the tool's server if that is still starting.
// As with any call, a tool's own failure is a [*runtime.ToolError]; a name that is not
// listed gives [runtime.ErrUnknownTool].
func (set *Set) Call(
	ctx context.Context, name string, args json.RawMessage, opts ...runtime.CallOption,
) (*runtime.ToolResult, error) {
	args = bytes.TrimSpace(args)
	if len(args) == 0 || string(args) == "null" {
		args = json.RawMessage("{}")
	}
	if args[0] != '{' || !json.Valid(args) {
		return nil, fmt.Errorf("the arguments for %q are not a JSON object", name)
	}
	route, err := set.route(ctx, name, opts)
	if err != nil {
		return nil, err
	}
	if aliases := route.tool.schema().aliases; len(aliases) > 0 {
		args = restoreNames(args, aliases)
	}
	return route.listing.server.caller.CallTool(ctx, route.tool.Definition.Name, args, opts...)
}

// Close stops any connecting and closes every session that [Start] made, in parallel.
func (set *Set) Close() error {
	set.closed.Store(true)
	set.cancel()

	problems := make([]error, len(set.servers))
	var wg sync.WaitGroup
	for i, s := range set.servers {
		wg.Go(func() {
			if err := s.close(); err != nil {
				problems[i] = &ServerError{Server: s.name, Err: err}
			}
		})
	}
	wg.Wait()
	return errors.Join(problems...)
}

// ready returns the servers that can be called.
func (set *Set) ready() []*server {
	return slices.DeleteFunc(slices.Clone(set.servers), func(s *server) bool { return set.closed.Load() || !s.ready() })
}

// refresh asks the chosen servers what they offer the caller of ctx and opts, and returns the index.
func (set *Set) refresh(ctx context.Context, opts []runtime.CallOption, chosen func(*server) bool) *index {
	servers := set.ready()
	listings := make([]*listing, len(servers))
	var wg sync.WaitGroup
	for i, s := range servers {
		listings[i] = s.latest.Load()
		if chosen(s) {
			wg.Go(func() { listings[i] = s.list(ctx, opts) })
		}
	}
	wg.Wait()
	return set.indexOf(listings)
}

// latest returns the index of what the servers last offered any caller.
func (set *Set) latest() *index {
	var listings []*listing
	for _, s := range set.ready() {
		listings = append(listings, s.latest.Load())
	}
	return set.indexOf(listings)
}

func (set *Set) indexOf(listings []*listing) *index {
	x := set.index.Load()
	if x == nil || !slices.Equal(x.listings, listings) {
		x = newIndex(listings)
		set.index.Store(x)
	}
	return x
}

// route finds a tool in the latest listings. If those cannot settle it, it asks again, but only
// a server that could have the tool: the call's options may hold credentials that are for no other.
func (set *Set) route(ctx context.Context, name string, opts []runtime.CallOption) (route, error) {
	couldHaveIt := func(s *server) bool { return couldName(s.name, name) }
	x := set.latest()
	if routes := x.routes[name]; len(routes) != 1 || routes[0].listing.privateFrom(opts) {
		for _, s := range set.servers {
			if couldHaveIt(s) {
				_ = s.await(ctx) // one that fails to start has no tools, and Wait says why
			}
		}
		x = set.refresh(ctx, opts, couldHaveIt)
	}

	switch routes := x.routes[name]; {
	case set.closed.Load():
		return route{}, runtime.ErrClosed
	case len(routes) == 1:
		return routes[0], nil
	case len(routes) > 1:
		return route{}, x.collision(name)
	}
	err := fmt.Errorf("%w: %q", runtime.ErrUnknownTool, name)
	for _, l := range x.listings {
		if l.err != nil && couldHaveIt(l.server) {
			err = fmt.Errorf("%w; %w", err, &ServerError{Server: l.server.name, Err: l.err})
		}
	}
	return route{}, err
}
