package runtime_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func refuseUntilPaid(x *exchange) {
	x.send(errorMessage(x.id, runtime.CodeURLElicitationRequired, "pay first",
		`{"elicitations":[{"mode":"url","elicitationId":"e1","url":"https://pay.example/7","message":"Pay"}]}`))
}

func consenting(action runtime.ElicitAction, asked *atomic.Int32) runtime.Option {
	return runtime.WithElicitation(func(context.Context, *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
		asked.Add(1)
		return &runtime.ElicitResult{Action: action}, nil
	})
}

func TestCallThatNeedsAPageVisitFirst(t *testing.T) {
	t.Parallel()
	complete := func(id string) string {
		return noticeMessage("notifications/elicitation/complete", `{"elicitationId":"`+id+`"}`)
	}
	st := play(t, mcptest.WebSocket, script{"tools/call": func(x *exchange) {
		switch x.n {
		case 1:
			refuseUntilPaid(x)
		case 2: // The user has agreed to go, and is still on the page.
			x.send(complete("unheard-of"))
			refuseUntilPaid(x)
			x.send(complete("e1"))
			x.send(complete("e1"))
		default:
			x.usual()
		}
	}})
	var asked atomic.Int32
	wantText(t, st.connect(consenting(runtime.ElicitAccept, &asked)), "any", "ok")
	equal(t, "times asked", asked.Load(), 1)
}

func TestPageVisitThatDoesNotHappen(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, script{"tools/call": refuseUntilPaid})
	wantMention(t, callError(t, st.connect(), "any"), "runtime.WithElicitation")
	err := callError(t, st.connect(consenting(runtime.ElicitDecline, new(atomic.Int32))), "any")
	equal(t, "code", wantAs[*runtime.RPCError](t, err).Code, runtime.CodeURLElicitationRequired)
	st.wantCount("tools/call", 2)
}

func TestTwoCallsThatNeedTheSameVisit(t *testing.T) {
	t.Parallel()
	// Each call is refused twice, so that both are waiting when the one visit ends.
	refusals := map[string]int{}
	st := play(t, mcptest.WebSocket, script{"tools/call": func(x *exchange) {
		if refusals[x.text("name")]++; refusals[x.text("name")] > 2 {
			x.usual()
			return
		}
		refuseUntilPaid(x)
		if x.n == 4 {
			x.send(noticeMessage("notifications/elicitation/complete", `{"elicitationId":"e1"}`))
		}
	}})
	session := st.connect(consenting(runtime.ElicitAccept, new(atomic.Int32)))
	first, second := callInBackground(guard(t), session, "first"), callInBackground(guard(t), session, "second")
	must(t, <-first)
	must(t, <-second)
}

func TestUndeclaredRequestNamesTheOption(t *testing.T) {
	// This server asks without looking at the capabilities, and fails its tool when refused.
	overKinds(t, streamKinds, func(t *testing.T, kind mcptest.Kind) {
		calls, failed := inbox[*exchange](), make(chan struct{})
		st := play(t, kind, script{
			"tools/call": func(x *exchange) {
				calls <- x
				x.send(`{"jsonrpc":"2.0","id":0,"method":"sampling/createMessage","params":{"messages":[],"maxTokens":1}}`)
				if x.link == nil {
					<-failed
					x.reply(`{"isError":true}`)
				}
			},
			onResponse: func(x *exchange) {
				if close(failed); x.link != nil {
					x.send(resultMessage((<-calls).id, `{"isError":true}`))
				}
			},
		})
		wantMention(t, callError(t, st.connect(), "any"), "runtime.WithSampling")
	})
}

func TestPageAddressIsNotMasked(t *testing.T) {
	t.Parallel()
	// Servers tie the page to the session this way, and the user needs the real address.
	const page = "https://pay.example/7?session=session-1"
	st := play(t, mcptest.Streamable, script{"tools/call": firstTime(func(x *exchange) {
		x.send(errorMessage(x.id, runtime.CodeURLElicitationRequired, "pay first",
			`{"elicitations":[{"mode":"url","elicitationId":"e1","url":"`+page+`","message":"Pay"}]}`))
	})})
	pages := inbox[string]()
	wantText(t, st.connect(runtime.WithElicitation(func(_ context.Context, req *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
		pages <- req.URL
		return &runtime.ElicitResult{Action: runtime.ElicitAccept}, nil
	})), "any", "ok")
	wantNext(t, pages, page)
}

func TestPageThatIsNotOnTheWebIsRefused(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, script{"tools/call": func(x *exchange) {
		if x.n == 1 {
			x.send(errorMessage(x.id, runtime.CodeURLElicitationRequired, "pay first",
				`{"elicitations":[{"mode":"url","elicitationId":"e1","url":"file:///etc/passwd","message":"Pay"}]}`))
		}
	}})
	var asked atomic.Int32
	wantMention(t, callError(t, st.connect(consenting(runtime.ElicitAccept, &asked)), "any"), "http")
	equal(t, "times asked", asked.Load(), 0)
}
