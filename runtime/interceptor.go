package runtime

import (
	"context"
	"slices"

	"github.com/mcpgen/mcpgen/runtime/internal/servername"
)

// An Interceptor wraps the calls of a session ([WithInterceptor]) or of any Caller ([Intercept]).
// It returns a Caller that embeds next and overrides the methods that it cares about. For tools,
// [InterceptTools] is shorter.
//
// For a typed call, next returns a [*DecodeError] together with the result. Pass both on.
type Interceptor func(next Caller) Caller

// Intercept puts interceptors around the calls of c. The first given is outermost.
func Intercept(c Caller, interceptors ...Interceptor) Caller {
	return layer{chain(c, c, interceptors), c}
}

// chain wraps inner in the interceptors. They find base through [SessionOf] and [ListerOf].
func chain(inner, base Caller, interceptors []Interceptor) Caller {
	for _, interceptor := range slices.Backward(interceptors) {
		inner = interceptor(layer{inner, base})
	}
	return inner
}

// A layer stands beneath each interceptor. It leads to the base past interceptors that have no
// Unwrap, and it decodes a typed call's result, so that the interceptor sees whether that failed.
type layer struct {
	Caller
	base Caller
}

func (l layer) CallTool(ctx context.Context, name string, args any, opts ...CallOption) (*ToolResult, error) {
	res, err := l.Caller.CallTool(ctx, name, args, opts...)
	if decoder := decoderIn(opts); decoder != nil {
		err = decoder.DecodeResult(name, res, err)
	}
	return res, err
}

// InterceptTools returns an Interceptor that hands each tool call to intercept.
func InterceptTools(intercept func(context.Context, ToolCall) (*ToolResult, error)) Interceptor {
	return func(next Caller) Caller { return toolInterceptor{next, intercept} }
}

type toolInterceptor struct {
	Caller
	intercept func(context.Context, ToolCall) (*ToolResult, error)
}

func (t toolInterceptor) CallTool(ctx context.Context, name string, args any, opts ...CallOption) (*ToolResult, error) {
	call := ToolCall{Server: ServerName(ctx), Name: name, Args: args, Options: slices.Clip(opts), next: t.Caller}
	return t.intercept(ctx, call)
}

func (t toolInterceptor) Unwrap() Caller { return t.Caller }

// ServerName returns, inside an interceptor, the name that a tool set has for the server being
// called. It returns "" for a call that does not come through a tool set.
func ServerName(ctx context.Context) string { return servername.From(ctx) }

// A ToolCall is a call on its way to the server. An interceptor may change it before it proceeds.
type ToolCall struct {
	// Server is the [ServerName] of the call. Changing it has no effect.
	Server string
	Name   string
	// Args is a generated XParams for a typed call, and else whatever the caller passed.
	Args    any
	Options []CallOption

	next Caller
}

// Proceed makes the call. A typed call's result can come together with a [*DecodeError].
func (c ToolCall) Proceed(ctx context.Context) (*ToolResult, error) {
	return c.next.CallTool(ctx, c.Name, c.Args, c.Options...)
}

// Definition returns the server's description of the tool, as [FindTool] does.
func (c ToolCall) Definition(ctx context.Context) (Tool, error) {
	return FindTool(ctx, c.next, c.Name, c.Options...)
}
