package runtime_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func testLinkCutInACall(t *testing.T, p *pairing) {
	var runs atomic.Int32
	p.tool("pay", func(context.Context, *mcptest.Request) (string, error) {
		if runs.Add(1) == 1 {
			p.server.Disconnect()
		}
		return "paid", nil
	})
	session := p.connect()
	wantIs(t, callError(t, session, "pay"), runtime.ErrOutcomeUnknown)
	must(t, session.Ping(guard(t)))
	equal(t, "runs", runs.Load(), 1)
	wantText(t, session, "pay", "paid")
	must(t, session.Err())
}

func testStateIsRestored(t *testing.T, p *pairing) {
	p.tool("chat", chatter)
	logs, updates, back := inbox[string](), inbox[string](), inbox[bool]()
	session, ctx := p.connect(runtime.WithLogHandler(logsInto(logs))), guard(t)
	session.OnReconnect(func() { back <- true })
	must(t, session.SetLogLevel(ctx, runtime.LogError))
	_, err := session.Subscribe(ctx, "depot://a", into(updates))
	must(t, err)

	// No call is made: a subscription is reason enough to reconnect.
	for range 2 {
		p.server.ExpireSessions()
		await(t, back, "the session to come back")
		p.server.ResourceUpdated("depot://a/7")
		awaitUpdate(t, updates, "depot://a/7")
	}
	wantText(t, session, "chat", "chatted")
	wantNext(t, logs, `error {"bay":7}`)
}

// awaitUpdate waits for an update beneath the subscribed URI, which only the
// server can cause: after a gap the client reports that URI itself.
func awaitUpdate(t *testing.T, updates <-chan string, uri string) {
	t.Helper()
	for await(t, updates, "an update of "+uri) != uri {
	}
}

func TestIdleSessionReconnectsOnlyWhenUsed(t *testing.T) {
	overKinds(t, linkKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, script{"tools/call": firstTime((*exchange).drop)})
		session := st.connect()
		wantIs(t, callError(t, session, "any"), runtime.ErrOutcomeUnknown)
		st.wantCount(onStart, 1)

		var calls []<-chan error
		for range 16 {
			calls = append(calls, callInBackground(guard(t), session, "any"))
		}
		for _, call := range calls {
			must(t, <-call)
		}
		st.wantCount(onStart, 2)
		st.wantCount("tools/call", 17)
	})
}

func TestListingIsRetriedAfterALostLink(t *testing.T) {
	overKinds(t, webKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, script{"tools/list": firstThen((*exchange).drop, replying(toolPage(``, "a")))})
		equal(t, "tools", listedTools(t, st.connect()), []string{"a"})
	})
}

func TestRetriesTurnedOff(t *testing.T) {
	overKinds(t, linkKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, script{"tools/call": (*exchange).drop})
		session := st.connect(runtime.WithMaxRetries(0))
		wantIs(t, callError(t, session, "any"), runtime.ErrOutcomeUnknown)
		await(t, session.Done(), "Done")
		wantNot(t, session.Err(), runtime.ErrClosed)
		wantNot(t, callError(t, session, "any"), runtime.ErrOutcomeUnknown)
		st.wantCount(onStart, 1)
	})
}

func TestRestartGivesUpAndALaterCallTriesAgain(t *testing.T) {
	overKinds(t, linkKinds, func(t *testing.T, kind mcptest.Kind) {
		var broken atomic.Bool
		st := play(t, kind, script{
			"tools/call": firstTime(func(x *exchange) {
				broken.Store(true)
				x.drop()
			}),
			"initialize": func(x *exchange) {
				if broken.Load() {
					x.fail(runtime.CodeInternalError, "the database is down")
				} else {
					x.usual()
				}
			},
		})
		session := st.connect(runtime.WithMaxRetries(2))
		wantIs(t, callError(t, session, "any"), runtime.ErrOutcomeUnknown)
		err := callError(t, session, "any")
		wantMention(t, err, "the database is down")
		wantNot(t, err, runtime.ErrOutcomeUnknown)
		st.wantCount("initialize", 3)

		broken.Store(false)
		wantText(t, session, "any", "ok")
	})
}

