package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestRoundsCarryExactlyTheLatestState(t *testing.T) {
	overKinds(t, []mcptest.Kind{mcptest.Stdio, mcptest.StreamableJSON}, func(t *testing.T, kind mcptest.Kind) {
		const roots = `"inputRequests":{"wh\"ere":{"method":"roots/list"}}`
		results := []string{
			`{"resultType":"input_required","requestState":"\u00e9 <k9>",` + roots + `}`,
			`{"resultType":"input_required","requestState":""}`,
			`{"resultType":"input_required",` + roots + `}`,
			textJSON("done"), textJSON("done"),
		}
		rounds, ids := inbox[string](), map[string]bool{}
		st := play(t, kind, script{discover: discovered, "tools/call": func(x *exchange) {
			ids[x.id] = true
			rounds <- strings.Join([]string{jsonAt(x.params, "arguments"), jsonAt(x.params, "requestState"), jsonAt(x.params, "inputResponses")}, "|")
			x.reply(results[x.n-1])
		}})
		session := st.connect(runtime.WithRoots())
		_, err := session.CallTool(guard(t), "any", map[string]int{"floor": 2})
		must(t, err)
		wantText(t, session, "any", "done")
		wantNext(t, rounds,
			`{"floor":2}||`,
			`{"floor":2}|"\u00e9 <k9>"|{"wh\"ere":{"roots":[]}}`,
			`{"floor":2}|""|`,
			`{"floor":2}||{"wh\"ere":{"roots":[]}}`,
			`{}||`)
		equal(t, "distinct ids", len(ids), len(results))
	})
}

func TestEndlessRoundsAreCapped(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, script{
		discover:     discovered,
		"tools/call": replying(`{"resultType":"input_required","inputRequests":{"a":{"method":"roots/list"}}}`),
	})
	wantMention(t, callError(t, st.connect(runtime.WithRoots()), "any"), "rounds")
}

func TestFailingHandlerAbandonsTheCall(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, script{
		discover:     discovered,
		"tools/call": replying(`{"resultType":"input_required","inputRequests":{"a":{"method":"roots/list"}}}`),
	})
	noDisk := errors.New("no disk")
	session := st.connect(runtime.WithRootsFunc(func(context.Context) ([]runtime.Root, error) { return nil, noDisk }))
	wantIs(t, callError(t, session, "any"), noDisk)
	st.wantCount("tools/call", 1)
	wantMention(t, callError(t, st.connect(), "any"), "runtime.WithRoots")
}

func TestStatelessClientSendsNoResponses(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, script{discover: discovered, "tools/call": func(x *exchange) {
		x.send(`{"jsonrpc":"2.0","id":7,"method":"ping"}`)
		x.usual()
	}})
	session := st.connect()
	for range 10 {
		wantText(t, session, "any", "ok")
	}
	st.wantCount(onResponse, 0)
}

func TestStatelessHTTPHasNoSession(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(guard(t))
	st := play(t, mcptest.Streamable, script{
		discover: func(x *exchange) {
			x.w.Header().Set("Mcp-Session-Id", "needless")
			discovered(x)
		},
		"tools/call": func(x *exchange) {
			equal(t, "session header", x.r.Header.Get("Mcp-Session-Id"), "")
			cancel()
			x.block()
		},
	})
	session := st.connect()
	wantIs(t, await(t, callInBackground(ctx, session, "any"), "the cancelled call"), context.Canceled)
	must(t, session.Close())
	equal(t, "id", session.ID(), "")
	st.wantCount("notifications/cancelled", 0)
	st.wantCount(http.MethodDelete, 0)
}

func mirroring(name, properties string) runtime.Tool {
	return runtime.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object","properties":{` + properties + `}}`)}
}

// paramHeaders answers with the request's Mcp-Param headers.
func paramHeaders(_ context.Context, req *mcptest.Request) (string, error) {
	params := map[string]string{}
	for name, values := range req.Header {
		if name, ok := strings.CutPrefix(name, "Mcp-Param-"); ok {
			params[name] = strings.Join(values, ",")
		}
	}
	return fmt.Sprintf("%q", params), nil
}

func TestArgumentsAreMirroredInHeaders(t *testing.T) {
	t.Parallel()
	p := newPairing(t, mcptest.StreamableJSON, stateless)
	p.addTool(mirroring("reserve", `"site":{"type":"string","x-mcp-header":"Site"},"dry":{"type":"boolean","x-mcp-header":"Dry"},
		"bay":{"type":"object","properties":{"floor":{"type":"integer","x-mcp-header":"Floor"}}}`), paramHeaders)
	session := p.connect()
	for args, want := range map[string]map[string]string{
		`{}`:                                {},
		`{"site":null,"bay":null}`:          {},
		`{"site":"","dry":false}`:           {"Site": "", "Dry": "false"},
		`{"site":"a b","bay":{"floor":-2}}`: {"Site": "a b", "Floor": "-2"},
		`{"bay":{"floor":1e2}}`:             {"Floor": "100"},
		`{"site":"Zürich"}`:                 {"Site": "=?base64?WsO8cmljaA==?="},
		`{"site":" a"}`:                     {"Site": "=?base64?IGE=?="},
		`{"site":"a\r\nb: c"}`:              {"Site": "=?base64?YQ0KYjogYw==?="},
		`{"site":"=?base64?YQ==?="}`:        {"Site": "=?base64?PT9iYXNlNjQ/WVE9PT89?="},
	} {
		result, err := session.CallTool(guard(t), "reserve", json.RawMessage(args))
		must(t, err)
		equal(t, args, result.Text(), fmt.Sprintf("%q", want))
	}
	equal(t, "listings", len(p.sent("tools/list")), 1)
}

