package mcptest

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// peer is one client: a link, a Streamable HTTP session, or one stateless POST.
type peer struct {
	id     string
	server *Server
	ctx    context.Context
	cancel context.CancelFunc
	// push sends what belongs to no request.
	push sender
	// backlog holds pushed messages for a Streamable HTTP session's GET stream.
	backlog chan message
	// supersede stops the GET stream that reads the backlog, when a newer one opens.
	supersede atomic.Pointer[context.CancelFunc]
	watcher   watcher
	answering sync.WaitGroup

	mu           sync.Mutex
	version      string
	lastNamed    string // stateless notifications name no version
	capabilities json.RawMessage
	logLevel     string
	running      map[string]context.CancelFunc
	asked        map[string]chan message
	nextID       int
}

// newPeer registers a peer, which lasts until ctx ends or it is closed.
func (s *Server) newPeer(ctx context.Context, push sender) *peer {
	p := &peer{id: rand.Text(), server: s, push: push}
	p.ctx, p.cancel = context.WithCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		p.cancel()
	} else {
		put(&s.peers, p.id, p)
	}
	return p
}

func (s *Server) findPeer(id string) *peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peers[id]
}

func (p *peer) close() {
	p.cancel()
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	delete(p.server.peers, p.id)
	delete(p.server.watchers, &p.watcher)
}

// receive takes the next message of a two-way link, and does not wait for the answer.
func (p *peer) receive(data []byte, header http.Header) {
	in, err := parse(data)
	if err != nil {
		p.push(failure(nil, err))
		return
	}
	if answer := p.accept(in, header, p.push); answer != nil && p.server.enter() {
		start := p.answering.Go
		if in.Method == "subscriptions/listen" { // which has no answer to wait for
			start = func(f func()) { go f() }
		}
		start(func() {
			defer p.server.running.Done()
			answer()
		})
	}
}

// awaitAnswers gives the requests in progress some time to finish. No more may be received.
func (p *peer) awaitAnswers(limit time.Duration) {
	answered := make(chan struct{})
	go func() {
		p.answering.Wait()
		close(answered)
	}()
	select {
	case <-answered:
	case <-time.After(limit):
	}
}

// accept deals with a notification or a response at once. For a request it
// returns the slow part, having registered it so that the very next message
// can cancel it.
func (p *peer) accept(in *incoming, header http.Header, send sender) (answer func()) {
	req := p.newRequest(in, header, send)
	p.observe(in, header)

	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case in.isRequest():
		ctx, cancel := context.WithCancel(p.ctx)
		put(&p.running, string(in.ID), cancel)
		return func() {
			defer cancel()
			reply := p.server.answer(ctx, req)
			p.mu.Lock()
			delete(p.running, string(in.ID))
			p.mu.Unlock()
			if ctx.Err() == nil {
				send(reply)
			}
		}
	case in.Method == "notifications/cancelled":
		if cancel := p.running[string(in.params.RequestID)]; cancel != nil {
			cancel()
		}
	case in.Method == "":
		if waiting := p.asked[string(in.ID)]; waiting != nil {
			delete(p.asked, string(in.ID))
			waiting <- in.message
		}
	}
	return nil
}

func (p *peer) observe(in *incoming, header http.Header) {
	if p.server.Observe == nil {
		return
	}
	p.mu.Lock()
	version := cmp.Or(in.meta("protocolVersion"), in.params.ProtocolVersion,
		p.version, p.lastNamed, header.Get("Mcp-Protocol-Version"))
	p.lastNamed = version
	p.mu.Unlock()
	p.server.Observe(Message{Method: in.Method, Version: version, Header: header, JSON: in.raw})
}

// ask sends the client a request, as servers do in the handshake era.
func (p *peer) ask(ctx context.Context, send sender, method string, params any) (json.RawMessage, error) {
	waiting := make(chan message, 1)
	request := notification(method, params)
	p.mu.Lock()
	request.ID = mustJSON(p.nextID)
	p.nextID++
	put(&p.asked, string(request.ID), waiting)
	p.mu.Unlock()

	send(request)
	select {
	case reply := <-waiting:
		if reply.Error != nil {
			return nil, reply.Error
		}
		return reply.Result, nil
	case <-ctx.Done():
		send(notification("notifications/cancelled", object{"requestId": request.ID}))
		return nil, ctx.Err()
	}
}
