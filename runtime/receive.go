package runtime

import (
	"bytes"
	"errors"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// Receive implements [transport.Receiver]. It runs on the transport's reader, so it never calls user code.
func (l *link) Receive(data []byte, origin int64) (answered bool) {
	l.trace("mcp: received", data)
	l.keepAlive.received.Add(1)
	if origin == 0 && l.profile.Exchanges {
		l.noteGeneralFeedActive()
	}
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
	case isReply(&m, origin):
		return l.receiveReply(&m, err, data, origin), true
	case m.Versioned && errors.Is(err, wire.ErrTooManyParts):
		l.session.config.logger.Warn("mcp: a message from the server was dropped", "error", err)
	case m.Method == nil || !m.Versioned || err != nil:
		l.noteUnparsed("text that is not JSON-RPC", data)
		return false, false
	case m.ID.Present():
		l.receiveRequest(m.ID, m.Method.Text(), m.Params, origin)
	default:
		l.receiveNotification(m.Method.Text(), m.Params)
	}
	return false, true
}

// isReply reports whether m is meant as a reply, however lax its server.
func isReply(m *wire.Message, origin int64) bool {
	switch {
	case m.Method != nil:
		return false
	case m.HasResult:
		return true
	case m.Versioned:
		return m.ID != nil || m.Error != nil
	}
	// Without "jsonrpc" it may be a line of a log, unless it came in the response to a request.
	return origin != 0 && m.Error.Kind() == '{'
}

func (l *link) receiveReply(m *wire.Message, garbled error, data []byte, origin int64) (answered bool) {
	id, _ := m.ID.Int()
	// A reply in the response to a request is for that request, unless it names another of ours.
	if id < 1 || id > l.session.nextID.Load() {
		id = origin
	}
	l.mu.Lock()
	p := l.pending[id]
	if p != nil {
		delete(l.pending, id)
		p.setReply(m, garbled, data)
	}
	l.mu.Unlock()
	switch {
	case id == 0:
		l.noteUnparsed("a reply that matches no request", data)
	case p == nil: // it came too late
	case id == origin && l.profile.Exchanges: // its Send is about to return, and cancelling would cost the connection
	default:
		p.cancel(errReplied)
	}
	return origin != 0 && id == origin
}

func (p *pendingRequest) setReply(m *wire.Message, garbled error, data []byte) {
	p.replied, p.result, p.garbled = true, m.Result, garbled
	if m.Error.Present() {
		p.failure = m.Error
	}
	if !p.custom {
		return
	}
	// An unknown method's result need not have the shape that the protocol's own have.
	if result := wire.Parse(data).At("result"); result != nil {
		p.result, p.garbled = wire.Result{Object: wire.Object{}.With("result", result)}, nil
	}
}

func (l *link) receiveNotification(method string, raw wire.Value) {
	s := l.session
	s.reportByMethod(method, raw)
	params := raw.Object()
	listen := l.findPending(params.Get("_meta").At(metaSubscriptionID))
	if listen != nil && listen.onNotify != nil {
		listen.onNotify(method, params)
		return
	}
	switch method {
	case "notifications/progress":
		token, _ := params.Get("progressToken").Int()
		if p := l.findPending(params.Get("progressToken")); p != nil {
			s.reportProgress(p.op, progressFrom(params))
		} else if op, ok := s.tracked.Load(token); ok {
			s.reportProgress(op.(*operation), progressFrom(params))
		}
	case "notifications/message":
		s.reportLog(params, len(raw))
	case methodCancelled:
		// In the stateless era it is how a server ends a subscriptions/listen.
		if p := l.findPending(params.Get("requestId")); p != nil && p.message.Method == methodListen {
			p.cancel(errListenEnded)
		} else {
			l.inbound.cancel(params.Get("requestId"))
		}
	case "notifications/elicitation/complete":
		s.completions.emit(s, params.Get("elicitationId").Text())
	default:
		s.reportChange(method, params, nil)
	}
}
