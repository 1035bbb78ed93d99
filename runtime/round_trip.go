package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/internal/attention"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// cancelTimeout bounds the telling of a server that we no longer want something.
const cancelTimeout = 2 * time.Second

// A fate is what is known to have become of a request. It is kept apart from the error,
// whose chain may hold the marks of some other message's failure.
type fate int

const (
	// settled: nothing is in doubt. The server answered or turned it away, or we gave up before it left.
	settled fate = iota
	// undelivered: it provably did not arrive, and may be sent again.
	undelivered
	// lost: the connection failed after it was sent, and another may do better.
	lost
	// unanswered: it was sent, and we stopped waiting or it failed in a way that would likely recur.
	unanswered
)

// A pendingRequest is a request in flight.
type pendingRequest struct {
	message transport.Message
	op      *operation
	// These are those of the request.
	onNotify           func(method string, params wire.Object)
	custom, keepsAlive bool
	// cancel ends ctx, which ends with the request. Its cause is errReplied unless the request failed.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// sent and idleTimeout tell the watchdog when to give up. A timeout of 0 is endless.
	sent, idleTimeout time.Duration
	// sequence numbers the link's requests in the order in which they were registered.
	sequence int64
	// receivedBefore is how many messages had come on the link by then.
	receivedBefore int64
	// written says that Send has returned, so that whatever is sent next goes behind it.
	written atomic.Bool

	// These are set under the link's lock, when the request leaves its pending map.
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
	if r.method == methodPing {
		r.method = l.era().pingMethod()
	}
	if l.session.config.observers != nil {
		return l.observedRoundTrip(ctx, r, id)
	}
	return l.sendAndWait(ctx, r, id)
}

func (l *link) sendAndWait(parent context.Context, r request, id int64) (wire.Result, fate, error) {
	s := l.session
	p := &pendingRequest{
		op:          r.op,
		onNotify:    r.onNotify,
		custom:      r.custom,
		keepsAlive:  r.keepsAlive,
		sent:        s.clock.now(),
		idleTimeout: s.idleTimeout(parent, r.op),
	}
	if err := l.encode(&p.message, &r, id); err != nil {
		return wire.Result{}, settled, err
	}
	if parent.Err() != nil {
		return wire.Result{}, settled, contextError(parent)
	}
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(errReplied)
	p.ctx, p.cancel = ctx, cancel
	if l.profile.Credentials && !r.op.background {
		ctx = attention.With(ctx, s.clock.pause)
	}
	if !l.register(p) {
		return wire.Result{}, undelivered, l.mask(l.endCause())
	}
	l.trace("mcp: sent", p.message.Data)
	sendErr := l.conn.Send(ctx, &p.message)
	if sendErr == nil && !l.profile.Exchanges {
		p.written.Store(true)
		<-ctx.Done()
	}
	l.forget(p)

	switch {
	case !p.replied:
		fate, err := l.unreplied(parent, p, cmp.Or(sendErr, transport.ErrNoReply))
		cancel(err)
		return wire.Result{}, fate, l.mask(err)
	case p.garbled != nil:
		return wire.Result{}, unanswered, l.mask(unusableReply(p.garbled))
	case p.failure != nil:
		return wire.Result{}, settled, l.rpcError(p.failure)
	}
	return p.result, settled, nil
}

func unusableReply(err error) error { return fmt.Errorf("the server's reply cannot be used: %w", err) }

// unreplied works out what became of a request that got no reply, and tells the server if we gave up.
func (l *link) unreplied(parent context.Context, p *pendingRequest, sendErr error) (fate, error) {
	// A link that breaks ends its requests too. If the request alone has ended, it timed out or was cancelled.
	gaveUp := p.ctx.Err() != nil && l.ctx.Err() == nil
	err := l.whyUnreplied(parent, p, sendErr)
	if errors.Is(err, context.DeadlineExceeded) {
		err = l.explainSilence(err)
		if !p.keepsAlive {
			l.noteTimeout(p)
		}
	}
	neverArrived := errors.Is(sendErr, transport.ErrNotDelivered)
	_, childExited := errors.AsType[*ExitError](err)
	gotStatus := httplink.Status(sendErr) != 0
	wouldRecur := childExited || gotStatus || errors.Is(err, transport.ErrTooLarge)
	switch {
	case neverArrived && !gaveUp:
		return undelivered, err
	case neverArrived, errors.Is(sendErr, transport.ErrRejected):
		return settled, err
	case gaveUp:
		l.cancelRequest(&p.message)
		return unanswered, err
	case wouldRecur:
		return unanswered, err
	}
	return lost, err
}

// whyUnreplied picks the error that explains most. That of Send is often only an echo of a context's end.
func (l *link) whyUnreplied(parent context.Context, p *pendingRequest, sendErr error) error {
	refusal, refused := errors.AsType[*HTTPError](sendErr)
	switch {
	case parent.Err() != nil:
		return contextError(parent)
	case p.ctx.Err() != nil:
		return context.Cause(p.ctx)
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
	if httplink.Status(err).BadRequest() {
		return transport.Mark(l.rpcError(failure), err)
	}
	return transport.Mark(err, l.rpcError(failure))
}

// cancelRequest tells the server, in the background, that a request's answer is no longer wanted.
func (l *link) cancelRequest(m *transport.Message) {
	if m.Method == methodInitialize || m.Method == methodDiscover {
		return // nothing may be sent this early
	}
	if m.Method == methodPing {
		return // there is no work to stop, and the connection may be dead
	}
	if m.Stateless && l.profile.Exchanges {
		return // closing the response has told it
	}
	l.session.cancellations.run(func() {
		ctx, cancel := context.WithTimeout(l.ctx, cancelTimeout)
		defer cancel()
		if err := l.notify(ctx, methodCancelled, fmt.Appendf(nil, `"requestId":%d`, m.ID)); err == nil {
			l.cancelForLaurenMCP(ctx, m.ID)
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
	if e.Code != CodeMissingCapability {
		return e
	}
	var err error = e
	required := members.Get("data").At("requiredCapabilities")
	declared := l.session.config.capabilities(declaration{version: statelessVersion})
	for _, feature := range clientFeatures {
		if required.At(feature.capability).Present() && declared.Get(feature.capability) == nil {
			err = fmt.Errorf("%w; %w", err, missingHandler(feature.option))
		}
	}
	return err
}
