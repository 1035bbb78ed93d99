package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func into[T any](ch chan<- T) func(T) { return func(value T) { ch <- value } }

func testProgress(t *testing.T, p *pairing) {
	p.tool("count", func(_ context.Context, req *mcptest.Request) (string, error) {
		req.Progress(0.5, 2, req.Arg("tag"))
		req.Progress(2, 2, "")
		return "counted", nil
	})
	always, later, own := inbox[runtime.Progress](), inbox[runtime.Progress](), inbox[runtime.Progress]()
	session := p.connect(runtime.WithProgress(into(always)))
	count := func(tag string, opts ...runtime.CallOption) []runtime.Progress {
		_, err := session.CallTool(guard(t), "count", map[string]string{"tag": tag}, opts...)
		must(t, err)
		want := []runtime.Progress{{Name: "count", Progress: 0.5, Total: 2, Message: tag}, {Name: "count", Progress: 2, Total: 2}}
		wantNext(t, always, want...)
		return want
	}

	remove := session.OnProgress(into(later))
	first := count("first", runtime.WithProgress(into(own)))
	wantNext(t, own, first...)
	wantNext(t, later, first...)
	remove()
	count("second")
	equal(t, "reports after the end", len(own)+len(later), 0)
}

// wantNext checks what a handler reports next, in order.
func wantNext[T any](t *testing.T, ch <-chan T, want ...T) {
	t.Helper()
	for _, value := range want {
		equal(t, "next report", await(t, ch, fmt.Sprint(value)), value)
	}
}

func chatter(_ context.Context, req *mcptest.Request) (string, error) {
	req.Log("debug", "looking")
	req.Log("error", map[string]int{"bay": 7})
	return "chatted", nil
}

func logsInto(ch chan<- string) func(runtime.LogMessage) {
	return func(m runtime.LogMessage) { ch <- string(m.Level) + " " + m.Text() }
}

func testLogging(t *testing.T, p *pairing) {
	p.tool("chat", chatter)
	session, logs := p.connect(), inbox[string]()
	session.OnLog(logsInto(logs))
	wantText(t, session, "chat", "chatted")
	wantNext(t, logs, "debug looking", `error {"bay":7}`)

	must(t, session.SetLogLevel(guard(t), runtime.LogWarning))
	wantText(t, session, "chat", "chatted")
	wantNext(t, logs, `error {"bay":7}`)
	wantMention(t, session.SetLogLevel(guard(t), "loud"), "loud")
}

func testListChanges(t *testing.T, p *pairing) {
	session, changes := p.connect(), inbox[string]()
	equal(t, "tools", listedTools(t, session), []string{"hello"})
	// A handler may use the session, even while the call that caused the change is in flight.
	session.OnListChanged(func(list runtime.List) {
		tool, _ := session.Tool(t.Context(), "hello")
		changes <- string(list) + " " + tool.Description
	})
	p.addTool(runtime.Tool{Name: "hello", Description: "new"}, func(context.Context, *mcptest.Request) (string, error) {
		p.server.AddPrompt(runtime.Prompt{Name: "a"}, nil)
		select {
		case change := <-changes:
			return change, nil
		case <-t.Context().Done():
			return "", nil
		}
	})
	wantNext(t, changes, "tools new")
	wantText(t, session, "hello", "prompts new")
	p.server.AddResource(runtime.Resource{Name: "a", URI: "depot://a"}, nil)
	wantNext(t, changes, "resources new")
}

func testSubscriptions(t *testing.T, p *pairing) {
	session, ctx, updates := p.connect(), guard(t), inbox[string]()
	follow := func(who, uri string) func() {
		unsubscribe, err := session.Subscribe(ctx, uri, func(uri string) { updates <- who + " " + uri })
		must(t, err)
		return unsubscribe
	}
	stopFirst, stopSecond := follow("first", "depot://a"), follow("second", "depot://a")
	follow("third", "depot://ab")

	p.server.ResourceUpdated("depot://a")
	wantNext(t, updates, "first depot://a", "second depot://a")
	stopFirst()
	stopFirst()
	p.server.ResourceUpdated("depot://a")
	wantNext(t, updates, "second depot://a")
	stopSecond()
	p.server.ResourceUpdated("depot://a")
	p.server.ResourceUpdated("depot://ab")
	wantNext(t, updates, "third depot://ab")

	follow("again", "depot://a")
	p.server.ResourceUpdated("depot://a")
	wantNext(t, updates, "again depot://a")
}

