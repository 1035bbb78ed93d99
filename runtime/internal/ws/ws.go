// Package ws is the WebSocket transport: one message a frame, with credentials in the upgrade request.
package ws

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/lines"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const (
	protocolHeader = "Sec-Websocket-Protocol"
	goodbyeTimeout = 250 * time.Millisecond
	bufferSize     = 32 << 10
)

// Transport dials WebSocket connections.
type Transport httplink.Config

type conn struct {
	link     *httplink.Link
	receiver transport.Receiver
	socket   *websocket.Conn
	// turn is held by the one writer that the socket allows.
	turn    chan struct{}
	running sync.WaitGroup
}

// Dial upgrades a request that goes through the link, so that redirects and authorizers apply to it.
func (t *Transport) Dial(ctx context.Context, r transport.Receiver) (transport.Conn, error) {
	link, err := httplink.Open(httplink.Config(*t), "ws")
	if err != nil {
		return nil, err
	}
	if t.SessionID != "" {
		return nil, errors.New("a WebSocket session ends with its connection and cannot be joined; leave out the session id")
	}
	c := &conn{link: link, receiver: r, turn: make(chan struct{}, 1)}
	link.RoundTrip = func(req *http.Request) (resp *http.Response, err error) {
		c.socket, resp, err = upgrade(req, t.Client)
		return resp, err
	}
	resp, err := link.Do(ctx, http.MethodGet, link.URL, link.Header(nil), nil)
	if err == nil && c.socket == nil {
		err = link.Refusal(resp)
	}
	if err != nil {
		return nil, link.Secrets.Error(err)
	}
	c.socket.SetReadLimit(transport.MaxMessageSize)
	c.running.Go(func() { r.Closed(fmt.Errorf("the WebSocket closed: %w", c.read())) })
	return c, nil
}

// upgrade returns the socket or, if the server refuses, only its response.
func upgrade(req *http.Request, client *http.Client) (*websocket.Conn, *http.Response, error) {
	dialer, dial := dialerLike(client)
	// The library heeds a context's deadline during the handshake, but not its cancellation.
	stop := func() bool { return true }
	dialer.NetDialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		raw, err := dial(ctx, network, address)
		if err == nil {
			stop = context.AfterFunc(req.Context(), func() { _ = raw.Close() })
		}
		return raw, err
	}
	header := req.Header.Clone()
	dialer.Subprotocols = append([]string{"mcp"}, header[protocolHeader]...)
	delete(header, protocolHeader)
	target := *req.URL
	target.Scheme = "ws" + target.Scheme[len("http"):]

	socket, resp, err := dialer.DialContext(req.Context(), target.String(), header)
	if !stop() {
		return nil, nil, context.Cause(req.Context())
	}
	if errors.Is(err, websocket.ErrBadHandshake) {
		err = nil
	}
	return socket, resp, err
}

// dialerLike takes from the user's client what applies to a WebSocket.
func dialerLike(client *http.Client) (*websocket.Dialer, func(context.Context, string, string) (net.Conn, error)) {
	dialer := &websocket.Dialer{Proxy: http.ProxyFromEnvironment, ReadBufferSize: bufferSize, WriteBufferSize: bufferSize}
	dial := new(net.Dialer).DialContext
	if client == nil {
		return dialer, dial
	}
	dialer.Jar = client.Jar
	if settings, ok := client.Transport.(*http.Transport); ok {
		dialer.Proxy = settings.Proxy
		if dialer.TLSClientConfig = settings.TLSClientConfig.Clone(); dialer.TLSClientConfig != nil {
			dialer.TLSClientConfig.NextProtos = nil // HTTP/2 has no upgrade
		}
		if settings.DialContext != nil {
			dial = settings.DialContext
		}
	}
	return dialer, dial
}

func (c *conn) read() error {
	for {
		var data []byte
		_, frame, err := c.socket.NextReader()
		if err == nil {
			data, err = lines.ReadAll(frame)
		}
		if errors.Is(err, websocket.ErrReadLimit) {
			return transport.ErrTooLarge
		} else if err != nil {
			return err
		}
		c.receiver.Receive(data, 0)
	}
}

func (c *conn) Profile() transport.Profile { return c.link.Profile() }

func (c *conn) Send(ctx context.Context, m *transport.Message) error {
	select {
	case c.turn <- struct{}{}:
	case <-ctx.Done():
		return transport.Mark(context.Cause(ctx), transport.ErrNotDelivered)
	}
	// Half a frame would ruin the link for everyone, so the write goes on if its caller leaves.
	written := make(chan error, 1)
	go func(data []byte) {
		defer func() { <-c.turn }()
		err := c.socket.WriteMessage(websocket.TextMessage, data)
		if err != nil {
			err = fmt.Errorf("writing to the WebSocket: %w", err)
			c.receiver.Closed(err)
			err = transport.Mark(err, transport.ErrNotDelivered) // a server acts on whole messages only
		}
		written <- err
	}(m.Data)
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
	}
	// If the link's end is what ended ctx, the write is about to say whether it got through.
	select {
	case err := <-written:
		return err
	case <-time.After(10 * time.Millisecond):
		return context.Cause(ctx)
	}
}

func (c *conn) Close(context.Context) error {
	goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
	_ = c.socket.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(goodbyeTimeout))
	_ = c.socket.Close()
	c.running.Wait()
	c.turn <- struct{}{}
	<-c.turn
	return nil
}
