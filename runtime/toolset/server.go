package toolset

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

// relistTimeout keeps one silent server from holding up an agent's turn.
const relistTimeout = 10 * time.Second

// server is one member of a set.
type server struct {
	name string

	started chan struct{} // closed once session or err is set
	session *runtime.Session
	err     error

	// A change only marks the listing stale. Some servers announce one for each
	// listing, and would keep an eager client busy for ever.
	stale   atomic.Bool
	turn    chan struct{} // held while listing
	listing atomic.Pointer[listing]
}

// listing is what a server offered when last asked. It never changes.
type listing struct {
	server  string
	session *runtime.Session
	tools   []runtime.Tool
	err     error // why tools may be out of date
}

func newServer(name string) *server {
	return &server{name: name, started: make(chan struct{}), turn: make(chan struct{}, 1)}
}

func (s *server) start(ctx context.Context, transport runtime.Transport, err error, opts []runtime.Option) {
	defer close(s.started)
	if s.err = err; err != nil {
		return
	}
	if s.session, s.err = runtime.Connect(ctx, transport, opts...); s.err != nil {
		return
	}
	s.session.OnListChanged(func(list runtime.List) {
		if list == runtime.ListTools {
			s.stale.Store(true)
		}
	})
	s.session.OnReconnect(func() { s.stale.Store(true) })
	s.stale.Store(true)
	s.refresh(ctx)
}

func (s *server) ready() bool {
	select {
	case <-s.started:
		return s.err == nil
	default:
		return false
	}
}

func (s *server) await(ctx context.Context) (*runtime.Session, error) {
	select {
	case <-s.started:
	case <-ctx.Done():
	}
	select {
	case <-s.started:
		return s.session, s.err
	default:
		return nil, fmt.Errorf("still starting: %w", context.Cause(ctx))
	}
}

// health reports what is wrong with a server that has connected.
func (s *server) health() error {
	if err := s.session.Err(); err != nil {
		return err
	}
	if l := s.listing.Load(); l != nil {
		return l.err
	}
	return nil
}

func (s *server) refresh(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, relistTimeout)
	defer cancel()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		if s.listing.Load() == nil {
			s.listing.Store(&listing{server: s.name, session: s.session, err: context.Cause(ctx)})
		}
		return
	}
	next := &listing{server: s.name, session: s.session, err: s.session.Err()}
	if next.err != nil {
		s.listing.Store(next) // the session has ended, and its tools with it
		return
	}
	if !s.stale.Swap(false) {
		return
	}
	for tool, err := range s.session.Tools(ctx) {
		if err != nil {
			next.tools, next.err = nil, fmt.Errorf("listing tools: %w", err)
			if last := s.listing.Load(); last != nil {
				next.tools = last.tools
			}
			s.stale.Store(true)
			break
		}
		next.tools = append(next.tools, tool)
	}
	s.listing.Store(next)
}

func (s *server) close() error {
	<-s.started
	if s.session == nil {
		return nil
	}
	return s.session.Close()
}
