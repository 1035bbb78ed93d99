package typed

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime"
)

// WithOperations returns a tool's stub that gives each call to the stub for its value of the selector.
// If that one's function is not set, the tool's own function answers.
func (tool Stub) WithOperations(selector string, operations map[string]Stub) Stub {
	both := tool
	both.isSet = func() bool { return true }
	both.callTool = func(ctx context.Context, args any) (*runtime.ToolResult, error) {
		var members map[string]json.RawMessage
		if err := recode(args, &members); err != nil {
			return nil, err
		}
		var value string
		picked := json.Unmarshal(members[selector], &value) == nil
		operation, known := operations[value]
		known = known && picked
		switch {
		case known && operation.isSet():
			delete(members, selector)
			return operation.callTool(ctx, members)
		case tool.isSet():
			return tool.callTool(ctx, args)
		case known:
			return nil, fmt.Errorf("tool %q was called with %s %q, but neither Fake.%s nor Fake.%s is set",
				tool.id.name, selector, value, operation.field, tool.field)
		}
		return nil, fmt.Errorf("tool %q was called, but Fake.%s is not set", tool.id.name, tool.field)
	}
	return both
}
