package runtime_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestEventStreamFraming(t *testing.T) {
	// HEAD and TAIL stand for the halves of the reply.
	overCases(t, map[string]string{
		"unnamed":             "data: HEADTAIL\n\n",
		"empty name":          "event:\ndata: HEADTAIL\n\n",
		"no space":            "event:message\ndata:HEADTAIL\n\n",
		"name after the data": "data: HEADTAIL\nevent: message\n\n",
		"several data lines":  "data: HEAD\ndata: TAIL\n\n",
		"CRLF":                "event: message\r\ndata: HEAD\r\ndata: TAIL\r\n\r\n",
		"CR":                  "event: message\rdata: HEAD\rdata: TAIL\r\r",
		"comments":            ": keep-alive\n\ndata: HEAD\n: between\ndata: TAIL\n\n",
		"keep-alive events":   "event: ping\ndata: 12:00 {\n\ndata: HEADTAIL\n\n",
		"decoy under a name":  "event: audit\ndata: HEAD\"result\":{}}\n\ndata: HEADTAIL\n\n",
		"empty data":          "id: 1\ndata:\n\ndata\n\nid: 2\n\ndata: HEADTAIL\n\n",
		"unknown fields":      "retry: soon\ncolour: red\ndata: HEADTAIL\n\n",
		"data that is noise":  "data: connected\n\ndata: [DONE]\n\ndata: HEADTAIL\n\n",
	}, func(t *testing.T, frame string) {
		for _, kind := range eventKinds {
			st := play(t, kind, script{"tools/call": func(x *exchange) {
				x.write(strings.NewReplacer("HEAD", `{"jsonrpc":"2.0","id":`+x.id+`,`, "TAIL", `"result":`+textJSON("whole")+`}`).Replace(frame))
				x.hold()
			}})
			wantText(t, st.connect(), "any", "whole")
		}
	})
}

func TestReplyMediaTypes(t *testing.T) {
	overCases(t, map[string][2]string{
		"JSON with a charset":           {"application/json; charset=utf-8", "%s"},
		"JSON in capitals":              {"Application/JSON", "%s"},
		"JSON with a byte-order mark":   {"application/json", "\ufeff%s"},
		"JSON over several lines":       {"application/json", "\r\n  %s\r\n"},
		"stream with a charset":         {"text/event-stream;charset=UTF-8", "data: %s\n\n"},
		"stream with a byte-order mark": {"text/event-stream", "\ufeffdata: %s\n\n"},
	}, func(t *testing.T, c [2]string) {
		st := play(t, mcptest.Streamable, script{"tools/call": func(x *exchange) {
			x.respond(200, c[0], fmt.Sprintf(c[1], resultMessage(x.id, textJSON("ok"))))
		}})
		wantText(t, st.connect(), "any", "ok")
	})
}

func TestPostStreamEndsWithoutAReply(t *testing.T) {
	overCases(t, map[string]func(*exchange){
		"empty stream":         func(x *exchange) { x.write("") },
		"only a notification":  func(x *exchange) { x.send(noticeMessage("notifications/message", `{"level":"info","data":1}`)) },
		"half an event":        func(x *exchange) { x.write(`data: {"jsonrpc":"2.0","id":` + x.id + `,"res`) },
		"202":                  responding(202, "", ""),
		"empty JSON body":      responding(200, "application/json", ""),
		"half a JSON body":     responding(200, "application/json", `{"jsonrpc":"2.0","res`),
		"JSON of another kind": responding(200, "application/json", `{"ok":true}`),
		"HTML":                 responding(200, "text/html", "<p>Please log in</p>"),
		"cut connection":       (*exchange).drop,
	}, func(t *testing.T, answer func(*exchange)) {
		st := play(t, mcptest.Streamable, script{"tools/call": firstTime(answer)})
		session := st.connect()
		wantIs(t, callError(t, session, "any"), runtime.ErrOutcomeUnknown)
		st.wantCount("tools/call", 1)
		st.wantCount(http.MethodGet, 0)
		wantText(t, session, "any", "ok")
		st.wantCount("initialize", 1)
	})
}

func TestBrokenStreamIsResumed(t *testing.T) {
	overCases(t, map[string]func(*exchange){"hung up": func(*exchange) {}, "cut": (*exchange).drop}, func(t *testing.T, end func(*exchange)) {
		const hops = 6 // more than the retries allowed without progress
		ids := inbox[string]()
		st := play(t, mcptest.Streamable, script{
			"tools/call": func(x *exchange) {
				ids <- x.id
				// The second event never ends, so its id must not count.
				x.write("id: e0\nretry: 1\ndata:\n\nid: unfinished\ndata: {")
				end(x)
			},
			http.MethodGet: func(x *exchange) {
				equal(t, "resumed from", x.r.Header.Get("Last-Event-ID"), fmt.Sprint("e", x.n-1))
				equal(t, "session", x.r.Header.Get("Mcp-Session-Id"), "session-1")
				if x.n < hops {
					x.write(fmt.Sprintf("id: e%d\ndata:\n\n", x.n))
					end(x)
					return
				}
				x.send(resultMessage(<-ids, textJSON("at last")))
				x.hold()
			},
		})
		wantText(t, st.connect(), "any", "at last")
		st.wantCount("tools/call", 1)
	})
}

