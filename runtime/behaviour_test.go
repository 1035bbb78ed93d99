package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// behaviours hold on every transport, in every revision from the one given.
// None of them may branch on the transport or the era, since users never have to.
var behaviours = []struct {
	name, since string
	test        func(*testing.T, *pairing)
}{
	{"identity", "", testIdentity},
	{"listings", "", testListings},
	{"values", "", testValues},
	{"failures", "", testFailures},
	{"resources and prompts", "", testResourcesAndPrompts},
	{"concurrent calls", "", testConcurrentCalls},
	{"cancelling", "", testCancelling},
	{"interceptors", "", testInterceptors},
	{"closing", "", testClosing},
	{"progress", "", testProgress},
	{"logging", "", testLogging},
	{"list changes", "", testListChanges},
	{"subscriptions", "", testSubscriptions},
	{"roots", "", testRoots},
	{"sampling", "", testSampling},
	{"missing handlers", "", testMissingHandlers},
	{"cancelling a question", "", testCancellingAQuestion},
	{"elicitation", "2025-06-18", testElicitation},
	{"sampling with tools", handshake, testSamplingWithTools},
	{"URL elicitation", handshake, testURLElicitation},
	{"task as a call", handshake, testTaskAsACall},
	{"task that fails", handshake, testTaskThatFails},
	{"task that asks", handshake, testTaskThatAsks},
	{"task is cancelled", handshake, testTaskIsCancelled},
	{"task from another session", handshake, testTaskFromAnotherSession},
	{"task tool added later", "", testTaskToolAddedLater},
	{"task under a retrying interceptor", handshake, testTaskUnderARetryingInterceptor},
	{"interceptor that asks for the server's details", "", testInterceptorThatAsksForServerInfo},
	{"log handler added just before a call", "", testLogHandlerAddedJustBeforeACall},
	{"call during Reconnect with retries off", "", testCallDuringReconnectWithRetriesOff},
	{"link cut in a call", "", testLinkCutInACall},
	{"state is restored", "", testStateIsRestored},
}

func TestBehaviours(t *testing.T) {
	t.Parallel()
	for _, b := range behaviours {
		var versions []string
		for _, version := range runtime.ProtocolVersions() {
			if version >= b.since {
				versions = append(versions, version)
			}
		}
		t.Run(b.name, func(t *testing.T) { overVersions(t, versions, b.test) })
	}
}

func testIdentity(t *testing.T, p *pairing) {
	p.server.Info, p.server.Instructions = runtime.Implementation{Name: "depot", Version: "4"}, "Reserve first."
	session := p.connect(runtime.WithClientInfo("dispatcher", "0.3"))
	equal(t, "version", session.ProtocolVersion(), p.version)
	equal(t, "server", session.ServerInfo(), p.server.Info)
	equal(t, "instructions", session.Instructions(), "Reserve first.")
	equal(t, "can subscribe", session.Capabilities().Subscribe, true)
	equal(t, "has tasks", session.Capabilities().Tasks, p.version >= handshake)
	equal(t, "has an id", session.ID() != "", p.streamable() && p.version != stateless)
	must(t, session.Ping(guard(t)))
	must(t, session.Err())

	opening := append(p.sent("initialize"), p.sent(discover)...)[0].JSON
	if !strings.Contains(string(opening), `{"name":"dispatcher","version":"0.3"}`) {
		t.Errorf("the client did not name itself: %s", opening)
	}
	for _, feature := range []string{"roots", "sampling", "elicitation"} {
		if strings.Contains(string(opening), feature) {
			t.Errorf("the client declares %s without a handler: %s", feature, opening)
		}
	}
}

func testListings(t *testing.T, p *pairing) {
	p.server.PageSize = 2
	names := []string{"a", "b", "c"}
	const schema = `{"type":"object","properties":{"z":{"maximum":9007199254740993},"a":{"x-unheard-of":1.50}}}`
	for _, name := range names {
		p.server.AddTool(runtime.Tool{Name: name, InputSchema: json.RawMessage(schema)}, nil)
		p.server.AddResource(runtime.Resource{Name: name, URI: "depot://" + name}, nil)
		p.server.AddResourceTemplate(runtime.ResourceTemplate{Name: name, URITemplate: "depot://" + name + "/{id}"}, nil)
		p.server.AddPrompt(runtime.Prompt{Name: name}, nil)
	}
	session, ctx := p.connect(), guard(t)
	for range session.Tools(ctx) {
		break
	}
	equal(t, "pages fetched for one tool", len(p.sent("tools/list")), 1)

	equal(t, "tools", listedTools(t, session), append([]string{"hello"}, names...))
	equal(t, "resources", listed(t, session.Resources(ctx), func(r runtime.Resource) string { return r.Name }), names)
	equal(t, "templates", listed(t, session.ResourceTemplates(ctx), func(r runtime.ResourceTemplate) string { return r.Name }), names)
	equal(t, "prompts", listed(t, session.Prompts(ctx), func(p runtime.Prompt) string { return p.Name }), names)

	tool, err := session.Tool(ctx, "c")
	must(t, err)
	equal(t, "schema", string(tool.InputSchema), schema)
	_, err = session.Tool(ctx, "d")
	wantIs(t, err, runtime.ErrUnknownTool)
}

