package gosdk

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/toolset"
)

// Server offers the tools of set as one server of the SDK, for frameworks that take the SDK's
// session or transport. Calls go through the set's sessions and interceptors. You still close the set.
//
// Each listing waits for servers that are still starting, and is [toolset.Tools.MCP] of that moment.
// The server announces no changes, so list again to see them. Every failure of a call comes back as
// an error result for the model to read: see [toolset.MCPResult].
func Server(set *toolset.Set) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "mcpgen-toolset", Version: "1"}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	// Middleware, since the SDK's own table of tools could neither follow the set nor differ between callers.
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			switch req := req.(type) {
			case *mcp.ListToolsRequest:
				return listTools(ctx, set)
			case *mcp.CallToolRequest:
				return callTool(ctx, set, req), nil
			}
			return next(ctx, method, req)
		}
	})
	return server
}

func listTools(ctx context.Context, set *toolset.Set) (mcp.Result, error) {
	problems := set.Wait(ctx)
	tools := set.Tools(ctx).MCP()
	if len(tools) == 0 && problems != nil {
		return nil, problems
	}
	listing := &mcp.ListToolsResult{Tools: []*mcp.Tool{}, Cacheable: mcp.Cacheable{CacheScope: "private"}}
	for _, tool := range tools {
		listed := &mcp.Tool{Name: tool.Name, Title: tool.Title, Description: tool.Description}
		listed.InputSchema = tool.InputSchema
		if tool.OutputSchema != nil {
			listed.OutputSchema = tool.OutputSchema
		}
		// These are optional, so one that is malformed is left out and the tool is kept.
		listed.Annotations, _ = toolset.As[*mcp.ToolAnnotations](tool.Annotations)
		listed.Icons, _ = toolset.As[[]mcp.Icon](tool.Icons)
		listed.Meta = metaFor(tool.Meta)
		listing.Tools = append(listing.Tools, listed)
	}
	return listing, nil
}

func callTool(ctx context.Context, set *toolset.Set, req *mcp.CallToolRequest) *mcp.CallToolResult {
	result := toolset.MCPResult(set.Call(ctx, req.Params.Name, req.Params.Arguments, forwarded(ctx, req)...))
	return toolResultFor(result)
}

// isHopKey reports whether a key of "_meta" is about one connection, and so is not passed on.
func isHopKey(key string) bool {
	return key == "progressToken" || strings.HasPrefix(key, "io.modelcontextprotocol/")
}

// forwarded returns options that pass a request's "_meta" on, and the tool's progress back.
func forwarded(ctx context.Context, req *mcp.CallToolRequest) []runtime.CallOption {
	var opts []runtime.CallOption
	for key, value := range req.Params.Meta {
		if !isHopKey(key) {
			opts = append(opts, runtime.WithMeta(key, value))
		}
	}
	if token := req.Params.GetProgressToken(); token != nil {
		opts = append(opts, runtime.WithProgress(func(p runtime.Progress) {
			// A report that cannot be sent is no reason to stop the tool.
			_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: p.Progress, Total: p.Total, Message: p.Message,
			})
		}))
	}
	return opts
}
