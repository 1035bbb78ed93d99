// Package sse is the HTTP+SSE transport of revision 2024-11-05: one event stream
// from the server, and a POST for each message to it.
package sse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/internal/remedy"
	"github.com/mcpgen/mcpgen/runtime/internal/eventstream"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

var endpointSetting = remedy.Setting{Option: "WithSSEEndpoint"}

// Transport dials HTTP+SSE connections.
type Transport httplink.Config

type conn struct {
	link     *httplink.Link
	receiver transport.Receiver
	drain    httplink.Drain
	stream   httplink.Exchange
	finished chan struct{}

	endpoint *url.URL
	// sessionID is set by servers that name the session in a header, not in the endpoint.
	sessionID string
}

// Dial opens the stream and waits for its endpoint event.
func (t *Transport) Dial(ctx context.Context, r transport.Receiver) (_ transport.Conn, err error) {
	link, err := httplink.Open(ctx, httplink.Config(*t), "http")
	if err != nil {
		return nil, err
	}
	if t.SessionID != "" {
		return nil, errors.New("an HTTP+SSE session ends with its stream and cannot be joined; " +
			"leave out the session id")
	}
	c := &conn{link: link, receiver: r, stream: httplink.NewExchange(ctx), finished: make(chan struct{})}
	defer func() {
		if err != nil {
			err = link.Secrets.Error(err)
			c.stream.End()
			link.Close()
		}
	}()
	resp, err := c.open()
	if err != nil {
		return nil, err
	}
	events := eventstream.NewReader(resp.Body, &eventstream.Position{})
	if err := c.awaitEndpoint(events, resp.Request.URL, t.Endpoint); err != nil {
		_ = resp.Body.Close()
		return nil, err
	}
	c.stream.Detach()
	go func() {
		defer close(c.finished)
		defer resp.Body.Close()
		r.Closed(fmt.Errorf("the event stream ended: %w", c.read(events)))
	}()
	return c, nil
}

// open gets the stream at the server's URL or, if there is none, at "sse" beneath it.
func (c *conn) open() (*http.Response, error) {
	resp, err := c.get(c.link.URL)
	if !httplink.Status(err).WrongEndpoint() || strings.HasSuffix(c.link.URL.Path, "/sse") {
		return resp, err
	}
	beneath := c.link.URL.ResolveReference(&url.URL{Path: "/"}).JoinPath(c.link.URL.EscapedPath(), "sse")
	resp, errBeneath := c.get(beneath)
	if errBeneath != nil {
		return nil, err
	}
	return resp, nil
}

func (c *conn) get(target *url.URL) (*http.Response, error) {
	withQuery := *target
	withQuery.RawQuery = c.link.URL.RawQuery
	header := c.link.Header(nil)
	header.Set("Accept", eventstream.MediaType)
	resp, err := c.link.Do(c.stream.Context, http.MethodGet, &withQuery, header, nil)
	if err == nil && !eventstream.Is(resp) {
		return nil, c.link.Refusal(resp)
	}
	return resp, err
}

func (c *conn) awaitEndpoint(events *eventstream.Reader, stream *url.URL, override string) error {
	var event eventstream.Event
	for event.Name != eventstream.Endpoint {
		var err error
		event, err = events.Next()
		if err != nil {
			return fmt.Errorf("the stream at %s gave no endpoint event; check that the server speaks HTTP+SSE: %w",
				redact.URL(stream.String()), err)
		}
	}
	announced := strings.TrimSpace(string(event.Data))
	c.sessionID = wire.Parse(event.Data).At("session_id").Text() // lauren-mcp sends this in place of an address
	if c.sessionID != "" {
		c.link.Secrets.Add(c.sessionID)
		announced = "./?" + stream.RawQuery
	}
	endpoint, err := stream.Parse(announced)
	if err == nil && override != "" {
		query := endpoint.RawQuery
		endpoint, err = stream.Parse(override)
		if err == nil {
			endpoint.RawQuery = cmp.Or(query, endpoint.RawQuery)
		}
	}
	if err != nil {
		return fmt.Errorf("%w: the endpoint for messages, %q, does not parse",
			transport.ErrInvalidURL, redact.URL(cmp.Or(override, announced)))
	}
	if !httplink.SameOrigin(endpoint, stream) {
		return fmt.Errorf("the server at %s wants messages sent to another origin, %q, "+
			"which would receive your credentials; connect to that origin, or name the endpoint with %w",
			redact.URL(stream.String()), redact.URL(endpoint.String()), endpointSetting)
	}
	c.endpoint = endpoint
	c.link.Secrets.AddURL(endpoint.String())
	return nil
}

func (c *conn) read(events *eventstream.Reader) error {
	defer events.Release()
	for {
		event, err := events.Next()
		if err != nil {
			return err
		}
		if event.Name == eventstream.Message {
			c.receiver.Receive(event.Data, 0)
		}
	}
}

func (c *conn) Profile() transport.Profile {
	p := c.link.Profile()
	p.HandshakeOnly, p.Headers = true, true
	return p
}

func (c *conn) CloseIdleConnections() { c.link.CloseIdleConnections() }

func (c *conn) Send(ctx context.Context, m *transport.Message) error {
	header := c.link.Header(m.Header)
	header.Set("Content-Type", "application/json")
	if m.Version != "" {
		header.Set("Mcp-Protocol-Version", m.Version)
	}
	if c.sessionID != "" {
		header.Set("Mcp-Session-Id", c.sessionID)
	}
	err := c.post(ctx, header, m.Data)
	if m.Method == "initialize" && httplink.Status(err).NotFound() {
		return fmt.Errorf("%w; behind a proxy that adds a path prefix, name the endpoint with %w", err, endpointSetting)
	}
	return err
}

func (c *conn) Close(ctx context.Context) error {
	defer c.link.Close()
	defer c.drain.Close()
	c.stream.End()
	select {
	case <-c.finished:
	case <-ctx.Done():
	}
	return nil
}