func TestCrashLoopUnderASubscriptionSlowsDown(t *testing.T) {
	overKinds(t, linkKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, script{"resources/subscribe": func(x *exchange) {
			x.usual()
			x.drop()
		}})
		logger, warnings := withWarnings()
		_, _ = st.connect(logger, runtime.WithMaxRetries(2), runtime.WithListChanged(func(runtime.List) {})).
			Subscribe(guard(t), "depot://a", func(string) {})
		await(t, warnings, "the session to warn")
		if n := st.count(onStart); n > 5 {
			t.Errorf("connected %d times", n)
		}
	})
}

func TestCallerAndCloseDoNotWaitForAStuckRestart(t *testing.T) {
	overKinds(t, linkKinds, func(t *testing.T, kind mcptest.Kind) {
		stuck := inbox[*link]()
		st := play(t, kind, script{"tools/call": (*exchange).drop, "initialize": func(x *exchange) {
			if x.n == 1 {
				x.usual()
			} else {
				stuck <- x.link
			}
		}})
		session := st.connect(runtime.WithConnectTimeout(time.Hour))
		wantIs(t, callError(t, session, "any"), runtime.ErrOutcomeUnknown)

		err := callError(t, session, "any", runtime.WithTimeout(20*time.Millisecond))
		wantIs(t, err, context.DeadlineExceeded)
		wantNot(t, err, runtime.ErrOutcomeUnknown)
		waiting, second := callInBackground(guard(t), session, "any"), await(t, stuck, "the restart")
		_ = await(t, background(session.Close), "Close")
		wantIs(t, await(t, waiting, "the waiting call"), runtime.ErrClosed)
		await(t, second.gone, "the half-made link to close")
	})
}

func TestServerThatIsDownThenBack(t *testing.T) {
	overKinds(t, webKinds, func(t *testing.T, kind mcptest.Kind) {
		p := newPairing(t, kind, handshake)
		var down atomic.Bool
		client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: refusingWhile(&down)}}
		session := connectOver(t, webTransport(kind, p.start().URL(kind), runtime.WithHTTPClient(client)), runtime.WithMaxRetries(1))
		down.Store(true)
		p.server.ExpireSessions()
		if kind != mcptest.Streamable { // whose every POST dials
			wantIs(t, session.Reconnect(guard(t)), syscall.ECONNREFUSED)
		}

		err := callError(t, session, "hello")
		wantIs(t, err, syscall.ECONNREFUSED)
		wantNot(t, err, runtime.ErrOutcomeUnknown)
		down.Store(false)
		wantText(t, session, "hello", "hello")
		equal(t, "calls", len(p.sent("tools/call")), 1)
	})
}

func TestServerIsRedeployedInTheOtherEra(t *testing.T) {
	overCases(t, map[string][2]string{"upgraded": {handshake, stateless}, "rolled back": {stateless, handshake}}, func(t *testing.T, versions [2]string) {
		before, after := newPairing(t, mcptest.Streamable, versions[0]), newPairing(t, mcptest.Streamable, versions[1])
		var live atomic.Pointer[mcptest.Server]
		live.Store(before.server)
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { live.Load().ServeHTTP(w, r) }))
		t.Cleanup(front.Close)
		t.Cleanup(before.server.Close)
		t.Cleanup(after.server.Close)
		session := connectOver(t, runtime.StreamableHTTP(front.URL+"/mcp"))
		wantText(t, session, "hello", "hello")

		live.Store(after.server)
		wantText(t, session, "hello", "hello")
		equal(t, "version", session.ProtocolVersion(), versions[1])
	})
}

func TestJoiningASession(t *testing.T) {
	t.Parallel()
	p := newPairing(t, mcptest.Streamable, handshake)
	first := p.connect()
	wantText(t, first, "hello", "hello")
	id := first.ID()
	must(t, first.Detach())
	wantIs(t, first.Err(), runtime.ErrClosed)

	join := runtime.URL(p.server.URL(p.kind), runtime.WithSessionID(id))
	second, third := connectOver(t, join), connectOver(t, join)
	wantText(t, second, "hello", "hello")
	wantText(t, third, "hello", "hello")
	equal(t, "id", second.ID(), id)
	ids := map[string]bool{}
	for _, call := range p.sent("tools/call") {
		ids[jsonAt(call.JSON, "id")] = true
	}
	equal(t, "distinct request ids in the session", len(ids), 3)

	// Its state is what the user wanted, so it is never replaced.
	must(t, second.Close())
	err := callError(t, third, "hello")
	wantIs(t, err, runtime.ErrSessionExpired)
	wantNot(t, err, runtime.ErrOutcomeUnknown)
	for _, err := range []error{err, connectError(t, join)} {
		wantIs(t, err, runtime.ErrSessionExpired)
		equal(t, "status", wantAs[*runtime.HTTPError](t, err).StatusCode, 404)
		equal(t, "it blames the URL", strings.Contains(err.Error(), "check the URL"), false)
	}
	equal(t, "handshakes", len(p.sent("initialize")), 1)
}

