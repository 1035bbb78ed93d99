package runtime

import (
	"context"
	"errors"
	"slices"
)

// A Caller calls a server's tools, resources and prompts. Sessions, fakes and middleware are
// Callers, and a generated package's New wraps one. This interface will never grow.
type Caller interface {
	// CallTool calls a tool with args, which must encode to a JSON object or be nil.
	// A tool that reports failure gives a [*ToolError] and no result.
	CallTool(ctx context.Context, name string, args any, opts ...CallOption) (*ToolResult, error)
	// ReadResource reads the resource at uri.
	ReadResource(ctx context.Context, uri string, opts ...CallOption) (*ResourceResult, error)
	// GetPrompt fills in a prompt with args.
	GetPrompt(ctx context.Context, name string, args map[string]string, opts ...CallOption) (*PromptResult, error)
}

// SessionOf returns the session behind c, or nil if there is none, as for a fake.
// Middleware lets it through by having a method Unwrap() Caller.
func SessionOf(c Caller) *Session {
	switch c := c.(type) {
	case *Session:
		return c
	case layer:
		return c.session
	case interface{ Unwrap() Caller }:
		return SessionOf(c.Unwrap())
	}
	return nil
}

// An Interceptor wraps the calls of a session: see [WithInterceptor]. It returns a Caller that
// embeds next and overrides the methods that it cares about. For tools, [InterceptTools] is shorter.
type Interceptor func(next Caller) Caller

// A layer lets an interceptor find the session through the others.
type layer struct {
	Caller
	session *Session
}

func (s *Session) intercepted() Caller {
	var c Caller = engine{s}
	for _, v := range slices.Backward(s.config.interceptors) {
		c = v(layer{c, s})
	}
	return c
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
	return t.intercept(ctx, ToolCall{Name: name, Args: args, Options: slices.Clip(opts), next: t.Caller})
}

func (t toolInterceptor) Unwrap() Caller { return t.Caller }

// A ToolCall is a call on its way to the server. An interceptor may change it before it proceeds.
type ToolCall struct {
	Name string
	// Args is a generated XParams for a typed call, and else whatever the caller passed.
	Args    any
	Options []CallOption

	next Caller
}

// Proceed makes the call.
func (c ToolCall) Proceed(ctx context.Context) (*ToolResult, error) {
	return c.next.CallTool(ctx, c.Name, c.Args, c.Options...)
}

// Definition returns the server's description of the tool, as [Session.Tool] does.
func (c ToolCall) Definition(ctx context.Context) (Tool, error) {
	session := SessionOf(c.next)
	if session == nil {
		return Tool{}, errors.New("no session stands behind this call, so the tool has no definition")
	}
	return session.Tool(ctx, c.Name)
}

// CallTool calls a tool with args, which must encode to a JSON object or be nil. It blocks until
// the tool is done, also if the server runs it as a task or needs input from a handler, and
// cancelling ctx cancels the tool. A tool that reports failure gives a [*ToolError] and no result.
func (s *Session) CallTool(ctx context.Context, name string, args any, opts ...CallOption) (*ToolResult, error) {
	return s.caller.CallTool(ctx, name, args, opts...)
}

// ReadResource reads the resource at uri.
func (s *Session) ReadResource(ctx context.Context, uri string, opts ...CallOption) (*ResourceResult, error) {
	return s.caller.ReadResource(ctx, uri, opts...)
}

// GetPrompt fills in a prompt with args, which may be nil.
func (s *Session) GetPrompt(ctx context.Context, name string, args map[string]string, opts ...CallOption) (*PromptResult, error) {
	return s.caller.GetPrompt(ctx, name, args, opts...)
}
