package runtime_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestSubscriberBehindASilentProxyHearsAgain(t *testing.T) {
	for name, fault := range map[string]func(*network){"half open": (*network).halfOpen, "frozen": (*network).freeze} {
		t.Run(name, func(t *testing.T) {
			overRemotes(t, webKinds, func(t *testing.T, r *remote) {
				updates := subscribeToDepot(t, r.connect())
				for range 2 {
					time.Sleep(3 * time.Second)
					fault(r.network)
					time.Sleep(90 * time.Second)
					r.wantHearsAgain(updates)
				}
			})
		})
	}
}

func TestSubscriberOnTheUsersOwnHTTP2ClientHearsAgain(t *testing.T) {
	// That client sends no pings of its own, and would put every new request on the dead connection.
	overRemotes(t, eventKinds, func(t *testing.T, r *remote) {
		r.http2 = true
		updates := subscribeToDepot(t, r.connect())
		time.Sleep(3 * time.Second)
		r.halfOpen()
		time.Sleep(90 * time.Second)
		r.wantHearsAgain(updates)
	})
}

func TestOneTimeoutClearsAPoolOfDeadConnections(t *testing.T) {
	inBubble(t, mcptest.Streamable, handshake, func(t *testing.T, r *remote) {
		r.tool("nap", func(context.Context, *mcptest.Request) (string, error) {
			time.Sleep(time.Second)
			return "", nil
		})
		session := r.connect(runtime.WithTimeout(5 * time.Second))
		first, second := callInBackground(t.Context(), session, "nap"), callInBackground(t.Context(), session, "nap")
		must(t, errors.Join(<-first, <-second))
		r.freeze()
		wantIs(t, callError(t, session, "hello"), context.DeadlineExceeded)
		synctest.Wait()
		wantText(t, session, "hello", "hello")
	})
}

func TestStreamThatDiesAloneIsReplaced(t *testing.T) {
	inBubble(t, mcptest.Streamable, stateless, func(t *testing.T, r *remote) {
		updates := subscribeToDepot(t, r.connect())
		r.freeze() // before the first ping, which then gets a connection that works
		time.Sleep(2 * time.Minute)
		r.server.ResourceUpdated("depot://a/7")
		equal(t, "updates", drained(updates), []string{"depot://a/7"})
	})
}

func TestQuietSubscriptionIsNotDisturbed(t *testing.T) {
	overRemotes(t, webKinds, func(t *testing.T, r *remote) {
		session, reconnects := r.connect(), inbox[bool]()
		session.OnReconnect(func() { reconnects <- true })
		updates := subscribeToDepot(t, session)
		time.Sleep(20 * time.Minute)
		r.server.ResourceUpdated("depot://a/7")
		equal(t, "updates", drained(updates), []string{"depot://a/7"})
		equal(t, "reconnects", len(reconnects), 0)
		if open := len(r.openPaths()); open > 3 {
			t.Errorf("%d connections are open", open)
		}
	})
}

func TestIdleSessionSendsNoRequests(t *testing.T) {
	overRemotes(t, webKinds, func(t *testing.T, r *remote) {
		r.connect()
		probes := len(r.sent(discover))
		time.Sleep(time.Hour)
		equal(t, "pings", len(r.sent("ping"))+len(r.sent(discover))-probes, 0)
	})
}

func TestKeepAliveTurnedOff(t *testing.T) {
	overRemotes(t, webKinds, func(t *testing.T, r *remote) {
		updates := subscribeToDepot(t, r.connect(runtime.WithKeepAlive(0)))
		r.halfOpen()
		time.Sleep(time.Hour)
		equal(t, "updates", drained(updates), nil)
	})
}

func TestHastyCallsOnADeadLinkWorkAgain(t *testing.T) {
	overRemotes(t, webKinds, func(t *testing.T, r *remote) {
		session := r.connect()
		time.Sleep(time.Second)
		r.freeze()
		for failures := 0; ; failures++ {
			_, err := session.CallTool(t.Context(), "hello", nil, runtime.WithTimeout(2*time.Second))
			if err == nil {
				return
			}
			if failures == 20 {
				t.Fatalf("after a minute: %v", err)
			}
			time.Sleep(time.Second)
		}
	})
}

