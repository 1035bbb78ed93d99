// Package typed holds what only generated clients call: the bodies of their methods, iterators and
// fakes. Programs use package runtime and the generated package instead. It changes together with
// the generator, and a mismatch stops at the version line of the generated code.
package typed

import (
	"context"
	"reflect"
	"slices"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// A Result is a generated result, or a pointer to one: a struct whose first field is an embedded
// [runtime.ToolResult].
type Result interface {
	Text() string
	Decode(v any) error
}

// embedded returns the ToolResult in a pointer to a generated result. A method would do it without
// reflection, but would be compiled again for every tool, and would show in each result's documentation.
func embedded(result any) *runtime.ToolResult {
	return reflect.ValueOf(result).Elem().Field(0).Addr().Interface().(*runtime.ToolResult)
}

// Call is the body of each generated tool method. It fills in result, which is new, and returns it.
// Output is nil for a tool with no typed output. A result can come with an error: a
// [*runtime.DecodeError], or one that an interceptor returns beside the result.
//
// P is always a pointer, so the compiler builds this function once for all tools.
func Call[P Result](
	ctx context.Context, c runtime.Caller, name string, params any,
	result P, output func(P) codec.Output, opts ...runtime.CallOption,
) (P, error) {
	var d *decoder
	if output != nil {
		d = &decoder{tool: name, output: output(result)}
	}
	answered, err := call(ctx, c, name, params, embedded(result), d, opts)
	if !answered {
		var none P
		return none, err
	}
	return result, err
}

// call makes the call, and reports whether there is a result for the caller.
func call(
	ctx context.Context, c runtime.Caller, name string, params any,
	into *runtime.ToolResult, d *decoder, opts []runtime.CallOption,
) (answered bool, err error) {
	if d != nil {
		opts = slices.Concat(opts, []runtime.CallOption{d})
	}
	res, err := c.CallTool(ctx, name, params, opts...)
	if err == nil && res == nil {
		res = new(runtime.ToolResult)
	}
	if err == nil && res.IsError {
		err = &runtime.ToolError{Tool: name, Result: res}
	}
	if d != nil {
		err = d.finish(res, err)
	}
	if res == nil || res.IsError {
		return false, err
	}
	*into = *res
	return true, err
}
