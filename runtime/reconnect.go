package runtime

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcpgen/mcpgen/internal/attention"
	"github.com/mcpgen/mcpgen/internal/remedy"
	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
)

const (
	// steadyAfter is how long a link or a stream must last to count as having worked.
	steadyAfter = 5 * time.Second
	// unauthorizedRest is the wait, in the background, after the server has refused the credentials.
	unauthorizedRest = time.Minute
)

// An attempt is one round of tries at a new link, which all waiting calls share.
type attempt struct {
	// attended says that a caller is waiting. Only then may a login start, and is there more than one try.
	attended bool
	// done is closed once link or err is set.
	done chan struct{}
	link *link
	err  error
}

// mayReconnect is false under WithMaxRetries(0), where a link that breaks ends the session.
func (s *Session) mayReconnect() bool { return s.config.maxRetries > 0 }

// ready returns a link that works, and waits for a new one if the last has broken.
func (s *Session) ready(ctx context.Context, op *operation) (*link, error) {
	l := s.current.Load()
	if l.usable() {
		l.awaitSetup(ctx)
		return l, nil
	}
	if cause := l.endCause(); !s.mayReconnect() && !errors.Is(cause, errSuperseded) {
		s.end(l.mask(cause))
	}
	ctx, cancel := s.clock.withTimeout(ctx, s.idleTimeout(ctx, op), remedy.Timeout)
	defer cancel()
	return s.replace(ctx, l, !op.background)
}

// replace waits for a link in place of broken.
func (s *Session) replace(ctx context.Context, broken *link, attended bool) (*link, error) {
	for {
		a := s.startAttempt(broken, attended)
		select {
		case <-a.done:
		case <-ctx.Done():
			return nil, fmt.Errorf("reconnecting: %w", contextError(ctx))
		}
		// A caller that joined a try in the background is still owed its own.
		if a.err == nil || a.attended || !attended {
			return a.link, a.err
		}
	}
}

// startAttempt returns the attempt to replace broken, and starts it if nobody has yet.
func (s *Session) startAttempt(broken *link, attended bool) *attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempt != nil {
		return s.attempt
	}
	a := &attempt{attended: attended, done: make(chan struct{}), link: s.current.Load(), err: s.Err()}
	if a.link != broken || a.err != nil {
		close(a.done)
		return a
	}
	s.attempt = a
	s.links.run(func() {
		defer close(a.done)
		a.link, a.err = s.reconnect(broken, attended)
		if a.err != nil && !s.mayReconnect() {
			s.end(a.err)
		}
		s.publish(a.link)
		if a.err != nil {
			s.stayConnected(broken)
			return
		}
		s.reportReconnect()
		s.reportMissedChanges()
	})
	return a
}

func (s *Session) reconnect(broken *link, attended bool) (*link, error) {
	if !broken.retired.Load() {
		<-broken.closed // the old child may hold a lock or a port that the new one needs
	}
	ctx, maxTries := s.ctx, 1
	if attended {
		ctx, maxTries = attention.With(ctx, s.clock.pause), max(s.config.maxRetries, 1)
	}
	for tries := range maxTries {
		asked := s.retryAt - s.clock.now()
		if limit := s.config.connectTimeout; limit > 0 && asked > limit {
			break
		}
		if stopped := backoff.Sleep(ctx, max(asked, backoff.Delay(tries))); stopped != nil {
			break
		}
		l, err := s.establish(ctx)
		if err == nil {
			return l, nil
		}
		s.connectErr, s.retryAt = err, s.clock.now()+httplink.RetryAfter(err)
		if needsCredentials(err) {
			break
		}
	}
	if s.ctx.Err() != nil {
		return nil, s.Err()
	}
	return nil, fmt.Errorf("reconnecting: %w", s.connectErr)
}

func needsCredentials(err error) bool { return isUnauthorized(err) || isCredentialsError(err) }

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
	if l == nil {
		return
	}
	l.tuneGeneralFeed() // a handler may have come or gone since the link was set up
	if l.ctx.Err() != nil {
		s.linkEnded(l) // it broke before it was current, when that meant nothing
	}
}

// linkEnded reconnects at once if something is waiting for notifications. Otherwise the next call will.
func (s *Session) linkEnded(l *link) {
	cause := context.Cause(l.ctx)
	if l != s.current.Load() || s.ctx.Err() != nil || errors.Is(cause, errSuperseded) {
		return
	}
	if !s.mayReconnect() {
		s.end(l.mask(cause))
		return
	}
	s.stayConnected(l)
}

// stayConnected tries in the background, for as long as something waits for notifications, to replace broken.
func (s *Session) stayConnected(broken *link) {
	if broken != s.current.Load() || !s.awaitsNotifications() || s.ctx.Err() != nil {
		return
	}
	alreadyStarted := broken.replacing.Swap(true)
	if alreadyStarted {
		return
	}
	failures := s.countShortRun(broken)
	s.links.run(func() {
		err, warned := broken.mask(broken.endCause()), false
		for ; s.current.Load() == broken; failures++ {
			if failures >= s.config.maxRetries && !warned {
				s.config.logger.Warn("mcp: notifications are off until the server is back; still trying", "error", err)
				warned = true
			}
			wait := retryDelay(failures, err)
			if needsCredentials(err) {
				wait = unauthorizedRest
			}
			if stopped := backoff.Sleep(s.ctx, wait); stopped != nil {
				return
			}
			if s.awaitsNotifications() {
				_, err = s.replace(s.ctx, broken, false)
			}
		}
	})
}

// countShortRun returns how many links in a row, before l, broke soon after they were made.
// They count as failed tries, so that a server which crashes at once is not restarted in a tight loop.
func (s *Session) countShortRun(l *link) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l.served.Load() || s.clock.now()-s.publishedAt > steadyAfter {
		s.shortRuns = 0
	}
	s.shortRuns++
	return s.shortRuns - 1
}

// retire takes a link out of use once the server has forgotten its session.
func (l *link) retire(cause error) {
	l.mu.Lock()
	l.retired.Store(true)
	// Only a request with a response of its own can still learn its fate. A proxy may hold a shared
	// stream open that will bring no more replies.
	if l.activeCalls == 0 || !l.profile.Exchanges {
		l.fail(cause)
	}
	l.mu.Unlock()
	s := l.session
	if _, joined := l.sessionID(); joined || !s.mayReconnect() {
		s.end(cause)
	}
	s.stayConnected(l)
}

// Reconnect gives up the current connection, and any calls on it, and makes a new one with a new
// server session. The session does this by itself when it can tell that the old one is gone;
// this is for when it cannot, as when a restarted server answers 401 for a session that it forgot.
func (s *Session) Reconnect(ctx context.Context) error {
	l := s.current.Load()
	if _, joined := l.sessionID(); joined {
		return errors.New("a session that was joined by its id is never replaced; connect again without WithSessionID")
	}
	l.fail(errSuperseded)
	_, err := s.replace(ctx, l, true)
	return err
}
