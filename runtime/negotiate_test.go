package runtime_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const discover = "server/discover"

func wantWorking(t *testing.T, s *runtime.Session, version string) {
	t.Helper()
	wantText(t, s, "any", "ok")
	equal(t, "protocol version", s.ProtocolVersion(), version)
}

func TestProbeThatKillsTheServer(t *testing.T) {
	overKinds(t, probedKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, script{discover: (*exchange).drop, "tools/call": func(x *exchange) {
			if x.n == 2 {
				x.drop()
				return
			}
			x.usual()
		}})
		session := st.connect()
		wantWorking(t, session, handshake)
		st.wantCount(onStart, 2)

		wantIs(t, callError(t, session, "crash"), runtime.ErrOutcomeUnknown)
		wantWorking(t, session, handshake)
	})
}

func TestProbeThatKillsTheServerWithRetriesOff(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{discover: (*exchange).drop})
	wantWorking(t, st.connect(runtime.WithMaxRetries(0)), handshake)
}

func TestProbeMetWithSilence(t *testing.T) {
	overKinds(t, probedKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, script{discover: (*exchange).hold})
		wantWorking(t, st.connect(), handshake)
		// Nothing but pings may come before initialize, and there is nothing to cancel after it.
		st.wantCount("notifications/cancelled", 0)
	})
}

func TestProbeAnsweredLateByAStatelessServer(t *testing.T) {
	overKinds(t, probedKinds, func(t *testing.T, kind mcptest.Kind) {
		probes := inbox[*exchange]()
		st := play(t, kind, script{
			discover: func(x *exchange) {
				if x.n > 1 {
					discovered(x)
				}
				probes <- x
			},
			"initialize": func(x *exchange) {
				discovered(<-probes)
				x.fail(runtime.CodeMethodNotFound, "initialize is gone")
			},
		})
		wantWorking(t, st.connect(), stateless)
	})
}

func TestProbeRefusedWithAnyOrdinaryError(t *testing.T) {
	overKinds(t, allKinds, func(t *testing.T, kind mcptest.Kind) {
		for _, code := range []int{-32600, -32601, -32602, -32603, -32000, -32001, 1} {
			st := play(t, kind, script{discover: failing(code, "no")})
			wantWorking(t, st.connect(), handshake)
		}
	})
}

func TestProbeWithAnUnhelpfulAnswer(t *testing.T) {
	overCases(t, map[string]func(*exchange){
		"empty result":  replying(`{}`),
		"null result":   replying(`null`),
		"only old ones": replying(`{"supportedVersions":["2025-11-25","2025-06-18"],"capabilities":{}}`),
		"refusal that lists only old ones": func(x *exchange) {
			x.send(errorMessage(x.id, runtime.CodeUnsupportedVersion, "no", `{"supported":["2025-11-25"],"requested":"2026-07-28"}`))
		},
		"error with a null id": func(x *exchange) { x.send(errorMessage("null", runtime.CodeInvalidRequest, "what?", "")) },
	}, func(t *testing.T, answer func(*exchange)) {
		for _, kind := range []mcptest.Kind{mcptest.Stdio, mcptest.StreamableJSON} {
			wantWorking(t, play(t, kind, script{discover: answer}).connect(), handshake)
		}
	})
}

func TestProbeThatFillsStderr(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{discover: func(x *exchange) {
		x.stderr(strings.Repeat("validation error for ClientRequest\n", 8000))
		x.fail(runtime.CodeInvalidParams, "invalid request parameters")
	}})
	wantWorking(t, st.connect(), handshake)
}

func TestProbeRefusedByHTTPStatus(t *testing.T) {
	overCases(t, map[string]func(*exchange){
		"404 about a session":     responding(404, "application/json", errorMessage("null", -32001, "Invalid session", "")),
		"404 with a page":         responding(404, "text/html", "<h1>Not here</h1>"),
		"400 that is no JSON-RPC": responding(400, "application/json", `{"error":{"code":"BAD_REQUEST","message":"no"}}`),
		"400 with a string id":    responding(400, "application/json", errorMessage(`"server-error"`, -32600, "Missing session ID", "")),
		"400 with no body":        responding(400, "", ""),
		"422":                     responding(422, "text/plain", "expected an initialize request"),
		"202":                     responding(202, "", ""),
		"500 with method not found": func(x *exchange) {
			x.respond(500, "application/json", errorMessage(x.id, runtime.CodeMethodNotFound, "no", ""))
		},
		"400 with a session to ignore": func(x *exchange) {
			x.w.Header().Set("Mcp-Session-Id", "stillborn")
			x.respond(400, "text/plain", "no")
		},
	}, func(t *testing.T, refuse func(*exchange)) {
		st := play(t, mcptest.Streamable, script{discover: refuse, "initialize": func(x *exchange) {
			equal(t, "session id on initialize", x.r.Header.Get("Mcp-Session-Id"), "")
			x.usual()
		}})
		session := st.connect()
		wantWorking(t, session, handshake)
		equal(t, "session id", session.ID(), "session-1")
	})
}