func TestResumingWaitsAsTheServerAsks(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Streamable, script{"tools/call": func(x *exchange) { x.write("id: e0\nretry: 3600000\ndata:\n\n") }})
	wantIs(t, callError(t, st.connect(), "any", runtime.WithTimeout(time.Second)), runtime.ErrOutcomeUnknown)
	st.wantCount(http.MethodGet, 0)
}

func TestResumingGivesUp(t *testing.T) {
	overCases(t, map[string]func(*exchange){
		"no new events":        func(x *exchange) { x.write(": nothing\n\n") },
		"the same event again": func(x *exchange) { x.write("id: e0\ndata:\n\n") },
		"cut each time":        (*exchange).drop,
		"405":                  responding(405, "text/plain", ""),
		"404":                  responding(404, "text/plain", "no such session"),
		"401":                  responding(401, "text/plain", ""),
		"503":                  responding(503, "text/plain", ""),
		"HTML":                 responding(200, "text/html", "<p>id: 1</p>"),
	}, func(t *testing.T, resume func(*exchange)) {
		st := play(t, mcptest.Streamable, script{
			"tools/call":   func(x *exchange) { x.write("id: e0\nretry: 1\ndata:\n\n") },
			http.MethodGet: resume,
		})
		wantIs(t, callError(t, st.connect(), "any"), runtime.ErrOutcomeUnknown)
		// A refused GET says nothing about the POST before it.
		st.wantCount("tools/call", 1)
		if n := st.count(http.MethodGet); n == 0 || n > 10 {
			t.Errorf("tried to resume %d times", n)
		}
	})
}

func TestStatelessStreamIsNotResumed(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Streamable, script{discover: discovered, "tools/call": func(x *exchange) { x.write("id: e0\nretry: 1\ndata:\n\n") }})
	wantIs(t, callError(t, st.connect(), "any"), runtime.ErrOutcomeUnknown)
	st.wantCount("tools/call", 1)
	st.wantCount(http.MethodGet, 0)
}

func TestEndpointEvent(t *testing.T) {
	// HOST stands for the server's address; the stream is at /tenant/mcp.
	overCases(t, map[string][2]string{
		"relative":      {"messages?link=0&k=a%2Fb", "/tenant/messages?link=0&k=a%2Fb"},
		"root-relative": {"/messages/?link=0", "/messages/?link=0"},
		"only a query":  {"?link=0", "/tenant/mcp?link=0"},
		"absolute":      {"http://HOST/post?link=0", "/post?link=0"},
	}, func(t *testing.T, c [2]string) {
		st := play(t, mcptest.SSE, script{
			onStart: func(x *exchange) {
				x.write(": hello\n\nevent: endpoint\ndata: " + strings.ReplaceAll(c[0], "HOST", x.r.Host) + "\n\n")
			},
			"tools/call": func(x *exchange) { x.replyText(x.r.RequestURI) },
		})
		wantText(t, connectOver(t, runtime.SSE(strings.TrimSuffix(st.url, "mcp")+"tenant/mcp")), "any", c[1])
		st.wantCount(discover, 0)
	})
}

func TestEndpointOnAnotherOrigin(t *testing.T) {
	t.Parallel()
	other := bystander(t)
	for _, prefix := range []string{"http://", "//"} {
		st := play(t, mcptest.SSE, script{onStart: func(x *exchange) { x.write("event: endpoint\ndata: " + prefix + other + "/messages\n\n") }})
		own, _, _ := strings.Cut(strings.TrimPrefix(st.url, "http://"), "/")
		wantMention(t, connectError(t, runtime.SSE(st.url, runtime.WithBearerToken("a-precious-token"))), own, other)
	}
}

func TestEndpointThatMissesAProxyPrefix(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.SSE, script{
		"initialize": func(x *exchange) {
			if !strings.HasPrefix(x.r.URL.Path, "/proxy/") {
				x.respond(404, "text/plain", "no route")
				return
			}
			x.usual()
		},
	})
	origin := strings.TrimSuffix(st.url, "/mcp")
	wantMention(t, connectError(t, runtime.SSE(origin+"/proxy/sse")), origin+"/messages")
	wantWorking(t, connectOver(t, runtime.SSE(origin+"/proxy/sse", runtime.WithSSEEndpoint("/proxy/messages"))), handshake)
}

func TestStreamWithNoEndpoint(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.SSE, script{onStart: func(x *exchange) {
		x.write(": hello\n\n")
		x.drop()
	}})
	wantMention(t, connectError(t, st.transport(), runtime.WithMaxRetries(0)), "endpoint")
}
