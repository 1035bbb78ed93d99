package runtime_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// bystander returns the address of another origin, which no request may reach.
func bystander(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another origin got %s %s with %v", r.Method, r.URL, r.Header)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestAnyAcceptanceOfANotification(t *testing.T) {
	overCases(t, map[string]func(*exchange){
		"204":                responding(204, "", ""),
		"200 with text":      responding(200, "text/plain", "Accepted"),
		"200 with JSON null": responding(200, "application/json", "null"),
		"202 with an error":  responding(202, "application/json", errorMessage("null", runtime.CodeMethodNotFound, "no", "")),
		"a stream left open": func(x *exchange) {
			x.respond(200, "text/event-stream", ": hello\n\n")
			_ = http.NewResponseController(x.w).Flush()
			x.block()
		},
	}, func(t *testing.T, accept func(*exchange)) {
		for _, kind := range eventKinds {
			wantWorking(t, play(t, kind, script{"notifications/initialized": accept}).connect(), handshake)
		}
	})
}

func TestRequestHeaders(t *testing.T) {
	t.Parallel()
	seen := inbox[http.Header]()
	note := func(x *exchange) {
		seen <- x.r.Header
		x.usual()
	}
	st := play(t, mcptest.Streamable, script{
		"initialize":                func(x *exchange) { x.greet("2025-06-18", everyCapability) },
		"notifications/initialized": note, "tools/call": note, http.MethodDelete: note,
	})
	session := connectOver(t, runtime.StreamableHTTP(st.url, runtime.WithBearerToken("a-good-token"), runtime.WithHeader("X-Tenant", "north")))
	wantText(t, session, "any", "ok")
	must(t, session.Close())
	for _, step := range []string{"initialized", "call", "DELETE"} {
		header := await(t, seen, step)
		want := map[string]string{
			"Authorization": "Bearer a-good-token", "X-Tenant": "north", "Mcp-Session-Id": "session-1", "Mcp-Protocol-Version": "2025-06-18",
		}
		if step != "DELETE" {
			want["Accept"], want["Content-Type"] = "application/json, text/event-stream", "application/json"
		}
		for name, value := range want {
			equal(t, name+" on "+step, header.Values(name), []string{value})
		}
	}
}

func TestFailedPostFailsOnlyItsCall(t *testing.T) {
	type outcome struct {
		status  int
		unknown bool
	}
	overCases(t, map[string]outcome{
		"400": {400, false}, "401": {401, false}, "403": {403, false}, "413": {413, false}, "429": {429, false},
		"408": {408, true}, // which some gateways give for a slow server
		"500": {500, true}, "502": {502, true}, "503": {503, true}, "504": {504, true},
	}, func(t *testing.T, c outcome) {
		for _, kind := range eventKinds {
			release, arrived := make(chan struct{}), make(chan struct{})
			st := play(t, kind, script{"tools/call": func(x *exchange) {
				switch x.text("name") {
				case "slow":
					close(arrived)
					<-release
				case "blip":
					x.respond(c.status, "text/plain", "try later")
					return
				}
				x.usual()
			}})
			session := st.connect()
			slow := callInBackground(guard(t), session, "slow")
			await(t, arrived, "the slow call")

			err := callError(t, session, "blip")
			close(release)
			equal(t, "status", wantAs[*runtime.HTTPError](t, err).StatusCode, c.status)
			if c.unknown {
				wantIs(t, err, runtime.ErrOutcomeUnknown)
				st.wantCount("tools/call", 2)
			} else {
				wantNot(t, err, runtime.ErrOutcomeUnknown)
			}
			must(t, <-slow)
			wantText(t, session, "any", "ok")
			st.wantCount("initialize", 1)
		}
	})
}

func TestRPCErrorUnderAnErrorStatus(t *testing.T) {
	overCases(t, map[string]int{"400": 400, "404": 404, "500": 500}, func(t *testing.T, status int) {
		st := play(t, mcptest.Streamable, script{discover: discovered, "tools/call": func(x *exchange) {
			x.respond(status, "application/json", errorMessage(x.id, runtime.CodeInvalidParams, "no such bay", ""))
		}})
		equal(t, "message", wantAs[*runtime.RPCError](t, callError(t, st.connect(), "any")).Message, "no such bay")
		st.wantCount("tools/call", 1)
	})
}

