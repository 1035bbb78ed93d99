package gosdk_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/mcpgen/mcpgen/examples/books"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/gosdk"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const bigID = "9007199254740993"

func serving(tools map[string]mcp.ToolHandler) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	for name, handler := range tools {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}, handler)
	}
	return server
}

func echo(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return &mcp.CallToolResult{StructuredContent: req.Params.Arguments}, nil
}

func connectOver(t testing.TB, transport mcp.Transport) *mcp.ClientSession {
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func connect(t testing.TB, server *mcp.Server) *mcp.ClientSession {
	clientEnd, serverEnd := mcp.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	return connectOver(t, clientEnd)
}

// Over HTTP and against mcptest, which keeps the bytes that the SDK sent.
func TestValuesCrossTheSDKWhole(t *testing.T) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		server := &mcptest.Server{Versions: []string{version}}
		server.AddTool(runtime.Tool{Name: "echo"}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
			file := runtime.ResourceContent(runtime.ResourceContents{URI: "r://a", Blob: []byte{0, 1}})
			content := []runtime.Content{runtime.TextContent(string(req.Meta["id"])), runtime.ImageContent([]byte{2}, "image/png"), file}
			return &runtime.ToolResult{Content: content, Structured: req.Arguments}, nil
		})
		server.AddResource(runtime.Resource{URI: "r://a"}, func(context.Context, *mcptest.Request) (*runtime.ResourceResult, error) {
			return &runtime.ResourceResult{Contents: []runtime.ResourceContents{{URI: "r://a", Text: "read"}}}, nil
		})
		server.AddPrompt(runtime.Prompt{Name: "p"}, func(_ context.Context, req *mcptest.Request) (*runtime.PromptResult, error) {
			return &runtime.PromptResult{Messages: []runtime.PromptMessage{{Role: "user", Content: runtime.TextContent(req.Arg("a"))}}}, nil
		})
		session := connectOver(t, &mcp.StreamableClientTransport{Endpoint: server.Start(t).URL(mcptest.Streamable)})
		caller := gosdk.Caller(session)

		const args = `{"id":` + bigID + `,"max":18446744073709551615}`
		result, err := caller.CallTool(t.Context(), "echo", json.RawMessage(args), runtime.WithMeta("id", json.Number(bigID)))
		if err != nil || string(result.Structured) != args || result.Text() != bigID {
			t.Fatalf("got %+v, %v", result, err)
		}
		image, _ := result.Content[1].Data()
		file, _ := result.Content[2].Resource()
		if string(image) != "\x02" || string(file.Blob) != "\x00\x01" {
			t.Errorf("got %v", result.Content)
		}
		if read, err := caller.ReadResource(t.Context(), "r://a"); err != nil || read.Text() != "read" {
			t.Errorf("got %v, %v", read, err)
		}
		if prompt, err := caller.GetPrompt(t.Context(), "p", map[string]string{"a": "b"}); err != nil || prompt.Text() != "b" {
			t.Errorf("got %v, %v", prompt, err)
		}
	}
}

func TestErrorsAreTyped(t *testing.T) {
	session := connect(t, serving(map[string]mcp.ToolHandler{
		"search": echo,
		"fails": func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "no"}}}, nil
		},
		"refuses": func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return nil, &jsonrpc.Error{Code: -7, Message: "no", Data: json.RawMessage(bigID)}
		},
	}))
	caller := gosdk.Caller(session)

	result, err := caller.CallTool(t.Context(), "fails", nil)
	if failure, ok := errors.AsType[*runtime.ToolError](err); !ok || result != nil || failure.Result.Text() != "no" {
		t.Errorf("got %v, %v", result, err)
	}
	_, err = caller.CallTool(t.Context(), "refuses", nil)
	refusal, ok := errors.AsType[*runtime.RPCError](err)
	if !ok || refusal.Code != -7 || string(refusal.Data) != bigID || errors.Is(err, runtime.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
	if _, err := books.New(caller).Search(t.Context(), books.SearchParams{}); !errors.As(err, new(*runtime.DecodeError)) {
		t.Errorf("got %v", err)
	}
	if _, err := caller.CallTool(t.Context(), "search", []int{1}); !strings.Contains(fmt.Sprint(err), "JSON object") {
		t.Errorf("got %v", err)
	}
	_ = session.Close()
	if _, err := caller.ReadResource(t.Context(), "r://a"); !errors.Is(err, runtime.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestNoBlocksAreNoRows(t *testing.T) {
	none := func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{}, StructuredContent: json.RawMessage("null")}, nil
	}
	caller := gosdk.Caller(connect(t, serving(map[string]mcp.ToolHandler{"list": none})))
	result, err := caller.CallTool(t.Context(), "list", nil)
	if err != nil {
		t.Fatal(err)
	}
	var rows []int
	if err := result.Decode(&rows); err != nil || rows == nil || len(rows) != 0 {
		t.Errorf("got %#v, %v", rows, err)
	}
}

