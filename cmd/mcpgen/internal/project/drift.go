package project

import (
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/judge"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
)

// Drift lists the changes between two catalogues that reach the client which config generates,
// breaking ones first.
func (f *Folder) Drift(config codegen.Config, before, after *introspect.Catalog) []introspect.Change {
	return judge.Compare(f.input(before, config), after)
}
