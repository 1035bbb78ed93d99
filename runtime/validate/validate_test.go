package validate_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/typed"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

// check validates value as the member v of a tool's arguments.
func check(schema, value string) error {
	tool := runtime.Tool{Name: "t", InputSchema: json.RawMessage(`{"properties":{"v":` + schema + `}}`)}
	return validate.Arguments(tool, json.RawMessage(`{"v":`+value+`}`))
}

func TestViolations(t *testing.T) {
	const tagged = `{"oneOf":[{"properties":{"kind":{"const":"a"},"n":{"type":"integer"}}},{"properties":{"kind":{"const":"b"}}}]}`
	for _, tc := range []struct{ schema, value, want string }{
		{`{"type":"integer"}`, `"1"`, `/v: got string, want integer (type)`},
		{`{"type":"int"}`, `1.5`, `/v: got number, want integer (type)`},
		{`{"maximum":5}`, `6`, `/v: got 6, want 5 (maximum)`},
		{`{"minimum":5,"exclusiveMinimum":true}`, `5`, `/v: got 5, want 5 (exclusiveMinimum)`},
		{`{"const":9007199254740993}`, `9007199254740992`, `/v: value must be 9007199254740993 (const)`},
		{`{"enum":["a","b"]}`, `"hunter2"`, `/v: value must be one of 'a', 'b' (enum)`},
		{`{"pattern":"^a"}`, `"hunter2"`, `/v: does not match ^a (pattern)`},
		{`{"required":["b","a/b"]}`, `{}`, `/v/a~1b: is missing (required); /v/b: is missing (required)`},
		{`{"properties":{"a":{"required":true}}}`, `{}`, `/v/a: is missing (required)`},
		{`{"additionalProperties":false}`, `{"\u001b[2J":1}`, `/v/\x1b[2J: is not a known member (additionalProperties)`},
		{`{"items":[{"type":"string"}]}`, `[1]`, `/v/0: got number, want string (type)`},
		{`{"items":{"$ref":"#/properties/v"},"type":"array"}`, `[[],[1]]`, `/v/1/0: got number, want array (type)`},
		{`{"type":"string","maxLength":1,"nullable":true}`, `"ab"`, `/v: got 2, want 1 (maxLength)`},
		{`{"anyOf":[{"type":"string"},{"type":"null"}]}`, `1`, `/v: fits no variant: got number, want string, or got number, want null (anyOf)`},
		{tagged, `{"kind":"a","n":"x"}`, `/v/n: got string, want integer (type)`},
		{tagged, `{}`, `/v: fits more than one variant (oneOf)`},
		{`{"not":{"type":"string"}}`, `"a"`, `/v: is not allowed (not)`},
		{`false`, `1`, `/v: is not allowed (not)`},
	} {
		err := check(tc.schema, tc.value)
		if _, ok := errors.AsType[*validate.Error](err); !ok || err.Error() != `invalid arguments for tool "t": `+tc.want {
			t.Errorf("%s against %s:\n got %v\nwant %s", tc.value, tc.schema, err, tc.want)
		}
	}
}

