package runtime

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const (
	// feedGrace is how long a feed is given to open, lest what is sent on it first be missed.
	// It is no longer because some servers send no headers until they have an event.
	feedGrace = time.Second
	// minReopenDelay keeps a server that hangs up after each event from spinning us.
	minReopenDelay = 50 * time.Millisecond
	// fruitlessRest is how long a feed that keeps closing with nothing to show is left alone.
	fruitlessRest = 30 * time.Second
)

var (
	errListenEnded = errors.New("the server ended the subscription")
	errNotGranted  = errors.New("the server does not offer these notifications")
)

// feeds are a link's long-lived streams of notifications: in the handshake era Streamable HTTP's GET,
// and in the stateless era a subscriptions/listen for the listings and one for each resource.
type feeds struct {
	mu      sync.Mutex
	running map[feedKey]*feed
	// resumeAt is when a successful call may restart the feeds that gave up, or 0 if none did.
	resumeAt atomic.Int64
}

// A feedKey names the general feed, or that of one resource.
type feedKey struct {
	general bool
	uri     string
}

type feed struct {
	stop context.CancelFunc
	// ready is closed when the feed first opens, or with err set when it will not.
	ready chan struct{}
	err   error
	once  sync.Once
	// awaited says that the feed has had its grace.
	awaited atomic.Bool
}

func (f *feed) settle(err error) {
	f.once.Do(func() {
		f.err = err
		close(f.ready)
	})
}

// refusal returns why the feed will not open, if that is known by now.
func (f *feed) refusal() error {
	select {
	case <-f.ready:
		return f.err
	default:
		return nil
	}
}

func (l *link) wantedFeeds() map[feedKey]bool {
	s, wanted := l.session, map[feedKey]bool{}
	general := s.listeners.listChanged.any()
	if l.terms().stateless {
		for _, uri := range s.subscriptions.uris() {
			wanted[feedKey{uri: uri}] = true
		}
	} else {
		_, hasStream := l.conn.(transport.SessionConn)
		general = hasStream && (s.awaitsNotifications() || s.listeners.log.any() || s.awaitsTaskProgress.Load() ||
			s.config.roots != nil || s.config.sampling != nil || s.config.elicitation != nil)
	}
	if general {
		wanted[feedKey{general: true}] = true
	}
	return wanted
}

// tuneFeeds starts the feeds that are wanted and stops the others. It returns the former.
func (l *link) tuneFeeds() map[feedKey]*feed {
	l.feeds.mu.Lock()
	defer l.feeds.mu.Unlock()
	wanted := l.wantedFeeds()
	maps.DeleteFunc(l.feeds.running, func(key feedKey, f *feed) bool {
		if !wanted[key] {
			f.stop()
		}
		return !wanted[key]
	})
	for key := range wanted {
		if l.feeds.running[key] == nil {
			ctx, stop := context.WithCancel(l.ctx)
			f := &feed{stop: stop, ready: make(chan struct{})}
			l.feeds.running[key] = f
			l.session.work.run(func() { l.keepOpen(ctx, key, f) })
		}
	}
	return maps.Clone(l.feeds.running)
}

// awaitFeeds is tuneFeeds with a short wait for the feeds to open.
func (l *link) awaitFeeds(ctx context.Context) {
	running := l.tuneFeeds()
	if len(running) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, feedGrace)
	defer cancel()
	for _, f := range running {
		if !f.awaited.Swap(true) {
			_ = l.session.await(ctx, untimed(), f.ready) // the session works without it
		}
	}
}

// resumeFeeds restarts the feeds that gave up, now that a call has shown the server to be back.
func (l *link) resumeFeeds() {
	if at := l.feeds.resumeAt.Load(); at != 0 && at <= int64(l.session.clock.now()) && l.feeds.resumeAt.CompareAndSwap(at, 0) {
		l.awaitFeeds(l.ctx)
		l.session.reportGap()
	}
}