func testValues(t *testing.T, p *pairing) {
	const name = " größe/\"echo\"\t"
	p.server.AddTool(runtime.Tool{Name: name}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		return &runtime.ToolResult{
			Content:    []runtime.Content{runtime.TextContent(req.Arg("text")), runtime.ImageContent([]byte{0, 255}, "image/png")},
			Structured: req.Arguments,
			Meta:       json.RawMessage(`{"trace":` + string(req.Meta["traceparent"]) + `}`),
		}, nil
	})
	type value struct {
		Text string `json:"text"`
		ID   uint64 `json:"id"`
	}
	// Longer than the 64 KiB that a default scanner takes.
	sent := value{"line\r\nbreak \u2028 <😀> \x00 data: " + strings.Repeat("x", 70<<10), 1<<64 - 1}
	result, err := p.connect().CallTool(guard(t), name, sent, runtime.WithMeta("traceparent", "00-ab"))
	must(t, err)

	var got value
	must(t, result.Decode(&got))
	if got != sent || result.Text() != sent.Text {
		t.Errorf("got back %d and %.60q", got.ID, got.Text)
	}
	image, err := result.Content[1].Data()
	must(t, err)
	equal(t, "image", image, []byte{0, 255})
	equal(t, "meta", jsonAt(result.Meta, "trace"), `"00-ab"`)
}

func testFailures(t *testing.T, p *pairing) {
	p.tool("full", func(context.Context, *mcptest.Request) (string, error) { return "", errors.New("the depot is full") })
	p.tool("refuse", func(context.Context, *mcptest.Request) (string, error) {
		return "", &runtime.RPCError{Code: -32050, Message: "not today", Data: json.RawMessage(`{"until":9007199254740993}`)}
	})
	session := p.connect()

	equal(t, "tool's text", wantAs[*runtime.ToolError](t, callError(t, session, "full")).Result.Text(), "the depot is full")
	err := callError(t, session, "refuse")
	equal(t, "error", *wantAs[*runtime.RPCError](t, err),
		runtime.RPCError{Code: -32050, Message: "not today", Data: json.RawMessage(`{"until":9007199254740993}`)})
	wantNot(t, err, runtime.ErrOutcomeUnknown)
	wantMention(t, err, "refuse", "not today")
	equal(t, "code", wantAs[*runtime.RPCError](t, callError(t, session, "unheard-of")).Code, runtime.CodeInvalidParams)
	_, err = session.ReadResource(guard(t), "depot://nowhere")
	wantMention(t, wantAs[*runtime.RPCError](t, err), "depot://nowhere")
	equal(t, "calls", len(p.sent("tools/call")), 3)
}

func testResourcesAndPrompts(t *testing.T, p *pairing) {
	p.server.AddResourceTemplate(runtime.ResourceTemplate{Name: "bay", URITemplate: "depot://bays/{id}"},
		func(_ context.Context, req *mcptest.Request) (*runtime.ResourceResult, error) {
			return &runtime.ResourceResult{Contents: []runtime.ResourceContents{{Text: "bay " + req.Arg("id")}, {Blob: []byte{1, 2}}}}, nil
		})
	p.server.AddPrompt(runtime.Prompt{Name: "greet"}, func(_ context.Context, req *mcptest.Request) (*runtime.PromptResult, error) {
		return userSays("Greet " + req.Arg("whom")), nil
	})
	p.server.Complete = func(ref, argument, typed string) []string { return []string{ref, argument, typed} }
	session, ctx := p.connect(), guard(t)

	bay, err := session.ReadResource(ctx, "depot://bays/7")
	must(t, err)
	equal(t, "contents", bay.Contents, []runtime.ResourceContents{{URI: "depot://bays/7", Text: "bay 7"}, {URI: "depot://bays/7", Blob: []byte{1, 2}}})
	for whom, args := range map[string]map[string]string{"drivers": {"whom": "drivers"}, "": nil} {
		prompt, err := session.GetPrompt(ctx, "greet", args)
		must(t, err)
		equal(t, "prompt", prompt.Text(), "Greet "+whom)
	}
	for ref, req := range map[string]runtime.CompleteRequest{
		"greet":             {Prompt: "greet", Argument: "a", Value: "b", Context: map[string]string{"tone": "dry"}},
		"depot://bays/{id}": {Template: "depot://bays/{id}", Argument: "a", Value: "b"},
	} {
		completion, err := session.Complete(ctx, req)
		must(t, err)
		equal(t, "completion", *completion, runtime.Completion{Values: []string{ref, "a", "b"}, Total: 3})
	}
}

func userSays(text string) *runtime.PromptResult {
	return &runtime.PromptResult{Messages: []runtime.PromptMessage{{Role: runtime.RoleUser, Content: runtime.TextContent(text)}}}
}

