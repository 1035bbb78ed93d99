package model

import (
	"cmp"
	"slices"
)

// BypassAliases makes a three-state field of a recursive type name the type itself and not an alias
// of it. The compiler crashes on an alias that is a type argument within its own cycle.
// The package must have its names.
func BypassAliases(pkg *Package) {
	var declared []*Decl
	for _, t := range pkg.Callables() {
		declared = append(declared, t.Decls...)
	}
	meant := aliasTargets{}
	for _, d := range declared {
		meant[d.Name] = cmp.Or(d.Same, d)
	}
	for _, d := range declared {
		for _, f := range d.Fields {
			leaf := f.Type.Leaf()
			if f.Presence != ThreeState || leaf.Decl == nil {
				continue
			}
			target := meant[leaf.Decl.Name]
			isAlias := target != nil && target.Name != leaf.Decl.Name
			if isAlias && meant.reaches(leaf, d, map[*Decl]bool{}) {
				leaf.Decl = target
			}
		}
	}
}

// aliasTargets holds the type that each name stands for. It goes by name, since
// places that share a name have a Decl each, and only one of them is written.
type aliasTargets map[string]*Decl

// reaches reports whether a value of type t can hold the type to.
func (meant aliasTargets) reaches(t *Type, to *Decl, seen map[*Decl]bool) bool {
	if t.Leaf().Decl == nil {
		return false
	}
	from := meant[t.Leaf().Decl.Name]
	if from == to {
		return true
	}
	if from == nil || seen[from] {
		return false
	}
	seen[from] = true
	return slices.ContainsFunc(from.Types(), func(inner *Type) bool { return meant.reaches(inner, to, seen) })
}
