package runtime

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
)

const (
	// feedGrace is how long a feed is given to open, lest what is sent on it first be missed.
	// It is no longer because some servers send no headers until they have an event.
	feedGrace = time.Second
	// minReopenDelay keeps a server that hangs up after each event from spinning us.
	minReopenDelay = 50 * time.Millisecond
	// emptyFeedRest is the wait before reopening a feed that keeps closing with nothing to show.
	emptyFeedRest = 30 * time.Second
	// handoverTime lets a feed deliver what is on its way, once the feed that replaces it is open.
	handoverTime = 10 * time.Millisecond
	// maxStreamTaken is how often in a row a server may say that a stream which we have closed is
	// still open. After that it will never notice, and only a new session can hear again.
	maxStreamTaken = 6
)

// feeds are a link's long-lived streams of notifications. In the handshake era that is Streamable
// HTTP's GET. In the stateless era they are subscriptions/listen requests: a general one for the
// listings, and others for resources, which resource_feeds.go arranges.
type feeds struct {
	mu sync.Mutex
	// running holds all the feeds in use, but none that is on trial.
	running map[*feed]bool
	general *feed
	byURI   map[string]*feed
	// unshared says that each resource keeps a request of its own: see resource_feeds.go.
	unshared bool
}

// A feed is one stream of notifications, which is reopened until it is stopped.
type feed struct {
	// uris are the resources that it is for, or nil for the general feed.
	uris []string
	// followed counts those that byURI still maps to it. The lock of feeds guards it.
	followed int
	// inherited says that no Subscribe waits for it. The same lock guards it.
	inherited bool
	stop      context.CancelFunc
	// ready is closed when the feed first opens, or with err set when it does not.
	ready chan struct{}
	err   error
	once  sync.Once

	// onTrial says that it is to replace others, and ends at its first failure.
	onTrial atomic.Bool
	// awaited says that it has had its grace, and late that it did not open in that time.
	awaited, late atomic.Bool
	isOpen        atomic.Bool
	// interrupt ends the current request, so that it is made again.
	interrupt atomic.Pointer[context.CancelFunc]
	// quietTicks counts the keep-alive ticks since it was last requested or brought anything.
	quietTicks atomic.Int64
	// suspect says that it may have died unnoticed, and exclusive that the server refused a second beside it.
	suspect, exclusive atomic.Bool
}

func (f *feed) isGeneral() bool { return f.uris == nil }

func (f *feed) settle(err error) {
	f.once.Do(func() {
		f.err = err
		close(f.ready)
	})
}

func (l *link) startFeed(uris []string, onTrial bool) *feed {
	ctx, stop := context.WithCancel(l.ctx)
	f := &feed{uris: uris, stop: stop, ready: make(chan struct{})}
	f.onTrial.Store(onTrial)
	l.session.work.run(func() {
		defer stop()
		err := l.keepOpen(ctx, f)
		f.settle(l.mask(err))
	})
	return f
}

// remove stops f. The caller holds the lock.
func (fs *feeds) remove(f *feed) {
	f.stop()
	delete(fs.running, f)
}

func (l *link) runningFeeds() []*feed {
	l.feeds.mu.Lock()
	defer l.feeds.mu.Unlock()
	return slices.Collect(maps.Keys(l.feeds.running))
}

func (l *link) hasOpenFeed() bool {
	return slices.ContainsFunc(l.runningFeeds(), func(f *feed) bool { return f.isOpen.Load() })
}

// tuneGeneralFeed starts the general feed if it is wanted, and else stops it. It returns the feed, or nil.
func (l *link) tuneGeneralFeed() *feed {
	fs := &l.feeds
	fs.mu.Lock()
	defer fs.mu.Unlock()
	wanted := l.era().wantsGeneralFeed(l)
	if wanted && fs.general == nil {
		fs.general = l.startFeed(nil, false)
		fs.running[fs.general] = true
	}
	if !wanted && fs.general != nil {
		fs.remove(fs.general)
		fs.general = nil
	}
	return fs.general
}

func (l *link) awaitGeneralFeed(ctx context.Context) {
	if f := l.tuneGeneralFeed(); f != nil {
		l.awaitFeeds(ctx, f)
	}
}

// awaitFeeds gives new feeds a short time to open. The session works without them.
func (l *link) awaitFeeds(ctx context.Context, feeds ...*feed) {
	ctx, cancel := context.WithTimeout(ctx, feedGrace)
	defer cancel()
	for _, f := range feeds {
		hadItsGrace := f.awaited.Swap(true)
		if hadItsGrace {
			continue
		}
		if err := l.session.await(ctx, untimed(), f.ready); err != nil {
			f.late.Store(true)
		}
	}
}

