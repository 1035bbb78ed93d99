package mcptest

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

const (
	sessionHeader = "Mcp-Session-Id"
	messagesPath  = "/messages"
	// maxBacklog is how many messages wait for a session's GET stream; later ones are lost.
	maxBacklog = 1024
)

// ServeHTTP serves Streamable HTTP at /mcp and, with JSON replies, at /json;
// HTTP+SSE at /sse and /messages; and WebSocket at /ws. [Server.Listen] sets
// it up; mount it yourself to add TLS or other routes, and close the Server first.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.enter() {
		http.Error(w, "the server is closed", http.StatusServiceUnavailable)
		return
	}
	defer s.running.Done()

	switch path := r.URL.Path; {
	case path == WebSocket.path():
		s.serveWebSocket(w, r)
	case path == SSE.path() && r.Method == http.MethodGet:
		s.serveEvents(w, r)
	case path == messagesPath && r.Method == http.MethodPost:
		s.serveEventsPost(w, r)
	case path != Streamable.path() && path != StreamableJSON.path():
		http.NotFound(w, r)
	case r.Method == http.MethodPost:
		s.servePost(w, r)
	default:
		s.serveSession(w, r)
	}
}

// serveEvents serves the stream of HTTP+SSE, whose end is the session's end.
func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request) {
	out := &response{w: w}
	defer out.finish()
	p := s.newPeer(r.Context(), out.send)
	defer p.close()
	// Relative, so that it survives being mounted under a prefix.
	out.event("endpoint", []byte(messagesPath[1:]+"?session="+p.id))
	<-p.ctx.Done()
}

func (s *Server) serveEventsPost(w http.ResponseWriter, r *http.Request) {
	p := s.findPeer(r.URL.Query().Get("session"))
	if p == nil {
		http.Error(w, "unknown session", http.StatusNotFound)
		return
	}
	if data, err := io.ReadAll(r.Body); err == nil {
		p.receive(data, r.Header)
		w.WriteHeader(http.StatusAccepted)
	}
}

// servePost serves one message of Streamable HTTP.
func (s *Server) servePost(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	in, err := parse(data)
	if err != nil {
		writeJSON(w, http.StatusBadRequest, failure(nil, err))
		return
	}
	out := &response{w: w, preferJSON: r.URL.Path == StreamableJSON.path()}
	defer out.finish()

	namesVersion := in.meta("protocolVersion") != "" || r.Header.Get("Mcp-Protocol-Version") >= statelessVersion
	var p *peer
	switch {
	case in.Method == "initialize":
		p = s.newSession(context.WithoutCancel(r.Context()))
		w.Header().Set(sessionHeader, p.id)
	case s.speaks(statelessVersion) && r.Header.Get(sessionHeader) == "" && namesVersion:
		if err := checkHeaders(in, r.Header); err != nil {
			writeJSON(w, http.StatusBadRequest, failure(in.ID, err))
			return
		}
		out.stateless = true
		p = s.newPeer(r.Context(), out.send)
		defer p.close()
	default:
		p = s.session(w, r)
		if p == nil {
			return
		}
	}

	answer := p.accept(in, r.Header, out.send)
	if answer == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	answer()
	out.start()
}

func (s *Server) newSession(ctx context.Context) *peer {
	backlog := make(chan message, maxBacklog)
	p := s.newPeer(ctx, func(m message) {
		select {
		case backlog <- m:
		default:
		}
	})
	p.backlog = backlog
	return p
}

// session finds the request's session, or writes the refusal and returns nil.
func (s *Server) session(w http.ResponseWriter, r *http.Request) *peer {
	id := r.Header.Get(sessionHeader)
	p := s.findPeer(id)
	switch {
	case id == "":
		writeJSON(w, http.StatusBadRequest, failure(nil, rpcError(codeInvalidRequest, "no session id")))
	case p == nil:
		writeJSON(w, http.StatusNotFound, failure(nil, rpcError(codeInvalidRequest, "unknown session")))
	}
	return p
}

// serveSession serves the GET and DELETE of Streamable HTTP.
func (s *Server) serveSession(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get(sessionHeader) == "" || (r.Method != http.MethodGet && r.Method != http.MethodDelete) {
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
		return
	}
	p := s.session(w, r)
	if p == nil {
		return
	}
	if r.Method == http.MethodDelete {
		p.close()
		return
	}
	// Only the newest stream gets messages, since an older one may have died unnoticed.
	newest, supersede := context.WithCancel(context.Background())
	defer supersede()
	if older := p.supersede.Swap(&supersede); older != nil {
		(*older)()
	}
	out := &response{w: w}
	out.start()
	backlog, superseded := p.backlog, newest.Done()
	for {
		select {
		case m := <-backlog:
			out.send(m)
		case <-superseded:
			backlog, superseded = nil, nil
		case <-p.ctx.Done():
			return
		case <-r.Context().Done():
			return
		}
	}
}

// checkHeaders compares the routing headers of a stateless request with its body.
func checkHeaders(in *incoming, header http.Header) error {
	if !in.isRequest() {
		return nil
	}
	for _, h := range []struct{ name, want string }{
		{"Mcp-Protocol-Version", in.meta("protocolVersion")},
		{"Mcp-Method", in.Method},
		{"Mcp-Name", in.subject()},
	} {
		if got := unwrapHeader(header.Get(h.name)); got != h.want {
			return rpcError(codeHeaderMismatch, "header %s is %q, but the body says %q", h.name, got, h.want)
		}
	}
	return nil
}

func unwrapHeader(value string) string {
	inner, opens := strings.CutPrefix(value, "=?base64?")
	inner, closes := strings.CutSuffix(inner, "?=")
	if plain, err := base64.StdEncoding.DecodeString(inner); opens && closes && err == nil {
		return string(plain)
	}
	return value
}

// response is an HTTP response that carries messages: an event stream, or one
// JSON body if the first message is a reply that calls for it.
type response struct {
	w          http.ResponseWriter
	preferJSON bool
	stateless  bool

	mu       sync.Mutex
	started  bool
	finished bool
}

func (o *response) send(m message) {
	status := http.StatusOK
	if o.stateless && m.Error != nil {
		switch m.Error.Code {
		case codeMethodNotFound:
			status = http.StatusNotFound
		case codeHeaderMismatch, codeMissingCapability, codeBadVersion:
			status = http.StatusBadRequest
		}
	}
	o.mu.Lock()
	if !o.started && !o.finished && m.Method == "" && (o.preferJSON || status != http.StatusOK) {
		o.finished = true
		writeJSON(o.w, status, m)
	}
	finished := o.finished
	o.mu.Unlock()
	if !finished {
		o.event("message", m.encode())
	}
}

// start begins the event stream, if nothing has been written yet.
func (o *response) start() { o.write("") }

func (o *response) event(name string, data []byte) {
	o.write(fmt.Sprintf("event: %s\ndata: %s\n\n", name, data))
}

func (o *response) write(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.finished {
		return
	}
	if !o.started {
		o.started = true
		o.w.Header().Set("Content-Type", "text/event-stream")
		o.w.Header().Set("Cache-Control", "no-cache")
		o.w.Header().Set("X-Accel-Buffering", "no")
	}
	_, _ = io.WriteString(o.w, text)
	_ = http.NewResponseController(o.w).Flush()
}

// finish drops later messages: the ResponseWriter is invalid once its handler returns.
func (o *response) finish() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.finished = true
}

func writeJSON(w http.ResponseWriter, status int, m message) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(m.encode())
}
