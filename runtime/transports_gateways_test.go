package runtime_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// withCookies makes the pairing's server set a cookie on every response, and delivers the cookies of each request.
func withCookies(p *pairing) chan string {
	sent := inbox[string]()
	p.server.Middleware = func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			sent <- r.Header.Get("Cookie")
			http.SetCookie(w, &http.Cookie{Name: "node", Value: "a" + r.Header.Get("X-User"), Path: "/"})
			next.ServeHTTP(w, r)
		})
	}
	return sent
}

func TestCookiesLastForTheSession(t *testing.T) {
	overKinds(t, eventKinds, func(t *testing.T, kind mcptest.Kind) {
		for _, opts := range [][]runtime.HTTPOption{nil, {runtime.WithHTTPClient(&http.Client{Transport: &http.Transport{DisableKeepAlives: true}})}} {
			p := newPairing(t, kind, handshake)
			sent := withCookies(p)
			shared := webTransport(kind, p.start().URL(kind), opts...)
			for range 2 { // the second session starts with none
				session := connectOver(t, shared)
				wantText(t, session, "hello", "hello", runtime.WithHeader("X-User", "bob")) // whose cookie is not kept
				must(t, session.Reconnect(guard(t)))
				wantText(t, session, "hello", "hello")
				must(t, session.Close())
				wantNext(t, sent, "")
				for len(sent) > 0 {
					wantNext(t, sent, "node=a")
				}
			}
		}
	})
}

func TestUsersOwnCookieWins(t *testing.T) {
	t.Parallel()
	p := newPairing(t, mcptest.Streamable, handshake)
	sent := withCookies(p)
	connectOver(t, runtime.URL(p.start().URL(p.kind), runtime.WithHeader("Cookie", "node=z")))
	wantNext(t, sent, "node=z", "node=z", "node=z")
}

func TestEncodingThatCannotBeReadIsNamed(t *testing.T) {
	overCases(t, map[string]string{"JSON": "application/json", "stream": "text/event-stream"}, func(t *testing.T, mediaType string) {
		st := play(t, mcptest.Streamable, script{"tools/call": func(x *exchange) {
			x.w.Header().Set("Content-Encoding", x.text("name"))
			if x.text("name") == "UTF-8" {
				x.usual()
				return
			}
			x.respond(200, mediaType, "\x28\xb5\x2f\xfd")
		}})
		session := st.connect()
		err := callError(t, session, "zstd")
		wantMention(t, err, `encoding "zstd"`)
		wantIs(t, err, runtime.ErrOutcomeUnknown)
		wantText(t, session, "UTF-8", "ok")
	})
}

// throughProxy returns an option that reaches servers through a proxy, which answers CONNECT with reply.
func throughProxy(t *testing.T, reply string) runtime.HTTPOption {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, "credentials", r.Header.Get("Proxy-Authorization"), "Basic YW5uOmh1bnRlcjIy")
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		_, _ = io.WriteString(client, reply+"\r\n\r\n")
		if server, err := net.Dial("tcp", r.Host); err == nil {
			defer server.Close()
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(server, bufio.NewReader(client))
		}
	}))
	t.Cleanup(proxy.Close)
	address, _ := url.Parse(strings.Replace(proxy.URL, "//", "//ann:hunter22@", 1))
	return runtime.WithHTTPClient(&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(address)}})
}

func TestWebSocketThroughAProxy(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, nil)
	wantText(t, connectOver(t, runtime.URL(st.url, throughProxy(t, "HTTP/1.1 200"))), "any", "ok")
	for _, refusal := range []string{"HTTP/1.1 407", "HTTP/1.1 407 Who Are You"} {
		wantMention(t, connectError(t, runtime.URL(st.url, throughProxy(t, refusal))), "proxy", "407")
	}
}

// hastyDeadline is a context whose deadline the sockets reach before it ends itself.
type hastyDeadline struct{ context.Context }

func (c hastyDeadline) Deadline() (time.Time, bool) {
	deadline, ok := c.Context.Deadline()
	return deadline.Add(-time.Millisecond), ok
}

func TestWebSocketDialThatRunsOutOfTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent := newNetwork(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := runtime.Connect(hastyDeadline{ctx}, silent.transport(mcptest.WebSocket))
		wantIs(t, err, context.DeadlineExceeded)
	})
}

func TestLateAcknowledgementOfAnSSEPostIsNotCancelled(t *testing.T) {
	// Cancelling it could close a connection that another call has taken over by then.
	inBubble(t, mcptest.SSE, handshake, func(t *testing.T, r *remote) {
		cancelled := inbox[bool]()
		slowToAcknowledge := newNetwork(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if req.Method != http.MethodPost {
				r.server.ServeHTTP(w, req)
				return
			}
			r.server.ServeHTTP(httptest.NewRecorder(), req)
			time.Sleep(3 * time.Second)
			cancelled <- req.Context().Err() != nil
			w.WriteHeader(http.StatusAccepted)
		}))
		session := connectInBubble(t, slowToAcknowledge.transport(mcptest.SSE))
		wantText(t, session, "hello", "hello")
		time.Sleep(time.Minute)
		equal(t, "cancelled", drained(cancelled), []bool{false, false, false, false})
	})
}
