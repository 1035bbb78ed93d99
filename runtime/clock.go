package runtime

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/runtime/transport"
)

// minRecheck keeps a timer from spinning while the clock stands just short of its deadline.
const minRecheck = 50 * time.Millisecond

// A clock measures a session's own timeouts. It stands still while a person logs in.
type clock struct {
	start time.Time

	mu       sync.Mutex
	pauses   int
	pausedAt time.Duration
	skipped  time.Duration
}

func (c *clock) now() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses > 0 {
		return c.pausedAt - c.skipped
	}
	return time.Since(c.start) - c.skipped
}

func (c *clock) pause() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses++; c.pauses == 1 {
		c.pausedAt = time.Since(c.start)
	}
	return sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.pauses--; c.pauses == 0 {
			c.skipped += time.Since(c.start) - c.pausedAt
		}
	})
}

// withTimeout is [context.WithTimeout] on this clock, where 0 means no limit.
// The option is the one that sets the limit.
func (c *clock) withTimeout(parent context.Context, limit time.Duration, option string) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	stop := func() { cancel(nil) }
	if limit <= 0 {
		return ctx, stop
	}
	due := c.now() + limit
	go func() {
		for wait := limit; ; wait = max(due-c.now(), minRecheck) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			if c.now() >= due {
				cancel(timeoutError(limit, option))
			}
		}
	}()
	return ctx, stop
}

func timeoutError(limit time.Duration, option string) error {
	return transport.Mark(fmt.Errorf("the server was silent for %v; if it needs longer, raise the timeout (%s)", limit, option), context.DeadlineExceeded)
}

// contextError returns why ctx ended, in a form that also matches the context's own error.
func contextError(ctx context.Context) error {
	cause := context.Cause(ctx)
	if cause == nil || errors.Is(cause, context.DeadlineExceeded) || errors.Is(cause, ctx.Err()) {
		return cause
	}
	return transport.Mark(cause, ctx.Err())
}