func TestProbeDoesNotDowngradeOnAnOutage(t *testing.T) {
	overCases(t, map[string]int{"429": 429, "502": 502, "503": 503}, func(t *testing.T, status int) {
		st := play(t, mcptest.Streamable, script{discover: responding(status, "text/plain", "later")})
		err := connectError(t, st.transport(), runtime.WithMaxRetries(0))
		equal(t, "status", wantAs[*runtime.HTTPError](t, err).StatusCode, status)
		st.wantCount("initialize", 0)
	})
}

func TestProbeOfAProtectedServer(t *testing.T) {
	t.Parallel()
	challenge := func(x *exchange) {
		x.w.Header().Set("WWW-Authenticate", `Bearer realm="depot"`)
		x.respond(401, "text/plain", "who are you?")
	}
	st := play(t, mcptest.Streamable, script{discover: challenge, "initialize": challenge})
	for _, transport := range []runtime.Transport{
		st.transport(), runtime.URL(st.url), runtime.URL(st.url, runtime.WithBearerToken("a-stale-token")),
	} {
		refusal := wantAs[*runtime.HTTPError](t, connectError(t, transport))
		equal(t, "status", refusal.StatusCode, 401)
		equal(t, "challenge", refusal.Header.Get("WWW-Authenticate"), `Bearer realm="depot"`)
	}
	st.wantCount("initialize", 1) // only with a credential
	st.wantCount(http.MethodGet, 0)
}

type authorizerFunc func(*http.Request, func(*http.Request) (*http.Response, error)) (*http.Response, error)

func (f authorizerFunc) Authorize(_ *url.URL, r *http.Request, send func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	return f(r, send)
}

func TestProbeIsRepeatedAfterLogin(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Streamable, script{discover: func(x *exchange) {
		if x.r.Header.Get("Authorization") == "" {
			x.respond(401, "text/plain", "")
			return
		}
		discovered(x)
	}})
	login := authorizerFunc(func(r *http.Request, send func(*http.Request) (*http.Response, error)) (*http.Response, error) {
		response, err := send(r)
		if err != nil || response.StatusCode != http.StatusUnauthorized {
			return response, err
		}
		_ = response.Body.Close()
		r.Header.Set("Authorization", "Bearer fresh")
		if r.Body, err = r.GetBody(); err != nil {
			return nil, err
		}
		return send(r)
	})
	wantWorking(t, connectOver(t, runtime.URL(st.url, runtime.WithAuthorizer(login))), stateless)
}

func TestProbeAloneRefusedByAGateway(t *testing.T) {
	overCases(t, map[string]int{"401": 401, "403": 403}, func(t *testing.T, status int) {
		st := play(t, mcptest.Streamable, script{discover: responding(status, "text/plain", "method not allowed for this key")})
		for _, credential := range []runtime.HTTPOption{runtime.WithBearerToken("a-good-token"), runtime.WithHeader("X-Api-Key", "a-good-key")} {
			wantWorking(t, connectOver(t, runtime.URL(st.url, credential)), handshake)
		}
	})
}

func TestProbeRefusedForItsVersion(t *testing.T) {
	refusal := func(supported string) func(*exchange) {
		return func(x *exchange) {
			x.send(errorMessage(x.id, runtime.CodeUnsupportedVersion, "no", `{"supported":`+supported+`,"requested":"2026-07-28"}`))
		}
	}
	overKinds(t, []mcptest.Kind{mcptest.WebSocket, mcptest.StreamableJSON}, func(t *testing.T, kind mcptest.Kind) {
		once := play(t, kind, script{discover: firstThen(refusal(`["2026-07-28"]`), discovered)})
		wantWorking(t, once.connect(), stateless)

		always := play(t, kind, script{discover: refusal(`["2026-07-28"]`)})
		_ = connectError(t, always.transport())
		always.wantCount(discover, 2)

		future := play(t, kind, script{discover: refusal(`["2031-01-01"]`)})
		wantMention(t, connectError(t, future.transport()), "2031-01-01")
		future.wantCount("initialize", 0)
	})
}

