package runtime_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// limitRate answers 429 to the next requests whose body holds text, and returns their count.
func (r *remote) limitRate(text string, times int32, retryAfter string) *atomic.Int32 {
	refused := new(atomic.Int32)
	r.setGate(func(w http.ResponseWriter, body string) bool {
		if !strings.Contains(body, text) || refused.Load() == times {
			return false
		}
		refused.Add(1)
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	return refused
}

func TestRateLimitedCallIsSentAgain(t *testing.T) {
	overRemotes(t, eventKinds, func(t *testing.T, r *remote) {
		session := r.connect()
		r.limitRate("tools/call", 2, "20")
		began := time.Now()
		_, err := session.CallTool(t.Context(), "hello", nil)
		must(t, err)
		equal(t, "time taken", time.Since(began).Truncate(time.Second), 40*time.Second)
		equal(t, "runs", len(r.sent("tools/call")), 1)
	})
}

func TestRateLimitThatCannotBeWaitedOut(t *testing.T) {
	type limit struct {
		retryAfter string
		deadline   time.Duration
		options    []runtime.Option
		refusals   int32
	}
	overCases(t, map[string]limit{
		"past the retry limit":   {retryAfter: "1", refusals: 4},
		"with no Retry-After":    {refusals: 4},
		"with retries off":       {retryAfter: "1", options: []runtime.Option{runtime.WithMaxRetries(0)}, refusals: 1},
		"past the deadline":      {retryAfter: "30", deadline: 10 * time.Second, refusals: 1},
		"past the usual timeout": {retryAfter: "600", refusals: 1},
	}, func(t *testing.T, c limit) {
		inBubble(t, mcptest.Streamable, handshake, func(t *testing.T, r *remote) {
			session, ctx := r.connect(c.options...), t.Context()
			if c.deadline > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, c.deadline)
				defer cancel()
			}
			refused := r.limitRate("tools/call", -1, c.retryAfter)
			_, err := session.CallTool(ctx, "hello", nil)
			equal(t, "status", wantAs[*runtime.HTTPError](t, err).StatusCode, 429)
			wantNot(t, err, runtime.ErrOutcomeUnknown)
			wantNot(t, err, context.DeadlineExceeded)
			equal(t, "refusals", refused.Load(), c.refusals)
		})
	})
}

func TestConnectingHeedsRetryAfter(t *testing.T) {
	overRemotes(t, webKinds, func(t *testing.T, r *remote) {
		r.limitRate("", 1, "20")
		began := time.Now()
		session := r.connect()
		equal(t, "time to connect", time.Since(began).Truncate(time.Second), 20*time.Second)

		r.limitRate("", 1, "20")
		if r.kind == mcptest.Streamable && r.version == handshake {
			r.limitRate("initialize", 1, "20") // the first request is the DELETE of the old session
		}
		began = time.Now()
		must(t, session.Reconnect(t.Context()))
		equal(t, "time to reconnect", time.Since(began).Truncate(time.Second), 20*time.Second)
	})
}

func TestSubscriberWaitsOutARateLimit(t *testing.T) {
	overRemotes(t, webKinds, func(t *testing.T, r *remote) {
		updates := subscribeToDepot(t, r.connect())
		refused := r.limitRate("", 5, "100")
		r.cut()
		time.Sleep(150 * time.Second)
		equal(t, "tries in 150 s", refused.Load(), 2)
		time.Sleep(400 * time.Second)
		r.wantHearsAgain(updates)
	})
}

func TestSubscriptionIsRestoredDespiteARateLimit(t *testing.T) {
	inBubble(t, mcptest.SSE, handshake, func(t *testing.T, r *remote) {
		updates := subscribeToDepot(t, r.connect())
		r.limitRate("resources/subscribe", 6, "5")
		r.cut()
		time.Sleep(2 * time.Minute)
		r.wantHearsAgain(updates)
	})
}

func TestExpiredSessionIsRenewedOnce(t *testing.T) {
	overKinds(t, []mcptest.Kind{mcptest.Streamable, mcptest.StreamableJSON}, func(t *testing.T, kind mcptest.Kind) {
		p := newPairing(t, kind, handshake)
		session := p.connect()
		wantText(t, session, "hello", "hello")
		old := session.ID()
		p.server.ExpireSessions()

		var calls []<-chan error
		for range 32 {
			calls = append(calls, callInBackground(guard(t), session, "hello"))
		}
		for _, call := range calls {
			must(t, <-call)
		}
		equal(t, "handshakes", len(p.sent("initialize")), 2)
		equal(t, "calls", len(p.sent("tools/call")), 33)
		equal(t, "id on initialize", p.sent("initialize")[1].Header.Get("Mcp-Session-Id"), "")
		equal(t, "same id", session.ID() == old, false)
	})
}