func TestAGatewaysFailureLeavesTheOutcomeUnknown(t *testing.T) {
	var broken atomic.Bool
	server := &mcptest.Server{Middleware: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if broken.Load() {
				w.WriteHeader(http.StatusGatewayTimeout)
				return
			}
			next.ServeHTTP(w, r)
		})
	}}
	session := connectOver(t, &mcp.StreamableClientTransport{Endpoint: server.Start(t).URL(mcptest.Streamable)})
	broken.Store(true)
	_, err := gosdk.Caller(session).CallTool(t.Context(), "any", nil)
	if !errors.Is(err, runtime.ErrOutcomeUnknown) || errors.As(err, new(*runtime.RPCError)) {
		t.Errorf("got %v", err)
	}
}

func TestAnOptionThatCannotBeHonouredFailsTheCall(t *testing.T) {
	session := connect(t, serving(map[string]mcp.ToolHandler{"echo": echo}))
	_, err := gosdk.Caller(session).CallTool(t.Context(), "echo", nil, runtime.WithHeader("A", "b"))
	if !errors.Is(err, errors.ErrUnsupported) || errors.Is(err, runtime.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
}

func TestProgressReachesTheCallAndPutsOffItsTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		work := func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			for step := range 5 {
				select {
				case <-time.After(time.Minute):
				case <-ctx.Done():
					return nil, ctx.Err()
				}
				if token := req.Params.GetProgressToken(); token != nil {
					_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(step)})
				}
			}
			return &mcp.CallToolResult{}, nil
		}
		session := connect(t, serving(map[string]mcp.ToolHandler{"work": work}))
		gosdk.Caller(session) // a second Caller must not double the reports
		caller := gosdk.Caller(session)

		var seen string
		note := runtime.WithProgress(func(p runtime.Progress) { seen += fmt.Sprint(p.Name, p.Progress, " ") })
		_, err := caller.CallTool(t.Context(), "work", nil, note, runtime.WithTimeout(90*time.Second))
		if err != nil || seen != "work0 work1 work2 work3 work4 " {
			t.Errorf("got %q, %v", seen, err)
		}
		for _, caller := range []runtime.Caller{caller, gosdk.Caller(session)} {
			_, err = caller.CallTool(t.Context(), "work", nil, runtime.WithTimeout(time.Second))
			if !errors.Is(err, context.DeadlineExceeded) || !errors.Is(err, runtime.ErrOutcomeUnknown) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestVerifyAndValidationListThroughTheSDK(t *testing.T) {
	session := connect(t, newShop())
	caller := runtime.Intercept(gosdk.Caller(session), validate.Interceptor())
	if _, err := caller.CallTool(t.Context(), "search", nil); !errors.As(err, new(*validate.Error)) {
		t.Errorf("got %v", err)
	}
	if err := books.New(caller).Verify(t.Context()); !errors.As(err, new(*runtime.DriftError)) {
		t.Errorf("got %v", err)
	}
}

func TestAListingThatGoesRoundEnds(t *testing.T) {
	server := newShop()
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if method == "tools/list" {
				return &mcp.ListToolsResult{NextCursor: "again"}, nil
			}
			return next(ctx, method, req)
		}
	})
	session := connect(t, server)
	if _, err := runtime.FindTool(t.Context(), gosdk.Caller(session), "search"); !errors.Is(err, runtime.ErrIncompleteListing) {
		t.Errorf("got %v", err)
	}
}

func TestAnErrorHidesTheKeyInTheURL(t *testing.T) {
	server := (&mcptest.Server{}).Start(t)
	endpoint := server.URL(mcptest.Streamable) + "?api_key=Zq81hunter2Xw90"
	session := connectOver(t, &mcp.StreamableClientTransport{Endpoint: endpoint})
	server.Close()
	_, err := gosdk.Caller(session).CallTool(t.Context(), "any", nil)
	if !strings.Contains(fmt.Sprint(err), "api_key=") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
