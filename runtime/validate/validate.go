// Package validate checks a tool's arguments and results against its full JSON
// Schemas, including the limits that Go types cannot hold.
//
// It reads every draft, and the usual mistakes, as the generator does. What it
// cannot check it lets pass: a $ref to another document, which is never
// fetched, a pattern that Go cannot compile, and "format".
package validate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// Interceptor returns an interceptor for [runtime.WithInterceptor]. A call with
// bad arguments is not sent. A bad result is returned together with the error,
// since the tool has run. Both errors are an [*Error].
//
// The schemas are those that the server lists, and a tool that it does not list
// goes unchecked. Tools given here take precedence, and serve for a fake.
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
	tool, isKnown := v.known[call.Name]
	if !isKnown {
		var err error
		if tool, err = call.Definition(ctx); errors.Is(err, runtime.ErrUnknownTool) {
			return call.Proceed(ctx)
		} else if err != nil {
			return nil, fmt.Errorf("finding the schema of tool %q: %w", call.Name, err)
		}
	}
	if err := checkArguments(call.Name, v.inputs.get(call.Name, tool.InputSchema), call.Args); err != nil {
		return nil, err
	}
	result, err := call.Proceed(ctx)
	if err != nil {
		return result, err
	}
	return result, checkResult(call.Name, v.outputs.get(call.Name, tool.OutputSchema), result)
}

// cache holds the latest compiled schema of each tool.
type cache struct{ byTool sync.Map }

func (c *cache) get(tool string, source json.RawMessage) *compiled {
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
	var err error
	if failure.Violations, err = schema.violations(data); err != nil {
		return fmt.Errorf("cannot validate a call of tool %q: %w", failure.Tool, err)
	}
	if len(failure.Violations) == 0 {
		return nil
	}
	return failure
}