func TestCloseRacesWithEverything(t *testing.T) {
	overEras(t, func(t *testing.T, p *pairing) {
		session, ctx := p.connect(runtime.WithLogger(new(logBuffer).logger())), guard(t)
		turns := make(chan bool)
		var users sync.WaitGroup
		for _, use := range []func(){
			func() { _, _ = session.CallTool(ctx, "hello", nil) },
			func() { _, _ = session.Tool(ctx, "unheard-of") },
			func() { _ = session.Reconnect(ctx) },
			func() { session.OnListChanged(func(runtime.List) {})() },
			func() { session.OnLog(func(runtime.LogMessage) {})() },
			func() {
				if unsubscribe, err := session.Subscribe(ctx, "depot://a", func(string) {}); err == nil {
					unsubscribe()
				}
			},
		} {
			users.Go(func() {
				for range turns {
					use()
				}
			})
		}
		for i := range 60 {
			if turns <- true; i == 40 {
				users.Go(func() { _ = session.Close() })
			}
		}
		close(turns)
		users.Wait()
		wantIs(t, session.Err(), runtime.ErrClosed)
	})
}

// refusingWhile dials as usual, but port 0, on which nothing can listen, while down is set.
func refusingWhile(down *atomic.Bool) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		if down.Load() {
			addr = "127.0.0.1:0"
		}
		return new(net.Dialer).DialContext(ctx, network, addr)
	}
}

func TestSubscriberOutlastsAnOutage(t *testing.T) {
	overRemotes(t, webKinds, func(t *testing.T, r *remote) {
		session := r.connect()
		updates := subscribeToDepot(t, session)
		for _, length := range []time.Duration{3 * time.Second, time.Hour} {
			time.AfterFunc(time.Second, r.server.ExpireSessions)
			r.outage(length)
			time.Sleep(30 * time.Second)
			r.wantHearsAgain(updates)
		}
		must(t, session.Err())
	})
}

func TestCallDoesNotWaitForTheBackoffOfASubscriber(t *testing.T) {
	overRemotes(t, webKinds, func(t *testing.T, r *remote) {
		session := r.connect()
		subscribeToDepot(t, session)
		r.outage(time.Minute)
		began := time.Now()
		wantText(t, session, "hello", "hello")
		equal(t, "time taken", time.Since(began), 0)
	})
}

func TestTryingStopsWithTheLastSubscription(t *testing.T) {
	overRemotes(t, webKinds, func(t *testing.T, r *remote) {
		unsubscribe, err := r.connect().Subscribe(t.Context(), "depot://a", func(string) {})
		must(t, err)
		time.AfterFunc(time.Second, unsubscribe)
		r.outage(time.Minute)
		time.Sleep(time.Minute)
		equal(t, "connections", len(r.openPaths()), 0)
	})
}

func testCallDuringReconnectWithRetriesOff(t *testing.T, p *pairing) {
	var holding atomic.Bool
	greeted, release := inbox[bool](), make(chan struct{})
	p.server.Intercept = func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
		if holding.CompareAndSwap(true, false) {
			greeted <- true
			<-release
		}
		return next(ctx, req)
	}
	session, ctx := p.connect(runtime.WithMaxRetries(0)), guard(t)
	holding.Store(true)
	reconnect := background(func() error { return session.Reconnect(ctx) })
	await(t, greeted, "the new link")
	// A call that has given up waiting for the link has certainly met the gap.
	wantIs(t, callError(t, session, "hello", runtime.WithTimeout(time.Millisecond)), context.DeadlineExceeded)
	call := callInBackground(ctx, session, "hello")
	close(release)
	must(t, await(t, reconnect, "Reconnect"))
	must(t, await(t, call, "the call"))
	must(t, session.Err())
}
