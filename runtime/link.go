package runtime

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/internal/attention"
	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// abandonTimeout replaces closeTimeout for a server that agreed no terms, and so has nothing to save.
const abandonTimeout = time.Second

// maxLogged is how many characters of a message the traffic log shows.
const maxLogged = 4000

// A link is one connection, and the state that ends with it.
type link struct {
	session *Session
	// ctx ends when the link breaks, and its cause says why.
	ctx  context.Context
	fail context.CancelCauseFunc
	// conn and profile are set once dialled is closed.
	conn            transport.Conn
	profile         transport.Profile
	dialled, closed chan struct{}
	agreed          atomic.Pointer[terms]
	// retired says that the server has forgotten the session. The link takes no more
	// requests, and lasts until those in flight have learned their own fate.
	retired atomic.Bool
	// served says that the link has carried a call, and so is not part of a crash loop.
	served atomic.Bool
	// replacing says that a goroutine is trying to replace the link, now that it has broken.
	replacing atomic.Bool
	// setup, if not nil, is closed once the server has been told of the latest handler.
	setup atomic.Pointer[chan struct{}]
	// lastUnparsed is the last thing received that made no sense, kept to explain a timeout.
	lastUnparsed atomic.Pointer[string]

	mu      sync.Mutex
	pending map[int64]*pendingRequest
	// activeCalls counts the requests in flight, apart from those that only keep the session connected.
	activeCalls  int
	lastSequence int64
	keepAlive    keepAlive
	watchdog     *time.Timer
	alarm        time.Duration // when the watchdog is due, or 0

	inbound   inbound
	answering chan struct{}
	hosted    hostedTasks
	feeds     feeds
}

var errSuperseded = errors.New("the connection was replaced")

func (s *Session) dial(ctx context.Context, t Transport) (*link, error) {
	l := &link{
		session:   s,
		dialled:   make(chan struct{}),
		closed:    make(chan struct{}),
		pending:   map[int64]*pendingRequest{},
		answering: make(chan struct{}, maxAnswering),
		feeds:     feeds{running: map[*feed]bool{}, byURI: map[string]*feed{}},
	}
	l.ctx, l.fail = context.WithCancelCause(s.ctx)
	l.agreed.Store(noTerms)
	conn, err := t.Dial(httplink.WithSession(ctx, &s.http), l)
	if err != nil {
		l.fail(err)
		// A socket can reach the deadline that it took from ctx a moment before ctx does.
		if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
			<-ctx.Done()
		}
		if ctx.Err() != nil && !isCredentialsError(err) {
			return nil, fmt.Errorf("the connection was not made: %w", contextError(ctx))
		}
		return nil, err
	}
	l.conn = conn
	if profiler, ok := conn.(transport.Profiler); ok {
		l.profile = profiler.Profile()
	}
	l.feeds.unshared = !l.profile.Exchanges
	close(l.dialled)
	s.links.run(l.awaitEnd)
	return l, nil
}

// Closed implements [transport.Receiver].
func (l *link) Closed(err error) {
	if err == nil {
		err = errors.New("the connection closed")
	}
	l.fail(err)
}

