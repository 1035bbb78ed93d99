package soak_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

const (
	// outageLength is longer than a call's retries, which take about 1.2 s.
	outageLength = 3 * time.Second
	// limitLength is how long the server answers 429, with a Retry-After of one second.
	limitLength = 1500 * time.Millisecond
	// keepAlive and silence are short, so that a half-open link costs seconds rather than minutes.
	keepAlive = time.Second
	silence   = 3 * time.Second
	followed  = "soak://news"
)

// TestFaultyNetwork puts a proxy between a subscribed session and its server. The proxy leaves links
// half open and goes down, and the server limits the rate. The subscriber must hear again after each.
func TestFaultyNetwork(t *testing.T) {
	for _, c := range endpoints {
		t.Run(c.name+"/"+c.version, func(t *testing.T) {
			ledger := filepath.Join(t.TempDir(), "ledger")
			server := startReplica(t, c.version, ledger)
			p := startProxy(t, server.Addr)
			session := connect(t, runtime.URL(fmt.Sprintf(c.url, p.listener.Addr())),
				runtime.WithKeepAlive(keepAlive), runtime.WithTimeout(silence))
			s := subscribe(t, session)

			faults := []func() error{p.halfOpen, p.outage, func() error { return limitRate(server.Addr) }, server.restart}
			struck := 0
			soak(t, session, ledger, func(round int) (string, error) {
				if !*full && round > len(faults) {
					return "", nil
				}
				if err := faults[(round-1)%len(faults)](); err != nil {
					return "", err
				}
				struck++
				return "", s.hearAgain(server.Addr, round)
			})
			t.Logf("the subscriber heard again after each of %d faults, within %.1f s", struck, s.slowest.Seconds())
		})
	}
}

// A subscriber follows one resource, and keeps the URI of the last update.
type subscriber struct {
	last    atomic.Value
	slowest time.Duration
}

func subscribe(t *testing.T, session *runtime.Session) *subscriber {
	s := new(subscriber)
	_, err := session.Subscribe(t.Context(), followed, func(uri string) {
		if uri != followed { // the session itself reports that one after a gap
			s.last.Store(uri)
		}
	})
	referee.Check(t, err)
	return s
}

// hearAgain has the server announce a change until the subscriber hears of it.
func (s *subscriber) hearAgain(addr string, round int) error {
	uri, began := fmt.Sprint(followed, "/", round), time.Now()
	for s.last.Load() != uri {
		if time.Since(began) > hang {
			return fmt.Errorf("the subscriber is deaf after the fault of round %d", round)
		}
		if err := control(addr, announcePath+"?uri="+uri); err != nil {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	s.slowest = max(s.slowest, time.Since(began))
	return nil
}

// The test controls the server by these paths, past the proxy.
const (
	announcePath = "/announce"
	limitPath    = "/limit"
)

func limitRate(addr string) error { return control(addr, limitPath) }

func control(addr, path string) error {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	resp, err := client.Get("http://" + addr + path)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

// controlled is the server's side of control. A limit also ends the sessions, so that reconnecting meets it.
func controlled(server *mcptest.Server) func(http.Handler) http.Handler {
	var limitedUntil atomic.Int64
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == announcePath:
				server.ResourceUpdated(r.URL.Query().Get("uri"))
			case r.URL.Path == limitPath:
				limitedUntil.Store(time.Now().Add(limitLength).UnixNano())
				server.ExpireSessions()
			case time.Now().UnixNano() < limitedUntil.Load():
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
			default:
				next.ServeHTTP(w, r)
			}
		})
	}
}

// A proxy forwards TCP connections to the server, until it is told to fail.
type proxy struct {
	listener net.Listener
	target   string
	ctx      context.Context
	// paths holds each open *path.
	paths sync.Map
}

type path struct {
	client, server net.Conn
	dead           atomic.Bool
}

func startProxy(t *testing.T, target string) *proxy {
	p := &proxy{ctx: t.Context(), target: target}
	referee.Check(t, p.listen("127.0.0.1:0"))
	t.Cleanup(func() { _ = p.listener.Close() })
	return p
}

func (p *proxy) listen(addr string) error {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	p.listener = listener
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return nil
}

func (p *proxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()
	current := &path{client: client, server: server}
	p.paths.Store(current, nil)
	defer p.paths.Delete(current)
	defer context.AfterFunc(p.ctx, func() { _ = client.Close() })()

	go func() {
		_, _ = io.Copy(client, server)
		if !current.dead.Load() {
			_ = client.Close()
		}
	}()
	_, _ = io.Copy(server, client)
	if current.dead.Load() {
		_, _ = io.Copy(io.Discard, client)
	}
}

// halfOpen closes the server's end of each connection, and leaves the client's end open and silent.
func (p *proxy) halfOpen() error {
	for key := range p.paths.Range {
		key.(*path).dead.Store(true)
		_ = key.(*path).server.Close()
	}
	return nil
}

// outage cuts every connection, and refuses new ones for a while.
func (p *proxy) outage() error {
	_ = p.listener.Close()
	for key := range p.paths.Range {
		_ = key.(*path).client.Close()
	}
	time.Sleep(outageLength)
	return p.listen(p.listener.Addr().String())
}
