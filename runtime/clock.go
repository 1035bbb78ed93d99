package runtime

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/internal/remedy"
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
	c.pauses++
	if c.pauses == 1 {
		c.pausedAt = time.Since(c.start)
	}
	return sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.pauses--
		if c.pauses == 0 {
			c.skipped += time.Since(c.start) - c.pausedAt
		}
	})
}

// afterFunc is [time.AfterFunc] on this clock.
func (c *clock) afterFunc(d time.Duration, f func()) (stop func()) {
	due := c.now() + d
	var mu sync.Mutex
	var timer *time.Timer
	var decided bool
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(d, func() {
		mu.Lock()
		left := due - c.now()
		if !decided && left > 0 {
			timer.Reset(max(left, minRecheck))
		}
		run := !decided && left <= 0
		decided = decided || run
		mu.Unlock()
		if run {
			f()
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		timer.Stop()
		decided = true
	}
}

// withTimeout is [context.WithTimeout] on this clock, where 0 means no limit.
// Its error names setting as the way to raise the limit.
func (c *clock) withTimeout(
	parent context.Context, limit time.Duration, setting remedy.Setting,
) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	if limit <= 0 {
		return ctx, func() { cancel(nil) }
	}
	stop := c.afterFunc(limit, func() { cancel(timeoutError(limit, setting)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

func timeoutError(limit time.Duration, setting remedy.Setting) error {
	err := fmt.Errorf("the server was silent for %v; if it needs longer, raise the timeout (%w)", limit, setting)
	return transport.Mark(err, context.DeadlineExceeded)
}

// contextError returns why ctx ended, in a form that also matches the context's own error.
func contextError(ctx context.Context) error {
	cause := context.Cause(ctx)
	if cause == nil || errors.Is(cause, context.DeadlineExceeded) || errors.Is(cause, ctx.Err()) {
		return cause
	}
	return transport.Mark(cause, ctx.Err())
}
