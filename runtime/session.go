package runtime

// The engine has four lifetimes. A Session lasts until Close. A link is one connection. An operation
// is one thing that the user asked for. A pendingRequest is one request of an operation.
//
// A call runs on its caller's goroutine, which encodes the request, sends it, waits and decodes the
// reply. The other goroutines are these:
//
//	a transport's reader  calls link.Receive, which hands a reply to its caller and queues the rest.
//	                      It never blocks and never runs the user's code.
//	the event queue       runs notification handlers, one at a time. It exists while there are any.
//	a server's request    has a goroutine of its own, so that a ping need not wait for a person.
//	a feed                holds one stream of notifications open, and reopens it.
//	a link's two          awaitEnd fails the pending requests and closes the connection when the
//	                      link breaks. The other ticks for keepalive.go.
//	an attempt            makes a new link. There is at most one, and all waiting calls share it.
//	                      While it detects the era, the probe runs beside it.
//	the watchdog          is a link's one timer, which fails the requests that have been silent too long.
//	stayConnected         starts attempts while a subscription waits and no call does.
//
// So when a child dies under a call and a subscription, its reader calls link.Closed, awaitEnd wakes
// the caller and starts stayConnected, and that starts an attempt. A new call joins this attempt.
// The attempt restores the subscription, publishes the link, and queues a change for the subscriber.
//
// No mutex is held across I/O or the user's code. A goroutine that holds one may take only those
// that stand further right:
//
//	feeds.mu, hostedTasks.mu  >  link.mu, Session.mu, eventQueue.mu  >  keyedHandlers.mu  >  the rest
//
// The rest (clock, group, handlers, inbound, toolCache) guard a few fields and take nothing. Two
// chanLocks are held across requests, and so come before every mutex: Session.subscribing and a
// tool cache entry's loading. Neither is taken under the other.

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/internal/attention"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
)

// How long Close waits for notices of cancellation to go out, for connections to close, and for
// handlers to return. With handlerTimeout again as slack for the connections, that is under 6 seconds.
const (
	cancellationsTimeout = 500 * time.Millisecond
	closeTimeout         = 4400 * time.Millisecond
	handlerTimeout       = 500 * time.Millisecond
)

// A Session is a client's conversation with one server, over as many connections as that takes.
// It is safe for concurrent use.
type Session struct {
	config *sessionConfig
	caller Caller
	clock  clock
	nextID atomic.Int64
	// toolFilter comes from RestrictTools.
	toolFilter toolFilter

	// ctx ends with the session, and its cause is Err.
	ctx context.Context
	end context.CancelCauseFunc

	// current is the last link that was established. It may have broken since.
	current atomic.Pointer[link]
	// Only one goroutine at a time connects, and it alone uses these four.
	transport  Transport
	skipProbe  bool          // the last link shook hands
	connectErr error         // why the last try failed
	retryAt    time.Duration // when that failure's Retry-After ends

	http   httplink.Session
	quirks quirks

	mu          sync.Mutex
	attempt     *attempt
	publishedAt time.Duration // when current was established
	shortRuns   int           // links in a row that broke soon after they were made
	closeErr    error
	detached    atomic.Bool

	// links are the goroutines that own connections, cancellations send what should go out before
	// those close, and work is everything else, the user's handlers included.
	links, cancellations, work group

	events    eventQueue
	listeners listeners
	tools     toolCache
	// subscriptions are the resources that the user follows, whatever becomes of a link.
	subscriptions keyedHandlers[string]
	// subscribing keeps a subscribe from overtaking the unsubscribe before it.
	subscribing chanLock
	// tracked maps a progress token to its *operation, for calls that outlive their request.
	tracked sync.Map
	// awaitsTaskProgress says that a handler has wanted such progress, which no request's stream carries.
	awaitsTaskProgress atomic.Bool
	// completions are told the id of each URL elicitation that ends. They run on the reader.
	completions handlers[string]
}

