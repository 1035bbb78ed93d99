package runtime

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/internal/remedy"
)

// An operation is one thing that the user asked for. It may take several requests.
type operation struct {
	callConfig
	// name is that of the tool or prompt, the resource's URI, or a task's id.
	name string
	// background says that nobody is waiting, so that no login may start.
	background bool
	// token is the progress token, if it must outlive one request. Otherwise the request's id serves.
	token int64

	// observation is that of a tool call's last request, which ends when the call does.
	observation *observation

	// heard is when, on the session's clock, the server last showed that it is working on this.
	heard atomic.Int64
	// held counts the handlers for which the server may be waiting.
	held atomic.Int32
	// reports says that the server sends progress, and progressed that a handler is due to see some.
	reports, progressed atomic.Bool
	// missing names the option for a handler that the server asked for meanwhile.
	missing atomic.Pointer[string]
}

// sibling returns an operation for a request that serves op, and needs the same headers and timeout.
func (op *operation) sibling() *operation {
	return &operation{callConfig: callConfig{header: op.header, timeout: op.timeout}, background: op.background}
}

// askedForTask reports whether a request has asked for a task, in the design of 2025-11-25.
func (op *operation) askedForTask() bool { return op.token != 0 }

// withAdvice adds to err the likely cause, if the server asked for a handler that was not given.
func (op *operation) withAdvice(err error) error {
	if option := op.missing.Load(); option != nil {
		return fmt.Errorf("%w; %w", err, missingHandler(*option))
	}
	return err
}

// idleTimeout returns how long the server may be silent about op, or 0 for no limit.
func (s *Session) idleTimeout(ctx context.Context, op *operation) time.Duration {
	if op.timeout != nil {
		return *op.timeout
	}
	if s.config.timeout != nil {
		return *s.config.timeout
	}
	if _, bounded := ctx.Deadline(); bounded {
		return 0
	}
	return defaultTimeout
}

// await receives from ready, for as long as op may wait.
func (s *Session) await(ctx context.Context, op *operation, ready <-chan struct{}) error {
	select {
	case <-ready:
		return nil
	default:
	}
	ctx, cancel := s.clock.withTimeout(ctx, s.idleTimeout(ctx, op), remedy.Timeout)
	defer cancel()
	select {
	case <-ready:
		return nil
	case <-ctx.Done():
		return contextError(ctx)
	case <-s.ctx.Done():
		return s.Err()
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

// A chanLock is a lock that can be taken with [Session.await], and is given back with release.
type chanLock chan struct{}

func newChanLock() chanLock {
	lock := make(chanLock, 1)
	lock.release()
	return lock
}

func (lock chanLock) release() { lock <- struct{}{} }

// untimed returns an operation that only its context bounds.
func untimed() *operation {
	return &operation{callConfig: callConfig{timeout: new(time.Duration)}, background: true}
}
