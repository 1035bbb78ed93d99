package runtime

import (
	"context"
	"errors"
	"fmt"
	"iter"
)

// A Caller calls a server's tools, resources and prompts. Sessions, fakes and middleware are
// Callers, and a generated package's New wraps one. This interface will never grow.
//
// A Caller of your own reads its options with [ReadCallOptions], and can be a [ToolLister] too.
// If it wraps another, give it a method Unwrap() Caller, so that [SessionOf] and [ListerOf] see through it.
type Caller interface {
	// CallTool calls a tool with args, which must encode to a JSON object or be nil.
	// A tool that reports failure gives a [*ToolError] and no result.
	CallTool(ctx context.Context, name string, args any, opts ...CallOption) (*ToolResult, error)
	// ReadResource reads the resource at uri.
	ReadResource(ctx context.Context, uri string, opts ...CallOption) (*ResourceResult, error)
	// GetPrompt fills in a prompt with args.
	GetPrompt(ctx context.Context, name string, args map[string]string, opts ...CallOption) (*PromptResult, error)
}

// A ToolLister is a [Caller] that can also list its tools, as a [Session] can. Verify, validation,
// [ToolCall.Definition] and tool sets need one.
type ToolLister interface {
	// Tools yields every tool. An error ends the sequence.
	Tools(ctx context.Context) iter.Seq2[Tool, error]
}

// ErrCannotList marks a [Caller] that had to list its tools, and is no [ToolLister].
var ErrCannotList = errors.New("this Caller cannot list its tools; " +
	"give it the method of runtime.ToolLister, or Unwrap() runtime.Caller if it wraps one that can")

// SessionOf returns the session behind c, or nil if there is none, as for a fake.
func SessionOf(c Caller) *Session {
	session, _ := findCaller[*Session](c)
	return session
}

// ListerOf returns c, or the first Caller beneath it, that can list tools. It returns nil if none can.
func ListerOf(c Caller) ToolLister {
	lister, _ := findCaller[ToolLister](c)
	return lister
}

// findCaller returns the outermost of c and the Callers beneath it that is a T.
func findCaller[T any](c Caller) (T, bool) {
	if found, ok := c.(T); ok {
		return found, true
	}
	switch c := c.(type) {
	case layer:
		if found, ok := findCaller[T](c.Caller); ok {
			return found, true
		}
		return findCaller[T](c.base)
	case interface{ Unwrap() Caller }:
		return findCaller[T](c.Unwrap())
	}
	var none T
	return none, false
}

// FindTool returns the definition of one of c's tools, or [ErrUnknownTool]. It reads the whole
// listing each time, unless the [ToolLister] has a method like [Session.Tool], which it then
// calls. The options are those of the call in question, whose headers may decide what is listed.
func FindTool(ctx context.Context, c Caller, name string, opts ...CallOption) (Tool, error) {
	lister := ListerOf(c)
	if lister == nil {
		return Tool{}, ErrCannotList
	}
	if index, ok := lister.(toolFinder); ok {
		return index.Tool(ctx, name, opts...)
	}
	for tool, err := range lister.Tools(ctx) {
		if err != nil || tool.Name == name {
			return tool, err
		}
	}
	return Tool{}, fmt.Errorf("%w: %q", ErrUnknownTool, name)
}

type toolFinder interface {
	Tool(ctx context.Context, name string, opts ...CallOption) (Tool, error)
}

// CallTool calls a tool with args, which must encode to a JSON object or be nil. It blocks until
// the tool is done, also if the server runs it as a task or needs input from a handler, and
// cancelling ctx cancels the tool. A tool that reports failure gives a [*ToolError] and no result.
func (s *Session) CallTool(ctx context.Context, name string, args any, opts ...CallOption) (*ToolResult, error) {
	if decoder := decoderIn(opts); decoder != nil {
		s.configureDecoder(decoder)
	}
	return s.caller.CallTool(ctx, name, args, opts...)
}

// ReadResource reads the resource at uri.
func (s *Session) ReadResource(ctx context.Context, uri string, opts ...CallOption) (*ResourceResult, error) {
	return s.caller.ReadResource(ctx, uri, opts...)
}

// GetPrompt fills in a prompt with args, which may be nil.
func (s *Session) GetPrompt(
	ctx context.Context, name string, args map[string]string, opts ...CallOption,
) (*PromptResult, error) {
	return s.caller.GetPrompt(ctx, name, args, opts...)
}