// forgetting refuses every request of the first session.
func forgetting(refuse func(*exchange)) script {
	step := func(x *exchange) {
		if x.r.Header.Get("Mcp-Session-Id") == "session-1" {
			refuse(x)
		} else {
			x.usual()
		}
	}
	return script{"tools/call": step, "ping": step}
}

func TestExpiredSessionInOtherWords(t *testing.T) {
	overCases(t, map[string]func(*exchange){
		"404 with a page": responding(404, "text/html", "<h1>Not Found</h1>"),
		"400 with no id":  responding(400, "application/json", errorMessage("null", -32000, "No valid session ID provided", "")),
		"404 with the id": func(x *exchange) {
			x.respond(404, "application/json", errorMessage(x.id, -32001, "Session not found", ""))
		},
	}, func(t *testing.T, refuse func(*exchange)) {
		st := play(t, mcptest.Streamable, forgetting(refuse))
		wantText(t, st.connect(), "any", "ok")
		st.wantCount("initialize", 2)
	})
}

func TestSessionThatExpiresEveryTime(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Streamable, script{"tools/call": responding(404, "text/plain", "unknown session")})
	err := callError(t, st.connect(), "any")
	wantIs(t, err, runtime.ErrSessionExpired)
	wantNot(t, err, runtime.ErrOutcomeUnknown)
	st.wantCount("tools/call", 2)
}

func TestExpiryWithRetriesOff(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Streamable, forgetting(responding(404, "text/plain", "")))
	session := st.connect(runtime.WithMaxRetries(0))
	wantIs(t, callError(t, session, "any"), runtime.ErrSessionExpired)
	await(t, session.Done(), "Done")
	wantIs(t, session.Err(), runtime.ErrSessionExpired)
	st.wantCount("initialize", 1)
}

func TestSSESessionForgottenBehindAnOpenStream(t *testing.T) {
	overCases(t, map[string]int{"400": 400, "404": 404}, func(t *testing.T, status int) {
		forget := func(x *exchange) {
			if x.index == 0 {
				x.respond(status, "text/plain", "No transport found for sessionId")
			} else {
				x.usual()
			}
		}
		wantText(t, play(t, mcptest.SSE, script{"tools/call": forget, "ping": forget}).connect(), "any", "ok")
	})
}

func TestNotFoundOnSSEThatIsAboutTheCall(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.SSE, script{"tools/call": func(x *exchange) {
		x.respond(404, "application/json", errorMessage(x.id, -32004, "paid, but the receipt is missing", ""))
	}})
	wantMention(t, callError(t, st.connect(), "pay"), "the receipt is missing")
	st.wantCount("tools/call", 1)
}

func TestExpiryDoesNotCutACallInFlight(t *testing.T) {
	t.Parallel()
	arrived, release := make(chan struct{}), make(chan struct{})
	steps := forgetting(responding(404, "text/plain", ""))
	refuse := steps["tools/call"]
	steps["tools/call"] = func(x *exchange) {
		if x.n > 1 {
			refuse(x)
			return
		}
		close(arrived)
		<-release
		x.usual()
	}
	session := play(t, mcptest.Streamable, steps).connect()
	slow := callInBackground(guard(t), session, "slow")
	await(t, arrived, "the slow call")
	_, err := session.CallTool(guard(t), "any", nil)
	close(release)
	must(t, errors.Join(err, <-slow))
}

func TestUnauthorizedForAForgottenSession(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Streamable, forgetting(responding(401, "text/plain", "unknown session")))
	session := st.connect()
	equal(t, "status", wantAs[*runtime.HTTPError](t, callError(t, session, "any")).StatusCode, 401)
	st.wantCount("tools/call", 1)
	must(t, session.Reconnect(guard(t)))
	wantText(t, session, "any", "ok")
}

func TestToolErrorsThatLookLikeRequestsToResend(t *testing.T) {
	// Before 2026-07-28 these codes were the server's own, and its tool may have run.
	overCases(t, map[string]int{"-32020": runtime.CodeHeaderMismatch, "-32022": runtime.CodeUnsupportedVersion, "-32042": runtime.CodeURLElicitationRequired},
		func(t *testing.T, code int) {
			for _, kind := range []mcptest.Kind{mcptest.WebSocket, mcptest.StreamableJSON} {
				st := play(t, kind, script{"tools/call": failing(code, "paid, but no receipt was printed")})
				session := st.connect(runtime.WithElicitation(answerStay))
				equal(t, "code", wantAs[*runtime.RPCError](t, callError(t, session, "pay")).Code, code)
				st.wantCount("tools/call", 1)
			}
		})
}

func TestNotFoundThatIsAboutTheTool(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Streamable, script{"tools/call": func(x *exchange) {
		x.respond(404, "application/json", errorMessage(x.id, -32004, "paid, but the receipt is missing", ""))
	}})
	wantMention(t, callError(t, st.connect(), "pay"), "the receipt is missing")
	st.wantCount("tools/call", 1)
	st.wantCount("initialize", 1)
}
