// Package toolset gives an agent the tools of many servers as one list.
//
// [Start] connects to the servers in parallel. [Set.Tools] lists what they
// offer under names that model providers accept, and [Set.Call] routes a
// model's call back. A server that fails is reported, and the others go on.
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

// A Set holds sessions with several servers. It is safe for concurrent use.
type Set struct {
	servers []*server
	cancel  context.CancelFunc

	mu     sync.Mutex
	index  index
	closed bool
}

// Start begins to connect to every server of source, and returns at once. Each
// session gets opts. ctx bounds the connecting, not the life of the set, which
// lasts until [Set.Close].
func Start(ctx context.Context, source Source, opts ...runtime.Option) *Set {
	ctx, cancel := context.WithCancel(ctx)
	set := &Set{cancel: cancel}
	for _, name := range source.Names() {
		set.servers = append(set.servers, newServer(name))
	}
	for _, s := range set.servers {
		transport, err := source.Transport(s.name)
		go s.start(ctx, transport, err, opts)
	}
	return set
}

// Wait blocks until every server is ready or has failed, or ctx ends. It
// returns nil if all is well, and otherwise joins a [*ServerError] for each
// server that is not ready and a [*CollisionError] for each contested name.
// The set is usable either way. Call it again at any time for a new report.
func (set *Set) Wait(ctx context.Context) error {
	var problems []error
	for _, s := range set.servers {
		_, err := s.await(ctx)
		if err == nil {
			err = s.health()
		}
		if err != nil {
			problems = append(problems, &ServerError{Server: s.name, Err: err})
		}
	}
	return errors.Join(append(problems, set.current().collisionErrors()...)...)
}

// Session waits for one server and returns its session, for a generated client
// or for resources and prompts. The set still owns it.
func (set *Set) Session(ctx context.Context, name string) (*runtime.Session, error) {
	i := slices.IndexFunc(set.servers, func(s *server) bool { return s.name == name })
	if i < 0 {
		return nil, &ServerError{Server: name, Err: errors.New("the set has no such server")}
	}
	session, err := set.servers[i].await(ctx)
	if err != nil {
		return nil, &ServerError{Server: name, Err: err}
	}
	return session, nil
}

// Tools returns the tools of the servers that are ready, sorted by name. It
// first asks again those that have announced a change or have restarted, so
// call it before each turn. A server that does not answer within ten seconds
// keeps its last list, and [Set.Wait] reports it.
func (set *Set) Tools(ctx context.Context) Tools {
	set.refresh(ctx)
	return slices.Clone(set.current().tools)
}

// Call runs the tool that [Set.Tools] lists under name. args is the model's
// JSON object, sent as it is; empty means none. As with any call, a tool's own
// failure is a [*runtime.ToolError]; a name that is not listed gives
// [runtime.ErrUnknownTool].
func (set *Set) Call(ctx context.Context, name string, args json.RawMessage, opts ...runtime.CallOption) (*runtime.ToolResult, error) {
	if args = bytes.TrimSpace(args); len(args) == 0 || string(args) == "null" {
		args = json.RawMessage("{}")
	}
	if args[0] != '{' || !json.Valid(args) {
		return nil, fmt.Errorf("the arguments for %q are not a JSON object", name)
	}
	route, err := set.route(name)
	if errors.Is(err, runtime.ErrUnknownTool) {
		set.refresh(ctx)
		route, err = set.route(name)
	}
	if err != nil {
		return nil, err
	}
	return route.session.CallTool(ctx, route.tool, args, opts...)
}

// Close stops any connecting and closes every session, in parallel.
func (set *Set) Close() error {
	set.mu.Lock()
	set.closed = true
	set.mu.Unlock()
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

func (set *Set) refresh(ctx context.Context) {
	var wg sync.WaitGroup
	for _, s := range set.servers {
		if s.ready() {
			wg.Go(func() { s.refresh(ctx) })
		}
	}
	wg.Wait()
}

// current returns the index of the servers' latest listings.
func (set *Set) current() index {
	set.mu.Lock()
	defer set.mu.Unlock()
	var listings []*listing
	for _, s := range set.servers {
		if l := s.listing.Load(); l != nil && !set.closed {
			listings = append(listings, l)
		}
	}
	if !slices.Equal(listings, set.index.listings) || set.closed {
		set.index = newIndex(listings)
		set.index.closed = set.closed
	}
	return set.index
}

func (set *Set) route(name string) (route, error) {
	index := set.current()
	switch routes := index.routes[name]; {
	case index.closed:
		return route{}, runtime.ErrClosed
	case len(routes) == 0:
		return route{}, fmt.Errorf("%w: %q", runtime.ErrUnknownTool, name)
	case len(routes) > 1:
		return route{}, index.collision(name)
	default:
		return routes[0], nil
	}
}
