package runtime_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

const listen = "subscriptions/listen"

var toolsChanged = noticeMessage("notifications/tools/list_changed", `{}`)

func TestGetStreamOpensOnlyForAListener(t *testing.T) {
	t.Parallel()
	closed := inbox[bool]()
	st := play(t, mcptest.Streamable, script{http.MethodGet: func(x *exchange) {
		equal(t, "Accept", x.r.Header.Get("Accept"), "text/event-stream")
		equal(t, "version", x.r.Header.Get("Mcp-Protocol-Version"), handshake)
		x.send(toolsChanged)
		x.block()
		closed <- true
	}})
	session, changes := st.connect(), inbox[runtime.List]()
	wantText(t, session, "any", "ok")
	st.wantCount(http.MethodGet, 0)

	remove := session.OnListChanged(into(changes))
	wantNext(t, changes, runtime.ListTools)
	remove()
	await(t, closed, "the stream to close with its last listener")
}

func TestGetStreamThatSendsNoHeadersUntilAnEvent(t *testing.T) {
	t.Parallel()
	called, changes := make(chan struct{}), inbox[runtime.List]()
	st := play(t, mcptest.Streamable, script{http.MethodGet: func(x *exchange) {
		select {
		case <-called:
			x.send(toolsChanged)
		case <-x.stage.ending:
		}
		x.block()
	}})
	wantText(t, st.connect(runtime.WithListChanged(into(changes))), "any", "ok")
	close(called)
	wantNext(t, changes, runtime.ListTools)
}

func TestGetStreamThatIsNotOffered(t *testing.T) {
	overCases(t, map[string]func(*exchange){
		"400":  responding(400, "text/plain", "no"),
		"401":  responding(401, "text/plain", "no"),
		"404":  responding(404, "text/plain", "no"),
		"405":  responding(405, "text/plain", "no"),
		"JSON": responding(200, "application/json", `{"status":"healthy"}`),
		"redirect to a page": func(x *exchange) {
			if x.r.URL.Path == "/docs" {
				x.respond(200, "text/html", "<html>\nid: 1\nretry: 1\n\n</html>")
			} else {
				http.Redirect(x.w, x.r, "/docs", http.StatusFound)
			}
		},
	}, func(t *testing.T, refuse func(*exchange)) {
		st := play(t, mcptest.Streamable, script{http.MethodGet: refuse})
		session := st.connect(runtime.WithListChanged(func(runtime.List) {}))
		for range 20 {
			wantText(t, session, "any", "ok")
		}
		st.wantCount("initialize", 1)
		if n := st.count(http.MethodGet); n > 2 {
			t.Errorf("asked for the stream %d times", n)
		}
	})
}

func TestGetStreamResumes(t *testing.T) {
	t.Parallel()
	const hops = 6
	st := play(t, mcptest.Streamable, script{http.MethodGet: func(x *exchange) {
		x.write(fmt.Sprintf("id: g%d\ndata: %s\n\n", x.n,
			noticeMessage("notifications/message", `{"level":"info","data":"after `+x.r.Header.Get("Last-Event-ID")+`"}`)))
		if x.n == hops {
			x.block()
		}
	}})
	logs := inbox[string]()
	st.connect(runtime.WithLogHandler(logsInto(logs)))
	wantNext(t, logs, "info after ", "info after g1", "info after g2", "info after g3", "info after g4", "info after g5")
}

func TestServerRequestOnTheGetStream(t *testing.T) {
	t.Parallel()
	answers := inbox[string]()
	st := play(t, mcptest.Streamable, script{
		http.MethodGet: func(x *exchange) {
			x.send(`{"jsonrpc":"2.0","id":0,"method":"roots/list"}`)
			x.block()
		},
		onResponse: func(x *exchange) { answers <- jsonAt(x.raw, "result") },
	})
	st.connect(runtime.WithRoots(runtime.Root{URI: "file:///srv"}))
	wantNext(t, answers, `{"roots":[{"uri":"file:///srv"}]}`)
}