func TestToolsWithBadHeaderAnnotationsAreDropped(t *testing.T) {
	t.Parallel()
	p := newPairing(t, mcptest.Streamable, stateless)
	for name, properties := range map[string]string{
		"empty":     `"a":{"type":"string","x-mcp-header":""}`,
		"no token":  `"a":{"type":"string","x-mcp-header":"a b"}`,
		"no string": `"a":{"type":"string","x-mcp-header":7}`,
		"number":    `"a":{"type":"number","x-mcp-header":"A"}`,
		"repeated":  `"a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}`,
		"in items":  `"a":{"type":"array","items":{"type":"string","x-mcp-header":"A"}}`,
		"in anyOf":  `"a":{"anyOf":[{"type":"string","x-mcp-header":"A"}]}`,
	} {
		p.addTool(mirroring(name, properties), paramHeaders)
	}
	p.addTool(mirroring("look-alikes", `"x-mcp-header":{"type":"object","default":{"x-mcp-header":"a b"}}`), paramHeaders)
	var log logBuffer
	equal(t, "tools", listedTools(t, p.connect(runtime.WithLogger(log.logger()))), []string{"hello", "look-alikes"})
	if !strings.Contains(log.String(), `tool="in items"`) {
		t.Errorf("the log does not say which tools were dropped:\n%s", log.String())
	}
	equal(t, "tools over stdio", len(listedTools(t, connectOver(t, p.server.Transport(mcptest.Stdio)))), 9)
}

func TestHeaderMismatchRefreshesTheSchema(t *testing.T) {
	t.Parallel()
	p := newPairing(t, mcptest.Streamable, stateless)
	p.server.Intercept = func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
		if req.Method == "tools/call" && req.Arg("site") != req.Header.Get("Mcp-Param-Site") {
			return nil, &runtime.RPCError{Code: runtime.CodeHeaderMismatch, Message: "Mcp-Param-Site is missing"}
		}
		return next(ctx, req)
	}
	session, args := p.connect(), map[string]string{"site": "north"}
	_, err := session.CallTool(guard(t), "hello", args)
	equal(t, "code", wantAs[*runtime.RPCError](t, err).Code, runtime.CodeHeaderMismatch)
	equal(t, "tries", len(p.sent("tools/call")), 2)

	p.addTool(mirroring("hello", `"site":{"type":"string","x-mcp-header":"Site"}`), paramHeaders)
	result, err := session.CallTool(guard(t), "hello", args)
	must(t, err)
	equal(t, "headers", result.Text(), `map["Site":"north"]`)
}

func TestCallDoesNotNeedAListing(t *testing.T) {
	overCases(t, map[string]func(*exchange){
		"method not found": failing(runtime.CodeMethodNotFound, "no"),
		"forbidden":        responding(403, "text/plain", "this key may only call"),
		"broken":           responding(500, "text/plain", "one tool's schema does not serialise"),
	}, func(t *testing.T, refuse func(*exchange)) {
		wantText(t, play(t, mcptest.Streamable, script{discover: discovered, "tools/list": refuse}).connect(), "any", "ok")
	})
}

func TestNullIsAResultOnlyWhenStateless(t *testing.T) {
	t.Parallel()
	null := replying(`{"content":[],"structuredContent":null}`)
	for want, steps := range map[string]script{"": {"tools/call": null}, "null": {"tools/call": null, discover: discovered}} {
		result, err := play(t, mcptest.WebSocket, steps).connect().CallTool(guard(t), "any", nil)
		must(t, err)
		equal(t, "structured content", string(result.Structured), want)
	}
}

func TestHeadersOfOneCall(t *testing.T) {
	overEras(t, func(t *testing.T, p *pairing) {
		p.tool("tenant", func(_ context.Context, req *mcptest.Request) (string, error) { return req.Header.Get("X-Tenant"), nil })
		if p.kind == mcptest.Stdio || p.kind == mcptest.WebSocket || p.kind == streamKind {
			wantMention(t, callError(t, p.connect(), "tenant", runtime.WithHeader("X-Tenant", "south")), "header")
			equal(t, "calls", len(p.sent("tools/call")), 0)
			return
		}
		session := connectOver(t, p.transport(runtime.WithHeader("X-Tenant", "north")))
		wantText(t, session, "tenant", "south", runtime.WithHeader("x-tenant", "south"))
		wantText(t, session, "tenant", "north")
	})
}
