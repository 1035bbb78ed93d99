package runtime

// This file finds links that have died in silence, as behind a proxy that has stopped forwarding.
//
// A link that has been quiet for the keep-alive interval is pinged, and one that stays quiet is
// given up. Two kinds of healthy server look the same, and must not be dropped.
//
// One ignores pings. So silence counts only against a kind of ping that this link has answered
// before. Otherwise the next kind is tried: the WebSocket's own, then the protocol's, and last the
// first page of a listing that the server has declared.
//
// The other does one thing at a time, and reads nothing while a tool runs. So silence does not count
// while a call sent ahead of the ping is pending, unless the server has already answered a ping sent
// after that call. Say a tool blocks for two minutes. A ping goes out behind it, stays unanswered,
// and nothing happens. But a call on an idle WebSocket has a ping sent ahead of it, which a live
// server reads first. If that one stays unanswered, the link was dead before the call.
//
// On Streamable HTTP each request has a connection of its own, so no link is given up. There the
// streams of notifications are watched instead: see watchFeeds.
//
// Time is counted in ticks of a goroutine, so that a suspended process blames nobody when it wakes.

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// The waits, in ticks. With the default interval a tick is one second.
const (
	intervalTicks = 15
	// busyTicks is how long a ping may go unanswered while calls would be lost with the link.
	busyTicks = 3 * intervalTicks
	// childTicks is the same for a child process, which cannot be half open, and is killed if given up.
	childTicks = 20 * intervalTicks
	// listingTicks is the interval for a server that answers only listings, since those cost it more.
	listingTicks = 8 * intervalTicks
	// renewalTicks is how long a feed on Streamable HTTP may be quiet before it is replaced.
	renewalTicks = 6 * intervalTicks
)

// idleBeforeCall is how long a WebSocket must have carried no call for the next to have a ping ahead of it.
const idleBeforeCall = 100 * time.Millisecond

var errDeadLink = errors.New("the connection is dead: the server has stopped answering pings")

// A pingKind is a way to ask for a sign of life. They are in the order in which they are tried.
type pingKind int

const (
	framePing pingKind = iota
	protocolPing
	listingPing
	noPing
)

// keepAlive is a link's record of signs of life. The link's lock guards all but received.
type keepAlive struct {
	// received counts the messages from the server, and counted is its value at the last tick.
	received atomic.Int64
	counted  int64
	// quietTicks counts those since the last message or answered ping.
	quietTicks int

	// pinger is nil unless the transport has pings of its own.
	pinger transport.Pinger
	kind   pingKind
	// proven says that the server has answered a ping of this kind.
	proven bool
	// ping is the one that awaits its answer, or nil.
	ping *ping
	// readUpTo is the sequence number of the last call that the server has read past, as the answer
	// to a later ping has shown.
	readUpTo   int64
	lastCallAt time.Duration
}

type ping struct {
	answered <-chan struct{}
	stop     context.CancelFunc
	// By sequence number, the calls up to lastRegistered may have gone ahead of it, and those up
	// to lastWritten certainly have.
	lastRegistered, lastWritten int64
	// received is how many messages had come when it was sent.
	received int64
	// ticks counts those since it was sent.
	ticks int
}

func (l *link) startKeepAlive() {
	interval := l.session.config.keepAlive
	if interval <= 0 {
		return
	}
	tick := max(interval/intervalTicks, time.Millisecond)
	if l.profile.Exchanges {
		l.session.work.run(func() { l.watchFeeds(tick) })
		return
	}
	l.mu.Lock()
	k := &l.keepAlive
	k.pinger, _ = l.conn.(transport.Pinger)
	if k.pinger != nil {
		l.sendPing() // to learn, while the link is known to work, whether the server answers them
	} else {
		k.kind = protocolPing
	}
	l.mu.Unlock()
	l.session.work.run(func() {
		for backoff.Sleep(l.ctx, tick) == nil {
			l.checkAlive()
		}
	})
}

// checkAlive runs at each tick, and fails the link if it is dead.
func (l *link) checkAlive() {
	listening := l.session.awaitsNotifications()
	l.mu.Lock()
	defer l.mu.Unlock()
	k := &l.keepAlive
	k.quietTicks++
	if received := k.received.Load(); received != k.counted {
		k.counted, k.quietTicks = received, 0
	}
	k.collectAnswer()
	p := k.ping
	if p == nil {
		if l.isPingDue(listening) {
			l.sendPing()
		}
		return
	}

	p.ticks++
	switch {
	case p.ticks < intervalTicks:
	case p.received != k.counted: // other messages have shown that the link lives
		k.dropPing()
	case l.mayBeBusy(p):
		p.ticks = 0
	case !k.proven && k.kind != listingPing:
		k.dropPing()
		k.kind++
	case p.ticks >= l.deadAfter():
		l.fail(errDeadLink)
	}
}

func (l *link) isPingDue(listening bool) bool {
	k := &l.keepAlive
	if k.kind == framePing {
		// A ping soon after a call finds out whether the server reads on while it works.
		return k.quietTicks >= intervalTicks || l.hasPendingCall(k.readUpTo, l.lastSequence)
	}
	// Requests are sent only while something waits. A child's death is seen without them.
	callWaits := l.activeCalls > 0 && !l.isChild()
	if k.kind == noPing || (!listening && !callWaits) {
		return false
	}
	if k.kind == listingPing && k.proven {
		return k.quietTicks >= listingTicks
	}
	return k.quietTicks >= intervalTicks
}

