package streamable

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/eventstream"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const (
	// maxResumes is how many attempts in a row may bring nothing new.
	maxResumes = 3
	// minResumeDelay keeps a server that hangs up after each event from spinning us.
	minResumeDelay = 10 * time.Millisecond
)

// A stream is one logical event stream, which may span several responses.
type stream struct {
	// origin is the request whose reply ends the stream, or 0.
	origin     int64
	at         eventstream.Position
	progressed bool
}

// read hands on the events of resp, and returns nil once the stream's request is answered.
func (c *conn) read(s *stream, exchange httplink.Exchange, resp *http.Response) (err error) {
	events, before := eventstream.NewReader(resp.Body, &s.at), s.at.LastID
	defer func() {
		s.progressed = s.progressed || s.at.LastID != before
		c.drain.Finish(exchange, resp, err != nil || events.Exhausted())
		events.Release()
	}()
	for {
		event, err := events.Next()
		if err != nil {
			return err
		}
		switch event.Name {
		case eventstream.Endpoint:
			return c.link.RefusalWith(resp, []byte("this is an HTTP+SSE stream"))
		case eventstream.Message:
			s.progressed = s.progressed || s.at.LastID == ""
			if c.receiver.Receive(event.Data, s.origin) {
				return nil
			}
		}
	}
}

// reopen continues s with a GET, after the wait that the server asked for.
func (c *conn) reopen(ctx context.Context, s *stream, m *transport.Message, opened func(resumed bool)) error {
	if err := backoff.Sleep(ctx, s.at.Retry); err != nil {
		return err
	}
	header := c.header(m)
	header.Set("Accept", eventstream.MediaType)
	if s.at.LastID != "" {
		header.Set("Last-Event-ID", s.at.LastID)
	}
	exchange := httplink.NewExchange(ctx)
	resp, err := c.link.Do(exchange.Context, http.MethodGet, c.link.URL, header, nil)
	if err == nil && !eventstream.Is(resp) {
		err = c.link.Refusal(resp)
	}
	if err != nil {
		exchange.End()
		return err
	}
	opened(s.at.LastID != "")
	return c.read(s, exchange, resp)
}

// awaitReply reads the stream that answers m, and resumes it when it breaks.
func (c *conn) awaitReply(
	ctx context.Context, m *transport.Message, exchange httplink.Exchange, resp *http.Response,
) error {
	s := &stream{origin: m.ID}
	err := c.read(s, exchange, resp)
	for failures := 0; err != nil; failures++ {
		if s.progressed {
			failures, s.progressed = 0, false
		}
		resumable := !m.Stateless && s.at.LastID != ""
		if !resumable || isPermanent(err) || failures == maxResumes {
			break
		}
		wait := max(backoff.Delay(failures), minResumeDelay, httplink.RetryAfter(err))
		if stopped := backoff.Sleep(ctx, wait-s.at.Retry); stopped != nil { // reopen waits for the rest
			break
		}
		err = c.reopen(ctx, s, m, func(bool) {})
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF):
		return transport.ErrNoReply
	case errors.Is(err, transport.ErrRejected), errors.Is(err, transport.ErrNotDelivered):
		// That describes the GET. Left in the chain, it would claim that m never ran.
		return fmt.Errorf("%w, and could not be resumed: %s", transport.ErrNoReply, err.Error())
	}
	return fmt.Errorf("%w: %w", transport.ErrNoReply, err)
}

func (c *conn) Listen(ctx context.Context, opened func(resumed bool)) (bool, error) {
	c.mu.Lock()
	s := &stream{at: c.listened}
	c.listened = eventstream.Position{} // a second stream beside this one must not replay its events
	c.mu.Unlock()
	err := c.reopen(ctx, s, &transport.Message{}, opened)
	if isPermanent(err) || ctx.Err() != nil {
		s.at.LastID = "" // the server may have forgotten that event, or nobody wants what follows it
	}
	c.mu.Lock()
	c.listened = s.at
	c.mu.Unlock()
	return s.progressed, err
}