// awaitEnd fails the pending requests when the link breaks, and releases the connection.
func (l *link) awaitEnd() {
	<-l.ctx.Done()
	s, cause := l.session, context.Cause(l.ctx)
	l.mu.Lock()
	for _, p := range l.pending {
		p.cancel(cause)
	}
	if l.watchdog != nil {
		l.watchdog.Stop()
	}
	l.mu.Unlock()
	s.linkEnded(l)

	if kept, ok := l.conn.(transport.SessionConn); ok {
		_, joined := kept.SessionID()
		failedToJoin := joined && l != s.current.Load() // which must not end the session for its owner
		if s.detached.Load() || l.retired.Load() || failedToJoin {
			kept.Detach()
		}
	}
	limit := closeTimeout
	if l.terms() == noTerms {
		limit = abandonTimeout
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	if err := l.conn.Close(ctx); err != nil {
		s.mu.Lock()
		s.closeErr = l.mask(err)
		s.mu.Unlock()
	}
	if errors.Is(cause, errDeadLink) {
		l.closeIdleConnections() // the user's own client would offer them to the next link
	}
	close(l.closed)
}

// abandon breaks the link and waits until its connection is released.
func (l *link) abandon(cause error) {
	l.fail(cause)
	<-l.closed
}

func (l *link) usable() bool { return l.ctx.Err() == nil && !l.retired.Load() }

func (l *link) endCause() error {
	if l.retired.Load() {
		return ErrSessionExpired
	}
	return context.Cause(l.ctx)
}

func (l *link) sessionID() (id string, joined bool) {
	if kept, ok := l.conn.(transport.SessionConn); ok {
		return kept.SessionID()
	}
	return "", false
}

// send sends a notification or a response.
func (l *link) send(ctx context.Context, method string, data []byte) error {
	select {
	case <-l.dialled:
	case <-l.ctx.Done():
		return l.mask(context.Cause(l.ctx))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.ctx, cancel)()
	t := l.terms()
	m := &transport.Message{Data: data, Method: method, Version: t.version, Stateless: t.era.isStateless()}
	m.Header = t.era.header(l, request{op: new(operation), method: method})
	err := l.session.repeatWhileRateLimited(ctx, l.session.config.connectTimeout, func() error {
		l.trace("mcp: sent", data)
		return l.conn.Send(attention.With(ctx, nil), m)
	})
	if err != nil && l.ctx.Err() != nil {
		err = context.Cause(l.ctx)
	}
	return l.mask(err)
}

// notify sends a notification, whose params are the given members, if any.
func (l *link) notify(ctx context.Context, method string, params []byte) error {
	data := fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"%s"}`, method)
	if params != nil {
		data = fmt.Appendf(data[:len(data)-1], `,"params":{%s}}`, params)
	}
	return l.send(ctx, method, data)
}

// redact masks the connection's secrets in text. Until they are known, nothing is safe to show.
func (l *link) redact(text string) string {
	select {
	case <-l.dialled:
	default:
		return ""
	}
	if l.profile.Redact == nil {
		return text
	}
	return l.profile.Redact(text)
}

// mask returns err with a message that holds no secret and cannot steer a terminal.
func (l *link) mask(err error) error {
	if err == nil {
		return nil
	}
	if safe := plaintext.Block(l.redact(err.Error())); safe != err.Error() && safe != "" {
		return transport.Mark(errors.New(safe), err)
	}
	return err
}

func (l *link) trace(event string, data []byte) {
	if config := l.session.config; config.logTraffic && config.logger.Enabled(l.ctx, slog.LevelDebug) {
		config.logger.Debug(event, "message", l.excerpt(data, maxLogged))
	}
}

// excerpt masks before it cuts, so that no secret is split out of recognition.
func (l *link) excerpt(data []byte, limit int) string {
	return plaintext.Excerpt(l.redact(string(data[:min(len(data), 4*limit+32<<10)])), limit)
}

// noteUnparsed remembers something that the server sent and that was of no use.
func (l *link) noteUnparsed(what string, data []byte) {
	note := fmt.Sprintf("%s: %s", what, l.excerpt(data, 200))
	l.lastUnparsed.Store(&note)
}

// explainSilence adds to a timeout whatever the server did say.
func (l *link) explainSilence(err error) error {
	if unparsed := l.lastUnparsed.Load(); unparsed != nil {
		err = fmt.Errorf("%w; it sent %s", err, *unparsed)
	}
	if l.profile.Stderr != nil {
		if tail := strings.TrimSpace(l.profile.Stderr()); tail != "" {
			err = fmt.Errorf("%w; its stderr ends:\n%s", err, tail)
		}
	}
	return err
}
