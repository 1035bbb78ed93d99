package learn

import (
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/runtime"
)

// Applies reports whether a learned schema would type the tool's output.
func Applies(tool runtime.Tool) bool { return codegen.Learnable(tool, codegen.Operation{}) }