func TestStreamLeftOpenAfterItsReply(t *testing.T) {
	overCases(t, map[string]bool{"HTTP 1.1": false, "HTTP 2": true}, func(t *testing.T, http2 bool) {
		released := inbox[int]()
		st := play(t, mcptest.Streamable, script{"tools/call": func(x *exchange) {
			x.usual()
			x.block()
			released <- x.r.ProtoMajor
		}})
		server := httptest.NewUnstartedServer(st)
		server.EnableHTTP2 = http2
		server.StartTLS()
		t.Cleanup(server.Close)
		session := connectOver(t, runtime.StreamableHTTP(server.URL, runtime.WithHTTPClient(server.Client())))
		for range 3 {
			wantText(t, session, "any", "ok")
		}
		for range 3 {
			equal(t, "over HTTP/2", await(t, released, "the client to drop the stream") == 2, http2)
		}
	})
}

func TestTLS(t *testing.T) {
	overKinds(t, webKinds, func(t *testing.T, kind mcptest.Kind) {
		server := httptest.NewUnstartedServer(play(t, kind, nil))
		server.Config.ErrorLog = quietLog
		server.EnableHTTP2 = kind != mcptest.WebSocket
		server.StartTLS()
		t.Cleanup(server.Close)
		url := server.URL
		if kind == mcptest.WebSocket {
			url = "wss" + strings.TrimPrefix(url, "https")
		}
		wantMention(t, connectError(t, runtime.URL(url)), "certificate")
		wantWorking(t, connectOver(t, runtime.URL(url, runtime.WithHTTPClient(server.Client()))), handshake)
	})
}

func TestConnectionsAreReused(t *testing.T) {
	overKinds(t, []mcptest.Kind{mcptest.SSE, mcptest.Streamable, mcptest.StreamableJSON}, func(t *testing.T, kind mcptest.Kind) {
		const calls = 200
		var clients sync.Map
		var distinct atomic.Int32
		session := play(t, kind, script{"tools/call": func(x *exchange) {
			if _, seen := clients.LoadOrStore(x.r.RemoteAddr, nil); !seen {
				distinct.Add(1)
			}
			x.usual()
		}}).connect()
		for range calls {
			wantText(t, session, "any", "ok")
		}
		if n := distinct.Load(); n > calls/2 {
			t.Errorf("%d calls in a row took %d connections", calls, n)
		}
	})
}

func TestDeleteThatIsNeverAnswered(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Streamable, script{http.MethodDelete: (*exchange).block})
	_ = await(t, background(st.connect().Close), "Close")
	st.wantCount(http.MethodDelete, 1)
}

func TestDeleteThatIsRefused(t *testing.T) {
	overCases(t, map[string]int{"404": 404, "405": 405}, func(t *testing.T, status int) {
		must(t, play(t, mcptest.Streamable, script{http.MethodDelete: responding(status, "text/plain", "")}).connect().Close())
	})
}