// mayBeBusy reports whether the server may be held up by a call that went ahead of p.
func (l *link) mayBeBusy(p *ping) bool {
	return l.hasPendingCall(l.keepAlive.readUpTo, p.lastRegistered)
}

// hasPendingCall reports whether one is pending whose sequence number is above after and at most upTo.
func (l *link) hasPendingCall(after, upTo int64) bool {
	for _, p := range l.pending {
		if !p.keepsAlive && p.sequence > after && p.sequence <= upTo {
			return true
		}
	}
	return false
}

// lastWritten returns the sequence number up to which every pending call has been written.
func (l *link) lastWritten() int64 {
	last := l.lastSequence
	for _, p := range l.pending {
		if !p.keepsAlive && !p.written.Load() {
			last = min(last, p.sequence-1)
		}
	}
	return last
}

func (l *link) deadAfter() (ticks int) {
	switch {
	case l.isChild():
		return childTicks
	case l.activeCalls > 0:
		return busyTicks
	}
	return intervalTicks
}

func (l *link) isChild() bool { return l.profile.Stderr != nil }

// pingAheadOfCall is called, under the link's lock, before a call is registered.
func (l *link) pingAheadOfCall(now time.Duration) {
	k := &l.keepAlive
	if k.pinger == nil || k.kind != framePing {
		return
	}
	wasIdle := l.activeCalls == 0 && now-k.lastCallAt >= idleBeforeCall
	k.lastCallAt = now
	if !wasIdle {
		return
	}
	k.collectAnswer()
	if k.ping == nil {
		l.sendPing()
	}
}

func (l *link) sendPing() {
	k := &l.keepAlive
	method := methodPing
	if k.kind == listingPing {
		method = l.declaredListing()
	}
	if method == "" {
		k.kind = noPing
		return
	}
	ctx, stop := context.WithCancel(l.ctx)
	k.ping = &ping{
		stop:           stop,
		lastRegistered: l.lastSequence,
		lastWritten:    l.lastWritten(),
		received:       k.received.Load(),
	}
	if k.kind == framePing {
		k.ping.answered = k.pinger.Ping()
		return
	}
	answered := make(chan struct{})
	k.ping.answered = answered
	l.session.work.run(func() {
		if l.askForSignOfLife(ctx, method) {
			close(answered)
		}
	})
}

// declaredListing returns the method of a listing that the server has promised to answer, or "".
func (l *link) declaredListing() string {
	switch declared := l.terms().capabilities; {
	case declared.Prompts:
		return promptListing.method
	case declared.Tools:
		return toolListing.method
	case declared.Resources:
		return resourceListing.method
	}
	return ""
}

// askForSignOfLife sends a request, and reports whether anything at all answered it.
func (l *link) askForSignOfLife(ctx context.Context, method string) bool {
	r := request{op: untimed(), method: method, keepsAlive: true}
	_, fate, err := l.roundTrip(ctx, r)
	if fate == settled && err != nil && l.era().isForgotten(ctx, l, r, err) {
		l.retire(sessionExpired(err))
	}
	refused := isRPCError(err) || httplink.Status(err) != 0
	// Without credentials nothing was sent, which is no evidence against the link.
	return err == nil || refused || isCredentialsError(err)
}

func (l *link) pingWithin(limit time.Duration) (answered bool) {
	ctx, cancel := context.WithTimeout(l.ctx, limit)
	defer cancel()
	return l.askForSignOfLife(ctx, methodPing)
}

// noteTimeout acts on a call that timed out. Its connection may have died, and others with it.
func (l *link) noteTimeout(p *pendingRequest) {
	for _, f := range l.runningFeeds() {
		f.suspect.Store(true)
	}
	heardNothing := l.keepAlive.received.Load() == p.receivedBefore
	if heardNothing {
		l.session.work.run(l.closeIdleConnections)
	}
}

// closeIdleConnections keeps later requests off connections that are probably dead. It does so again
// a moment later, since one of HTTP/2 is idle only once its cancelled streams have wound down.
func (l *link) closeIdleConnections() {
	if pool, ok := l.conn.(interface{ CloseIdleConnections() }); ok {
		pool.CloseIdleConnections()
		time.Sleep(handoverTime)
		pool.CloseIdleConnections()
	}
}

func (k *keepAlive) collectAnswer() {
	if k.ping == nil {
		return
	}
	select {
	case <-k.ping.answered:
		k.proven, k.readUpTo, k.quietTicks = true, k.ping.lastWritten, 0
		k.dropPing()
	default:
	}
}

func (k *keepAlive) dropPing() {
	k.ping.stop()
	k.ping = nil
}

// watchFeeds keeps the streams of a Streamable HTTP link alive.
//
// A ping travels on another connection than a stream, and proves nothing about it. But that
// connection is as old, and takes the same path, so when it has died the streams probably have too,
// and they are reopened. A stream that dies alone is caught by replacing each that has long been quiet.
func (l *link) watchFeeds(tick time.Duration) {
	lastAnswered := true
	sincePing := intervalTicks
	for backoff.Sleep(l.ctx, tick) == nil {
		l.renewQuietFeeds(intervalTicks * tick)
		sincePing++
		if sincePing < intervalTicks || !l.session.awaitsNotifications() || !l.hasOpenFeed() {
			continue
		}
		sincePing = 0
		answered := l.pingWithin(intervalTicks * tick)
		// Acting only on the first miss leaves a server that ignores pings in peace.
		if !answered && lastAnswered {
			l.reopenFeeds()
		}
		lastAnswered = answered
	}
}
