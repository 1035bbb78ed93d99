package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/gorilla/websocket"
)

// A socket gives a WebSocket to clients that have none, as a stream with a line for each message.
type socket struct {
	conn    *websocket.Conn
	line    io.Reader
	writeMu sync.Mutex
}

func dialSocket(ctx context.Context, url string) (*socket, error) {
	dialer := websocket.Dialer{ReadBufferSize: 64 << 10}
	conn, response, err := dialer.DialContext(ctx, url, nil)
	if err != nil {
		return nil, err
	}
	return &socket{conn: conn, line: strings.NewReader("")}, response.Body.Close()
}

func (s *socket) Read(p []byte) (int, error) {
	for {
		n, err := s.line.Read(p)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		if n > 0 {
			return n, nil
		}
		_, message, err := s.conn.NextReader()
		if err != nil {
			return 0, io.EOF
		}
		s.line = io.MultiReader(message, strings.NewReader("\n"))
	}
}

// Write sends p, which must be one whole message.
func (s *socket) Write(p []byte) (int, error) {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	return len(p), s.conn.WriteMessage(websocket.TextMessage, bytes.TrimSuffix(p, []byte("\n")))
}

func (s *socket) Close() error { return s.conn.Close() }
