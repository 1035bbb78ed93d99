package names

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// nameMoved keeps, as aliases, the names of inline types that have since moved into a definition.
//
// The lock knows an inline type by the way to it, as in GetRepo/output/Stats. Once learning shares
// that record, or the server moves it under $defs, its place has another key. The old way still
// leads to it, and so does the old way to each type within it.
func (n *Namer) nameMoved(classes map[*model.Decl]int) {
	byKey, byDecl := map[string]*place{}, map[*model.Decl]*place{}
	for _, p := range n.places {
		byKey[p.key], byDecl[p.decl] = p, p
	}
	for _, key := range slices.Sorted(maps.Keys(n.pkg.locked)) {
		name := n.pkg.locked[key]
		if _, isHeld := n.pkg.holders[name]; isHeld || byKey[key] != nil {
			continue
		}
		t := n.typeAt(strings.TrimSuffix(key, sharedSuffix), byKey)
		if t == nil || byDecl[t.Decl] == nil || t.Decl.Root {
			continue
		}
		d := aliasOf(t.Decl)
		classes[d] = classes[t.Decl]
		n.pkg.give(name, &claim{key: key, name: &d.Name})
		n.places = append(n.places, &place{decl: d, method: byDecl[t.Decl].method})
	}
}

// typeAt returns the type to which a key of the lock leads, or nil.
func (n *Namer) typeAt(key string, places map[string]*place) *model.Type {
	if root := n.roots[key]; root != nil {
		return root
	}
	if p := places[key]; p != nil {
		return &model.Type{Kind: model.Named, Decl: p.decl}
	}
	slash := strings.LastIndex(key, "/")
	if slash < 0 {
		return nil
	}
	outer, step := n.typeAt(key[:slash], places), key[slash+1:]
	switch {
	case outer == nil:
		return nil
	case step == itemStep:
		return outer.Elem
	case outer.Decl == nil:
		return nil
	}
	for _, f := range outer.Decl.AllFields() {
		if f.Name == step {
			return f.Type
		}
	}
	return nil
}

// aliasOf returns a copy of a type that can take a name, constants and constructors of its own.
func aliasOf(original *model.Decl) *model.Decl {
	d := *original
	d.Name, d.Rename, d.Former = "", model.Choice{}, true
	d.Fields, d.Values = cloneEach(d.Fields), cloneEach(d.Values)
	for _, f := range d.Fields {
		f.Constructor = ""
	}
	for _, v := range d.Values {
		v.Name = ""
	}
	return &d
}

func cloneEach[T any](pointers []*T) []*T {
	var clones []*T
	for _, p := range pointers {
		clones = append(clones, new(*p))
	}
	return clones
}