func TestWhatCannotBeCheckedPasses(t *testing.T) {
	var fetched atomic.Bool
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fetched.Store(true)
		fmt.Fprint(w, "false")
	}))
	defer remote.Close()
	local := filepath.Join(t.TempDir(), "never.json")
	if err := os.WriteFile(local, []byte("false"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, schema := range []string{
		fmt.Sprintf(`{"$ref":%q}`, remote.URL),
		fmt.Sprintf(`{"$schema":%q}`, remote.URL),
		fmt.Sprintf(`{"$ref":%q}`, "file://"+filepath.ToSlash(local)),
		`{"$ref":"#/$defs/missing"}`,
		`{"$ref":"#/properties/v"}`,
		`{"pattern":"^(?!b)"}`,
		`{"oneOf":[{"pattern":"^(?=a)"},{"pattern":"^(?=b)"}]}`,
		`{"not":{"pattern":"^(?=b)"}}`,
		`{"format":"date-time"}`,
	} {
		if err := check(schema, `"a"`); err != nil {
			t.Errorf("%s: %v", schema, err)
		}
	}
	if fetched.Load() {
		t.Error("a reference was fetched")
	}
	if check(`{"pattern":"^(?!b)","maxLength":1}`, `"aa"`) == nil {
		t.Error("a pattern that Go cannot compile took its neighbour with it")
	}
}

func TestExponentialSchemasAreRefused(t *testing.T) {
	var defs strings.Builder
	for i := range 60 {
		fmt.Fprintf(&defs, `"%d":{"allOf":[{"$ref":"#/$defs/%[2]d"},{"$ref":"#/$defs/%[2]d"}]},`, i, i+1)
	}
	tool := runtime.Tool{InputSchema: json.RawMessage(`{"$ref":"#/$defs/0","$defs":{` + defs.String() + `"60":{}}}`)}
	if err := validate.Arguments(tool, nil); err == nil || !strings.Contains(err.Error(), "too many cases") {
		t.Errorf("got %v", err)
	}
}

func echoTool(maximum int) runtime.Tool {
	return runtime.Tool{
		Name:         "echo",
		InputSchema:  fmt.Appendf(nil, `{"type":"object","properties":{"n":{"maximum":%d}},"required":["n"]}`, maximum),
		OutputSchema: json.RawMessage(`{"type":"object","properties":{"n":{"minimum":0}}}`),
	}
}

func TestInterceptor(t *testing.T) {
	var calls atomic.Int32
	echo := func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		calls.Add(1)
		return runtime.TextResult(string(req.Arguments)), nil
	}
	server := &mcptest.Server{}
	server.AddTool(echoTool(5), echo)
	changed := make(chan runtime.List, 1)
	session := server.Connect(t, mcptest.WebSocket, runtime.WithInterceptor(validate.Interceptor()),
		runtime.WithListChanged(func(list runtime.List) { changed <- list }))
	call := func(n int) (*runtime.ToolResult, *validate.Error) {
		res, err := session.CallTool(t.Context(), "echo", map[string]int{"n": n})
		invalid, ok := errors.AsType[*validate.Error](err)
		if err != nil && !ok {
			t.Error(err)
		}
		return res, invalid
	}

	if res, invalid := call(6); res != nil || invalid == nil || invalid.Result != nil || calls.Load() != 0 {
		t.Errorf("bad arguments gave %v, %v after %d calls", res, invalid, calls.Load())
	}
	if res, invalid := call(-1); res == nil || res.Text() != `{"n":-1}` || invalid == nil || invalid.Result != res {
		t.Errorf("a bad result gave %v, %v", res, invalid)
	}
	var wg sync.WaitGroup
	for n := range 6 {
		wg.Go(func() {
			if _, invalid := call(n); invalid != nil {
				t.Error(invalid)
			}
		})
	}
	wg.Wait()

	server.AddTool(echoTool(9), echo)
	<-changed
	if _, invalid := call(6); invalid != nil {
		t.Errorf("the new schema was not used: %v", invalid)
	}
	if _, err := session.CallTool(t.Context(), "unlisted", nil); !errors.As(err, new(*runtime.RPCError)) {
		t.Errorf("an unlisted tool is the server's to refuse; got %v", err)
	}
}

type offline struct{ runtime.Caller }

func (offline) CallTool(context.Context, string, any, ...runtime.CallOption) (*runtime.ToolResult, error) {
	return runtime.TextResult("no JSON here"), nil
}

func TestKnownToolsNeedNoSession(t *testing.T) {
	caller := validate.Interceptor(echoTool(5))(offline{})
	if _, err := caller.CallTool(t.Context(), "echo", nil); !strings.Contains(fmt.Sprint(err), "/n: is missing") {
		t.Errorf("got %v", err)
	}
	if _, err := caller.CallTool(t.Context(), "echo", map[string]int{"n": 1}); !strings.Contains(fmt.Sprint(err), "no structured content") {
		t.Errorf("got %v", err)
	}
}

func TestATypedCallKeepsABadResult(t *testing.T) {
	type echoResult struct{ runtime.ToolResult }
	caller := validate.Interceptor(echoTool(5))(offline{})
	res, err := typed.Call(t.Context(), caller, "echo", map[string]int{"n": 1}, new(echoResult), nil)
	if res == nil || res.Text() != "no JSON here" || !errors.As(err, new(*validate.Error)) {
		t.Errorf("got %v, %v", res, err)
	}
}

func TestACallerThatCannotListIsToldTheRemedy(t *testing.T) {
	_, err := runtime.Intercept(offline{}, validate.Interceptor()).CallTool(t.Context(), "echo", nil)
	if !errors.Is(err, runtime.ErrCannotList) || !strings.Contains(err.Error(), "validate.Interceptor") {
		t.Errorf("got %v", err)
	}
}

func TestAStartedTaskHasNoOutputToCheck(t *testing.T) {
	tool := echoTool(5)
	tool.Execution = &runtime.ToolExecution{TaskSupport: "required"}
	server := &mcptest.Server{}
	server.AddTool(tool, func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
		return runtime.TextResult("{}"), nil
	})
	session := server.Connect(t, mcptest.WebSocket, runtime.WithInterceptor(validate.Interceptor()))
	if _, err := session.StartTask(t.Context(), "echo", map[string]int{"n": 1}); err != nil {
		t.Error(err)
	}
}
