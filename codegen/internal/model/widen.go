package model

import (
	"cmp"
	"slices"
	"strconv"
)

// widen makes one type again of decls that were one until the server added to
// some of them: each gains the members, variants and enum values of the others.
// Those that differ in any other way stay apart from the majority.
//
// Say three tools had User{id}. Now one has User{id, email} and one User{id string}. The first
// joins the tool that did not change, as User{id, email *string}. The second cannot, so it stays apart.
//
// Their fields must have names. Lost reports whether a type once had a field
// that it now lacks, since a removal is not to be hidden.
func widen(decls []*Decl, classes map[*Decl]int, lost func(d *Decl, key string) bool) {
	groups := groupBy(decls, func(d *Decl) int { return classes[d] })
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

// groupBy gathers the items that have the same key, in the order in which the keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		i, known := index[key(item)]
		if !known {
			i = len(groups)
			index[key(item)] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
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
	differ := slices.ContainsFunc(set, func(d *Decl) bool { return w.classes[d] != w.classes[first] })
	anyNew := slices.ContainsFunc(set, func(d *Decl) bool { return !w.seen[d] })
	if !differ || !anyNew {
		return true
	}
	cannotJoin := func(d *Decl) bool { return w.seen[d] || d.Root || frame(d, nil) != frame(first, nil) }
	if slices.ContainsFunc(set, cannotJoin) {
		return false
	}
	w.sets = append(w.sets, set)
	var underlying, extra []*Type
	for _, d := range set {
		w.seen[d] = true
		if d.Underlying != nil {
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
		if fieldSignature(use.field, nil) != fieldSignature(f, nil) {
			return false
		}
		types[i] = use.field.Type
	}
	if lacking := lacking(set, uses); lacking != nil {
		isInput := slices.ContainsFunc(uses, func(use fieldUse) bool { return use.decl.input })
		isRequiredInput := isInput && f.Presence == Required
		// These fields hold their type by value, so a struct could come to contain itself.
		byValue := f.Presence == ThreeState || f.Presence == Expected
		mayRecur := byValue && f.Type.Kind == Named && f.Type.Decl.Kind != Enum
		cannotGain := func(d *Decl) bool { return d.Kind == Tuple || d.Extra != nil || w.lost(d, f.Key) }
		if isRequiredInput || mayRecur || slices.ContainsFunc(lacking, cannotGain) {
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
	var uses []fieldUse
	for _, d := range set {
		for _, f := range d.Fields {
			uses = append(uses, fieldUse{d, f})
		}
	}
	return groupBy(uses, func(use fieldUse) string { return use.field.Key })
}

// lacking returns the types of a set that do not have a field, each once.
func lacking(set []*Decl, uses []fieldUse) (decls []*Decl) {
	settled := map[*Decl]bool{}
	for _, use := range uses {
		settled[use.decl] = true
	}
	for _, d := range set {
		if !settled[d] {
			settled[d] = true
			decls = append(decls, d)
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
				listed[v.Literal] = true
				all = append(all, *v)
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
