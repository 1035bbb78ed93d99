package mcptest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// The runtime's own tests drive every feature of the server. These cover what a
// correct client never shows: its refusals, and its life cycle.

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == "serve-stdio" {
		if err := greeter().ServeStdio(); err != nil {
			panic(err)
		}
		syscall.Exit(0) // os.Exit would wait a second for the race detector
	}
	goleak.VerifyTestMain(m)
}

func greeter(versions ...string) *mcptest.Server {
	server := &mcptest.Server{Versions: versions}
	server.AddTool(runtime.Tool{Name: "greet"}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		var args struct{ Name string }
		err := req.Bind(&args)
		return runtime.TextResult("Hello, " + args.Name), err
	})
	return server
}

const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

func call(params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{` + params + `}}`
}

func TestServeStdioAnswersWhatWasPipedIn(t *testing.T) {
	child := exec.Command(os.Args[0], "serve-stdio")
	child.Stdin = strings.NewReader("nonsense\r\n\n" + call(`"name":"greet","arguments":{"name":"pipe"},`+meta))
	out, err := child.Output()
	if err != nil || !strings.Contains(string(out), "-32700") || !strings.Contains(string(out), "Hello, pipe") {
		t.Errorf("got %v and %s", err, out)
	}
}

func TestRefusals(t *testing.T) {
	url := greeter().Start(t).URL(mcptest.StreamableJSON)
	routed := func(method, name string) http.Header {
		return http.Header{"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {method}, "Mcp-Name": {name}}
	}
	greet := call(`"name":"greet",` + meta)
	for name, c := range map[string]struct {
		header http.Header
		body   string
		want   string
	}{
		"nothing wrong":    {routed("tools/call", "=?base64?Z3JlZXQ=?="), greet, "200 Hello"},
		"not JSON":         {nil, "{", "400 -32700"},
		"no session":       {nil, call(`"name":"greet"`), "400 -32600"},
		"unknown session":  {http.Header{"Mcp-Session-Id": {"gone"}}, call(`"name":"greet"`), "404 -32600"},
		"no headers":       {nil, greet, "400 -32020"},
		"another name":     {routed("tools/call", "other"), greet, "400 -32020"},
		"no _meta":         {routed("tools/call", "greet"), call(`"name":"greet"`), "400 -32020"},
		"bad arguments":    {routed("tools/call", "greet"), call(`"name":"greet","arguments":{"name":1},` + meta), "200 -32602"},
		"invented state":   {routed("tools/call", "greet"), call(`"name":"greet","requestState":"x",` + meta), "200 -32602"},
		"invented cursor":  {routed("tools/list", ""), `{"id":1,"method":"tools/list","params":{"cursor":"9",` + meta + `}}`, "200 -32602"},
		"a method of old":  {routed("ping", ""), `{"id":1,"method":"ping","params":{` + meta + `}}`, "404 -32601"},
		"undeclared tasks": {routed("tasks/get", "t"), `{"id":1,"method":"tasks/get","params":{"taskId":"t",` + meta + `}}`, "400 -32021"},
		"a future version": {
			http.Header{"Mcp-Protocol-Version": {"2031-01-01"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"greet"}},
			strings.Replace(greet, "2026-07-28", "2031-01-01", 1), "400 -32022",
		},
	} {
		req, err := http.NewRequest(http.MethodPost, url, strings.NewReader(c.body))
		if err != nil {
			t.Fatal(err)
		}
		req.Header, req.Close = c.header, true
		if req.Header == nil {
			req.Header = http.Header{}
		}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if status, text, _ := strings.Cut(c.want, " "); fmt.Sprint(resp.StatusCode) != status || !strings.Contains(string(body), text) {
			t.Errorf("%s: got %d %s, want %s", name, resp.StatusCode, body, c.want)
		}
	}
}

func TestListenIsForLoopbackOnly(t *testing.T) {
	for _, addr := range []string{"", ":0", "0.0.0.0:0", "[::]:0"} {
		server := greeter()
		if err := server.Listen(addr); err == nil || !strings.Contains(err.Error(), "loopback") {
			t.Errorf("%q: got %v", addr, err)
		}
		server.Close()
	}
}

func TestUnknownRevisionIsRefused(t *testing.T) {
	server := greeter("2025-11-26")
	defer server.Close()
	if err := server.Listen("127.0.0.1:0"); err == nil || !strings.Contains(err.Error(), "2025-11-26") {
		t.Errorf("got %v", err)
	}
}

func TestVersionsAreTheRuntimes(t *testing.T) {
	if want := slices.Sorted(slices.Values(runtime.ProtocolVersions())); !slices.Equal(mcptest.Versions(), want) {
		t.Errorf("got %v, want %v", mcptest.Versions(), want)
	}
}

func TestMountedUnderAPrefixWithTLS(t *testing.T) {
	server := greeter()
	front := httptest.NewTLSServer(http.StripPrefix("/depot", server))
	defer front.Close()
	defer server.Close()
	for _, url := range []string{front.URL + "/depot/mcp", front.URL + "/depot/sse", "wss" + front.URL[len("https"):] + "/depot/ws"} {
		session, err := runtime.Connect(t.Context(), runtime.URL(url, runtime.WithHTTPClient(front.Client())))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := session.CallTool(t.Context(), "greet", nil); err != nil {
			t.Error(err)
		}
		session.Close()
	}
}

func TestCloseEndsHandlersAndTasks(t *testing.T) {
	for _, kind := range mcptest.Kinds() {
		for _, version := range []string{"2025-11-25", "2026-07-28"} {
			if kind == mcptest.SSE && version == "2026-07-28" {
				continue
			}
			server, began, ended := greeter(version), make(chan bool, 2), make(chan bool, 2)
			wait := func(ctx context.Context, _ *mcptest.Request) (*runtime.ToolResult, error) {
				began <- true
				<-ctx.Done()
				ended <- true
				return nil, nil
			}
			server.AddTool(runtime.Tool{Name: "call"}, wait)
			server.AddTool(runtime.Tool{Name: "task", Execution: &runtime.ToolExecution{TaskSupport: "required"}}, wait)
			session := server.Connect(t, kind)
			if _, err := session.StartTask(t.Context(), "task", nil); err != nil {
				t.Fatal(err)
			}
			go func() {
				<-began
				<-began
				server.Close()
			}()
			if _, err := session.CallTool(t.Context(), "call", nil); !errors.Is(err, runtime.ErrOutcomeUnknown) {
				t.Errorf("%s, %s: got %v", kind, version, err)
			}
			if server.Close(); len(ended) != 2 {
				t.Errorf("%s, %s: Close returned with %d of 2 handlers ended", kind, version, len(ended))
			}
		}
	}
}

func TestToolsCanBeReplacedAndRemoved(t *testing.T) {
	server := &mcptest.Server{}
	for _, name := range []string{"a", "b", "c", "b"} {
		server.AddTool(runtime.Tool{Name: name}, func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
			return runtime.TextResult(name), nil
		})
	}
	server.RemoveTool("a")
	server.RemoveTool("unheard-of")
	session := server.Connect(t, mcptest.WebSocket)
	var answers []string
	for tool, err := range session.Tools(t.Context()) {
		res, callErr := session.CallTool(t.Context(), tool.Name, nil)
		if err = errors.Join(err, callErr); err != nil {
			t.Fatal(err)
		}
		answers = append(answers, res.Text())
	}
	if !slices.Equal(answers, []string{"b", "c"}) {
		t.Errorf("got %q", answers)
	}
}