func listRoots(ctx context.Context, req *mcptest.Request) (string, error) {
	roots, err := req.Roots(ctx)
	return strings.Join(roots, " "), err
}

func testRoots(t *testing.T, p *pairing) {
	p.tool("roots", listRoots)
	p.server.AddPrompt(runtime.Prompt{Name: "roots"}, func(ctx context.Context, req *mcptest.Request) (*runtime.PromptResult, error) {
		text, err := listRoots(ctx, req)
		return userSays(text), err
	})
	p.server.AddResource(runtime.Resource{Name: "roots", URI: "depot://roots"}, func(ctx context.Context, req *mcptest.Request) (*runtime.ResourceResult, error) {
		text, err := listRoots(ctx, req)
		return &runtime.ResourceResult{Contents: []runtime.ResourceContents{{Text: text}}}, err
	})
	var asked atomic.Int32
	session, ctx := p.connect(runtime.WithRootsFunc(func(context.Context) ([]runtime.Root, error) {
		if n := asked.Add(1); n > 1 {
			return []runtime.Root{{URI: fmt.Sprint("file:///srv/", n), Name: "srv"}}, nil
		}
		return nil, nil
	})), guard(t)

	wantText(t, session, "roots", "")
	must(t, session.NotifyRootsChanged(ctx))
	wantText(t, session, "roots", "file:///srv/2")
	equal(t, "notices", len(p.sent("notifications/roots/list_changed")), p.handshakes(1))
	prompt, err := session.GetPrompt(ctx, "roots", nil)
	must(t, err)
	equal(t, "prompt", prompt.Text(), "file:///srv/3")
	resource, err := session.ReadResource(ctx, "depot://roots")
	must(t, err)
	equal(t, "resource", resource.Text(), "file:///srv/4")
}

func sampled(text string) *runtime.SamplingResult {
	return &runtime.SamplingResult{Content: []runtime.Content{runtime.TextContent(text)}, Model: "parrot"}
}

func testSampling(t *testing.T, p *pairing) {
	var runs atomic.Int32
	p.tool("think", func(ctx context.Context, req *mcptest.Request) (string, error) {
		runs.Add(1)
		thought, err := req.Sample(ctx, req.Arg("about"))
		if err != nil {
			return "", err
		}
		return req.Sample(ctx, thought)
	})
	var session *runtime.Session
	session = p.connect(runtime.WithSampling(func(ctx context.Context, req *runtime.SamplingRequest) (*runtime.SamplingResult, error) {
		switch req.Messages[0].Text() {
		case "secrets":
			return nil, &runtime.RPCError{Code: runtime.CodeUserRejected, Message: "the user said no"}
		case "panic":
			panic("out of tokens")
		}
		// A handler may call the server that is waiting for it.
		greeting, err := session.CallTool(ctx, "hello", nil)
		if err != nil {
			return nil, err
		}
		return sampled(greeting.Text() + req.Messages[0].Text()), nil
	}), runtime.WithLogger(new(logBuffer).logger()))

	wantText(t, session, "think", "hellohello")
	equal(t, "runs", runs.Load(), 1)
	_, err := session.CallTool(guard(t), "think", map[string]string{"about": "secrets"})
	equal(t, "code", wantAs[*runtime.RPCError](t, err).Code, runtime.CodeUserRejected)
	_, err = session.CallTool(guard(t), "think", map[string]string{"about": "panic"})
	wantMention(t, err, "panicked")
	wantText(t, session, "hello", "hello")
}

func testSamplingWithTools(t *testing.T, p *pairing) {
	p.tool("agent", func(ctx context.Context, req *mcptest.Request) (string, error) {
		var answer json.RawMessage
		err := req.Ask(ctx, "sampling/createMessage", json.RawMessage(`{"maxTokens":9,"toolChoice":{"mode":"required"},
			"tools":[{"name":"weigh","inputSchema":{"type":"object"}}],"messages":[
			{"role":"assistant","content":[{"type":"tool_use","id":"u1","name":"weigh","input":{}}]},
			{"role":"user","content":[{"type":"tool_result","toolUseId":"u1","content":[{"type":"text","text":"3 kg"}]}]}]}`), &answer)
		return jsonAt(answer, "stopReason") + jsonAt(answer, "content"), err
	})
	session := p.connect(runtime.WithSampling(func(_ context.Context, req *runtime.SamplingRequest) (*runtime.SamplingResult, error) {
		id, earlier := req.Messages[1].Content[0].ToolResult()
		return &runtime.SamplingResult{Model: "parrot", StopReason: "toolUse", Content: []runtime.Content{
			runtime.TextContent(fmt.Sprint(id, " ", earlier.Text(), " ", req.ToolChoice.Mode, " ", req.MaxTokens)),
			runtime.ToolUseContent(runtime.ToolUse{ID: "u2", Name: req.Tools[0].Name, Input: json.RawMessage("{\n\"kg\": 1}")}),
		}}, nil
	}))
	wantText(t, session, "agent", `"toolUse"[{"type":"text","text":"u1 3 kg required 9"},{"type":"tool_use","id":"u2","name":"weigh","input":{"kg":1}}]`)
}

