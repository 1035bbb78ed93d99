package httplink

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"
)

// How long, and how far, the rest of a response is read in the hope of reusing its connection.
const (
	drainTime  = 100 * time.Millisecond
	drainBytes = 64 << 10
)

// An Exchange is the life of one request and its response, which may outlast the caller's context.
type Exchange struct {
	Context context.Context
	Cancel  context.CancelFunc
	// Detach stops the caller's context from cancelling the exchange.
	Detach func() bool
}

// NewExchange returns an Exchange that ends with ctx until it is detached.
func NewExchange(ctx context.Context) Exchange {
	own, cancel := context.WithCancel(context.WithoutCancel(ctx))
	return Exchange{own, cancel, context.AfterFunc(ctx, cancel)}
}

// DirectExchange returns an Exchange that is simply ctx, and costs nothing. It cannot be drained.
func DirectExchange(ctx context.Context) Exchange { return Exchange{Context: ctx} }

// End releases the exchange.
func (e Exchange) End() {
	if e.Cancel != nil {
		e.Detach()
		e.Cancel()
	}
}

// A Drain finishes responses whose remainder nobody needs, without making a caller wait.
type Drain struct {
	mu     sync.Mutex
	closed bool
	active sync.WaitGroup
}

// Finish ends e and closes resp. Unless the body is exhausted, that happens in the background:
// closing it early would cost the connection, and some servers never end it.
func (d *Drain) Finish(e Exchange, resp *http.Response, exhausted bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if exhausted || resp.ContentLength == 0 || e.Cancel == nil || d.closed {
		e.End()
		_ = resp.Body.Close()
		return
	}
	e.Detach()
	d.active.Go(func() {
		defer resp.Body.Close()
		defer e.End()
		defer time.AfterFunc(drainTime, e.Cancel).Stop()
		_, _ = io.CopyN(io.Discard, resp.Body, drainBytes)
	})
}

// Close waits for the responses that are being finished.
func (d *Drain) Close() {
	d.mu.Lock()
	d.closed = true
	d.mu.Unlock()
	d.active.Wait()
}
