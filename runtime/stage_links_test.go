package runtime_test

import (
	"context"
	"encoding/gob"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/gorilla/websocket"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// These two ways to reach a server are not among mcptest's own.
const (
	streamKind  mcptest.Kind = "stream"
	handlerKind mcptest.Kind = "handler"
)

// pairedKinds are the columns of the table of behaviours.
var pairedKinds = append(mcptest.Kinds(), streamKind, handlerKind)

// transport starts the pairing's server, and returns the way to it.
func (p *pairing) transport(opts ...runtime.HTTPOption) runtime.Transport {
	server := p.start()
	switch p.kind {
	case mcptest.Stdio:
		return server.Transport(p.kind)
	case streamKind:
		address := server.Command()[2] // the socket to which a child would relay its lines
		return runtime.Stream(func(ctx context.Context) (io.ReadWriteCloser, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", address)
		})
	case handlerKind:
		// The handler is a proxy, so that the server's Disconnect can cut its requests.
		target, err := url.Parse(strings.TrimSuffix(server.URL(mcptest.Streamable), "/mcp"))
		must(p.t, err)
		return runtime.Handler(&httputil.ReverseProxy{
			Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
			Transport:    &http.Transport{DisableKeepAlives: true},
			ErrorLog:     quietLog,
			ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		}, opts...)
	default:
		return webTransport(p.kind, server.URL(p.kind), opts...)
	}
}

// A link is a stage's end of a child process, a WebSocket or an HTTP+SSE stream.
type link struct {
	index int
	write func(text string)
	cut   func()
	// gone is closed when the client's end has closed, or the process has ended.
	gone chan struct{}

	// process and order are set for a child process.
	process puppetHello
	order   func(puppetOrder)
	socket  *websocket.Conn
}

func (l *link) exit(status int)    { l.order(puppetOrder{Op: opExit, N: status}) }
func (l *link) stderr(text string) { l.order(puppetOrder{Op: opStderr, Data: []byte(text), N: 1}) }
func (l *link) do(op puppetOp)     { l.order(puppetOrder{Op: op}) }
func (l *link) endpoint() string   { return "/messages?link=" + strconv.Itoa(l.index) }

func (st *stage) open(x *exchange) {
	st.mu.Lock()
	x.index = len(st.links)
	st.links = append(st.links, x.link)
	st.mu.Unlock()
	st.started <- x.link
	if x.process.Role != roleBystander {
		st.run(x, onStart)
	}
}

func (st *stage) listenForPuppets() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(st.t, err)
	st.url = listener.Addr().String()
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { st.servePuppet(conn) })
			running.Go(func() {
				<-st.ending
				_ = conn.Close()
			})
		}
	})
	st.t.Cleanup(func() {
		close(st.ending)
		_ = listener.Close()
		running.Wait()
	})
}

func (st *stage) servePuppet(conn net.Conn) {
	in, out := gob.NewDecoder(conn), gob.NewEncoder(conn)
	l := &link{gone: make(chan struct{}), order: func(order puppetOrder) { _ = out.Encode(order) }}
	l.write = func(text string) { l.order(puppetOrder{Op: opStdout, Data: []byte(text), N: 1}) }
	l.cut = func() { l.exit(3) }
	if in.Decode(&l.process) != nil {
		return
	}

	// Reading goes on while a step blocks, so that the process's end is seen.
	lines := make(chan puppetLine, 1)
	go func() {
		defer close(l.gone)
		defer close(lines)
		for {
			var line puppetLine
			if in.Decode(&line) != nil {
				return
			}
			lines <- line
		}
	}()
	st.open(&exchange{link: l})
	if l.process.Role == roleBystander {
		return
	}
	l.do(opRead)
	for line := range lines {
		if line.EOF {
			st.run(&exchange{link: l}, onEOF)
			return
		}
		st.receive(&exchange{link: l}, line.Data)
		l.do(opRead)
	}
}

func (st *stage) listenForHTTP() {
	server := httptest.NewServer(st)
	st.url = server.URL + "/mcp"
	if st.kind == mcptest.WebSocket {
		st.url = "ws" + strings.TrimPrefix(st.url, "http")
	}
	st.t.Cleanup(func() {
		close(st.ending)
		server.CloseClientConnections()
		server.Close()
	})
}

func (st *stage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{w: w, r: r}
	switch {
	case st.kind == mcptest.WebSocket:
		st.serveWebSocket(w, r)
	case st.kind == mcptest.SSE && r.Method == http.MethodGet:
		st.serveEvents(x)
	case r.Method != http.MethodPost:
		st.run(x, r.Method)
	default:
		if st.kind == mcptest.SSE {
			index, err := strconv.Atoi(r.URL.Query().Get("link"))
			if err != nil {
				http.Error(w, "POST to the endpoint", http.StatusMethodNotAllowed)
				return
			}
			st.mu.Lock()
			x.link = st.links[index]
			st.mu.Unlock()
		}
		if data, err := io.ReadAll(r.Body); err == nil {
			st.receive(x, data)
		}
		if !x.wrote {
			w.WriteHeader(http.StatusAccepted)
		}
	}
}

func (st *stage) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	// No subprotocol is selected, as with several real servers.
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	var writing sync.Mutex
	l := &link{gone: make(chan struct{}), socket: conn, cut: func() { _ = conn.Close() }}
	l.write = func(text string) {
		writing.Lock()
		defer writing.Unlock()
		_ = conn.WriteMessage(websocket.TextMessage, []byte(text))
	}
	defer close(l.gone)
	go func() {
		select {
		case <-st.ending:
		case <-l.gone:
		}
		l.cut()
	}()
	st.open(&exchange{link: l, r: r})
	for {
		kind, data, err := conn.ReadMessage()
		if err != nil {
			return
		}
		if kind != websocket.TextMessage {
			st.t.Errorf("the client sent a frame of type %d", kind)
		}
		st.receive(&exchange{link: l, r: r}, data)
	}
}

func (st *stage) serveEvents(x *exchange) {
	var writing sync.Mutex
	over := make(chan struct{})
	end := sync.OnceFunc(func() {
		writing.Lock()
		defer writing.Unlock()
		close(over)
	})
	stream := &exchange{w: x.w}
	x.link = &link{gone: make(chan struct{}), cut: end, write: func(text string) {
		writing.Lock()
		defer writing.Unlock()
		select {
		case <-over:
		default:
			stream.write(text)
		}
	}}
	defer close(x.gone)
	defer end()
	st.open(x)
	if x.wrote {
		return
	}
	select {
	case <-over:
	case <-x.r.Context().Done():
	case <-st.ending:
	}
}