func TestHandshakeWithAnUnknownVersion(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{"initialize": func(x *exchange) { x.greet("1999-01-01", `{}`) }})
	wantMention(t, connectError(t, st.transport()), "1999-01-01")
	await(t, await(t, st.started, "the child").gone, "the child to end")
}

func TestPinnedVersion(t *testing.T) {
	overPairings(t, func(t *testing.T, p *pairing) {
		p.server.Versions = nil
		session := p.connect(runtime.WithProtocolVersion(p.version))
		equal(t, "protocol version", session.ProtocolVersion(), p.version)
		if p.version != stateless {
			equal(t, "probes", len(p.sent(discover)), 0)
		}
	})
}

func TestPinnedVersionThatTheServerLacks(t *testing.T) {
	overCases(t, map[string][2]string{
		"an older server":    {"2025-06-18", "2025-03-26"},
		"a handshake server": {stateless, handshake},
		"a stateless server": {handshake, stateless},
		"no such version":    {"2025-01-01", handshake},
	}, func(t *testing.T, versions [2]string) {
		server := (&mcptest.Server{Versions: versions[1:]}).Start(t)
		for _, kind := range []mcptest.Kind{mcptest.WebSocket, mcptest.Streamable} {
			wantMention(t, connectError(t, server.Transport(kind), runtime.WithProtocolVersion(versions[0])), versions[0])
		}
	})
}

func TestURLDetectsTheTransport(t *testing.T) {
	overPairings(t, func(t *testing.T, p *pairing) {
		if p.kind == mcptest.Stdio || p.kind == streamKind || p.kind == handlerKind {
			return
		}
		session := connectOver(t, runtime.URL(p.start().URL(p.kind)))
		wantText(t, session, "hello", "hello")
		equal(t, "protocol version", session.ProtocolVersion(), p.version)
	})
}

func TestURLFollowsADemandToUpgrade(t *testing.T) {
	t.Parallel()
	p := newPairing(t, mcptest.WebSocket, handshake)
	p.server.Middleware = func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Upgrade") == "" {
				http.Error(w, "upgrade required", http.StatusUpgradeRequired)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
	wantText(t, connectOver(t, runtime.URL("http"+strings.TrimPrefix(p.start().URL(p.kind), "ws"))), "hello", "hello")
}

func TestConnectToSomethingThatIsNoServer(t *testing.T) {
	t.Parallel()
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write([]byte("<!doctype html><title>Welcome</title>"))
	}))
	defer page.Close()
	missing := httptest.NewServer(http.NotFoundHandler())
	defer missing.Close()
	// Port 0 can be bound by nobody, so this reaches no stranger's server.
	const closed = "127.0.0.1:0"

	for _, transport := range transportsTo(page.Listener.Addr().String()) {
		wantMention(t, connectError(t, transport), "HTML")
	}
	for _, transport := range transportsTo(missing.Listener.Addr().String()) {
		equal(t, "status", wantAs[*runtime.HTTPError](t, connectError(t, transport)).StatusCode, 404)
	}
	for _, transport := range transportsTo(closed) {
		wantIs(t, connectError(t, transport, runtime.WithMaxRetries(0)), syscall.ECONNREFUSED)
	}
}

func transportsTo(addr string) []runtime.Transport {
	return []runtime.Transport{
		runtime.URL("http://" + addr), runtime.StreamableHTTP("http://" + addr),
		runtime.SSE("http://" + addr), runtime.WebSocket("ws://" + addr),
	}
}

func TestConnectToAnInvalidURL(t *testing.T) {
	t.Parallel()
	for _, bad := range []string{"", " ", "/mcp", "ftp://127.0.0.1:0/", "http://", "http://[::1", "http://127.0.0.1:port/", "http://127.0.0.1:0/\x7f"} {
		for _, transport := range []runtime.Transport{runtime.URL(bad), runtime.StreamableHTTP(bad), runtime.SSE(bad), runtime.WebSocket(bad)} {
			wantIs(t, connectError(t, transport), runtime.ErrInvalidURL)
		}
	}
}

