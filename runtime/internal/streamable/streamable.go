// Package streamable is the Streamable HTTP transport: one POST a message,
// answered by a JSON body or by an event stream.
package streamable

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/internal/httpstatus"
	"github.com/mcpgen/mcpgen/runtime/internal/eventstream"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/lines"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	deleteTimeout = 2 * time.Second
)

var (
	acceptBoth = []string{"application/json, " + eventstream.MediaType}
	jsonType   = []string{"application/json"}
)

// Transport dials Streamable HTTP connections.
type Transport httplink.Config

// Dial makes no request: the first message does.
func (t *Transport) Dial(ctx context.Context, r transport.Receiver) (transport.Conn, error) {
	link, err := httplink.Open(ctx, httplink.Config(*t), "http")
	if err != nil {
		return nil, err
	}
	if err := httplink.CheckHeader(http.Header{sessionHeader: {t.SessionID}}); err != nil {
		return nil, err
	}
	link.Secrets.Add(t.SessionID)
	return &conn{link: link, receiver: r, sessionID: t.SessionID, given: t.SessionID != ""}, nil
}

type conn struct {
	link     *httplink.Link
	receiver transport.Receiver
	drain    httplink.Drain
	given    bool
	// streamsReplies says that the server has answered with a stream, which may outlast its reply.
	streamsReplies atomic.Bool
	// usual holds the headers of the last POST that had none of its own.
	usual atomic.Pointer[usualHeader]

	mu        sync.Mutex
	sessionID string
	version   string
	detached  bool
	// listened is where the last GET stream ended. It is zero while one is open.
	listened eventstream.Position
}

func (c *conn) Profile() transport.Profile {
	p := c.link.Profile()
	p.Headers, p.Exchanges = true, true
	return p
}

func (c *conn) SessionID() (string, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sessionID, c.given
}

func (c *conn) CloseIdleConnections() { c.link.CloseIdleConnections() }

func (c *conn) Detach() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.detached = true
}

// header returns the headers of a request that concerns m.
func (c *conn) header(m *transport.Message) http.Header {
	header := c.link.Header(m.Header)
	version := m.Version
	if !m.Stateless {
		c.mu.Lock()
		if version != "" {
			c.version = version // for the GET and the DELETE, which carry no message
		}
		version = c.version
		if c.sessionID != "" {
			header[sessionHeader] = []string{c.sessionID}
		}
		c.mu.Unlock()
	}
	if version != "" {
		header[versionHeader] = []string{version}
	}
	return header
}

type usualHeader struct {
	version string
	header  http.Header
}

// postHeader returns the headers of the POST that carries m, which other requests may share.
func (c *conn) postHeader(m *transport.Message) http.Header {
	ordinary := m.Header == nil && m.Version != "" // by then the session id is settled
	if usual := c.usual.Load(); ordinary && usual != nil && usual.version == m.Version {
		return usual.header
	}
	header := c.header(m)
	header["Accept"], header["Content-Type"] = acceptBoth, jsonType
	if ordinary {
		c.usual.Store(&usualHeader{m.Version, header})
	}
	return header
}

func (c *conn) Send(ctx context.Context, m *transport.Message) error {
	header := c.postHeader(m)
	exchange := httplink.DirectExchange(ctx)
	if m.ID == 0 || c.streamsReplies.Load() {
		exchange = httplink.NewExchange(ctx)
	}
	resp, err := c.link.Do(exchange.Context, http.MethodPost, c.link.URL, header, m.Data)
	if err != nil {
		exchange.End()
		return err
	}
	if id := resp.Header.Get(sessionHeader); id != "" && m.Method == "initialize" {
		c.link.Secrets.Add(id)
		c.mu.Lock()
		c.sessionID = id
		c.mu.Unlock()
	}
	switch {
	case m.ID == 0:
		c.drain.Finish(exchange, resp, false)
		return nil
	case eventstream.Is(resp):
		c.streamsReplies.Store(true)
		return c.awaitReply(ctx, m, exchange, resp)
	}
	defer c.drain.Finish(exchange, resp, true)
	return c.readReply(m, resp)
}

func (c *conn) readReply(m *transport.Message, resp *http.Response) error {
	if httpstatus.Compression(resp.Header) != "" {
		return transport.Mark(c.link.Refusal(resp), transport.ErrNoReply)
	}
	body, err := readBody(resp)
	if err != nil {
		return fmt.Errorf("reading the reply: %w", err)
	}
	if !c.receiver.Receive(body, m.ID) {
		return transport.Mark(c.link.RefusalWith(resp, body), transport.ErrNoReply)
	}
	return nil
}

func readBody(resp *http.Response) ([]byte, error) {
	if resp.ContentLength > transport.MaxMessageSize {
		return nil, transport.ErrTooLarge
	}
	return lines.ReadAll(resp.Body)
}

// Close ends the server's session as a courtesy: a server that will not hear of it is no error.
func (c *conn) Close(ctx context.Context) error {
	defer c.link.Close()
	defer c.drain.Close()
	c.mu.Lock()
	open := c.sessionID != "" && !c.detached
	c.mu.Unlock()
	if !open {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, deleteTimeout)
	defer cancel()
	resp, err := c.link.Do(ctx, http.MethodDelete, c.link.URL, c.header(&transport.Message{}), nil)
	if err == nil {
		_ = resp.Body.Close()
	}
	return nil
}

// isPermanent reports whether another attempt at a stream would fail in the same way.
func isPermanent(err error) bool {
	if status := httplink.Status(err); status != 0 {
		return !status.Transient()
	}
	return errors.Is(err, transport.ErrRejected) || errors.Is(err, transport.ErrTooLarge)
}
