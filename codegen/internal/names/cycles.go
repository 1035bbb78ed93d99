package names

import (
	"cmp"
	"slices"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// bypassAliases makes a three-state field of a recursive type name the type itself and not an
// alias of it. The compiler crashes on an alias that is a type argument within its own cycle.
func bypassAliases(declared []*model.Decl) {
	// Places that share a name have a declaration each, and only one of them is written.
	meant := map[string]*model.Decl{}
	for _, d := range declared {
		meant[d.Name] = cmp.Or(d.Same, d)
	}
	var reaches func(t *model.Type, to *model.Decl, seen map[*model.Decl]bool) bool
	reaches = func(t *model.Type, to *model.Decl, seen map[*model.Decl]bool) bool {
		if t.Leaf().Decl == nil {
			return false
		}
		from := meant[t.Leaf().Decl.Name]
		if from == nil || from == to || seen[from] {
			return from == to
		}
		seen[from] = true
		return slices.ContainsFunc(from.Types(), func(inner *model.Type) bool { return reaches(inner, to, seen) })
	}
	for _, d := range declared {
		for _, f := range d.Fields {
			leaf := f.Type.Leaf()
			if f.Presence != model.ThreeState || leaf.Decl == nil {
				continue
			}
			if target := meant[leaf.Decl.Name]; target != nil && target.Name != leaf.Decl.Name && reaches(leaf, d, map[*model.Decl]bool{}) {
				leaf.Decl = target
			}
		}
	}
}