// redirecting puts a redirect from /moved in front of a server.
func redirecting(status int, target func(path string) string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if path, ok := strings.CutPrefix(r.URL.RequestURI(), "/moved"); ok {
				http.Redirect(w, r, target(path), status)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

func movedURL(url string) string {
	last := strings.LastIndex(url, "/")
	return url[:last] + "/moved" + url[last:]
}

func TestSameOriginRedirectIsFollowed(t *testing.T) {
	overKinds(t, webKinds, func(t *testing.T, kind mcptest.Kind) {
		for _, status := range []int{307, 308} {
			p := newPairing(t, kind, handshake)
			p.server.Middleware = redirecting(status, func(path string) string { return path })
			session := connectOver(t, webTransport(kind, movedURL(p.start().URL(kind)), runtime.WithBearerToken("a-good-token")))
			wantText(t, session, "hello", "hello")
			equal(t, "credentials", p.sent("tools/call")[0].Header.Get("Authorization"), "Bearer a-good-token")
		}
	})
}

func TestCrossOriginRedirectIsRefused(t *testing.T) {
	overKinds(t, webKinds, func(t *testing.T, kind mcptest.Kind) {
		other := bystander(t)
		for _, status := range []int{301, 302, 307, 308} {
			server := &mcptest.Server{Middleware: redirecting(status, func(path string) string { return "http://" + other + path })}
			url, key := movedURL(server.Start(t).URL(kind)), runtime.WithHeader("X-Api-Key", "a-precious-key")
			for _, transport := range []runtime.Transport{
				webTransport(kind, url, key), runtime.URL(url, key), webTransport(kind, url, key, runtime.WithHTTPClient(&http.Client{})),
			} {
				wantMention(t, connectError(t, transport), other)
			}
		}
	})
}

func TestRedirectThatWouldChangeTheMethod(t *testing.T) {
	overCases(t, map[string]int{"301": 301, "302": 302, "303": 303}, func(t *testing.T, status int) {
		st := play(t, mcptest.Streamable, script{"tools/call": func(x *exchange) {
			x.w.Header().Set("Location", "/elsewhere")
			x.respond(status, "text/plain", "")
		}})
		err := callError(t, st.connect(), "any")
		equal(t, "status", wantAs[*runtime.HTTPError](t, err).StatusCode, status)
		wantMention(t, err, "/elsewhere")
		st.wantCount(http.MethodGet, 0)
		st.wantCount("tools/call", 1)
	})
}

func TestRedirectLoop(t *testing.T) {
	overKinds(t, webKinds, func(t *testing.T, kind mcptest.Kind) {
		server := &mcptest.Server{Middleware: redirecting(307, func(path string) string { return "/moved" + path })}
		wantMention(t, connectError(t, webTransport(kind, movedURL(server.Start(t).URL(kind)))), "redirect")
	})
}

func TestIdempotencyKeyDoesNotMakeNetHTTPResend(t *testing.T) {
	// net/http replays a POST with this header when a reused connection breaks.
	overKinds(t, eventKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, script{"tools/call": func(x *exchange) {
			if x.text("name") == "pay" {
				panic(http.ErrAbortHandler)
			}
			x.usual()
		}})
		session := st.connect()
		must(t, session.Ping(guard(t)))
		wantIs(t, callError(t, session, "pay", runtime.WithHeader("Idempotency-Key", "k1")), runtime.ErrOutcomeUnknown)
		st.wantCount("tools/call", 1)
	})
}

func TestHeaderThatCannotBeSent(t *testing.T) {
	overKinds(t, webKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, nil)
		err := connectError(t, webTransport(kind, st.url, runtime.WithHeader("X-Api-Key", "precious\r\nX-Other: 1")))
		wantMention(t, err, "X-Api-Key")
		wantNoSecret(t, "the error", err.Error(), "precious")
		st.wantCount("initialize", 0)
	})
}

func TestWebSocketConventions(t *testing.T) {
	t.Parallel()
	pongs := inbox[string]()
	st := play(t, mcptest.WebSocket, script{
		onStart: func(x *exchange) {
			equal(t, "subprotocols", websocket.Subprotocols(x.r), []string{"mcp"})
			x.socket.SetPongHandler(func(data string) error {
				pongs <- data
				return nil
			})
		},
		"tools/call": func(x *exchange) {
			_ = x.socket.WriteMessage(websocket.PingMessage, []byte("there?"))
			x.write("not JSON")
			_ = x.socket.WriteMessage(websocket.BinaryMessage, []byte(resultMessage(x.id, textJSON("binary"))))
		},
	})
	wantText(t, st.connect(), "any", "binary")
	equal(t, "pong", await(t, pongs, "a pong"), "there?")
}

func TestWebSocketTokenAsASubprotocol(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, script{"tools/call": func(x *exchange) { x.replyText(strings.Join(websocket.Subprotocols(x.r), " ")) }})
	wantText(t, connectOver(t, runtime.WebSocket(st.url, runtime.WithHeader("Sec-WebSocket-Protocol", "bearer.abc"))), "any", "mcp bearer.abc")
}

func TestWebSocketCloseFrame(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, script{"tools/call": firstTime(func(x *exchange) {
		_ = x.socket.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseGoingAway, "deploying\x1b[2J"))
	})})
	session := st.connect()
	err := callError(t, session, "any")
	wantIs(t, err, runtime.ErrOutcomeUnknown)
	wantMention(t, err, "deploying")
	if strings.Contains(err.Error(), "\x1b") {
		t.Error("the message holds terminal escapes")
	}
	wantText(t, session, "any", "ok")
}

func TestCancelledCallOverSlowNotificationPath(t *testing.T) {
	overKinds(t, eventKinds, func(t *testing.T, kind mcptest.Kind) {
		ctx, cancel := context.WithCancel(guard(t))
		st := play(t, kind, script{
			"tools/call": func(x *exchange) {
				cancel()
				x.block()
			},
			"notifications/cancelled": (*exchange).block,
		})
		session := st.connect()
		wantIs(t, await(t, callInBackground(ctx, session, "any"), "the cancelled call"), context.Canceled)
		_ = await(t, background(session.Close), "Close")
	})
}
