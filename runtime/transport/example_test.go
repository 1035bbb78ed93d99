package transport_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// socket is a transport that sends one message a line over a stream socket.
type socket struct {
	dial func(context.Context) (net.Conn, error)
}

func (s socket) Dial(ctx context.Context, r transport.Receiver) (transport.Conn, error) {
	conn, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	go func() {
		lines := bufio.NewScanner(conn)
		lines.Buffer(nil, transport.MaxMessageSize)
		for lines.Scan() {
			r.Receive(bytes.Clone(lines.Bytes()), 0)
		}
		r.Closed(lines.Err())
	}()
	return socketConn{conn}, nil
}

type socketConn struct{ conn net.Conn }

func (c socketConn) Send(ctx context.Context, m *transport.Message) error {
	sent := make(chan error, 1)
	go func(line []byte) {
		_, err := c.conn.Write(line)
		sent <- err
	}(append(m.Data, '\n'))
	select {
	case err := <-sent:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c socketConn) Close(context.Context) error { return c.conn.Close() }

// serve is the least of servers: it answers every request with its discovery result.
func serve(conn net.Conn) {
	for requests := json.NewDecoder(conn); ; {
		var req struct{ ID int }
		if requests.Decode(&req) != nil {
			return
		}
		fmt.Fprintf(conn, `{"jsonrpc":"2.0","id":%d,"result":{"supportedVersions":["2026-07-28"]}}`+"\n", req.ID)
	}
}

func Example() {
	inMemory := socket{func(context.Context) (net.Conn, error) {
		near, far := net.Pipe()
		go serve(far)
		return near, nil
	}}

	session, err := runtime.Connect(context.Background(), inMemory)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	fmt.Println(session.ProtocolVersion(), session.Ping(context.Background()))
	// Output: 2026-07-28 <nil>
}