func TestServerAsksForRootsBeforeTheHandshakeEnds(t *testing.T) {
	overKinds(t, streamKinds, func(t *testing.T, kind mcptest.Kind) {
		answers := inbox[string]()
		st := play(t, kind, script{
			"initialize": func(x *exchange) {
				x.send(`{"jsonrpc":"2.0","id":0,"method":"roots/list"}`)
				x.send(noticeMessage("notifications/message", `{"level":"info","data":"starting"}`))
				x.usual()
			},
			onResponse: func(x *exchange) { answers <- jsonAt(x.raw, "result") },
		})
		logs := inbox[string]()
		st.connect(runtime.WithRoots(), runtime.WithLogHandler(logsInto(logs)))
		wantNext(t, answers, `{"roots":[]}`)
		wantNext(t, logs, "info starting")
	})
}

// onListen sends a notification that belongs to the listen request x, with more members if given.
func onListen(x *exchange, method, members string) {
	x.send(noticeMessage(method, `{"_meta":{"io.modelcontextprotocol/subscriptionId":`+x.id+`}`+members+`}`))
}

func acknowledge(x *exchange) {
	onListen(x, "notifications/subscriptions/acknowledged", `,"notifications":`+jsonAt(x.params, "notifications"))
}

func TestListenIsRenewedWhenTheServerEndsIt(t *testing.T) {
	overCases(t, map[string]func(*exchange){
		"with a result":       replying(`{"resultType":"complete"}`),
		"with a cancellation": func(x *exchange) { x.send(noticeMessage("notifications/cancelled", `{"requestId":`+x.id+`}`)) },
		"by hanging up":       (*exchange).drop,
	}, func(t *testing.T, end func(*exchange)) {
		for _, kind := range []mcptest.Kind{mcptest.Stdio, mcptest.Streamable} {
			subscribed := make(chan struct{})
			st := play(t, kind, script{discover: discovered, listen: func(x *exchange) {
				acknowledge(x)
				if x.n == 1 {
					<-subscribed
					end(x)
					return
				}
				onListen(x, "notifications/resources/updated", `,"uri":"depot://a/7"`)
				x.hold()
			}})
			updates := inbox[string]()
			_, err := st.connect().Subscribe(guard(t), "depot://a", into(updates))
			close(subscribed)
			must(t, err)
			awaitUpdate(t, updates, "depot://a/7")
		}
	})
}

func TestSubscriptionThatIsRefused(t *testing.T) {
	overCases(t, map[string]script{
		"handshake era":     {"resources/subscribe": failing(runtime.CodeMethodNotFound, "no")},
		"listen is lacking": {discover: discovered},
		"not granted": {discover: discovered, listen: func(x *exchange) {
			onListen(x, "notifications/subscriptions/acknowledged", `,"notifications":{}`)
			x.hold()
		}},
	}, func(t *testing.T, steps script) {
		for _, kind := range []mcptest.Kind{mcptest.WebSocket, mcptest.Streamable} {
			session := play(t, kind, steps).connect()
			_, err := session.Subscribe(guard(t), "depot://a", func(string) {})
			wantMention(t, err, "depot://a")
			wantText(t, session, "any", "ok")
		}
	})
}

func TestSubscribingOnALinkThatBreaksMeanwhile(t *testing.T) {
	overCases(t, map[string]script{
		handshake: {"resources/subscribe": firstTime((*exchange).drop)},
		stateless: {discover: discovered, listen: firstThen((*exchange).drop, acknowledge)},
	}, func(t *testing.T, steps script) {
		_, err := play(t, mcptest.WebSocket, steps).connect().Subscribe(guard(t), "depot://a", func(string) {})
		must(t, err)
	})
}

func TestListenThatIsNeverAcknowledged(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(guard(t))
	ended := inbox[bool]()
	st := play(t, mcptest.Streamable, script{discover: discovered, listen: func(x *exchange) {
		cancel()
		x.block()
		ended <- true
	}})
	_, err := st.connect().Subscribe(ctx, "depot://a", func(string) {})
	wantIs(t, err, context.Canceled)
	await(t, ended, "the listen to be withdrawn")
}

func TestChangesMissedInAGapAreReported(t *testing.T) {
	// A listing may have changed while the link was down, and only its handler knows to look again.
	overEras(t, func(t *testing.T, p *pairing) {
		changes, updates := inbox[runtime.List](), inbox[string]()
		_, err := p.connect(runtime.WithListChanged(into(changes))).Subscribe(guard(t), "depot://a", into(updates))
		must(t, err)
		p.server.ExpireSessions()
		wantNext(t, changes, runtime.ListTools)
		wantNext(t, updates, "depot://a")
	})
}

