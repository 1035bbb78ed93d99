package runtime_test

import (
	"encoding/json"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestExtension(t *testing.T) {
	// The result has a "content" that no tool's result could have.
	const result = `{"content":"seven","id":9007199254740993}`
	overKinds(t, streamKinds, func(t *testing.T, kind mcptest.Kind) {
		for _, version := range []string{handshake, stateless} {
			if kind == mcptest.SSE && version == stateless {
				continue
			}
			seen := inbox[string]()
			steps := script{
				"initialize": func(x *exchange) {
					seen <- jsonAt(x.params, "capabilities", "extensions")
					x.usual()
				},
				"bays/count": func(x *exchange) {
					x.send(noticeMessage("notifications/bays/other", `{}`))
					x.send(noticeMessage("notifications/bays/counting", `{"floor":`+jsonAt(x.params, "floor")+`}`))
					x.reply(result)
				},
				"notifications/bays/left": func(x *exchange) { seen <- string(x.params) },
			}
			if version == stateless {
				steps[discover] = func(x *exchange) {
					seen <- jsonAt(x.params, "_meta", "io.modelcontextprotocol/clientCapabilities", "extensions")
					discovered(x)
				}
			}
			session := play(t, kind, steps).connect(runtime.WithExtension("com.example/bays", map[string]int{"floors": 2}))
			wantNext(t, seen, `{"com.example/bays":{"floors":2}}`)
			session.OnNotification("notifications/bays/counting", func(params json.RawMessage) { seen <- string(params) })

			got, err := session.Request(guard(t), "bays/count", map[string]int{"floor": 1})
			must(t, err)
			equal(t, "result", string(got), result)
			wantNext(t, seen, `{"floor":1}`)
			must(t, session.Notify(guard(t), "notifications/bays/left", map[string]int{"bay": 7}))
			wantNext(t, seen, `{"bay":7}`)

			_, err = session.Request(guard(t), "bays/unknown", nil)
			equal(t, "code", wantAs[*runtime.RPCError](t, err).Code, runtime.CodeMethodNotFound)
		}
	})
}

func TestUnknownMethodIsNeverSentTwice(t *testing.T) {
	overKinds(t, streamKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, script{"bays/empty": (*exchange).drop})
		_, err := st.connect().Request(guard(t), "bays/empty", nil)
		wantIs(t, err, runtime.ErrOutcomeUnknown)
		st.wantCount("bays/empty", 1)
	})
}

func TestRequestThatCannotBeSent(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, nil)
	session := connectOver(t, runtime.RestrictTools(st.transport(), func(string) bool { return false }))
	for method, advice := range map[string]string{
		"tools/call": "CallTool", "tools/list": "switched off", "initialize": "Reconnect", `a","x":"`: "ASCII", "": "ASCII",
	} {
		_, err := session.Request(guard(t), method, nil)
		wantMention(t, err, advice)
	}
	_, err := session.Request(guard(t), "bays/count", []int{1})
	wantMention(t, err, "JSON object")
	_, err = session.Request(guard(t), "bays/count", json.RawMessage(`{"_meta":{}}`))
	wantMention(t, err, "WithMeta")
	wantMention(t, connectError(t, st.transport(), runtime.WithExtension("com.example/bays", 7)), "com.example/bays", "JSON object")
}
