package gosdk_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/examples/books"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/gosdk"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/toolset"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

func startSet(t testing.TB, servers toolset.Servers, opts ...runtime.Option) *toolset.Set {
	set := toolset.Start(t.Context(), servers, opts...)
	t.Cleanup(func() { _ = set.Close() })
	return set
}

func TestServerPassesCallsOn(t *testing.T) {
	upstream := &mcptest.Server{}
	upstream.AddTool(runtime.Tool{
		Name:        "get",
		InputSchema: json.RawMessage(`{"properties":{"id":{"x-mcp-header":"Id","type":"integer"}},"required":["n"]}`),
		Annotations: &runtime.ToolAnnotations{ReadOnlyHint: new(true)},
	}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		req.Progress(1, 1, "half")
		var odd runtime.Content
		err := json.Unmarshal([]byte(`{"type":"hologram"}`), &odd)
		content := []runtime.Content{runtime.TextContent(string(req.Meta["traceparent"])), odd, runtime.ImageContent([]byte{1}, "image/png")}
		return &runtime.ToolResult{Content: content, Structured: req.Arguments}, err
	})
	set := startSet(t, toolset.Servers{"a": upstream.Start(t).Transport(mcptest.WebSocket)}, runtime.WithInterceptor(validate.Interceptor()))
	server := gosdk.Server(set)
	stateless := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})

	for _, transport := range []runtime.Transport{gosdk.Transport(server), runtime.Handler(stateless)} {
		for _, version := range []string{"2025-06-18", "2026-07-28"} {
			session, err := runtime.Connect(t.Context(), transport, runtime.WithProtocolVersion(version))
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			if tool, err := session.Tool(t.Context(), "a__get"); err != nil || !tool.ReadOnly() {
				t.Fatalf("got %+v, %v", tool, err)
			}

			const args = `{"id":1,"n":` + bigID + `}`
			var progress string
			result, err := session.CallTool(t.Context(), "a__get", json.RawMessage(args),
				runtime.WithMeta("traceparent", "00-ab"), runtime.WithProgress(func(p runtime.Progress) { progress = p.Message }))
			if err != nil || string(result.Structured) != args || progress != "half" {
				t.Fatalf("got %+v, %v after %q", result, err, progress)
			}
			if !strings.HasPrefix(result.Text(), "\"00-ab\"\n[Left out: a block of the type \"hologram\"") || result.Content[2].MIMEType() != "image/png" {
				t.Errorf("got %v", result.Content)
			}
			for tool, want := range map[string]string{"a__get": "/n: is missing", "gone": "no such tool"} {
				if _, err := session.CallTool(t.Context(), tool, nil); !strings.Contains(fmt.Sprint(err), "failed: ") || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want an error result with %q", err, want)
				}
			}
		}
	}
}

func TestACallWaitsForTheSet(t *testing.T) {
	upstream := connect(t, serving(map[string]mcp.ToolHandler{"echo": echo}))
	set := toolset.New(t.Context(), toolset.Callers{"a": gosdk.Caller(upstream)})
	defer set.Close()
	session := connect(t, gosdk.Server(set))
	// No listing comes first, so the call itself must wait for the set.
	if _, err := gosdk.Caller(session).CallTool(t.Context(), "a__echo", nil, runtime.WithTimeout(time.Hour)); err != nil {
		t.Error(err)
	}
}

func TestServerSaysWhyItHasNoTools(t *testing.T) {
	session := connect(t, gosdk.Server(startSet(t, toolset.Servers{"broken": nil})))
	if _, err := session.ListTools(t.Context(), nil); !strings.Contains(fmt.Sprint(err), `server "broken"`) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkBridge times one search by each route. The route "sdk" is the SDK alone, with no typed result.
func BenchmarkBridge(b *testing.B) {
	for _, count := range []int{10, 100, 1000} {
		const book = `{"id":"emma","title":"Emma","author":"Jane Austen","genre":"fiction","year":1815,"stock":6}`
		found := `{"items":[` + strings.Repeat(book+",", count-1) + book + `]}`
		server := serving(map[string]mcp.ToolHandler{
			"search": func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: found}}, StructuredContent: json.RawMessage(found)}, nil
			},
		})
		direct := connect(b, server)
		set := startSet(b, toolset.Servers{"s": gosdk.Transport(server)})
		bridged := connect(b, gosdk.Server(set))
		session, err := set.Session(b.Context(), "s")
		if err != nil {
			b.Fatal(err)
		}
		untyped := func(session *mcp.ClientSession, name string) func() error {
			return func() error {
				_, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: name})
				return err
			}
		}
		typed := func(client *books.Client) func() error {
			return func() error {
				_, err := client.Search(b.Context(), books.SearchParams{})
				return err
			}
		}
		for route, call := range map[string]func() error{
			"sdk": untyped(direct, "search"), "Caller": typed(books.New(gosdk.Caller(direct))),
			"Transport": typed(books.New(session)), "Server": untyped(bridged, "s__search"),
		} {
			b.Run(fmt.Sprint(route, "/", count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := call(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