func TestGapInAGetStreamThatCannotResume(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Streamable, script{http.MethodGet: func(x *exchange) {
		if x.write(": no ids here\n\n"); x.n > 1 {
			x.block()
		}
	}})
	changes := inbox[runtime.List]()
	st.connect(runtime.WithListChanged(into(changes)))
	wantNext(t, changes, runtime.ListTools)
}

func TestFeedRefusedOnlyForNow(t *testing.T) {
	// The TypeScript SDK answers 409 until it notices that the session's last stream has closed.
	overCases(t, map[string]int{"409": 409, "429": 429, "503": 503}, func(t *testing.T, status int) {
		feed := func(x *exchange) {
			switch {
			case x.n == 1:
				x.respond(status, "text/plain", "not now")
				return
			case x.method == listen:
				acknowledge(x)
				onListen(x, "notifications/prompts/list_changed", "")
			default:
				x.send(noticeMessage("notifications/prompts/list_changed", `{}`))
			}
			x.block()
		}
		for _, steps := range []script{{http.MethodGet: feed}, {discover: discovered, listen: feed}} {
			changes := inbox[runtime.List]()
			play(t, mcptest.Streamable, steps).connect(runtime.WithListChanged(into(changes)))
			for await(t, changes, "the change") != runtime.ListPrompts {
			}
		}
	})
}

func TestSubscriptionThatCannotBeRestoredIsReported(t *testing.T) {
	gone := failing(runtime.CodeInvalidParams, "that bay is gone")
	overCases(t, map[string]script{
		handshake: {"resources/subscribe": firstThen((*exchange).usual, gone)},
		stateless: {discover: discovered, listen: firstThen(acknowledge, gone)},
	}, func(t *testing.T, steps script) {
		logger, warnings := withWarnings()
		session := play(t, mcptest.WebSocket, steps).connect(logger)
		_, err := session.Subscribe(guard(t), "depot://a", func(string) {})
		must(t, err)
		must(t, session.Reconnect(guard(t)))
		if warning := await(t, warnings, "a warning"); !strings.Contains(warning, "that bay is gone") {
			t.Errorf("the warning is %s", warning)
		}
	})
}

func TestFeedMeetsAnUnknownSessionWhileConnecting(t *testing.T) {
	t.Parallel()
	forgotten := make(chan struct{})
	st := play(t, mcptest.Streamable, script{
		http.MethodGet: func(x *exchange) {
			if x.n == 1 {
				x.write(": open\n\n")
				return
			}
			if x.respond(http.StatusNotFound, "text/plain", ""); x.n == 3 {
				close(forgotten)
			}
		},
		"logging/setLevel": func(x *exchange) { // holds Connect back
			select {
			case <-forgotten:
			case <-x.stage.ending:
			}
			x.usual()
		},
	})
	wantText(t, st.connect(runtime.WithLogHandler(func(runtime.LogMessage) {})), "any", "ok")
}

func TestAddingAHandlerDoesNotWaitForASilentServer(t *testing.T) {
	overRemotes(t, webKinds, func(t *testing.T, r *remote) {
		session := r.connect()
		r.freeze()
		began := time.Now()
		session.OnLog(func(runtime.LogMessage) {})
		equal(t, "time in OnLog", time.Since(began), 0)
		session.OnListChanged(func(runtime.List) {})
		if waited := time.Since(began); waited > time.Second/4 {
			t.Errorf("OnListChanged waited for %v", waited)
		}
	})
}

func TestFeedThatKeepsClosingEmptyIsTriedRarely(t *testing.T) {
	inBubble(t, mcptest.Streamable, handshake, func(t *testing.T, r *remote) {
		var tries atomic.Int32
		r.setGate(func(w http.ResponseWriter, body string) bool {
			if body == "" {
				tries.Add(1)
				w.Header().Set("Content-Type", "text/event-stream")
			}
			return body == ""
		})
		r.connect(runtime.WithListChanged(func(runtime.List) {}))
		time.Sleep(5 * time.Minute)
		equal(t, "tries", tries.Load(), 4+9) // four in the first seconds, and then two a minute
	})
}
