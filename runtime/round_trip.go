package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/mcpgen/mcpgen/internal/attention"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// cancelTimeout bounds the telling of a server that we no longer want something.
const cancelTimeout = 2 * time.Second

// A fate is what is known to have become of a request. It is kept apart from the error,
// whose chain may hold the marks of some other message's failure.
type fate int

const (
	// settled: the server answered, or turned the request away, or it was never fit to send.
	settled fate = iota
	// undelivered: it provably did not arrive, and may be sent again.
	undelivered
	// lost: the link failed after it was sent.
	lost
	// unanswered: it was sent, and we stopped waiting or could not use what came.
	unanswered
)

// A call is a request in flight.
type call struct {
	message  transport.Message
	op       *operation
	onNotify func(method string, params wire.Object)
	// ctx ends with the call. Its cause is errReplied unless the call failed.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// sent and patience tell the watchdog when to give up. A patience of 0 is endless.
	sent, patience time.Duration

	// These are set under the link's lock, when the call leaves its pending map.
	replied bool
	result  wire.Result
	failure wire.Value
	garbled error
}

var errReplied = errors.New("the request was answered")

// roundTrip sends r once and waits for its reply.
func (l *link) roundTrip(ctx context.Context, r request) (wire.Result, fate, error) {
	id := l.session.nextID.Add(1)
	r.meta = r.op.meta
	if r.method == methodPing && l.terms().stateless {
		r.method = methodDiscover // there is no ping, and every server has this
	}
	if l.session.config.observers != nil {
		return l.observedRoundTrip(ctx, r, id)
	}
	return l.sendAndWait(ctx, r, id)
}

func (l *link) sendAndWait(parent context.Context, r request, id int64) (wire.Result, fate, error) {
	s := l.session
	c := &call{op: r.op, onNotify: r.onNotify, patience: s.patience(parent, r.op), sent: s.clock.now()}
	if err := l.encode(&c.message, &r, id); err != nil {
		return wire.Result{}, settled, err
	}
	if parent.Err() != nil {
		return wire.Result{}, settled, contextError(parent)
	}
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(errReplied)
	c.ctx, c.cancel = ctx, cancel
	if l.profile.Credentials && !r.op.background {
		ctx = attention.With(ctx, s.clock.pause)
	}
	if !l.register(c) {
		return wire.Result{}, undelivered, l.mask(l.endCause())
	}
	l.trace("mcp: sent", c.message.Data)
	sendErr := l.conn.Send(ctx, &c.message)
	if sendErr == nil && !l.profile.Exchanges {
		<-ctx.Done()
	}
	l.forget(c)

	switch {
	case !c.replied:
		fate, err := l.unreplied(parent, c, cmp.Or(sendErr, transport.ErrNoReply))
		cancel(err)
		return wire.Result{}, fate, l.mask(err)
	case c.garbled != nil:
		return wire.Result{}, unanswered, l.mask(fmt.Errorf("the server's reply cannot be used: %w", c.garbled))
	case c.failure != nil:
		return wire.Result{}, settled, l.rpcError(c.failure)
	}
	return c.result, settled, nil
}

// unreplied works out what became of a call that got no reply, and tells the server if we gave up.
func (l *link) unreplied(parent context.Context, c *call, sendErr error) (fate, error) {
	gaveUp := c.ctx.Err() != nil && l.ctx.Err() == nil
	err := l.whyUnreplied(parent, c, sendErr)
	if errors.Is(err, context.DeadlineExceeded) {
		err = l.explainSilence(err)
	}
	_, refused := errors.AsType[*HTTPError](sendErr)
	_, exited := errors.AsType[*ExitError](err)
	switch {
	case errors.Is(sendErr, transport.ErrNotDelivered) && !gaveUp:
		return undelivered, err
	case errors.Is(sendErr, transport.ErrNotDelivered), errors.Is(sendErr, transport.ErrRejected):
		return settled, err
	case gaveUp:
		l.cancelRequest(&c.message)
		return unanswered, err
	case refused, exited, errors.Is(err, transport.ErrTooLarge): // the same request would likely end the same way
		return unanswered, err
	}
	return lost, err
}

