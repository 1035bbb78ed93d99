package runtime

// This file decides whether a request that failed is sent again.
//
// The decision rests on the request's [fate], and on whether it can have effects: a tool call can,
// and so can a method that the client does not know. Listings, reads and polls cannot.
//
//	fate         for example                        with effects       without
//	undelivered  the connection was refused         sent again         sent again
//	lost         a socket broke before the reply    ErrOutcomeUnknown  sent again
//	unanswered   a 5xx, a timeout, a child's exit   ErrOutcomeUnknown  fails
//	settled      a JSON-RPC error, a 4xx            fails              fails
//
// Two refusals among the settled prove that the request did not run and might next time. After a
// 429 it is sent again once Retry-After has passed. When the server has forgotten the session it is
// sent again once, on a new one. WithMaxRetries bounds all resends together.
//
// A request that finds the link already broken is not a resend: [Session.ready] makes a new link
// before anything is sent.
//
// Say that a server is killed while it runs a tool. That call is lost, and fails with
// ErrOutcomeUnknown. The next call finds the port closed, so it is undelivered and is sent again.
// By then the server is back, and answers 404 for the old session. The client shakes hands, sends
// the call a third time, and the tool runs for the first.

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// request sends r on a link that works, and again while that is safe.
func (s *Session) request(ctx context.Context, r request) (wire.Result, error) {
	if r.op == nil {
		r.op = new(operation)
	}
	resends, sessionRenewed := 0, false
	for {
		l, prepared, err := s.prepare(ctx, r)
		if err != nil {
			return wire.Result{}, err
		}
		result, fate, err := l.roundTrip(ctx, prepared)
		if err == nil {
			return l.acceptResult(&r, result)
		}

		again := false
		switch {
		case r.hasEffects() && (fate == lost || fate == unanswered):
			return wire.Result{}, fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
		case fate == undelivered && errors.Is(err, errSuperseded):
			continue // the user asked for a new link, so this does not count as a resend
		case fate == undelivered || fate == lost:
			again = true
		case fate == settled && isRateLimited(err):
			again = true
		case fate == settled && l.era().isForgotten(ctx, l, r, err):
			err = sessionExpired(err)
			l.retire(err)
			again = !sessionRenewed // a server that forgets every session would never let it end
			sessionRenewed = true
		}
		if !again || resends >= s.config.maxRetries || s.ctx.Err() != nil {
			return wire.Result{}, err
		}
		if err := s.waitToRetry(ctx, s.idleTimeout(ctx, r.op), resends, err); err != nil {
			return wire.Result{}, err
		}
		resends++
	}
}

// prepare returns a link that works, and r as that link needs it.
func (s *Session) prepare(ctx context.Context, r request) (*link, request, error) {
	l, err := s.ready(ctx, r.op)
	if err != nil {
		return nil, r, err
	}
	redact.Offer(ctx, l.profile.MaskCredentials)
	if r.method == methodCallTool {
		r, err = l.era().prepareToolCall(ctx, l, r)
	}
	return l, r, err
}

// acceptResult checks that a result fits its request, and notes that the link works.
func (l *link) acceptResult(r *request, result wire.Result) (wire.Result, error) {
	if !r.hasRounds {
		if err := l.era().checkComplete(result); err != nil {
			return wire.Result{}, err
		}
	}
	if !r.op.background {
		l.served.Store(true)
	}
	return result, nil
}

// retryDelay returns the wait after failure, when so many tries came before it. It grows with
// each, and is at least what the server asked for.
func retryDelay(earlierTries int, failure error) time.Duration {
	if isRateLimited(failure) {
		earlierTries++ // never at once
	}
	return max(backoff.Delay(earlierTries), httplink.RetryAfter(failure))
}

// waitToRetry waits for the [retryDelay]. If the server asks for longer than limit or ctx allows,
// it returns failure at once. A limit of 0 allows any wait.
func (s *Session) waitToRetry(ctx context.Context, limit time.Duration, earlierTries int, failure error) error {
	asked := httplink.RetryAfter(failure)
	if limit > 0 && asked > limit {
		return failure
	}
	if deadline, ok := ctx.Deadline(); ok && asked > 0 && asked >= time.Until(deadline) {
		return failure
	}
	if stopped := s.sleep(ctx, retryDelay(earlierTries, failure)); stopped != nil {
		return fmt.Errorf("%w, after: %w", stopped, failure)
	}
	return nil
}

// repeatWhileRateLimited is for what has no fate to weigh: connecting, notifications and responses.
func (s *Session) repeatWhileRateLimited(ctx context.Context, limit time.Duration, try func() error) error {
	for resends := 0; ; resends++ {
		err := try()
		if !isRateLimited(err) || resends >= s.config.maxRetries {
			return err
		}
		if err := s.waitToRetry(ctx, limit, resends, err); err != nil {
			return err
		}
	}
}

func isRateLimited(err error) bool { return httplink.Status(err).RateLimited() }

func isUnauthorized(err error) bool { return httplink.Status(err).Unauthorized() }

// isUnknownSession reports whether err is how a server answers for a session that it does not know.
func isUnknownSession(err error) bool {
	return httplink.Status(err).UnknownSession() && !hasCode(err, CodeMethodNotFound)
}

// sessionExpired wraps the refusal of a forgotten session, without its advice to check the URL.
func sessionExpired(err error) error {
	refusal, _ := errors.AsType[*HTTPError](err)
	return transport.Mark(fmt.Errorf("%w (HTTP %d from %s)", ErrSessionExpired, refusal.StatusCode, refusal.URL), err)
}