func testConcurrentCalls(t *testing.T, p *pairing) {
	// Each call waits for the next to finish, so all are in flight at once and are answered backwards.
	const callers = 12
	finished := make([]chan struct{}, callers+1)
	for i := range finished {
		finished[i] = make(chan struct{})
	}
	close(finished[callers])
	p.tool("relay", func(ctx context.Context, req *mcptest.Request) (string, error) {
		n, _ := strconv.Atoi(req.Arg("n"))
		req.Progress(float64(n), 0, "")
		select {
		case <-finished[n+1]:
		case <-ctx.Done():
		}
		return req.Arg("n"), nil
	})
	session, ctx := p.connect(), guard(t)
	var calls sync.WaitGroup
	for n := range callers {
		calls.Go(func() {
			defer close(finished[n])
			result, err := session.CallTool(ctx, "relay", map[string]int{"n": n}, runtime.WithProgress(func(report runtime.Progress) {
				equal(t, "whose progress", int(report.Progress), n)
			}))
			if err != nil || result.Text() != strconv.Itoa(n) {
				t.Errorf("call %d got %v, %v", n, result, err)
			}
		})
	}
	calls.Wait()
}

func testCancelling(t *testing.T, p *pairing) {
	wait, began, ended := waiter()
	p.tool("wait", wait)
	session := p.connect()

	cause := errors.New("the driver left")
	ctx, cancel := context.WithCancelCause(guard(t))
	call := callInBackground(ctx, session, "wait")
	await(t, began, "the tool")
	cancel(cause)
	err := await(t, call, "the cancelled call")
	for _, want := range []error{context.Canceled, cause, runtime.ErrOutcomeUnknown} {
		wantIs(t, err, want)
	}
	await(t, ended, "the server to hear of it")

	// With a context that has already ended, nothing is sent.
	_, err = session.CallTool(ctx, "wait", nil)
	wantIs(t, err, context.Canceled)
	wantNot(t, err, runtime.ErrOutcomeUnknown)
	wantText(t, session, "hello", "hello")
	equal(t, "calls", len(p.sent("tools/call")), 2)

	wantIs(t, callError(t, session, "wait", runtime.WithTimeout(20*time.Millisecond)), context.DeadlineExceeded)
	wantText(t, session, "hello", "hello")
}

func testInterceptors(t *testing.T, p *pairing) {
	p.server.ListTTL = time.Hour
	p.addTool(runtime.Tool{Name: "echo", Description: "Repeats."}, func(_ context.Context, req *mcptest.Request) (string, error) {
		return req.Arg("path"), nil
	})
	tag := func(name string) runtime.Interceptor {
		return runtime.InterceptTools(func(ctx context.Context, call runtime.ToolCall) (*runtime.ToolResult, error) {
			definition, err := call.Definition(ctx)
			if err != nil {
				return nil, err
			}
			earlier, _ := call.Args.(map[string]string)
			call.Args = map[string]string{"path": fmt.Sprint(earlier["path"], name, ":", definition.Description, " ")}
			return call.Proceed(ctx)
		})
	}
	wantText(t, p.connect(runtime.WithInterceptor(tag("outer"), tag("inner"))), "echo", "outer:Repeats. inner:Repeats. ")
	equal(t, "listings", len(p.sent("tools/list")), 1)
}

func testClosing(t *testing.T, p *pairing) {
	wait, began, ended := waiter()
	p.tool("wait", wait)
	session, ctx := p.connect(), guard(t)
	call := callInBackground(ctx, session, "wait")
	await(t, began, "the tool")

	must(t, session.Close())
	err := await(t, call, "the pending call")
	wantIs(t, err, runtime.ErrClosed)
	wantIs(t, err, runtime.ErrOutcomeUnknown)
	await(t, ended, "the server to end the session")
	await(t, session.Done(), "Done")
	must(t, session.Close())

	_, subscribeErr := session.Subscribe(ctx, "depot://bays", func(string) {})
	_, waitErr := session.WaitTask(ctx, "any")
	callErr := callError(t, session, "hello")
	wantNot(t, callErr, runtime.ErrOutcomeUnknown)
	for _, err := range []error{
		session.Err(), callErr, session.Ping(ctx), listingError(t, session), subscribeErr, waitErr,
		session.SetLogLevel(ctx, runtime.LogInfo), session.Reconnect(ctx),
	} {
		wantIs(t, err, runtime.ErrClosed)
	}
	session.OnListChanged(func(runtime.List) {})()
	equal(t, "version after Close", session.ProtocolVersion(), p.version)
}

func testInterceptorThatAsksForServerInfo(t *testing.T, p *pairing) {
	var name string
	p.connect(runtime.WithInterceptor(func(next runtime.Caller) runtime.Caller {
		name = runtime.SessionOf(next).ServerInfo().Name
		wantText(t, runtime.SessionOf(next), "hello", "hello")
		return next
	}))
	equal(t, "name", name, "mcptest")
}

func testLogHandlerAddedJustBeforeACall(t *testing.T, p *pairing) {
	p.tool("chat", chatter)
	session, logs := p.connect(), inbox[string]()
	session.OnLog(logsInto(logs))
	wantText(t, session, "chat", "chatted")
	await(t, logs, "the call's first log message")
}
