// Package validate checks a tool's arguments and results against its full JSON
// Schemas, including the limits that Go types cannot hold.
//
// It reads every draft, and the usual mistakes, as the generator does. What it
// cannot check it lets pass: a $ref to another document, which is never
// fetched, a pattern that Go cannot compile, and "format".
package validate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// Interceptor returns an interceptor for [runtime.WithInterceptor] or [runtime.Intercept].
// A call with bad arguments is not sent. A bad result is returned together with the error,
// since the tool has run. Both errors are an [*Error].
//
// The schemas are those that the server lists, and a tool that it does not list goes unchecked.
// Tools given here take precedence, and serve for a Caller that is no [runtime.ToolLister].
func Interceptor(known ...runtime.Tool) runtime.Interceptor {
	v := &validator{known: map[string]runtime.Tool{}}
	for _, tool := range slices.Backward(known) {
		v.known[tool.Name] = tool
	}
	return runtime.InterceptTools(v.call)
}

// Arguments checks args, which may be anything that a call accepts, against
// the tool's input schema. A mismatch is an [*Error].
func Arguments(tool runtime.Tool, args any) error {
	return checkArguments(tool.Name, compile(tool.InputSchema), args)
}

// Result checks a result against the tool's output schema, if it has one. With
// no structured content, JSON in the text serves. A mismatch is an [*Error].
func Result(tool runtime.Tool, result *runtime.ToolResult) error {
	return checkResult(tool.Name, compile(tool.OutputSchema), result)
}

type validator struct {
	known           map[string]runtime.Tool
	inputs, outputs cache
}

func (v *validator) call(ctx context.Context, call runtime.ToolCall) (*runtime.ToolResult, error) {
	tool, err := v.definition(ctx, call)
	if errors.Is(err, runtime.ErrUnknownTool) {
		return call.Proceed(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("finding the schema of tool %q: %w", call.Name, err)
	}
	if err := checkArguments(call.Name, v.inputs.get(call, tool.InputSchema), call.Args); err != nil {
		return nil, err
	}

	result, err := call.Proceed(ctx)
	// A task that has only started has no output yet.
	if result == nil || result.TaskID() != "" {
		return result, err
	}
	invalid := checkResult(call.Name, v.outputs.get(call, tool.OutputSchema), result)
	if err != nil && invalid != nil { // a typed call's result can fail to decode as well
		return result, errors.Join(invalid, err)
	}
	return result, cmp.Or(err, invalid)
}

func (v *validator) definition(ctx context.Context, call runtime.ToolCall) (runtime.Tool, error) {
	if tool, ok := v.known[call.Name]; ok {
		return tool, nil
	}
	tool, err := call.Definition(ctx)
	if errors.Is(err, runtime.ErrCannotList) {
		err = fmt.Errorf("%w; or pass its tools to validate.Interceptor", err)
	}
	return tool, err
}

// cache holds the latest compiled schema of each tool.
type cache struct{ byTool sync.Map }

func (c *cache) get(call runtime.ToolCall, source json.RawMessage) *compiled {
	tool := [2]string{call.Server, call.Name} // the servers of a tool set share one validator
	if last, found := c.byTool.Load(tool); found && bytes.Equal(last.(*compiled).source, source) {
		return last.(*compiled)
	}
	fresh := compile(source)
	c.byTool.Store(tool, fresh)
	return fresh
}

func checkArguments(tool string, schema *compiled, args any) error {
	data, err := codec.Append(nil, args)
	if err != nil {
		return fmt.Errorf("encoding the arguments of tool %q: %w", tool, err)
	}
	if string(data) == "null" {
		data = []byte("{}") // as a session sends it
	}
	return check(&Error{Tool: tool}, schema, data)
}

func checkResult(tool string, schema *compiled, result *runtime.ToolResult) error {
	if schema.source == nil || result.IsError {
		return nil
	}
	failure := &Error{Tool: tool, Result: result}
	var data json.RawMessage
	if result.Decode(&data) != nil {
		failure.Violations = []Violation{{Rule: "outputSchema", Message: "there is no structured content"}}
		return failure
	}
	return check(failure, schema, data)
}

func check(failure *Error, schema *compiled, data []byte) error {
	violations, err := schema.violations(data)
	if err != nil {
		return fmt.Errorf("cannot validate a call of tool %q: %w", failure.Tool, err)
	}
	if len(violations) == 0 {
		return nil
	}
	failure.Violations = violations
	return failure
}
