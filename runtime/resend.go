package runtime

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// request sends r on a link that works, and again while that is safe.
func (s *Session) request(ctx context.Context, r request) (wire.Result, error) {
	if r.op == nil {
		r.op = new(operation)
	}
	renewed := false
	for tries := 0; ; tries++ {
		l, err := s.ready(ctx, r.op)
		if err == nil && r.method == methodCallTool {
			err = s.prepareToolCall(ctx, l, &r)
		}
		if err != nil {
			return wire.Result{}, err
		}
		result, fate, err := l.roundTrip(ctx, r)
		if err == nil {
			return l.accept(&r, result)
		}
		mayHaveRun := r.method == methodCallTool && (fate == lost || fate == unanswered)
		again := !mayHaveRun && (fate == undelivered || fate == lost)
		if fate == settled && l.expired(ctx, r, err) {
			err = sessionExpired(err)
			l.retire(err)
			again, renewed = !renewed, true
		}
		switch {
		case mayHaveRun:
			return wire.Result{}, fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
		case !again || tries >= s.config.maxRetries || s.ctx.Err() != nil:
			return wire.Result{}, err
		}
		if stopped := s.sleep(ctx, backoff.Delay(tries)); stopped != nil {
			return wire.Result{}, fmt.Errorf("%w, after: %w", stopped, err)
		}
	}
}

// accept checks that a result fits its request, and notes that the link works.
func (l *link) accept(r *request, result wire.Result) (wire.Result, error) {
	if !r.converses && l.terms().stateless && !isComplete(result) {
		return wire.Result{}, unknownResultType(result.Get("resultType"))
	}
	if !r.op.background {
		l.served.Store(true)
		l.resumeFeeds()
	}
	return result, nil
}

// disowned reports whether err is how a server answers for a session that it does not know.
// The specification says 404, and many say 400.
func disowned(err error) bool {
	refusal, ok := errors.AsType[*HTTPError](err)
	return ok && !isCredentialsError(err) && !hasCode(err, CodeMethodNotFound) &&
		(refusal.StatusCode == http.StatusNotFound || refusal.StatusCode == http.StatusBadRequest)
}

// sessionExpired wraps the error that disowned a session, without its advice to check the URL.
func sessionExpired(err error) error {
	refusal, _ := errors.AsType[*HTTPError](err)
	return transport.Mark(fmt.Errorf("%w (HTTP %d from %s)", ErrSessionExpired, refusal.StatusCode, refusal.URL), err)
}

// expired reports whether r failed because the server has forgotten the link's session.
func (l *link) expired(ctx context.Context, r request, err error) bool {
	if l.terms().stateless {
		return l.rolledBack(ctx, err)
	}
	if id, _ := l.sessionID(); id == "" && l.profile.Exchanges || !disowned(err) {
		return false
	}
	refusal, _ := errors.AsType[*HTTPError](err)
	_, echoesID := wire.Parse(refusal.Body).At("id").Int()
	if r.method == methodPing || refusal.StatusCode == http.StatusNotFound && !echoesID {
		return true
	}
	// The status may be about the request, even from a tool that ran. A ping can only be about the session.
	_, _, err = l.roundTrip(ctx, request{op: r.op.sibling(), method: methodPing})
	return disowned(err) || l.retired.Load()
}

// rolledBack reports whether err came because a server of the handshake era has taken a stateless one's place.
func (l *link) rolledBack(ctx context.Context, err error) bool {
	s := l.session
	if s.config.version != "" || !disowned(err) ||
		hasCode(err, CodeInvalidParams) || hasCode(err, CodeHeaderMismatch) || hasCode(err, CodeMissingCapability) {
		return false
	}
	ctx, cancel := s.clock.withTimeout(ctx, s.config.connectTimeout, "WithConnectTimeout")
	defer cancel()
	found := l.probe(ctx)
	return found.handshake != "" && !isUnauthorized(found.refusal) || l.retired.Load()
}

// retire takes a link out of use once the server has forgotten its session.
func (l *link) retire(cause error) {
	l.mu.Lock()
	l.retired.Store(true)
	if len(l.pending) == 0 || !l.profile.Exchanges { // a proxy may hold a stream open that will bring no more replies
		l.fail(cause)
	}
	l.mu.Unlock()
	if _, given := l.sessionID(); given || l.session.config.maxRetries == 0 {
		l.session.end(cause)
	}
}
