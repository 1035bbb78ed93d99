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
	"time"

	"github.com/gorilla/websocket"
)

// ServeStdio serves one client on the process's standard streams, until stdin
// ends. Requests still in progress then get a second to finish, so that messages
// can be piped in. It is for a main function; tests use [Server.Transport].
func (s *Server) ServeStdio() error {
	if err := s.checkVersions(); err != nil {
		return err
	}
	return s.serveLines(io.NopCloser(os.Stdin), os.Stdout, time.Second)
}

func (s *Server) serveLines(r io.ReadCloser, w io.Writer, grace time.Duration) error {
	lines := bufio.NewReader(r)
	read := func() ([]byte, error) { return lines.ReadBytes('\n') }
	write := func(data []byte) { _, _ = w.Write(append(data, '\n')) }
	if err := s.serveLink(link{r, read, write, nil}, grace); !errors.Is(err, io.EOF) {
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
	_ = s.serveLink(link{conn, read, write, r.Header}, 0)
}

// link is a two-way stream of messages.
type link struct {
	io.Closer
	read   func() ([]byte, error)
	write  func([]byte)
	header http.Header
}

// serveLink serves a link until reading fails, waits up to grace for the last
// answers, and closes it.
func (s *Server) serveLink(l link, grace time.Duration) error {
	var writing sync.Mutex
	p := s.newPeer(context.Background(), func(m message) {
		data := m.encode()
		writing.Lock()
		defer writing.Unlock()
		l.write(data)
	})
	defer p.close()
	context.AfterFunc(p.ctx, func() { _ = l.Close() })
	for {
		data, err := l.read()
		data = bytes.TrimSpace(data)
		endsPipedInput := errors.Is(err, io.EOF) && grace > 0
		if len(data) > 0 && (err == nil || endsPipedInput) {
			p.receive(data, l.header)
		}
		if err != nil {
			p.awaitAnswers(grace)
			return err
		}
	}
}