const stayForm = `{"type":"object","properties":{"days":{"type":"integer","default":1},"covered":{"type":"boolean","default":true}}}`

func askForStay(ctx context.Context, req *mcptest.Request) (string, error) {
	var form map[string]any
	action, err := req.Elicit(ctx, req.Arg("message"), stayForm, &form)
	return fmt.Sprint(action, " ", form), err
}

// answerStay takes the question's message, if it has one, as the action.
func answerStay(_ context.Context, req *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
	result := &runtime.ElicitResult{Action: runtime.ElicitAction(req.Message), Content: map[string]any{"days": 3}}
	if req.Message == "" && req.Mode == runtime.ElicitForm {
		result.Action = runtime.ElicitAccept
	}
	return result, nil
}

func testElicitation(t *testing.T, p *pairing) {
	p.tool("stay", askForStay)
	session := p.connect(runtime.WithElicitation(answerStay))
	wantText(t, session, "stay", "accept map[covered:true days:3]")
	for _, action := range []string{"decline", "cancel"} {
		result, err := session.CallTool(guard(t), "stay", map[string]string{"message": action})
		must(t, err)
		equal(t, "answer", result.Text(), action+" map[]")
	}
}

func testURLElicitation(t *testing.T, p *pairing) {
	p.tool("visit", func(ctx context.Context, req *mcptest.Request) (string, error) {
		var answer json.RawMessage
		err := req.Ask(ctx, "elicitation/create", map[string]string{"mode": "url", "message": "Pay", "url": req.Arg("url"), "elicitationId": "e1"}, &answer)
		return string(answer), err
	})
	pages := inbox[runtime.ElicitRequest]()
	session := p.connect(runtime.WithElicitation(func(_ context.Context, req *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
		pages <- *req
		return &runtime.ElicitResult{Action: runtime.ElicitAccept, Content: map[string]any{"card": "never sent"}}, nil
	}))
	_, err := session.CallTool(guard(t), "visit", map[string]string{"url": "javascript:alert(1)"})
	wantMention(t, err, "http")
	result, err := session.CallTool(guard(t), "visit", map[string]string{"url": "https://pay.example/7"})
	must(t, err)
	equal(t, "answer", result.Text(), `{"action":"accept"}`)
	wantNext(t, pages, runtime.ElicitRequest{Mode: runtime.ElicitURL, Message: "Pay", URL: "https://pay.example/7"})
}

func testMissingHandlers(t *testing.T, p *pairing) {
	p.tool("WithRoots", listRoots)
	p.tool("WithElicitation", askForStay)
	p.tool("WithSampling", func(ctx context.Context, req *mcptest.Request) (string, error) { return req.Sample(ctx, "") })
	session := p.connect()
	for _, option := range []string{"WithRoots", "WithElicitation", "WithSampling"} {
		err := callError(t, session, option)
		wantMention(t, err, "runtime."+option)
		wantNot(t, err, runtime.ErrOutcomeUnknown)
	}
}

func testCancellingAQuestion(t *testing.T, p *pairing) {
	p.tool("think", func(ctx context.Context, req *mcptest.Request) (string, error) { return req.Sample(ctx, "") })
	ctx, cancel := context.WithCancel(guard(t))
	released := inbox[bool]()
	session := p.connect(runtime.WithSampling(func(ctx context.Context, _ *runtime.SamplingRequest) (*runtime.SamplingResult, error) {
		cancel()
		<-ctx.Done()
		released <- true
		return nil, ctx.Err()
	}))
	wantIs(t, await(t, callInBackground(ctx, session, "think"), "the cancelled call"), context.Canceled)
	await(t, released, "the handler's context to end")
}