func TestCallOnADeadWebSocketFailsWithoutATimeout(t *testing.T) {
	for name, diesAfter := range map[string]time.Duration{"dead before the call": 0, "dies in the call": 3 * time.Second} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, mcptest.WebSocket, handshake, func(t *testing.T, r *remote) {
				wait, _, _ := waiter()
				r.tool("wait", wait)
				session := r.connect(runtime.WithTimeout(0))
				wantText(t, session, "hello", "hello")
				time.Sleep(time.Second)
				if diesAfter == 0 {
					r.freeze()
				}
				call := callInBackground(t.Context(), session, "wait")
				time.Sleep(diesAfter)
				r.freeze()
				time.Sleep(70 * time.Second)
				if len(call) == 0 {
					t.Fatal("the call still waits")
				}
				err := <-call
				wantIs(t, err, runtime.ErrOutcomeUnknown)
				wantMention(t, err, "pings")
				wantText(t, session, "hello", "hello")
			})
		})
	}
}

// A serialServer answers one message at a time, and reads nothing while its tool runs for six minutes.
type serialServer struct {
	ignoresPings bool
	starts       atomic.Int32
}

func (s *serialServer) answer(message []byte) string {
	id := jsonAt(message, "id")
	switch method := jsonAt(message, "method"); {
	case id == "", method == `"ping"` && s.ignoresPings:
		return ""
	case method == `"initialize"`:
		return resultMessage(id, greeting(handshake, everyCapability))
	case method == `"tools/call"`:
		time.Sleep(6 * time.Minute)
		return resultMessage(id, textJSON("ok"))
	}
	return resultMessage(id, `{}`)
}

func (s *serialServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.starts.Add(1)
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	if s.ignoresPings {
		conn.SetPingHandler(func(string) error { return nil })
	}
	for {
		_, message, err := conn.ReadMessage()
		if err != nil {
			return
		}
		if reply := s.answer(message); reply != "" {
			_ = conn.WriteMessage(websocket.TextMessage, []byte(reply))
		}
	}
}

// lineServer serves each connection of a Stream with a function from a message to its reply.
func lineServer(start func(), answer func(message []byte) string) runtime.Transport {
	return runtime.Stream(func(context.Context) (io.ReadWriteCloser, error) {
		client, server := net.Pipe()
		messages := make(chan []byte, 1024) // as a pipe's buffer would
		go func() {
			defer close(messages)
			for lines := bufio.NewScanner(server); lines.Scan(); {
				messages <- []byte(lines.Text())
			}
		}()
		go func() {
			defer server.Close()
			start()
			for message := range messages {
				if reply := answer(message); reply != "" {
					_, _ = io.WriteString(server, reply+"\n")
				}
			}
		}()
		return client, nil
	})
}

func TestServerThatIsBusyOrIgnoresPingsIsNotDropped(t *testing.T) {
	transports := map[string]func(*testing.T, *serialServer) runtime.Transport{
		"WebSocket": func(t *testing.T, s *serialServer) runtime.Transport {
			return newNetwork(t, s).transport(mcptest.WebSocket)
		},
		"Stream": func(_ *testing.T, s *serialServer) runtime.Transport {
			return lineServer(func() { s.starts.Add(1) }, s.answer)
		},
	}
	overCases(t, transports, func(t *testing.T, transport func(*testing.T, *serialServer) runtime.Transport) {
		for _, ignoresPings := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				server := &serialServer{ignoresPings: ignoresPings}
				session := connectInBubble(t, transport(t, server), runtime.WithTimeout(0))
				subscribeToDepot(t, session)
				time.Sleep(5 * time.Minute)
				first := callInBackground(t.Context(), session, "slow")
				time.Sleep(time.Minute)
				second := callInBackground(t.Context(), session, "slow")
				must(t, <-first)
				must(t, <-second)
				equal(t, "connections", server.starts.Load(), 1)
			})
		}
	})
}

func TestHTTPServerThatIgnoresPingsKeepsItsSession(t *testing.T) {
	overRemotes(t, eventKinds, func(t *testing.T, r *remote) {
		r.server.Intercept = func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
			if req.Method == "ping" {
				<-ctx.Done()
			}
			return next(ctx, req)
		}
		updates := subscribeToDepot(t, r.connect())
		time.Sleep(time.Minute)
		drained(updates)
		time.Sleep(10 * time.Minute)
		r.server.ResourceUpdated("depot://a/7")
		equal(t, "updates", drained(updates), []string{"depot://a/7"})
		equal(t, "handshakes", len(r.sent("initialize")), r.handshakes(1))
	})
}

func TestStreamThatGoesSilentIsDialledAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var server serialServer
		var silentOn atomic.Int32
		transport := lineServer(func() { server.starts.Add(1) }, func(message []byte) string {
			if server.starts.Load() == silentOn.Load() {
				return ""
			}
			return server.answer(message)
		})
		updates := subscribeToDepot(t, connectInBubble(t, transport))
		silentOn.Store(1)
		time.Sleep(time.Minute)
		equal(t, "updates", drained(updates), []string{"depot://a"})
		equal(t, "connections", server.starts.Load(), 2)
	})
}
