// Package ws is the WebSocket transport: one message a frame, with credentials in the upgrade request.
package ws

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/lines"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const goodbyeTimeout = 250 * time.Millisecond

// Transport dials WebSocket connections.
type Transport httplink.Config

type conn struct {
	link     *httplink.Link
	receiver transport.Receiver
	socket   *websocket.Conn
	// turn is held by the one writer that the socket allows.
	turn    chan struct{}
	running sync.WaitGroup
	// pings counts those sent, and awaited is the last of them until its pong comes.
	pings   atomic.Int64
	awaited atomic.Pointer[ping]
}

type ping struct {
	payload  string
	answered chan struct{}
}

// Dial upgrades a request that goes through the link, so that redirects and authorizers apply to it.
func (t *Transport) Dial(ctx context.Context, r transport.Receiver) (transport.Conn, error) {
	link, err := httplink.Open(ctx, httplink.Config(*t), "ws")
	if err != nil {
		return nil, err
	}
	if t.SessionID != "" {
		return nil, errors.New("a WebSocket session ends with its connection and cannot be joined; " +
			"leave out the session id")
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
	c.socket.SetPongHandler(c.receivePong)
	c.running.Go(func() { r.Closed(fmt.Errorf("the WebSocket closed: %w", c.read())) })
	return c, nil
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
		}
		if err != nil {
			return err
		}
		c.receiver.Receive(data, 0)
	}
}

func (c *conn) Profile() transport.Profile { return c.link.Profile() }

// Ping implements [transport.Pinger].
func (c *conn) Ping() <-chan struct{} {
	p := &ping{payload: strconv.FormatInt(c.pings.Add(1), 10), answered: make(chan struct{})}
	c.awaited.Store(p)
	// Taking the turn now puts the ping ahead of later messages. If it is taken, the ping need not wait.
	release := func() {}
	select {
	case c.turn <- struct{}{}:
		release = func() { <-c.turn }
	default:
	}
	go func() {
		defer release()
		// There is no deadline, as one that passed would ruin the socket. The reader reports a failure.
		_ = c.socket.WriteControl(websocket.PingMessage, []byte(p.payload), time.Time{})
	}()
	return p.answered
}

func (c *conn) receivePong(payload string) error {
	p := c.awaited.Load()
	if p != nil && p.payload == payload && c.awaited.CompareAndSwap(p, nil) {
		close(p.answered)
	}
	return nil
}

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
	c.turn <- struct{}{} // waits for the last writer
	<-c.turn
	return nil
}
