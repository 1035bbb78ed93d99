package model

import (
	"cmp"
	"slices"
	"strconv"
)

// Widen makes one type again of decls that were one until the server added to
// some of them: each gains the members, variants and enum values of the others.
// Those that differ in any other way stay apart from the majority.
//
// Their fields must have names. Lost reports whether a type once had a field
// that it now lacks, since a removal is not to be hidden.
func Widen(decls []*Decl, classes map[*Decl]int, lost func(d *Decl, key string) bool) {
	var groups [][]*Decl
	index := map[int]int{}
	for _, d := range decls {
		if _, known := index[classes[d]]; !known {
			index[classes[d]], groups = len(groups), append(groups, nil)
		}
		groups[index[classes[d]]] = append(groups[index[classes[d]]], d)
	}
	slices.SortStableFunc(groups, func(a, b []*Decl) int { return cmp.Compare(len(b), len(a)) })
	united := groups[0]
	var sets [][]*Decl
	for _, group := range groups[1:] {
		w := widening{classes: classes, lost: lost, seen: map[*Decl]bool{}}
		if together := slices.Concat(united, group); w.possible(together) {
			united, sets = together, w.sets
		}
	}
	for _, set := range sets {
		shareFields(set)
		shareValues(set)
	}
}

// A widening gathers the sets of types that must each become one.
type widening struct {
	classes map[*Decl]int
	lost    func(d *Decl, key string) bool
	seen    map[*Decl]bool
	sets    [][]*Decl
}

// possible reports whether the types of a set, and so the types of their common fields, can become one.
func (w *widening) possible(set []*Decl) bool {
	first := set[0]
	if !slices.ContainsFunc(set, func(d *Decl) bool { return w.classes[d] != w.classes[first] }) ||
		!slices.ContainsFunc(set, func(d *Decl) bool { return !w.seen[d] }) {
		return true
	}
	if slices.ContainsFunc(set, func(d *Decl) bool { return w.seen[d] || d.Root || frame(d, nil) != frame(first, nil) }) {
		return false
	}
	w.sets = append(w.sets, set)
	var underlying, extra []*Type
	for _, d := range set {
		if w.seen[d] = true; d.Underlying != nil {
			underlying = append(underlying, d.Underlying)
		} else if d.Extra != nil {
			extra = append(extra, d.Extra.Type)
		}
	}
	names := map[string]bool{}
	for _, uses := range fieldUses(set) {
		name := uses[0].field.Name
		if names[name] || !w.fieldPossible(set, uses) {
			return false
		}
		names[name] = true
	}
	return w.typesPossible(underlying) && w.typesPossible(extra)
}

func (w *widening) fieldPossible(set []*Decl, uses []fieldUse) bool {
	f := uses[0].field
	types := make([]*Type, len(uses))
	for i, use := range uses {
		if types[i] = use.field.Type; fieldSignature(use.field, nil) != fieldSignature(f, nil) {
			return false
		}
	}
	if lacking := lacking(set, uses); lacking != nil {
		isRequiredInput := f.Presence == Required && slices.ContainsFunc(uses, func(use fieldUse) bool { return use.decl.input })
		// A three-state field holds its type by value, so a struct could come to contain itself.
		mayRecur := f.Presence == ThreeState && f.Type.Kind == Named && f.Type.Decl.Kind != Enum
		if isRequiredInput || mayRecur || slices.ContainsFunc(lacking, func(d *Decl) bool { return d.Kind == Tuple || d.Extra != nil || w.lost(d, f.Key) }) {
			return false
		}
	}
	return w.typesPossible(types)
}

// typesPossible takes types that differ at most in the named type that they hold.
func (w *widening) typesPossible(types []*Type) bool {
	if types == nil || types[0].Leaf().Decl == nil {
		return true
	}
	set := make([]*Decl, len(types))
	for i, t := range types {
		set[i] = t.Leaf().Decl
	}
	return w.possible(set)
}

type fieldUse struct {
	decl  *Decl
	field *Field
}

// fieldUses groups the fields of a set by key.
func fieldUses(set []*Decl) [][]fieldUse {
	var uses [][]fieldUse
	index := map[string]int{}
	for _, d := range set {
		for _, f := range d.Fields {
			if _, known := index[f.Key]; !known {
				index[f.Key], uses = len(uses), append(uses, nil)
			}
			uses[index[f.Key]] = append(uses[index[f.Key]], fieldUse{d, f})
		}
	}
	return uses
}

// lacking returns the types of a set that do not have a field, each once.
func lacking(set []*Decl, uses []fieldUse) (decls []*Decl) {
	settled := map[*Decl]bool{}
	for _, use := range uses {
		settled[use.decl] = true
	}
	for _, d := range set {
		if !settled[d] {
			settled[d], decls = true, append(decls, d)
		}
	}
	return decls
}

func shareFields(set []*Decl) {
	for _, uses := range fieldUses(set) {
		lacking := lacking(set, uses)
		if lacking == nil {
			continue
		}
		note := onlySome(uses[0].decl)
		for _, use := range uses {
			f := use.field
			if f.Presence == Required {
				f.Presence, f.Type.Nullable = Optional, false
			}
			if !slices.Contains(f.Doc.Notes, note) {
				f.Doc.Notes = append(slices.Clip(f.Doc.Notes), note)
			}
		}
		for _, d := range lacking {
			d.Fields = append(d.Fields, new(*uses[0].field))
		}
	}
}

func shareValues(set []*Decl) {
	var all []Value
	listed := map[string]bool{}
	for _, d := range set {
		for _, v := range d.Values {
			if !listed[v.Literal] {
				listed[v.Literal], all = true, append(all, *v)
			}
		}
	}
	for _, d := range set {
		d.Values = nil
		for _, v := range all {
			d.Values = append(d.Values, &v)
		}
	}
}

func onlySome(d *Decl) string {
	return "Only some of the tools that use this type have it, such as " + strconv.Quote(d.tool) + "."
}