// keepOpen reopens a feed each time that it ends, until ctx ends or the server refuses it for good.
func (l *link) keepOpen(ctx context.Context, f *feed) error {
	s := l.session
	retried, everOpened := false, false
	streamTaken := 0 // how often in a row the server has said that the stream is open already
	for failures := 0; ; failures++ {
		began := s.clock.now()
		opened, progressed, err := l.holdOpen(ctx, f, retried, everOpened)
		retried = true
		everOpened = everOpened || opened
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case f.onTrial.Load() && !opened:
			return err
		case len(f.uris) > 1 && (isRPCError(err) || errors.Is(err, errNotGranted)):
			l.splitFeed(f)
			return err
		case !everOpened && refusesFeed(err):
			l.feedRefused(f, err)
			return err
		case isUnknownSession(err):
			l.pingWithin(defaultKeepAlive) // retires the link if the session is indeed gone
		}

		streamTaken++
		if !httplink.Status(err).StreamTaken() {
			streamTaken = 0
		}
		if streamTaken == maxStreamTaken && l.mayReplaceSession() {
			l.retire(err)
		}
		if progressed || (opened && s.clock.now()-began > steadyAfter) {
			failures = 0
		}
		if failures == s.config.maxRetries {
			f.settle(l.mask(err))
			s.config.logger.Warn("mcp: notifications are off until their stream reopens; still trying",
				"error", l.mask(err))
		}
		wait := max(retryDelay(failures, err), minReopenDelay)
		if opened && failures >= max(s.config.maxRetries, defaultMaxRetries) {
			wait = emptyFeedRest
		}
		_ = backoff.Sleep(ctx, wait) // the next try sees the end of ctx
	}
}

func (l *link) mayReplaceSession() bool {
	_, joined := l.sessionID()
	return !joined && l == l.session.current.Load() && l.session.awaitsNotifications()
}

// holdOpen makes one request for a feed, and holds it until it ends.
func (l *link) holdOpen(ctx context.Context, f *feed, retried, everOpened bool) (opened, progressed bool, err error) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	f.interrupt.Store(&interrupt)
	f.quietTicks.Store(0)
	progressed, err = l.era().openFeed(ctx, l, f, func(resumed bool) {
		wasOpen := f.isOpen.Swap(true)
		if wasOpen {
			return
		}
		f.suspect.Store(false)
		f.exclusive.Store(false)
		f.settle(nil)
		if everOpened && !resumed {
			l.session.reportReconnect()
		}
		if (retried || f.late.Load()) && !resumed {
			l.reportMissedOn(f)
		}
	})
	opened = f.isOpen.Swap(false)
	return opened, progressed, err
}

// reportMissedOn tells those who listen on f that anything may have changed.
func (l *link) reportMissedOn(f *feed) {
	if f.isGeneral() {
		l.session.reportMissedChanges()
	}
	for _, uri := range f.uris {
		l.session.reportUpdate(uri, uri)
	}
}

// refusesFeed reports whether the server does not offer the notifications at all.
func refusesFeed(err error) bool {
	if status := httplink.Status(err); status != 0 {
		return !status.Transient()
	}
	return isRPCError(err) || errors.Is(err, errNotGranted)
}

// replaceFeeds opens a feed for uris, and only then stops the old ones, so that nothing is missed.
// If the new one does not open, the old ones stay.
func (l *link) replaceFeeds(ctx context.Context, uris []string, old ...*feed) error {
	f := l.startFeed(uris, true)
	err := l.session.await(ctx, untimed(), f.ready)
	if err == nil {
		err = f.err
	}
	if err != nil {
		f.stop()
		return err
	}
	f.onTrial.Store(false)
	f.awaited.Store(true)
	_ = backoff.Sleep(ctx, handoverTime)

	fs := &l.feeds
	fs.mu.Lock()
	defer fs.mu.Unlock()
	// What was unsubscribed meanwhile is not taken over.
	if f.isGeneral() && fs.general == old[0] {
		fs.general = f
	}
	for _, uri := range uris {
		if slices.Contains(old, fs.byURI[uri]) {
			fs.byURI[uri] = f
			f.followed++
		}
	}
	for _, replaced := range old {
		fs.remove(replaced)
	}
	fs.running[f] = true
	if f != fs.general && f.followed == 0 {
		fs.remove(f)
	}
	return nil
}

// renewQuietFeeds runs at each keep-alive tick, and replaces the feeds that have long brought nothing.
func (l *link) renewQuietFeeds(timeout time.Duration) {
	for _, f := range l.runningFeeds() {
		quietTicks := f.quietTicks.Add(1)
		if quietTicks < renewalTicks {
			continue
		}
		f.quietTicks.Store(0)
		if f.isOpen.Load() {
			l.session.work.run(func() { l.renewFeed(f, timeout) })
		} else {
			l.reopenFeeds()
		}
	}
}

func (l *link) renewFeed(f *feed, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(l.ctx, timeout)
	defer cancel()
	err := l.replaceFeeds(ctx, f.uris, f)
	switch {
	case httplink.Status(err).StreamTaken():
		f.exclusive.Store(true)
	case errors.Is(err, context.DeadlineExceeded):
		l.reopenFeeds()
	case err == nil && (f.suspect.Load() || f.exclusive.Load()):
		// A server that allows one stream has accepted a second, so it had lost the first.
		l.reportMissedOn(f)
	}
}

// reopenFeeds gives up the connections that are idle or carry a feed, since they are probably dead.
func (l *link) reopenFeeds() {
	for _, f := range l.runningFeeds() {
		if interrupt := f.interrupt.Load(); interrupt != nil {
			(*interrupt)()
		}
	}
	l.closeIdleConnections()
}

// noteGeneralFeedActive is called for a message that came outside any request.
func (l *link) noteGeneralFeedActive() {
	l.feeds.mu.Lock()
	defer l.feeds.mu.Unlock()
	if l.feeds.general != nil {
		l.feeds.general.quietTicks.Store(0)
	}
}