// whyUnreplied picks the error that explains most. That of Send is often only an echo of a context's end.
func (l *link) whyUnreplied(parent context.Context, c *call, sendErr error) error {
	refusal, refused := errors.AsType[*HTTPError](sendErr)
	switch {
	case parent.Err() != nil:
		return contextError(parent)
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case refused:
		return l.withRPCError(sendErr, refusal)
	case l.ctx.Err() != nil:
		return context.Cause(l.ctx)
	}
	return sendErr
}

// withRPCError adds to err the JSON-RPC error in the body of refusal, if there is one.
func (l *link) withRPCError(err error, refusal *HTTPError) error {
	failure := wire.Parse(refusal.Body).At("error")
	if _, ok := failure.At("code").Int(); !ok {
		return err
	}
	if refusal.StatusCode == http.StatusBadRequest { // the status adds nothing to what the server says
		return transport.Mark(l.rpcError(failure), err)
	}
	return transport.Mark(err, l.rpcError(failure))
}

// cancelRequest tells the server, in the background, that a request's answer is no longer wanted.
func (l *link) cancelRequest(m *transport.Message) {
	if m.Method == methodInitialize || m.Method == methodDiscover || m.Stateless && l.profile.Exchanges {
		return
	}
	l.session.farewells.run(func() {
		ctx, cancel := context.WithTimeout(l.ctx, cancelTimeout)
		defer cancel()
		if l.notify(ctx, methodCancelled, fmt.Appendf(nil, `"requestId":%d`, m.ID)) == nil && l.heedsCancelRequest.Load() {
			_ = l.notify(ctx, "$/cancelRequest", fmt.Appendf(nil, `"id":%d`, m.ID))
		}
	})
}

// rpcError reads an error object, or whatever a lax server put in its place.
func (l *link) rpcError(failure wire.Value) error {
	members := failure.Object()
	e := &RPCError{Code: CodeInternalError, Message: members.Get("message").Text()}
	if code, ok := members.Get("code").Int(); ok {
		e.Code = int(code)
	}
	if members == nil {
		e.Message = failure.Text()
	}
	e.Message = l.redact(e.Message)
	e.Data = members.Get("data").Raw()
	var err error = e
	for _, feature := range clientFeatures {
		if e.Code == CodeMissingCapability && members.Get("data").At("requiredCapabilities", feature.capability).Present() &&
			l.session.config.capabilities(statelessVersion).Get(feature.capability) == nil {
			err = fmt.Errorf("%w; %w", err, missingHandler(feature.option))
		}
	}
	return err
}

func hasCode(err error, code int) bool {
	e, ok := errors.AsType[*RPCError](err)
	return ok && e.Code == code
}

func (l *link) endCause() error {
	if l.retired.Load() {
		return ErrSessionExpired
	}
	return context.Cause(l.ctx)
}

func (l *link) register(c *call) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.usable() {
		return false
	}
	c.message.Busy = len(l.pending) > 0
	l.pending[c.message.ID] = c
	if c.patience > 0 {
		l.wakeBy(c.sent+c.patience, c.sent)
	}
	return true
}

func (l *link) forget(c *call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.pending, c.message.ID)
	if l.retired.Load() && len(l.pending) == 0 {
		l.fail(ErrSessionExpired)
	}
}

// wakeBy sets the watchdog. One timer serves all calls, as a timer each would slow small ones.
func (l *link) wakeBy(due, now time.Duration) {
	if l.alarm != 0 && l.alarm <= due {
		return
	}
	l.alarm = due
	if l.watchdog == nil {
		l.watchdog = time.AfterFunc(due-now, l.expireSilentCalls)
	} else {
		l.watchdog.Reset(due - now)
	}
}

func (l *link) expireSilentCalls() {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.session.clock.now()
	l.alarm = 0
	for _, c := range l.pending {
		due := max(c.sent, time.Duration(c.op.heard.Load())) + c.patience
		switch {
		case c.patience <= 0:
		case c.op.held.Load() > 0:
			l.wakeBy(now+max(c.patience, minRecheck), now)
		case due > now:
			l.wakeBy(max(due, now+minRecheck), now)
		default:
			c.cancel(timeoutError(c.patience, "WithTimeout"))
		}
	}
}
