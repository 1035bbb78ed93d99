package spec_test

import (
	"context"
	"fmt"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// The runtime's tests mean little if mcptest shares its mistakes, so the
// official SDK's client has to get on with mcptest too.
func TestOfficialClientUnderstandsMcptest(t *testing.T) {
	for _, kind := range []mcptest.Kind{mcptest.Stdio, mcptest.SSE, mcptest.Streamable, mcptest.StreamableJSON} {
		for _, version := range mcptest.Versions() {
			if kind == mcptest.SSE && version >= "2026" {
				continue
			}
			t.Run(string(kind)+"/"+version, func(t *testing.T) {
				server := inquisitiveServer(version).Start(t)
				progressed, changed := make(chan string, 1), make(chan struct{}, 1)
				session, err := officialClient(progressed, changed).Connect(t.Context(), officialTransport(server, kind), nil)
				referee.Check(t, err)
				defer session.Close()
				if got := session.InitializeResult().ProtocolVersion; got != version {
					t.Errorf("agreed on %s", got)
				}

				var names []string
				for tool, err := range session.Tools(t.Context(), nil) {
					referee.Check(t, err)
					names = append(names, tool.Name)
				}
				if got := fmt.Sprint(names); got != "[ask idle]" {
					t.Errorf("listed %s", got)
				}

				params := &mcp.CallToolParams{Name: "ask", Meta: mcp.Meta{"progressToken": "p"}}
				result, err := session.CallTool(t.Context(), params)
				referee.Check(t, err)
				if got, want := result.Content[0].(*mcp.TextContent).Text, "[file:///srv] sampled accept 3"; got != want {
					t.Errorf("the tool gave %q, want %q", got, want)
				}
				if got := <-progressed; got != "half" {
					t.Errorf("progress said %q", got)
				}

				page, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "shelf://a%20b"})
				referee.Check(t, err)
				if got := page.Contents[0].Text; got != "a b" {
					t.Errorf("the resource holds %q", got)
				}

				server.RemoveTool("idle")
				<-changed
			})
		}
	}
}

func inquisitiveServer(version string) *mcptest.Server {
	server := &mcptest.Server{Versions: []string{version}, PageSize: 1}
	server.AddTool(runtime.Tool{Name: "ask"}, func(ctx context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		roots, err := req.Roots(ctx)
		if err != nil {
			return nil, err
		}
		req.Progress(1, 2, "half")
		text, err := req.Sample(ctx, "say something")
		if err != nil {
			return nil, err
		}
		var form struct{ Days int }
		action, err := req.Elicit(ctx, "How long?", `{"type":"object","properties":{"days":{"type":"integer"}}}`, &form)
		return runtime.TextResult(fmt.Sprint(roots, " ", text, " ", action, " ", form.Days)), err
	})
	server.AddTool(runtime.Tool{Name: "idle"}, nil)
	server.AddResourceTemplate(runtime.ResourceTemplate{Name: "shelf", URITemplate: "shelf://{name}"},
		func(_ context.Context, req *mcptest.Request) (*runtime.ResourceResult, error) {
			return &runtime.ResourceResult{Contents: []runtime.ResourceContents{{Text: req.Arg("name")}}}, nil
		})
	return server
}

//nolint:staticcheck // Sampling and roots are deprecated, and still in every revision.
func officialClient(progressed chan<- string, changed chan<- struct{}) *mcp.Client {
	client := mcp.NewClient(&mcp.Implementation{Name: "official", Version: "1"}, &mcp.ClientOptions{
		CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return &mcp.CreateMessageResult{Role: "assistant", Model: "m", Content: &mcp.TextContent{Text: "sampled"}}, nil
		},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"days": 3}}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
			progressed <- req.Params.Message
		},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
	})
	client.AddRoots(&mcp.Root{URI: "file:///srv"})
	return client
}

func officialTransport(server *mcptest.Server, kind mcptest.Kind) mcp.Transport {
	switch kind {
	case mcptest.Stdio:
		argv := server.Command()
		return &mcp.CommandTransport{Command: exec.Command(argv[0], argv[1:]...)}
	case mcptest.SSE:
		return &mcp.SSEClientTransport{Endpoint: server.URL(kind)}
	default:
		return &mcp.StreamableClientTransport{Endpoint: server.URL(kind)}
	}
}
