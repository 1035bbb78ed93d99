package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"log"
	"net/http"
	"strconv"
	"sync"

	"github.com/gorilla/websocket"
)

const (
	bufferSize  = 64 << 10
	longestLine = 4 << 20
	eventStart  = "event: message\ndata: "
	eventEnd    = "\n\n"
)

func (r reply) write(w io.Writer, prefix, suffix string) error {
	_, err1 := w.Write(append([]byte(prefix), r.head...))
	_, err2 := w.Write(r.body)
	_, err3 := w.Write(append(r.tail, suffix...))
	return errors.Join(err1, err2, err3)
}

// serveLines flushes only when no request is waiting, so concurrent calls share writes.
func (s *server) serveLines(stdin io.Reader, stdout io.Writer) error {
	in, out := bufio.NewReaderSize(stdin, longestLine), bufio.NewWriterSize(stdout, bufferSize)
	for {
		line, err := in.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if r, ok := s.answer(line); ok && err == nil {
			err = r.write(out, "", "\n")
		}
		if in.Buffered() == 0 && err == nil {
			err = out.Flush()
		}
		if err != nil {
			return err
		}
	}
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, serve func(http.ResponseWriter, *http.Request) error) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) {
			if err := serve(w, req); err != nil {
				log.Print(pattern, ": ", err)
			}
		})
	}
	handle("POST /mcp", s.streamable("application/json", "", ""))
	handle("POST /framed", s.streamable("text/event-stream", eventStart, eventEnd))
	handle("GET /ws", s.webSocket)
	stream := &eventStream{server: s, replies: make(chan reply, 64)}
	handle("GET /sse", stream.get)
	handle("POST /messages", stream.post)
	return mux
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (s *server) answerFrom(r io.Reader) (reply, bool, error) {
	buf := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buf)
	buf.Reset()
	if _, err := buf.ReadFrom(r); err != nil {
		return reply{}, false, err
	}
	answer, ok := s.answer(buf.Bytes())
	return answer, ok, nil
}

func (s *server) streamable(mediaType, prefix, suffix string) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, req *http.Request) error {
		r, ok, err := s.answerFrom(req.Body)
		switch {
		case !ok:
			w.WriteHeader(http.StatusAccepted)
			return err
		case r.refused:
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusBadRequest)
			return r.write(w, "", "")
		}
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("Content-Length", strconv.Itoa(len(prefix)+r.size()+len(suffix)))
		return r.write(w, prefix, suffix)
	}
}

func (s *server) webSocket(w http.ResponseWriter, req *http.Request) error {
	upgrader := websocket.Upgrader{Subprotocols: []string{"mcp"}, ReadBufferSize: bufferSize, WriteBufferSize: bufferSize}
	conn, err := upgrader.Upgrade(w, req, nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	for {
		_, message, err := conn.NextReader()
		if err != nil {
			return err
		}
		r, ok, err := s.answerFrom(message)
		if err != nil {
			return err
		}
		if !ok {
			continue
		}
		frame, err := conn.NextWriter(websocket.TextMessage)
		if err != nil {
			return err
		}
		if err := errors.Join(r.write(frame, "", ""), frame.Close()); err != nil {
			return err
		}
	}
}

// eventStream is the HTTP+SSE transport for one client at a time.
type eventStream struct {
	server  *server
	replies chan reply
}

func (e *eventStream) get(w http.ResponseWriter, req *http.Request) error {
	w.Header().Set("Content-Type", "text/event-stream")
	_, err := io.WriteString(w, "event: endpoint\ndata: /messages\n\n")
	for err == nil {
		if err = http.NewResponseController(w).Flush(); err != nil {
			break
		}
		select {
		case r := <-e.replies:
			err = r.write(w, eventStart, eventEnd)
		case <-req.Context().Done():
			return nil
		}
	}
	return err
}

func (e *eventStream) post(w http.ResponseWriter, req *http.Request) error {
	r, ok, err := e.server.answerFrom(req.Body)
	if ok {
		e.replies <- r
	}
	w.WriteHeader(http.StatusAccepted)
	return err
}
