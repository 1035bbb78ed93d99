package sse

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
)

const (
	// statusGrace is how long a sender whose context has ended still waits for the POST's status,
	// which may prove that the message did not arrive.
	statusGrace = 100 * time.Millisecond
	// acknowledgeTimeout is how long the POST itself is left running after that.
	acknowledgeTimeout = 10 * time.Second
)

// post sends one message, and waits until the server acknowledges it or ctx ends.
//
// A request's reply comes on the stream and ends ctx, often ahead of the acknowledgement. The POST
// must not be cancelled then. An empty response frees its connection for the next request before
// net/http hands it over, and a cancellation at that moment closes the connection under that next
// request. So a POST that has been written is left to finish in the background.
func (c *conn) post(ctx context.Context, header http.Header, body []byte) error {
	var written atomic.Bool
	trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { written.Store(true) }}
	exchange := httplink.NewExchange(httptrace.WithClientTrace(context.WithoutCancel(ctx), trace))
	stopWatching := context.AfterFunc(c.stream.Context, exchange.Cancel) // Close ends every POST

	posted := make(chan error, 1)
	go func() {
		defer stopWatching()
		resp, err := c.link.Do(exchange.Context, http.MethodPost, c.endpoint, header, body)
		if err == nil {
			c.drain.Finish(exchange, resp, false)
		} else {
			exchange.End()
		}
		posted <- err
	}()
	select {
	case err := <-posted:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-posted:
		return err
	case <-time.After(statusGrace):
	}
	if written.Load() {
		time.AfterFunc(acknowledgeTimeout, exchange.Cancel)
		return context.Cause(ctx)
	}
	exchange.Cancel()
	return <-posted
}