// keepOpen reopens a feed each time that it ends, until that has been in vain too often.
func (l *link) keepOpen(ctx context.Context, key feedKey, f *feed) {
	s := l.session
	var opens atomic.Int32
	opened := func(resumed bool) {
		if f.settle(nil); opens.Add(1) > 1 && !resumed {
			s.reportGap()
		}
	}
	for failures := 0; ; failures++ {
		began, before := s.clock.now(), opens.Load()
		progressed, err := l.openFeed(ctx, key, opened)
		err, didOpen := l.mask(err), opens.Load() > before
		if ctx.Err() != nil {
			f.settle(l.mask(context.Cause(ctx)))
			return
		}
		if opens.Load() == 0 && refusesFeed(err) {
			f.settle(err)
			return
		}
		// A ping renews the session if it has expired. It goes by the current link, which this one may not be yet.
		if disowned(err) && !l.terms().stateless && l == s.current.Load() {
			_, _ = s.request(ctx, request{op: &operation{background: true}, method: methodPing})
		}
		if progressed || didOpen && s.clock.now()-began > steadyAfter {
			failures = 0
		}
		if failures >= s.config.maxRetries {
			f.settle(err)
			l.lapse(key, f, didOpen, err)
			return
		}
		_ = backoff.Sleep(ctx, max(backoff.Delay(failures), minReopenDelay))
	}
}

// refusesFeed reports whether the server does not offer the feed at all.
func refusesFeed(err error) bool {
	if refusal, ok := errors.AsType[*HTTPError](err); ok {
		// A 409 comes when the server has not yet noticed the last stream close.
		passing := []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}
		return refusal.StatusCode < 500 && !slices.Contains(passing, refusal.StatusCode)
	}
	_, refused := errors.AsType[*RPCError](err)
	return refused || errors.Is(err, errNotGranted)
}

// lapse gives up a feed until a call succeeds.
func (l *link) lapse(key feedKey, f *feed, fruitless bool, err error) {
	s := l.session
	f.stop()
	l.feeds.mu.Lock()
	if l.feeds.running[key] == f {
		delete(l.feeds.running, key)
	}
	l.feeds.mu.Unlock()
	at := s.clock.now()
	if fruitless {
		at += fruitlessRest
	}
	l.feeds.resumeAt.Store(int64(at))
	s.config.logger.Warn("mcp: notifications are off until a later call", "error", err)
}

// openFeed holds a feed open once, and reports whether anything arrived on it.
func (l *link) openFeed(ctx context.Context, key feedKey, opened func(resumed bool)) (bool, error) {
	if !l.terms().stateless {
		return l.conn.(transport.SessionConn).Listen(ctx, opened)
	}
	filter := `{"toolsListChanged":true,"resourcesListChanged":true,"promptsListChanged":true}`
	if !key.general {
		filter = fmt.Sprintf(`{"resourceSubscriptions":[%s]}`, wire.String(key.uri))
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var progressed atomic.Bool
	r := request{op: untimed(), method: methodListen, keepsAlive: true, params: []byte(`"notifications":` + filter)}
	r.onNotify = func(method string, params wire.Object) {
		switch {
		case method == methodCancelled:
			cancel(errListenEnded)
		case method != "notifications/subscriptions/acknowledged":
			progressed.Store(true)
			l.session.reportChange(method, params, key.uri)
		case grantsAny(params.Get("notifications")):
			opened(false)
		default:
			cancel(errNotGranted)
		}
	}
	_, _, err := l.roundTrip(ctx, r)
	if err == nil {
		err = errListenEnded
	}
	if cause := context.Cause(ctx); errors.Is(cause, errNotGranted) {
		err = cause
	}
	return progressed.Load(), err
}

func grantsAny(granted wire.Value) bool {
	for _, m := range granted.Object() {
		var uris []string
		if m.Value.Bool() || m.Value.Decode(&uris) == nil && len(uris) > 0 {
			return true
		}
	}
	return false
}
