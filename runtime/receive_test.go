package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestReplyEnvelopes(t *testing.T) {
	// ID and RESULT stand for the request's id and a good result.
	overCases(t, map[string]string{
		"id as a string":     `{"jsonrpc":"2.0","id":"ID","result":RESULT}`,
		"id as a fraction":   `{"jsonrpc":"2.0","id":ID.0,"result":RESULT}`,
		"id last":            `{"result":RESULT,"jsonrpc":"2.0","id":ID}`,
		"null error":         `{"jsonrpc":"2.0","id":ID,"result":RESULT,"error":null}`,
		"no jsonrpc member":  `{"id":ID,"result":RESULT}`,
		"unknown members":    `{"jsonrpc":"2.0","trace":{"id":99,"result":1},"id":ID,"result":RESULT}`,
		"escaped names":      `{"jsonrpc":"2.0","\u0069d":ID,"r\u0065sult":RESULT}`,
		"spaces":             `{ "jsonrpc" : "2.0" , "id" : ID , "result" : RESULT }`,
		"in a batch":         `[{"jsonrpc":"2.0","method":"notifications/unheard_of"},{"jsonrpc":"2.0","id":ID,"result":RESULT}]`,
		"twice in one batch": `[{"jsonrpc":"2.0","id":ID,"result":RESULT},{"jsonrpc":"2.0","id":ID,"result":{}}]`,
	}, func(t *testing.T, envelope string) {
		for _, kind := range allKinds {
			session := play(t, kind, script{"tools/call": func(x *exchange) {
				x.send(strings.NewReplacer("ID", x.id, "RESULT", textJSON("ok")).Replace(envelope))
			}}).connect()
			wantText(t, session, "any", "ok")
			wantText(t, session, "any", "ok")
		}
	})
}

func TestStrayRepliesAreIgnored(t *testing.T) {
	overKinds(t, linkKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, script{"tools/call": func(x *exchange) {
			for _, id := range []string{"9999", "-1", `"x"`, "1", x.id + ".5", "18446744073709551619", "{}"} {
				x.send(resultMessage(id, textJSON("stray")))
			}
			// The server's own ids may equal ours.
			x.send(`{"jsonrpc":"2.0","id":` + x.id + `,"method":"ping"}`)
			x.usual()
		}})
		wantText(t, st.connect(), "any", "ok")
	})
}

func TestEveryReplyStampedZero(t *testing.T) {
	overKinds(t, linkKinds, func(t *testing.T, kind mcptest.Kind) {
		answered := inbox[bool]()
		st := play(t, kind, script{
			"initialize": func(x *exchange) {
				if x.id == "0" {
					t.Error("ids start at 0")
				}
				x.usual()
			},
			"tools/call": func(x *exchange) {
				x.send(resultMessage("0", textJSON("ok")))
				answered <- true
			},
		})
		session := st.connect()
		ctx, expire := expiring(t)
		call := callInBackground(ctx, session, "any")
		await(t, answered, "the reply")
		must(t, session.Ping(guard(t))) // whose reply comes after that one
		expire()
		err := await(t, call, "the call")
		wantIs(t, err, context.DeadlineExceeded)
		wantMention(t, err, "match")
	})
}

func TestErrorWithoutAnID(t *testing.T) {
	overKinds(t, allKinds, func(t *testing.T, kind mcptest.Kind) {
		for _, orphan := range []string{
			errorMessage("null", runtime.CodeParseError, "unreadable", ""),
			`{"jsonrpc":"2.0","error":{"code":-32700,"message":"unreadable"}}`,
		} {
			session := play(t, kind, script{"tools/call": func(x *exchange) {
				x.send(orphan)
				if x.link != nil {
					x.usual()
				}
			}}).connect()
			if kind == mcptest.Streamable || kind == mcptest.StreamableJSON {
				equal(t, "code", wantAs[*runtime.RPCError](t, callError(t, session, "any")).Code, runtime.CodeParseError)
			} else {
				wantText(t, session, "any", "ok")
			}
		}
	})
}

func TestOddErrors(t *testing.T) {
	overCases(t, map[string][2]string{
		"a string":         {`"out of bays"`, "out of bays"},
		"a string code":    {`{"code":"E_FULL","message":"out of bays"}`, "out of bays"},
		"no message":       {`{"code":-32050}`, "-32050"},
		"terminal escapes": {`{"code":1,"message":"out of\u001b[2J bays"}`, "bays"},
	}, func(t *testing.T, c [2]string) {
		st := play(t, mcptest.WebSocket, script{"tools/call": func(x *exchange) {
			x.send(`{"jsonrpc":"2.0","id":` + x.id + `,"result":null,"error":` + c[0] + `}`)
		}})
		err := wantAs[*runtime.RPCError](t, callError(t, st.connect(), "any"))
		wantMention(t, err, c[1])
		if strings.Contains(err.Error(), "\x1b") {
			t.Error("the message holds terminal escapes")
		}
	})
}

