package runtime

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/streamable"
)

// Handler reaches h in this process over Streamable HTTP, without opening a port. Replies stream, and
// cancelling a call ends its request's context, as over a network. Requests are for http://localhost/mcp;
// [HandlerAt] takes another path. Of a client given by [WithHTTPClient], the Transport is not used.
func Handler(h http.Handler, opts ...HTTPOption) Transport {
	return HandlerAt("/mcp", h, opts...)
}

// HandlerAt is like [Handler], for a router that serves MCP at path, which may have a query.
func HandlerAt(path string, h http.Handler, opts ...HTTPOption) Transport {
	config := httpConfig("http://localhost/"+strings.TrimPrefix(path, "/"), opts)
	var client http.Client
	if config.Client != nil {
		client = *config.Client
	}
	client.Transport = &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return servePipe(h) },
		// A pipe ends with its request, so that nothing is left to close when the session ends.
		DisableKeepAlives: true,
	}
	config.Client = &client
	return (*streamable.Transport)(config)
}

// servePipe serves h on one end of a pipe, and returns the other. A real http.Server stands
// behind it, so that flushing, deadlines and panics work as they do in production.
func servePipe(h http.Handler) (net.Conn, error) {
	if h == nil {
		return nil, errors.New("the http.Handler is nil")
	}
	ours, theirs := net.Pipe()
	server := &http.Server{Handler: h, ReadHeaderTimeout: time.Minute}
	// Serve returns as soon as it has handed the connection to a goroutine.
	_ = server.Serve(&onceListener{conn: loopbackConn{theirs}})
	return ours, nil
}

var loopbackAddr = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}

// A loopbackConn gives a pipe the kind of address that middleware expects to find in a request.
type loopbackConn struct{ net.Conn }

func (loopbackConn) RemoteAddr() net.Addr { return loopbackAddr }

// A onceListener accepts one connection.
type onceListener struct{ conn net.Conn }

func (l *onceListener) Accept() (net.Conn, error) {
	if l.conn == nil {
		return nil, net.ErrClosed
	}
	conn := l.conn
	l.conn = nil
	return conn, nil
}

func (*onceListener) Close() error   { return nil }
func (*onceListener) Addr() net.Addr { return loopbackAddr }
