package mcptest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"

	"github.com/gorilla/websocket"
)

// ServeStdio serves one client on the process's standard streams, until stdin
// ends. It is for a main function; tests use [Server.Transport].
func (s *Server) ServeStdio() error {
	return s.serveLines(io.NopCloser(os.Stdin), os.Stdout)
}

func (s *Server) serveLines(r io.ReadCloser, w io.Writer) error {
	lines := bufio.NewReader(r)
	read := func() ([]byte, error) { return lines.ReadBytes('\n') }
	write := func(data []byte) { _, _ = w.Write(append(data, '\n')) }
	if err := s.serveLink(r, nil, read, write); !errors.Is(err, io.EOF) {
		return fmt.Errorf("mcptest: reading from the client: %w", err)
	}
	return nil
}

func (s *Server) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	upgrader := websocket.Upgrader{Subprotocols: []string{"mcp"}}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	read := func() ([]byte, error) {
		_, data, err := conn.ReadMessage()
		return data, err
	}
	write := func(data []byte) { _ = conn.WriteMessage(websocket.TextMessage, data) }
	_ = s.serveLink(conn, r.Header, read, write)
}

// serveLink serves a two-way link until reading fails, and closes it.
func (s *Server) serveLink(link io.Closer, header http.Header, read func() ([]byte, error), write func([]byte)) error {
	var writing sync.Mutex
	p := s.newPeer(context.Background(), func(m message) {
		data := m.encode()
		writing.Lock()
		defer writing.Unlock()
		write(data)
	})
	defer p.close()
	context.AfterFunc(p.ctx, func() { _ = link.Close() })
	for {
		data, err := read()
		if err != nil {
			return err
		}
		if data = bytes.TrimSpace(data); len(data) > 0 {
			p.receive(data, header)
		}
	}
}
