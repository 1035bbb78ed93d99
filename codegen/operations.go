package codegen

import (
	"fmt"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
	"github.com/mcpgen/mcpgen/runtime"
)

// A Selector names the argument that picks an operation, in the tools that match Glob. Where several
// match, the first wins. Other tools use a required enum named method, action or operation.
type Selector struct {
	Glob string
	// Argument must be an enum of strings. If it is empty, the tools get no methods for operations.
	Argument string
	Where    string
}

// An Operation is one thing that a tool can do: the tool, with one value for its selector.
type Operation struct {
	// Key is "TOOL:VALUE", the operation's name in a [Config] and in [Input.Outputs].
	Key string
	// Selector is the argument, and Value its value.
	Selector, Value string
}

// Operations returns a tool's operations in the order of its selector's values, or nil if it has none.
func (c Config) Operations(tool runtime.Tool) []Operation {
	// Generate reports a setting that is wrong. Here it gives no operations.
	s, _ := newSettings(Config{Selectors: c.Selectors})
	found, _ := s.selector(tool)
	var operations []Operation
	for _, value := range found.Values {
		key := model.OperationKey(tool.Name, value)
		operations = append(operations, Operation{Key: key, Selector: found.Name, Value: value})
	}
	return operations
}

// Learnable reports whether [Generate] would use a learned schema for an operation of a tool, or for the
// tool itself if op is the zero value. It would not where the server already describes that output.
func Learnable(tool runtime.Tool, op Operation) bool {
	declared := model.ReadOutput(tool)
	if op == (Operation{}) {
		return declared.Vague()
	}
	return declared.Learnable(op.Selector, op.Value)
}

func (s *settings) selector(tool runtime.Tool) (model.Selector, error) {
	var named *selector
	for _, candidate := range s.selectors {
		if candidate.match(tool.Name) && named == nil {
			named = candidate
		}
	}
	if named == nil {
		return model.FindSelector(tool, ""), nil
	}
	if named.argument == "" {
		return model.Selector{}, nil
	}
	found := model.FindSelector(tool, named.argument)
	if found.Values == nil {
		return found, fmt.Errorf("%s: tool %q has no argument %q that is an enum of strings; "+
			"mcpgen inspect shows its arguments", named.Where, tool.Name, named.argument)
	}
	return found, nil
}
