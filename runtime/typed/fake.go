package typed

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// A Stub is one function of a generated Fake.
type Stub struct {
	id    stubID
	field string
	isSet func() bool
	// One of these is set.
	callTool     func(ctx context.Context, args any) (*runtime.ToolResult, error)
	readResource func(ctx context.Context, params any) (*runtime.ResourceResult, error)
	getPrompt    func(ctx context.Context, args any) (*runtime.PromptResult, error)
}

type stubID struct{ kind, name string }

// ToolStub answers a tool with the function in a field of a generated Fake.
// Arguments and results pass through JSON, as they would to and from a server.
func ToolStub[A, R any](
	name, field string, f *func(context.Context, A) (*R, error), output func(*R) codec.Output,
) Stub {
	stub := Stub{id: stubID{"tool", name}, field: field, isSet: func() bool { return *f != nil }}
	stub.callTool = func(ctx context.Context, args any) (*runtime.ToolResult, error) {
		result, err := withParams(ctx, args, *f)
		if err != nil {
			return nil, err
		}
		var out *codec.Output
		if output != nil {
			out = new(output(result))
		}
		return served(name, *embedded(result), out)
	}
	return stub
}

// served returns what a server would send for a fake's result.
func served(tool string, res runtime.ToolResult, output *codec.Output) (*runtime.ToolResult, error) {
	if res.IsError {
		return nil, &runtime.ToolError{Tool: tool, Result: &res}
	}
	if output == nil {
		return &res, nil
	}
	// A result made of text or JSON alone is decoded like a server's.
	hasReply := res.Content != nil || res.Structured != nil
	if hasReply && output.IsZero() {
		return &res, nil
	}
	structured, err := output.Encode()
	if err != nil {
		return nil, fmt.Errorf("the fake's output for tool %q: %w", tool, err)
	}
	res.Structured = structured
	if res.Content == nil {
		res.Content = []runtime.Content{runtime.TextContent(string(res.Structured))}
	}
	return &res, nil
}

// ResourceStub answers a resource with the function in a field of a generated Fake.
func ResourceStub(uri, field string, f *func(context.Context) (*runtime.ResourceResult, error)) Stub {
	stub := Stub{id: stubID{"resource", uri}, field: field, isSet: func() bool { return *f != nil }}
	stub.readResource = func(ctx context.Context, _ any) (*runtime.ResourceResult, error) { return orEmpty((*f)(ctx)) }
	return stub
}

// TemplateStub answers a resource template with the function in a field of a generated Fake.
func TemplateStub[A any](template, field string, f *func(context.Context, A) (*runtime.ResourceResult, error)) Stub {
	stub := Stub{id: stubID{"resource template", template}, field: field, isSet: func() bool { return *f != nil }}
	stub.readResource = func(ctx context.Context, params any) (*runtime.ResourceResult, error) {
		return withParams(ctx, params, *f)
	}
	return stub
}

// PromptStub answers a prompt with the function in a field of a generated Fake.
func PromptStub[A any](name, field string, f *func(context.Context, A) (*runtime.PromptResult, error)) Stub {
	stub := Stub{id: stubID{"prompt", name}, field: field, isSet: func() bool { return *f != nil }}
	stub.getPrompt = func(ctx context.Context, args any) (*runtime.PromptResult, error) {
		return withParams(ctx, args, *f)
	}
	return stub
}

func withParams[A, R any](ctx context.Context, args any, f func(context.Context, A) (*R, error)) (*R, error) {
	var params A
	if err := recode(args, &params); err != nil {
		return nil, err
	}
	return orEmpty(f(ctx, params))
}

func orEmpty[R any](res *R, err error) (*R, error) {
	if err != nil {
		return nil, err
	}
	return cmp.Or(res, new(R)), nil
}

// WrapResult returns a generated result that holds res, for a fake to return.
func WrapResult[R Result](res *runtime.ToolResult) *R {
	result := new(R)
	*embedded(result) = *res
	return result
}

// NewFake returns the Caller behind a generated Fake.
func NewFake(stubs ...Stub) runtime.Caller {
	f := make(fake, len(stubs))
	for _, stub := range stubs {
		f[stub.id] = stub
	}
	return f
}

type fake map[stubID]Stub

func (f fake) find(ctx context.Context, id stubID) (Stub, error) {
	stub, ok := f[id]
	switch {
	case !ok:
		return stub, fmt.Errorf("the fake has no %s %q", id.kind, id.name)
	case !stub.isSet():
		return stub, fmt.Errorf("%s %q was called, but Fake.%s is not set", id.kind, id.name, stub.field)
	}
	return stub, ctx.Err()
}

func (f fake) CallTool(
	ctx context.Context, name string, args any, _ ...runtime.CallOption,
) (*runtime.ToolResult, error) {
	stub, err := f.find(ctx, stubID{"tool", name})
	if err != nil {
		return nil, err
	}
	return stub.callTool(ctx, args)
}

func (f fake) ReadResource(ctx context.Context, uri string, _ ...runtime.CallOption) (*runtime.ResourceResult, error) {
	id := stubID{"resource", uri}
	from, expanded := ctx.Value(expansionKey{}).(expansion)
	if expanded {
		// The stub may read other resources with its context.
		ctx = context.WithValue(ctx, expansionKey{}, nil)
		id = stubID{"resource template", from.template}
	}
	stub, err := f.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return stub.readResource(ctx, from.params)
}

func (f fake) GetPrompt(
	ctx context.Context, name string, args map[string]string, _ ...runtime.CallOption,
) (*runtime.PromptResult, error) {
	stub, err := f.find(ctx, stubID{"prompt", name})
	if err != nil {
		return nil, err
	}
	return stub.getPrompt(ctx, args)
}

// Tools lists nothing: a fake has no server that could differ from the client. It lets [Verify]
// find the fake beneath middleware.
func (fake) Tools(context.Context) iter.Seq2[runtime.Tool, error] {
	return func(func(runtime.Tool, error) bool) {}
}
