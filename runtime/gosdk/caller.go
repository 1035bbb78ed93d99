// Package gosdk joins mcpgen to the official Go SDK, github.com/modelcontextprotocol/go-sdk.
//
// [Caller] runs a generated client over the SDK's client session. [Transport] reaches the SDK's
// server in process. [Server] offers a tool set to frameworks that are built on the SDK.
package gosdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/toolset"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// Caller returns the session as a [runtime.Caller] and [runtime.ToolLister], for a generated
// package's New. You still own the session, and close it.
//
// Calls take [runtime.WithTimeout], [runtime.WithMeta] and [runtime.WithProgress]. They have no
// timeout by default. An option that the SDK cannot honour fails the call, before it is sent, with
// [errors.ErrUnsupported]. Other errors have the same types as a [runtime.Session]'s.
//
// To hear of progress, Caller adds one receiving middleware to the client that made the session.
func Caller(session *mcp.ClientSession) runtime.Caller {
	return &caller{session: session, progress: routerOf(session)}
}

type caller struct {
	session  *mcp.ClientSession
	progress *progressRouter // nil if the SDK gives no way to hear of progress
}

var (
	errNoHeaders = transport.Mark(errors.New("the SDK's session cannot send a header with one call; "+
		"set it in the transport's HTTP client, or use WithMeta"), errors.ErrUnsupported)
	errNoProgress = transport.Mark(errors.New("progress cannot be followed with this version of the SDK; "+
		"update mcpgen"), errors.ErrUnsupported)
	errNeedsInput = errors.New("the server needs more input, and the SDK's client is set not to give it")
)

func (c *caller) CallTool(
	ctx context.Context, name string, args any, opts ...runtime.CallOption,
) (*runtime.ToolResult, error) {
	result, err := c.callTool(ctx, name, args, opts)
	if err != nil {
		return nil, fmt.Errorf("calling tool %q: %w", name, err)
	}
	if result.IsError {
		return nil, &runtime.ToolError{Tool: name, Result: result}
	}
	return result, nil
}

func (c *caller) callTool(
	ctx context.Context, name string, args any, opts []runtime.CallOption,
) (*runtime.ToolResult, error) {
	encoded, err := codec.Append(nil, args)
	switch {
	case err != nil:
		return nil, fmt.Errorf("encoding the arguments: %w", err)
	case string(encoded) == "null":
		encoded = []byte("{}")
	case encoded[0] != '{':
		return nil, errors.New("the arguments must encode to a JSON object")
	}
	call, err := c.begin(ctx, name, opts)
	if err != nil {
		return nil, err
	}
	params := &mcp.CallToolParams{Meta: call.meta, Name: name, Arguments: json.RawMessage(encoded)}
	reply, err := c.session.CallTool(call.ctx, params)
	err = call.end(err)
	switch {
	case err != nil && mayHaveRun(err):
		return nil, fmt.Errorf("%w: %w", runtime.ErrOutcomeUnknown, err)
	case err != nil:
		return nil, err
	case reply.NeedsInput():
		return nil, errNeedsInput
	}
	return toolResultFrom(reply)
}

// mayHaveRun is false only if the server refused the call. The SDK does not say whether a
// connection closed before a request went out or after.
func mayHaveRun(err error) bool {
	_, refused := errors.AsType[*runtime.RPCError](err)
	return !refused
}

func (c *caller) ReadResource(
	ctx context.Context, uri string, opts ...runtime.CallOption,
) (*runtime.ResourceResult, error) {
	result, err := request[runtime.ResourceResult](ctx, c, uri, opts, func(call *call) (reply, error) {
		return c.session.ReadResource(call.ctx, &mcp.ReadResourceParams{Meta: call.meta, URI: uri})
	})
	if err != nil {
		return nil, fmt.Errorf("reading resource %q: %w", redact.URL(uri), err)
	}
	return result, nil
}

func (c *caller) GetPrompt(
	ctx context.Context, name string, args map[string]string, opts ...runtime.CallOption,
) (*runtime.PromptResult, error) {
	result, err := request[runtime.PromptResult](ctx, c, name, opts, func(call *call) (reply, error) {
		return c.session.GetPrompt(call.ctx, &mcp.GetPromptParams{Meta: call.meta, Name: name, Arguments: args})
	})
	if err != nil {
		return nil, fmt.Errorf("getting prompt %q: %w", name, err)
	}
	return result, nil
}

// A reply is the SDK's result for a resource or a prompt.
type reply interface{ NeedsInput() bool }

func request[T any](
	ctx context.Context, c *caller, name string, opts []runtime.CallOption, send func(*call) (reply, error),
) (*T, error) {
	call, err := c.begin(ctx, name, opts)
	if err != nil {
		return nil, err
	}
	reply, err := send(call)
	if err := call.end(err); err != nil {
		return nil, err
	}
	if reply.NeedsInput() {
		return nil, errNeedsInput
	}
	return toolset.As[*T](reply)
}

// Tools makes the caller a [runtime.ToolLister]. As with a session, a server that lacks the listing has no tools.
func (c *caller) Tools(ctx context.Context) iter.Seq2[runtime.Tool, error] {
	return func(yield func(runtime.Tool, error) bool) {
		listed, err := c.listTools(ctx)
		for _, tool := range listed {
			if !yield(toolset.As[runtime.Tool](tool)) {
				return
			}
		}
		if err != nil && !errors.Is(err, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound}) {
			yield(runtime.Tool{}, fmt.Errorf("listing tools: %w", typedError(err)))
		}
	}
}

// listTools turns the pages itself, since the SDK's iterator follows a repeated cursor for ever.
func (c *caller) listTools(ctx context.Context) ([]*mcp.Tool, error) {
	var tools []*mcp.Tool
	asked := map[string]bool{}
	for cursor := ""; !asked[cursor]; {
		asked[cursor] = true
		page, err := c.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return tools, err
		}
		tools = append(tools, page.Tools...)
		if page.NextCursor == "" {
			return tools, nil
		}
		cursor = page.NextCursor
	}
	return tools, fmt.Errorf("the server repeats a page: %w", runtime.ErrIncompleteListing)
}

// codeRejected is what the SDK calls a failure of its own HTTP transport. No server has sent it.
const codeRejected = -32005

// typedError gives an error of the SDK the type that a session's would have, and masks its message,
// which may quote the server's URL. It still matches the original.
func typedError(err error) error {
	masked := transport.Mark(errors.New(plaintext.Block(redact.Text(err.Error()))), err)
	if errors.Is(err, mcp.ErrConnectionClosed) {
		return transport.Mark(masked, runtime.ErrClosed)
	}
	if errors.Is(err, mcp.ErrSessionMissing) {
		return transport.Mark(masked, runtime.ErrSessionExpired)
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code != codeRejected {
		typed := &runtime.RPCError{Code: int(refusal.Code), Message: redact.Text(refusal.Message), Data: refusal.Data}
		return transport.Mark(typed, err)
	}
	return masked
}