func TestConnectToASilentServer(t *testing.T) {
	overKinds(t, streamKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, script{discover: (*exchange).hold, "initialize": (*exchange).hold})
		wantIs(t, connectError(t, st.transport(), runtime.WithConnectTimeout(100*time.Millisecond)), context.DeadlineExceeded)
	})
}

func TestConnectIsCancelledMidHandshake(t *testing.T) {
	overKinds(t, streamKinds, func(t *testing.T, kind mcptest.Kind) {
		ctx, cancel := context.WithCancel(guard(t))
		st := play(t, kind, script{"initialize": func(x *exchange) {
			cancel()
			x.hold()
		}})
		_, err := runtime.Connect(ctx, st.transport())
		wantIs(t, err, context.Canceled)
		if kind != mcptest.Streamable {
			await(t, await(t, st.started, "the link").gone, "the link to close")
		}
		st.wantCount("notifications/cancelled", 0)
	})
}

func TestConnectToAServerThatSendsNoHeaders(t *testing.T) {
	t.Parallel()
	over := make(chan struct{})
	mute := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-over }))
	defer mute.Close()
	defer close(over)
	for _, transport := range transportsTo(mute.Listener.Addr().String()) {
		wantIs(t, connectError(t, transport, runtime.WithConnectTimeout(50*time.Millisecond)), context.DeadlineExceeded)

		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(50*time.Millisecond, cancel)
		wantIs(t, await(t, background(func() error {
			_, err := runtime.Connect(ctx, transport, runtime.WithConnectTimeout(time.Hour))
			return err
		}), "Connect to heed its context"), context.Canceled)
	}
}

func TestSlowServerIsStartedOnce(t *testing.T) {
	type server struct {
		// discovers and greets say whether it takes the probe and the handshake.
		discovers, greets bool
		// settles says that a handshake ends its taking of probes.
		settles bool
		want    string
	}
	overCases(t, map[string]server{
		"stateless":             {discovers: true, want: stateless},
		"handshake era":         {greets: true, want: handshake},
		"both eras":             {discovers: true, greets: true, want: stateless},
		"both, but one at once": {discovers: true, greets: true, settles: true, want: handshake},
	}, func(t *testing.T, s server) {
		synctest.Test(t, func(t *testing.T) {
			starts := 0
			start := func() {
				starts++
				time.Sleep(50 * time.Second)
			}
			session := connectInBubble(t, lineServer(start, func(message []byte) string {
				id := jsonAt(message, "id")
				switch method := jsonAt(message, "method"); {
				case id == "":
					return ""
				case method == `"server/discover"` && s.discovers:
					return resultMessage(id, `{"supportedVersions":["2026-07-28"],"capabilities":{}}`)
				case method == `"initialize"` && s.greets:
					s.discovers = s.discovers && !s.settles
					return resultMessage(id, greeting(handshake, `{}`))
				case method == `"tools/call"`:
					return resultMessage(id, textJSON("ok"))
				}
				return errorMessage(id, runtime.CodeMethodNotFound, "no", "")
			}))
			wantWorking(t, session, s.want)
			equal(t, "starts", starts, 1)
		})
	})
}

// A startingChild reads nothing for half a minute, and says so. Then it answers only the probe.
type startingChild struct {
	receiver transport.Receiver
	awake    time.Time
	methods  chan string
}

func (c *startingChild) Dial(_ context.Context, r transport.Receiver) (transport.Conn, error) {
	c.receiver, c.awake = r, time.Now().Add(30*time.Second)
	return c, nil
}

func (c *startingChild) Profile() transport.Profile {
	return transport.Profile{Unread: func() bool { return time.Now().Before(c.awake) }}
}

func (c *startingChild) Send(_ context.Context, m *transport.Message) error {
	c.methods <- m.Method
	reply := resultMessage(jsonAt(m.Data, "id"), `{"supportedVersions":["2026-07-28"]}`)
	time.AfterFunc(time.Until(c.awake)+time.Second, func() { c.receiver.Receive([]byte(reply), 0) })
	return nil
}

func (*startingChild) Close(context.Context) error { return nil }

func TestChildThatHasNotReadTheProbeIsSentNoHandshake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		child := &startingChild{methods: inbox[string]()}
		equal(t, "version", connectInBubble(t, child).ProtocolVersion(), stateless)
		equal(t, "requests", drained(child.methods), []string{discover})
	})
}
