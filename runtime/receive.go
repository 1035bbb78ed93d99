package runtime

import (
	"bytes"
	"errors"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// Receive implements [transport.Receiver]. It runs on the transport's reader, so it never calls user code.
func (l *link) Receive(data []byte, origin int64) (answered bool) {
	l.trace("mcp: received", data)
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	isBatch := wire.Batch(data, func(message wire.Value) bool {
		// The copy keeps one queued message from holding on to the whole batch.
		ok, understood := l.receiveOne(bytes.Clone(message), origin)
		answered = answered || ok
		return understood
	})
	if !isBatch {
		answered, _ = l.receiveOne(data, origin)
	}
	return answered
}

func (l *link) receiveOne(data []byte, origin int64) (answered, understood bool) {
	m, err := wire.Split(data)
	switch {
	case m.Method == nil && (m.HasResult || m.Versioned && (m.ID != nil || m.Error != nil) || origin != 0 && m.Error.Kind() == '{'):
		return l.receiveReply(&m, err, data, origin), true
	case m.Versioned && errors.Is(err, wire.ErrTooManyParts):
		l.session.config.logger.Warn("mcp: a message from the server was dropped", "error", err)
	case m.Method == nil || !m.Versioned || err != nil:
		l.noteOddity("text that is not JSON-RPC", data)
		return false, false
	case m.ID.Present():
		l.receiveRequest(m.ID, m.Method.Text(), m.Params, origin)
	default:
		l.receiveNotification(m.Method.Text(), m.Params.Object(), len(data))
	}
	return false, true
}

func (l *link) receiveReply(m *wire.Message, garbled error, data []byte, origin int64) (answered bool) {
	id, _ := m.ID.Int()
	// A reply in the response to a request is for that request, unless it names another of ours.
	if id < 1 || id > l.session.nextID.Load() {
		id = origin
	}
	l.mu.Lock()
	c := l.pending[id]
	if c != nil {
		delete(l.pending, id)
		c.replied, c.result, c.garbled = true, m.Result, garbled
		if m.Error.Present() {
			c.failure = m.Error
		}
	}
	l.mu.Unlock()
	switch {
	case id == 0:
		l.noteOddity("a reply that matches no request", data)
	case c == nil: // it came too late
	case id == origin && l.profile.Exchanges: // its Send is about to return, and cancelling would cost the connection
	default:
		c.cancel(errReplied)
	}
	return origin != 0 && id == origin
}

// pendingCall returns the call in flight whose id is v, or nil.
func (l *link) pendingCall(v wire.Value) *call {
	id, _ := v.Int()
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pending[id]
}

func (l *link) receiveNotification(method string, params wire.Object, size int) {
	s := l.session
	if listen := l.pendingCall(params.Get("_meta").At(metaSubscriptionID)); listen != nil && listen.onNotify != nil {
		listen.onNotify(method, params)
		return
	}
	switch method {
	case "notifications/progress":
		token, _ := params.Get("progressToken").Int()
		if c := l.pendingCall(params.Get("progressToken")); c != nil {
			s.reportProgress(c.op, progressFrom(params))
		} else if op, ok := s.tracked.Load(token); ok {
			s.reportProgress(op.(*operation), progressFrom(params))
		}
	case "notifications/message":
		s.reportLog(params, size)
	case methodCancelled:
		// In the stateless era it is how a server ends a subscriptions/listen.
		if listen := l.pendingCall(params.Get("requestId")); listen != nil && listen.onNotify != nil {
			listen.cancel(errListenEnded)
		} else {
			l.inbound.cancel(params.Get("requestId"))
		}
	case "notifications/elicitation/complete":
		s.completions.emit(s, params.Get("elicitationId").Text())
	default:
		s.reportChange(method, params, "")
	}
}