// Connect reaches the server and agrees on a protocol version.
// The context bounds the connecting, not the session's life: call [Session.Close] to end that.
func Connect(ctx context.Context, t Transport, opts ...Option) (*Session, error) {
	config, err := newSessionConfig(opts)
	if err != nil {
		return nil, err
	}
	if t == nil {
		return nil, errors.New("the transport is nil; make one with Stdio, URL or their kin")
	}
	s := newSession(t, config)
	s.observeSession(ctx)
	ctx = attention.With(ctx, s.clock.pause)
	var l *link
	err = s.repeatWhileRateLimited(ctx, config.connectTimeout, func() (err error) {
		l, err = s.establish(ctx)
		return err
	})
	if err != nil {
		s.end(err)
		_ = s.Close()
		return nil, fmt.Errorf("connecting: %w", err)
	}
	s.publish(l)
	// Only now can an interceptor's constructor use the session.
	s.caller = chain(engine{s}, s, config.interceptors)
	return s, nil
}

func newSession(t Transport, config *sessionConfig) *Session {
	s := &Session{config: config, clock: clock{start: time.Now()}, subscribing: newChanLock()}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	s.transport, s.toolFilter = unrestrict(t)
	s.caller = engine{s}
	s.http.KeepAlive = config.keepAlive
	s.events.session = s
	s.tools.plain.loading = newChanLock()
	s.listeners.adopt(config)
	return s
}

// ProtocolVersion returns the revision of the protocol in use.
func (s *Session) ProtocolVersion() string { return s.current.Load().terms().version }

// ServerInfo returns how the server names itself.
func (s *Session) ServerInfo() Implementation { return s.current.Load().terms().server }

// Capabilities returns the features that the server declares.
func (s *Session) Capabilities() Capabilities { return s.current.Load().terms().capabilities }

// Instructions returns the server's advice on how to use it, meant for a model.
func (s *Session) Instructions() string { return s.current.Load().terms().instructions }

// ID returns the server's id for this session, for [WithSessionID]. It is empty unless the
// transport is Streamable HTTP and the server keeps sessions. Guard it like a credential.
func (s *Session) ID() string {
	id, _ := s.current.Load().sessionID()
	return id
}

// Done is closed when the session has ended for good: it was closed, or its link broke and may not be replaced.
func (s *Session) Done() <-chan struct{} { return s.ctx.Done() }

// Err returns nil until [Session.Done] is closed, and then why: [ErrClosed], or what broke the link.
func (s *Session) Err() error { return context.Cause(s.ctx) }

// Close fails pending calls with [ErrClosed], ends the server's session or the child's whole
// process tree, and returns within 6 seconds. It may be called again, and from a handler.
func (s *Session) Close() error {
	s.cancellations.wait(cancellationsTimeout)
	s.end(ErrClosed)
	s.links.wait(closeTimeout + handlerTimeout)
	s.work.wait(handlerTimeout)
	s.events.abandon()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closeErr
}

// Detach is like [Session.Close], but leaves a Streamable HTTP server's session open for [WithSessionID].
func (s *Session) Detach() error {
	s.detached.Store(true)
	return s.Close()
}

// failure returns what the caller sees of an operation's error: no secret, and nothing that steers a terminal.
func (s *Session) failure(format string, args ...any) error {
	return s.current.Load().mask(fmt.Errorf(format, args...))
}

// A group counts goroutines. Unlike a sync.WaitGroup, it may grow while someone waits, and a wait is bounded.
type group struct {
	mu      sync.Mutex
	running int
	idle    chan struct{}
}

func (g *group) run(f func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running++
	if g.running == 1 {
		g.idle = make(chan struct{})
	}
	go func() {
		defer g.done()
		f()
	}()
}

func (g *group) done() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running--
	if g.running == 0 {
		close(g.idle)
	}
}

func (g *group) wait(limit time.Duration) {
	g.mu.Lock()
	idle := g.idle
	g.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-time.After(limit):
		}
	}
}
