package mcptest

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"testing"
	"time"
)

// Kind is a way to reach a [Server].
type Kind string

// The ways to reach a [Server]. Streamable answers with event streams.
// StreamableJSON answers with one JSON body, unless the handler first sends the
// client something else, such as progress.
const (
	Stdio          Kind = "stdio"
	WebSocket      Kind = "websocket"
	SSE            Kind = "sse"
	Streamable     Kind = "streamable"
	StreamableJSON Kind = "streamable-json"
)

// Kinds returns every [Kind], for a test that runs over all of them.
func Kinds() []Kind { return []Kind{Stdio, WebSocket, SSE, Streamable, StreamableJSON} }

func (k Kind) path() string {
	switch k {
	case WebSocket:
		return "/ws"
	case SSE:
		return "/sse"
	case Streamable:
		return "/mcp"
	case StreamableJSON:
		return "/json"
	default:
		panic(fmt.Sprintf("mcptest: %q has no URL", k))
	}
}

// Start listens on a free port until the test ends, unless the server listens
// already. It returns s.
func (s *Server) Start(t testing.TB) *Server {
	t.Helper()
	switch err := s.Listen("127.0.0.1:0"); {
	case err == nil:
		t.Cleanup(s.Close)
	case !errors.Is(err, errListening):
		t.Fatal(err)
	}
	return s
}

var errListening = errors.New("mcptest: the server is listening already")

// Listen serves in the background on a loopback address, such as "127.0.0.1:0"
// for a free port, until [Server.Close]. It refuses any other address.
func (s *Server) Listen(addr string) error {
	if err := s.checkVersions(); err != nil {
		return err
	}
	tcp, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return fmt.Errorf("mcptest: %w", err)
	}
	if !tcp.IP.IsLoopback() {
		return fmt.Errorf("mcptest: %q is not a loopback address; use 127.0.0.1:%d", addr, tcp.Port)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errors.New("mcptest: the server is closed; make a new one")
	}
	if s.sockets != nil {
		return errListening
	}
	web, err := net.ListenTCP("tcp", tcp)
	if err != nil {
		return fmt.Errorf("mcptest: %w", err)
	}
	lines, err := net.ListenTCP("tcp", &net.TCPAddr{IP: tcp.IP})
	if err != nil {
		return errors.Join(fmt.Errorf("mcptest: %w", err), web.Close())
	}

	var handler http.Handler = s
	if s.Middleware != nil {
		handler = s.Middleware(s)
	}
	all := &sockets{web: web, lines: lines, http: &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}}
	s.sockets = all
	s.running.Go(func() { _ = all.http.Serve(tracker{web, all}) })
	s.running.Go(func() {
		for {
			conn, err := tracker{lines, all}.Accept()
			if err != nil {
				return
			}
			s.running.Go(func() { _ = s.serveLines(conn, conn, 0) })
		}
	})
	return nil
}

// URL returns the address of a server that is listening. [Stdio] has none.
func (s *Server) URL(kind Kind) string {
	scheme := "http://"
	if kind == WebSocket {
		scheme = "ws://"
	}
	return scheme + s.listening().web.Addr().String() + kind.path()
}

// Command returns a command that speaks MCP on its standard streams for a server
// that is listening. It runs the current program again, as a relay to this process.
func (s *Server) Command() []string {
	self, err := os.Executable()
	if err != nil {
		panic("mcptest: " + err.Error())
	}
	return []string{self, relayFlag, s.listening().lines.Addr().String()}
}

// Disconnect cuts every open connection, as a network fault would; a stdio child
// exits with status 1. Streamable HTTP sessions and tasks survive, and clients
// may connect again.
func (s *Server) Disconnect() { s.listening().cut() }

func (s *Server) listening() *sockets {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sockets == nil {
		panic("mcptest: the server is not listening; call Start or Listen first")
	}
	return s.sockets
}

// sockets is what a listening server has open.
type sockets struct {
	web, lines net.Listener
	http       *http.Server
	conns      sync.Map
}

func (s *sockets) cut() {
	for conn := range s.conns.Range {
		_ = conn.(net.Conn).Close()
	}
}

func (s *sockets) close() {
	_ = s.http.Close()
	_ = s.web.Close()
	_ = s.lines.Close()
	s.cut()
}

// tracker notes the connections that a listener accepts, which http.Server
// forgets once they are upgraded.
type tracker struct {
	net.Listener
	sockets *sockets
}

func (t tracker) Accept() (net.Conn, error) {
	conn, err := t.Listener.Accept()
	if err != nil {
		return nil, err
	}
	tracked := &trackedConn{conn, t.sockets}
	t.sockets.conns.Store(tracked, nil)
	return tracked, nil
}

type trackedConn struct {
	net.Conn
	sockets *sockets
}

func (c *trackedConn) Close() error {
	c.sockets.conns.Delete(c)
	return c.Conn.Close()
}
