package runtime

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcpgen/mcpgen/internal/attention"
	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
)

// steadyAfter is how long a link or a stream must last to count as having worked.
const steadyAfter = 5 * time.Second

// An attempt is one round of tries at a new link, which all waiting calls share.
type attempt struct {
	done chan struct{}
	link *link
	err  error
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
			ctx = attention.With(ctx, s.clock.pause)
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
