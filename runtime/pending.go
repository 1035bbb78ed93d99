package runtime

import (
	"time"

	"github.com/mcpgen/mcpgen/internal/remedy"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// register notes that p is about to be sent, and reports false if the link can take no more.
func (l *link) register(p *pendingRequest) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.usable() {
		return false
	}
	if !p.keepsAlive {
		l.pingAheadOfCall(p.sent)
		l.activeCalls++
	}
	l.lastSequence++
	p.sequence = l.lastSequence
	p.receivedBefore = l.keepAlive.received.Load()
	p.message.Busy = len(l.pending) > 0
	l.pending[p.message.ID] = p
	if p.idleTimeout > 0 {
		l.wakeBy(p.sent+p.idleTimeout, p.sent)
	}
	return true
}

// forget undoes register. A retired link ends with its last call.
func (l *link) forget(p *pendingRequest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.pending, p.message.ID)
	if !p.keepsAlive {
		l.activeCalls--
	}
	if l.retired.Load() && l.activeCalls == 0 {
		l.fail(ErrSessionExpired)
	}
}

// findPending returns the request in flight whose id is v, or nil.
func (l *link) findPending(v wire.Value) *pendingRequest {
	id, _ := v.Int()
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pending[id]
}

// wakeBy sets the watchdog. One timer serves all requests, as a timer each would slow small calls.
func (l *link) wakeBy(due, now time.Duration) {
	if l.alarm != 0 && l.alarm <= due {
		return
	}
	l.alarm = due
	if l.watchdog == nil {
		l.watchdog = time.AfterFunc(due-now, l.expireSilentRequests)
	} else {
		l.watchdog.Reset(due - now)
	}
}

func (l *link) expireSilentRequests() {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.session.clock.now()
	l.alarm = 0
	for _, p := range l.pending {
		due := max(p.sent, time.Duration(p.op.heard.Load())) + p.idleTimeout
		switch {
		case p.idleTimeout <= 0:
		case p.op.held.Load() > 0:
			l.wakeBy(now+max(p.idleTimeout, minRecheck), now)
		case due > now:
			l.wakeBy(max(due, now+minRecheck), now)
		default:
			p.cancel(timeoutError(p.idleTimeout, remedy.Timeout))
		}
	}
}
