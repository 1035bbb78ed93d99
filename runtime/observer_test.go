package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

type parentKey struct{}

// logRequests delivers a line for each request that ends: what it was, what it ran under, and how it ended.
func logRequests(lines chan string) runtime.Option {
	return runtime.WithObserver(runtime.Observer{
		Request: func(ctx context.Context, req *runtime.ObservedRequest) (context.Context, func(runtime.Outcome)) {
			req.SetMeta("traceparent", "observed")
			req.SetMeta("progressToken", "stolen")
			line := req.Method + " " + req.Name + req.URI
			if parent, ok := ctx.Value(parentKey{}).(string); ok {
				line += "under " + parent
			}
			return context.WithValue(ctx, parentKey{}, req.Method), func(outcome runtime.Outcome) {
				if _, failed := errors.AsType[*runtime.ToolError](outcome.Err); failed {
					line += ": tool error"
				} else if outcome.Err != nil {
					line += ": error"
				}
				if outcome.Result != nil {
					line += ": " + outcome.Result.Text()
				}
				lines <- line
			}
		},
	})
}

func TestObserverSeesEveryRequest(t *testing.T) {
	t.Parallel()
	steps := taskScript(handshake, nil)
	steps["tools/call"] = firstThen(responding(429, "text/plain", ""), steps["tools/call"])
	lines := inbox[string]()
	session := play(t, mcptest.Streamable, steps).connect(logRequests(lines))
	wantText(t, session, "survey", "surveyed")
	_, err := session.ReadResource(guard(t), "depot://user:hunter22@bays/7")
	_ = wantAs[*runtime.RPCError](t, err)
	wantNext(t, lines, "server/discover : error", "initialize ", "tools/list ", "tools/call survey: error",
		"tasks/get under tools/call", "tasks/result under tools/call", "tools/call survey: surveyed",
		"resources/read depot://bays/7: error")
}

func TestObserverAddsToMeta(t *testing.T) {
	t.Parallel()
	lines, metas := inbox[string](), inbox[string]()
	session := play(t, mcptest.WebSocket, script{"tools/call": func(x *exchange) {
		metas <- fmt.Sprint(jsonAt(x.params, "_meta") == `{"progressToken":`+x.id+`,"traceparent":"`+x.text("name")+`"}`)
		x.reply(`{"content":[],"isError":true}`)
	}}).connect(logRequests(lines))
	_ = callError(t, session, "observed")
	_ = callError(t, session, "own", runtime.WithMeta("traceparent", "own"))
	wantNext(t, metas, "true", "true")
	wantNext(t, lines, "server/discover : error", "initialize ", "tools/call observed: tool error", "tools/call own: tool error")
}

func TestObserverSeesTheSessionEnd(t *testing.T) {
	t.Parallel()
	type ending struct {
		peer runtime.Peer
		err  error
	}
	endings := inbox[ending]()
	observer := runtime.WithObserver(runtime.Observer{Session: func(context.Context) func(runtime.Peer, error) {
		return func(peer runtime.Peer, err error) { endings <- ending{peer, err} }
	}})
	st := play(t, mcptest.Streamable, nil)
	must(t, st.connect(observer).Close())
	address, _ := url.Parse(st.url)
	port, _ := strconv.Atoi(address.Port())
	closed := await(t, endings, "the end")
	must(t, closed.err)
	equal(t, "peer", closed.peer,
		runtime.Peer{ProtocolVersion: handshake, Network: "tcp", Host: "127.0.0.1", Port: port, SessionID: "session-1"})

	_ = connectError(t, runtime.URL("nowhere"), observer)
	wantIs(t, await(t, endings, "the failure to connect").err, runtime.ErrInvalidURL)

	dying := play(t, mcptest.Stdio, script{"tools/call": (*exchange).drop})
	_ = callError(t, dying.connect(observer, runtime.WithMaxRetries(0)), "any")
	_ = wantAs[*runtime.ExitError](t, await(t, endings, "the child's death").err)
}