func TestEmptyResults(t *testing.T) {
	overCases(t, map[string]string{"object": `{}`, "null": `null`}, func(t *testing.T, result string) {
		empty := replying(result)
		session := play(t, mcptest.WebSocket, script{
			"ping": empty, "tools/list": empty, "tools/call": empty, "resources/read": empty, "prompts/get": empty,
		}).connect()
		ctx := guard(t)
		must(t, session.Ping(ctx))
		equal(t, "tools", listedTools(t, session), nil)
		wantText(t, session, "any", "")
		resource, err := session.ReadResource(ctx, "depot://bays")
		must(t, err)
		equal(t, "contents", len(resource.Contents), 0)
		prompt, err := session.GetPrompt(ctx, "any", nil)
		must(t, err)
		equal(t, "messages", len(prompt.Messages), 0)
	})
}

func TestUnreadableReplyLeavesTheOutcomeUnknown(t *testing.T) {
	// A reply that can be tied to its call must fail it at once, not by a timeout.
	overCases(t, map[string]string{
		"a number":            `42}`,
		"a string":            `"done"}`,
		"a list":              `[1]}`,
		"broken JSON":         `{"content":[{"type":"text","text":"cut sh`,
		"Python's NaN":        `{"content":[],"structuredContent":{"mean":NaN}}}`,
		"unknown result type": `{"resultType":"hologram"}}`,
	}, func(t *testing.T, rest string) {
		for _, kind := range []mcptest.Kind{mcptest.Stdio, mcptest.WebSocket, mcptest.Streamable, mcptest.StreamableJSON} {
			st := play(t, kind, script{discover: discovered, "tools/call": firstTime(func(x *exchange) {
				x.send(`{"jsonrpc":"2.0","id":` + x.id + `,"result":` + rest)
			})})
			session := st.connect()
			wantIs(t, callError(t, session, "any"), runtime.ErrOutcomeUnknown)
			st.wantCount("tools/call", 1)
			wantText(t, session, "any", "ok")
		}
	})
}

func TestStructuredContentWithoutBlocks(t *testing.T) {
	overCases(t, map[string]string{"null": `"content":null,`, "absent": ``, "empty": `"content":[],`}, func(t *testing.T, content string) {
		st := play(t, mcptest.WebSocket, script{"tools/call": replying(`{` + content + `"structuredContent":{"bays":3,"unheardOf":true}}`)})
		result, err := st.connect().CallTool(guard(t), "any", nil)
		must(t, err)
		var output struct {
			Bays int `json:"bays"`
		}
		must(t, result.Decode(&output))
		equal(t, "bays", output.Bays, 3)
	})
}

func TestToolErrorKeepsItsResult(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, script{"tools/call": replying(
		`{"structuredContent":["another","shape"],"content":[{"type":"text","text":"the depot is full"}],"isError":true}`)})
	err := callError(t, st.connect(), "reserve")
	failure := wantAs[*runtime.ToolError](t, err)
	equal(t, "tool", failure.Tool, "reserve")
	equal(t, "structured", string(failure.Result.Structured), `["another","shape"]`)
	wantMention(t, err, "the depot is full")
	wantNot(t, err, runtime.ErrOutcomeUnknown)
}

func TestArgumentsOnTheWire(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{"tools/call": func(x *exchange) { x.replyText(jsonAt(x.params, "arguments")) }})
	session := st.connect()
	for _, c := range []struct {
		args any
		want string
	}{
		{nil, `{}`},
		{map[string]any(nil), `{}`},
		{(*struct{ A int })(nil), `{}`},
		{json.RawMessage(nil), `{}`},
		{json.RawMessage(`null`), `{}`},
		{json.RawMessage("{\n  \"a\": [1,\r\n 2]\n}\n"), `{"a":[1,2]}`},
		{map[string]any{"id": uint64(1<<64 - 1)}, `{"id":18446744073709551615}`},
	} {
		result, err := session.CallTool(guard(t), "any", c.args)
		must(t, err)
		equal(t, fmt.Sprintf("%#v", c.args), result.Text(), c.want)
	}

	sent := st.count("tools/call")
	for _, args := range []any{[]int{1}, "text", make(chan int), json.RawMessage(`{"a":`), json.RawMessage(`{},"name":"other"`)} {
		_, err := session.CallTool(guard(t), "any", args)
		wantNot(t, err, runtime.ErrOutcomeUnknown)
	}
	must(t, session.Ping(guard(t)))
	st.wantCount("tools/call", sent)
}

func TestServerRequestsAreAnswered(t *testing.T) {
	overKinds(t, streamKinds, func(t *testing.T, kind mcptest.Kind) {
		answers := inbox[[]byte]()
		requests := map[string]string{
			`0`: "ping", `"a\"b"`: "ping", `9007199254740993`: "ping",
			`1`: "unheard/of", `2`: "sampling/createMessage", `3`: "elicitation/create",
		}
		st := play(t, kind, script{
			"tools/call": func(x *exchange) {
				for id, method := range requests {
					x.send(`{"jsonrpc":"2.0","id":` + id + `,"method":"` + method + `"}`)
				}
				x.usual()
			},
			onResponse: func(x *exchange) { answers <- x.raw },
		})
		wantText(t, st.connect(), "any", "ok")
		for range requests {
			answer := await(t, answers, "an answer")
			switch method := requests[jsonAt(answer, "id")]; method {
			case "ping":
				equal(t, "answer to ping", jsonAt(answer, "result"), "{}")
			case "":
				t.Errorf("nothing asked for %s", answer)
			default:
				equal(t, "answer to "+method, jsonAt(answer, "error", "code"), "-32601")
			}
		}
	})
}
