package runtime

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// steadyAfter is how long a link or a stream must last to count as having worked.
const steadyAfter = 5 * time.Second

// An attempt is one round of tries at a new link, which all waiting calls share.
type attempt struct {
	done chan struct{}
	link *link
	err  error
}

// request sends r on a link that works, and again while that is safe.
func (s *Session) request(ctx context.Context, r request) (wire.Result, error) {
	if r.op == nil {
		r.op = new(operation)
	}
	for tries, renewed := 0, false; ; tries++ {
		l, err := s.ready(ctx, r.op)
		if err == nil && r.method == methodCallTool {
			err = s.prepareToolCall(ctx, l, &r)
		}
		if err != nil {
			return wire.Result{}, err
		}
		result, fate, err := l.roundTrip(ctx, r)
		if err == nil && !r.converses && l.terms().stateless && !isComplete(result) {
			return wire.Result{}, unknownResultType(result.Get("resultType"))
		}
		if err == nil {
			if !r.op.background {
				l.served.Store(true)
				l.resumeFeeds()
			}
			return result, nil
		}
		again := fate == undelivered || fate == lost && r.method != methodCallTool
		if fate == settled && l.expired(ctx, r, err) {
			err = fmt.Errorf("%w: %w", ErrSessionExpired, err)
			l.retire(err)
			again, renewed = !renewed, true
		}
		if again && tries < s.config.maxRetries && s.ctx.Err() == nil {
			if s.sleep(ctx, backoff.Delay(tries)) == nil {
				continue
			}
			err = fmt.Errorf("%w, after: %w", errors.Join(contextError(ctx), s.Err()), err)
		}
		if r.method == methodCallTool && (fate == lost || fate == unanswered) {
			err = fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
		}
		return wire.Result{}, err
	}
}

// sleep waits for d, unless ctx or the session ends first.
func (s *Session) sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return contextError(ctx)
	case <-s.ctx.Done():
		return s.Err()
	}
}

// disowned reports whether err is how a server answers for a session that it does not know.
// The specification says 404, and many say 400.
func disowned(err error) bool {
	refusal, ok := errors.AsType[*HTTPError](err)
	return ok && !isCredentialsError(err) && !hasCode(err, CodeMethodNotFound) &&
		(refusal.StatusCode == http.StatusNotFound || refusal.StatusCode == http.StatusBadRequest)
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

// sibling returns an operation for a request that serves op, and needs the same headers and patience.
func (op *operation) sibling() *operation {
	return &operation{callConfig: callConfig{header: op.header, timeout: op.timeout}, background: op.background}
}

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

// ready returns a link that works, and waits for a new one if the last has broken.
func (s *Session) ready(ctx context.Context, op *operation) (*link, error) {
	broken := s.current.Load()
	if broken.usable() {
		return broken, nil
	}
	if s.config.maxRetries == 0 {
		s.end(broken.mask(broken.endCause()))
	}
	ctx, cancel := s.clock.withTimeout(ctx, s.patience(ctx, op), "WithTimeout")
	defer cancel()
	return s.replace(broken, 0, !op.background).await(ctx)
}

func (a *attempt) await(ctx context.Context) (*link, error) {
	select {
	case <-a.done:
		return a.link, a.err
	case <-ctx.Done():
		return nil, fmt.Errorf("reconnecting: %w", contextError(ctx))
	}
}

// replace returns the attempt to replace broken, and starts it after delay if nobody has yet.
func (s *Session) replace(broken *link, delay time.Duration, attended bool) *attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempt != nil {
		return s.attempt
	}
	a := &attempt{done: make(chan struct{}), link: s.current.Load(), err: s.Err()}
	if a.link != broken || a.err != nil {
		close(a.done)
		return a
	}
	s.attempt = a
	s.links.run(func() {
		defer close(a.done)
		ctx := s.ctx
		if attended {
			ctx = transport.AllowUser(ctx, s.clock.pause)
		}
		a.link, a.err = s.reconnect(ctx, broken, delay)
		if a.err != nil && !attended && s.ctx.Err() == nil {
			s.config.logger.Warn("mcp: notifications are off until the next call", "error", a.err)
		}
		s.publish(a.link)
		if a.err == nil {
			s.reportGap()
		}
	})
	return a
}

func (s *Session) reconnect(ctx context.Context, broken *link, delay time.Duration) (l *link, err error) {
	if !broken.retired.Load() {
		<-broken.closed // the old child may hold a lock or a port that the new one needs
	}
	for tries := range max(s.config.maxRetries, 1) {
		if backoff.Sleep(ctx, max(delay, backoff.Delay(tries))) != nil {
			break
		}
		if l, err = s.establish(ctx); err == nil {
			return l, nil
		}
		if isUnauthorized(err) || isCredentialsError(err) {
			break
		}
	}
	if s.ctx.Err() != nil {
		return nil, s.Err()
	}
	return nil, fmt.Errorf("reconnecting: %w", err)
}

// publish ends an attempt, and makes its link, if any, the one that calls use.
func (s *Session) publish(l *link) {
	s.mu.Lock()
	s.attempt = nil
	if l != nil {
		s.tools.invalidate()
		s.current.Store(l)
		s.publishedAt = s.clock.now()
	}
	s.mu.Unlock()
	if l != nil && l.ctx.Err() != nil {
		s.linkEnded(l) // it broke before it was current, when that meant nothing
	}
}

// linkEnded reconnects at once if something is waiting for notifications. Otherwise the next call will.
func (s *Session) linkEnded(l *link) {
	cause := context.Cause(l.ctx)
	if l != s.current.Load() || s.ctx.Err() != nil || errors.Is(cause, errSuperseded) {
		return
	}
	if s.config.maxRetries == 0 {
		s.end(l.mask(cause))
		return
	}
	s.mu.Lock()
	if s.clock.now()-s.publishedAt > steadyAfter || l.served.Load() {
		s.shortRuns = 0
	}
	shortRuns := s.shortRuns
	s.shortRuns++
	s.mu.Unlock()
	if !s.awaitsNotifications() {
		return
	}
	if shortRuns < s.config.maxRetries {
		s.replace(l, backoff.Delay(shortRuns), false)
	} else {
		s.config.logger.Warn("mcp: the server keeps failing; notifications are off until the next call", "error", l.mask(cause))
	}
}

// Reconnect gives up the current connection, and any calls on it, and makes a new one with a new
// server session. The session does this by itself when it can tell that the old one is gone;
// this is for when it cannot, as when a restarted server answers 401 for a session that it forgot.
func (s *Session) Reconnect(ctx context.Context) error {
	l := s.current.Load()
	if _, given := l.sessionID(); given {
		return errors.New("a session that was joined by its id is never replaced; connect again without WithSessionID")
	}
	l.fail(errSuperseded)
	_, err := s.replace(l, 0, true).await(ctx)
	return err
}
