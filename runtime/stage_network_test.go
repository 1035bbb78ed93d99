package runtime_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// A network joins a client to a real http.Server by pipes, through a proxy that can fail. With no
// socket in the way, synctest runs the clock, so that minutes pass at once.
type network struct {
	t        *testing.T
	accepted chan net.Conn
	closed   chan struct{}
	down     atomic.Bool
	// http2 makes the clients speak HTTP/2.
	http2 bool

	mu    sync.Mutex
	paths []*path
}

// A path is one connection through the proxy.
type path struct {
	client, server net.Conn
	frozen, ended  atomic.Bool
}

func newNetwork(t *testing.T, handler http.Handler) *network {
	n := &network{t: t, accepted: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: handler, ErrorLog: quietLog}
	server.Protocols = new(http.Protocols)
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	go func() { _ = server.Serve(n) }()
	t.Cleanup(func() {
		_ = server.Close()
		n.cut()
	})
	return n
}

func (n *network) Accept() (net.Conn, error) {
	select {
	case conn := <-n.accepted:
		return conn, nil
	case <-n.closed:
		return nil, net.ErrClosed
	}
}

func (n *network) Close() error   { close(n.closed); return nil }
func (n *network) Addr() net.Addr { return &net.TCPAddr{} }

func (n *network) dial(context.Context, string, string) (net.Conn, error) {
	if n.down.Load() {
		return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	}
	clientEnd, towardsClient := net.Pipe()
	serverEnd, towardsServer := net.Pipe()
	p := &path{client: towardsClient, server: towardsServer}
	n.mu.Lock()
	n.paths = append(n.paths, p)
	n.mu.Unlock()
	go p.forward(p.server, p.client)
	go p.forward(p.client, p.server)
	select {
	case n.accepted <- serverEnd:
		return clientEnd, nil
	case <-n.closed:
		return nil, net.ErrClosed
	}
}

// forward buffers what it reads, as a socket does, so that a peer which is not reading blocks no writer.
func (p *path) forward(to, from net.Conn) {
	chunks := make(chan []byte, 1024)
	go func() {
		for chunk := range chunks {
			_, _ = to.Write(chunk)
		}
		if !p.frozen.Load() {
			p.cut()
		}
	}()
	defer close(chunks)
	for {
		chunk := make([]byte, 4096)
		size, err := from.Read(chunk)
		if err != nil {
			return
		}
		if !p.frozen.Load() {
			chunks <- chunk[:size]
		}
	}
}

func (p *path) cut() {
	p.ended.Store(true)
	_ = p.client.Close()
	_ = p.server.Close()
}

func (n *network) openPaths() (open []*path) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, p := range n.paths {
		if !p.ended.Load() {
			open = append(open, p)
		}
	}
	return open
}

func (n *network) cut() {
	for _, p := range n.openPaths() {
		p.cut()
	}
}

// freeze makes the open connections carry nothing more, and tells neither end. New ones work.
func (n *network) freeze() {
	synctest.Wait()
	for _, p := range n.openPaths() {
		p.frozen.Store(true)
	}
}

// halfOpen is like freeze, but the server learns that its connections have closed.
func (n *network) halfOpen() {
	n.freeze()
	for _, p := range n.openPaths() {
		_ = p.server.Close()
	}
}

func (n *network) outage(d time.Duration) {
	n.down.Store(true)
	n.cut()
	time.Sleep(d)
	n.down.Store(false)
}

func (n *network) transport(kind mcptest.Kind) runtime.Transport {
	url := map[mcptest.Kind]string{
		mcptest.WebSocket: "ws://depot.test/ws", mcptest.SSE: "http://depot.test/sse", mcptest.Streamable: "http://depot.test/mcp",
	}[kind]
	protocols := new(http.Protocols)
	protocols.SetUnencryptedHTTP2(n.http2)
	protocols.SetHTTP1(!n.http2)
	client := &http.Client{Transport: &http.Transport{DialContext: n.dial, Protocols: protocols}}
	return webTransport(kind, url, runtime.WithHTTPClient(client))
}

// connectInBubble connects with no limit but synctest's own, which reports a hang as a deadlock.
func connectInBubble(t *testing.T, transport runtime.Transport, opts ...runtime.Option) *runtime.Session {
	t.Helper()
	opts = append([]runtime.Option{runtime.WithLogger(slog.New(slog.DiscardHandler))}, opts...)
	session, err := runtime.Connect(t.Context(), transport, opts...)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// A remote is a pairing whose server is across a network.
type remote struct {
	*pairing
	*network
	// gate, if set, sees each HTTP request with its body first, and reports whether it has answered.
	gate atomic.Pointer[func(w http.ResponseWriter, body string) bool]
}

func (r *remote) setGate(gate func(w http.ResponseWriter, body string) bool) { r.gate.Store(&gate) }

func (r *remote) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	req.Body = io.NopCloser(strings.NewReader(string(body)))
	if gate := r.gate.Load(); gate == nil || !(*gate)(w, string(body)) {
		r.server.ServeHTTP(w, req)
	}
}

func (r *remote) connect(opts ...runtime.Option) *runtime.Session {
	return connectInBubble(r.network.t, r.network.transport(r.kind), opts...)
}

// inBubble runs a test against a remote server, on synctest's clock.
func inBubble(t *testing.T, kind mcptest.Kind, version string, test func(*testing.T, *remote)) {
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(time.Minute) }) // lets the last timers run out
		r := &remote{pairing: newPairing(t, kind, version)}
		t.Cleanup(r.server.Close)
		r.network = newNetwork(t, r)
		test(t, r)
	})
}

// overRemotes is inBubble for each of the kinds, in both eras.
func overRemotes(t *testing.T, kinds []mcptest.Kind, test func(*testing.T, *remote)) {
	t.Parallel()
	for _, kind := range kinds {
		for _, version := range []string{handshake, stateless} {
			if kind != mcptest.SSE || version != stateless {
				t.Run(string(kind)+"/"+version, func(t *testing.T) { inBubble(t, kind, version, test) })
			}
		}
	}
}

// drained returns what has been delivered so far.
func drained[T any](ch chan T) (values []T) {
	synctest.Wait()
	for len(ch) > 0 {
		values = append(values, <-ch)
	}
	return values
}

// subscribeToDepot follows depot://a, and delivers its updates.
func subscribeToDepot(t *testing.T, s *runtime.Session) chan string {
	t.Helper()
	updates := inbox[string]()
	_, err := s.Subscribe(t.Context(), "depot://a", into(updates))
	must(t, err)
	return updates
}

// wantHearsAgain checks that a subscriber of depot://a has been told of a gap, and gets the next update once.
func (r *remote) wantHearsAgain(updates chan string) {
	t := r.network.t
	t.Helper()
	if len(drained(updates)) == 0 {
		t.Error("the subscriber was not told that it may have missed a change")
	}
	r.server.ResourceUpdated("depot://a/7")
	equal(t, "updates", drained(updates), []string{"depot://a/7"})
}
