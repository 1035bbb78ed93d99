package stdio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/mcpgen/mcpgen/runtime/transport"
)

// Stream is a transport over the two-way streams that the function opens.
type Stream func(context.Context) (io.ReadWriteCloser, error)

// Dial opens a stream. It returns when ctx ends even if the user's function does not.
func (open Stream) Dial(ctx context.Context, r transport.Receiver) (transport.Conn, error) {
	if open == nil {
		return nil, errors.New("the dial function of the stream is nil")
	}
	type outcome struct {
		stream io.ReadWriteCloser
		err    error
	}
	opened := make(chan outcome)
	go func() {
		stream, err := open(ctx)
		select {
		case opened <- outcome{stream, err}:
		case <-ctx.Done():
			if err == nil && stream != nil {
				_ = stream.Close()
			}
		}
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case got := <-opened:
		if got.err != nil {
			return nil, fmt.Errorf("opening the stream: %w", got.err)
		}
		if got.stream == nil {
			return nil, errors.New("the dial function returned neither a stream nor an error")
		}
		return newStreamConn(got.stream, r), nil
	}
}

type streamConn struct {
	stream    io.Closer
	input     *writer
	readEnded chan struct{}
}

func newStreamConn(stream io.ReadWriteCloser, r transport.Receiver) *streamConn {
	c := &streamConn{stream: stream, readEnded: make(chan struct{})}
	var once sync.Once
	end := func(err error) {
		once.Do(func() { r.Closed(err) })
	}
	c.input = newWriter(stream, func(err error) {
		await(settleTime, c.readEnded) // replies may still be on their way
		end(fmt.Errorf("writing to the stream: %w", err))
	})
	go func() {
		defer close(c.readEnded)
		err := readLines(stream, r)
		if errors.Is(err, io.EOF) {
			end(errors.New("the server closed the stream"))
		} else {
			end(fmt.Errorf("reading the stream: %w", err))
		}
	}()
	return c
}

func (c *streamConn) Profile() transport.Profile {
	if socket, ok := c.stream.(net.Conn); ok && socket.RemoteAddr() != nil {
		return transport.Profile{Network: socket.RemoteAddr().Network()}
	}
	return transport.Profile{}
}

func (c *streamConn) Send(ctx context.Context, m *transport.Message) error {
	return c.input.send(ctx, append(m.Data, '\n'), m.Busy)
}

// Close ignores the stream's own error, which mostly says that the other end closed first.
func (c *streamConn) Close(ctx context.Context) error {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_ = c.stream.Close()
	}()
	select {
	case <-closed:
	case <-ctx.Done():
		return errors.New("the stream's Close did not return in time")
	}
	await(settleTime, c.readEnded) // not every stream's Close interrupts a Read
	return nil
}
