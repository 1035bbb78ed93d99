package drift

import (
	"slices"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// compareOverlaps finds the values of a union that change variant though they stay valid.
//
// A value that fits several variants belongs to the first. So when [number, string] becomes
// [integer, number, string], 5 moves from the second variant to the first. The same happens when
// variants change places, or when an earlier one comes to accept more.
func (c *comparison) compareOverlaps(at *path, a, b side, pairs []formPair) {
	versions := newVariantVersions(a.forms, b.forms, pairs)
	hasOneOf := func(n *schema.Node) bool { return n.Keywords["oneOf"] != nil }
	isExclusive := c.input && slices.ContainsFunc(b.nodes, hasOneOf)

	for _, group := range groupByTag(b.forms) {
		for i, taker := range group {
			if c.stepsLeft < 0 || versions.isUnchanged(taker) {
				continue
			}
			// Under oneOf, a value that fits two variants is not valid at all, whichever comes first.
			invalidates := isExclusive && versions.old[taker] == nil
			rivals := group[i+1:]
			if invalidates {
				rivals = group
			}
			c.stepsLeft -= len(rivals) / 4
			j := slices.IndexFunc(rivals, func(rival *schema.Form) bool { return versions.takesFrom(taker, rival) })
			if j >= 0 {
				e := invisible | shifting | (narrower | unchecked).when(invalidates)
				c.report(at, e, "some values of variant %s now fit variant %s",
					variantName(rivals[j]), variantName(taker))
				return
			}
		}
	}
}

// variantVersions relates a union's new variants to its old ones.
type variantVersions struct {
	// old holds the old version of each variant that has one, and oldIndex the places of those.
	old       map[*schema.Form]*schema.Form
	oldIndex  map[*schema.Form]int
	reordered bool
}

func newVariantVersions(before, after []*schema.Form, pairs []formPair) variantVersions {
	v := variantVersions{old: map[*schema.Form]*schema.Form{}, oldIndex: map[*schema.Form]int{}}
	for _, pair := range pairs {
		v.old[pair.b] = pair.a
	}
	for i, f := range before {
		v.oldIndex[f] = i
	}
	kept := slices.DeleteFunc(slices.Clone(after), func(f *schema.Form) bool { return v.old[f] == nil })
	v.reordered = !slices.IsSortedFunc(kept, func(x, y *schema.Form) int {
		return v.oldIndex[v.old[x]] - v.oldIndex[v.old[y]]
	})
	return v
}

// isUnchanged reports whether a variant plainly fits no value that it did not, and comes no earlier.
func (v variantVersions) isUnchanged(f *schema.Form) bool {
	old := v.old[f]
	if old == nil || v.reordered || (old.Extra == nil) != (f.Extra == nil) {
		return false
	}
	sameBreadth := func(x, y *schema.Form) bool { return x.Kind == y.Kind && len(x.Enum) == len(y.Enum) }
	return slices.EqualFunc(old.Members, f.Members, func(x, y schema.Member) bool {
		sameForms := slices.EqualFunc(x.Schema.Shape().Forms, y.Schema.Shape().Forms, sameBreadth)
		return x.Name == y.Name && x.Required == y.Required && sameForms
	})
}

// takesFrom reports whether taker fits a value that belonged to the old version of rival.
func (v variantVersions) takesFrom(taker, rival *schema.Form) bool {
	oldTaker, oldRival := v.old[taker], v.old[rival]
	if oldRival == nil || !shareAValue(taker, oldRival, overlapDepth) {
		return false
	}
	cameFirst := oldTaker != nil && v.oldIndex[oldTaker] < v.oldIndex[oldRival]
	hadThem := cameFirst && shareAValue(oldTaker, oldRival, overlapDepth)
	return !hadThem || gainsMemberOf(formPair{oldTaker, taker}, oldRival)
}

// groupByTag returns lists of forms, each in the union's order, such that forms which share no list
// share no value. That spares comparing every two of a thousand tagged variants.
func groupByTag(forms []*schema.Form) [][]*schema.Form {
	var tag string
	for _, f := range forms {
		for _, m := range f.Members {
			if tag == "" && tagValue(f, m.Name) != "" {
				tag = m.Name
			}
		}
	}
	var groups [][]*schema.Form
	index := map[string]int{}
	for _, f := range forms {
		value := tagValue(f, tag)
		if value == "" && f.Kind == schema.Object {
			return [][]*schema.Form{forms}
		}
		if _, ok := index[value]; !ok {
			index[value] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[value]] = append(groups[index[value]], f)
	}
	return groups
}

// tagValue returns the JSON of the only value that a member can have, or "".
func tagValue(f *schema.Form, name string) string {
	m, ok := memberOf(f, name)
	if !ok {
		return ""
	}
	value, _ := m.Schema.Shape().OnlyValue()
	return value
}

func haveOtherTags(a, b *schema.Form) bool {
	return slices.ContainsFunc(a.Members, func(m schema.Member) bool {
		x, y := tagValue(a, m.Name), tagValue(b, m.Name)
		return x != "" && y != "" && x != y
	})
}

// gainsMemberOf reports whether a variant gains a member that a value of other can have.
func gainsMemberOf(variant formPair, other *schema.Form) bool {
	if variant.a.Extra != nil {
		return false
	}
	return variant.b.Extra != nil || slices.ContainsFunc(variant.b.Members, func(m schema.Member) bool {
		_, had := memberOf(variant.a, m.Name)
		return !had && schemaOfMember(other, m.Name) != nil
	})
}

// overlapDepth is how far shareAValue looks into required members before it assumes that they do.
const overlapDepth = 2

// shareAValue reports whether some value fits both forms, with no member that either leaves undescribed.
func shareAValue(a, b *schema.Form, depth int) bool {
	switch {
	case jsonType(a) != jsonType(b):
		return false
	case a.Kind == schema.Object:
		return !haveOtherTags(a, b) && canHoldRequired(a, b, depth) && canHoldRequired(b, a, depth)
	case isLimited(a) && isLimited(b):
		removed, _, _ := diffValues(a.Enum, b.Enum)
		return len(removed) < len(a.Enum)
	}
	return true // the empty array fits any two lists
}

// canHoldRequired reports whether holder has a fitting place for each member that f requires.
func canHoldRequired(holder, f *schema.Form, depth int) bool {
	for _, m := range f.Members {
		if !m.Required {
			continue
		}
		place := schemaOfMember(holder, m.Name)
		if place == nil || !shapesShareAValue(place.Shape(), m.Schema.Shape(), depth) {
			return false
		}
	}
	return true
}

// schemaOfMember returns nil if f does not describe a member of that name.
func schemaOfMember(f *schema.Form, name string) *schema.Schema {
	if m, ok := memberOf(f, name); ok {
		return &m.Schema
	}
	return f.Extra
}

func shapesShareAValue(a, b *schema.Shape, depth int) bool {
	const mostPairs = 16
	bothNullable := a.Nullable && b.Nullable
	if depth == 0 || a.Open || b.Open || bothNullable || len(a.Forms)*len(b.Forms) > mostPairs {
		return true
	}
	return slices.ContainsFunc(a.Forms, func(x *schema.Form) bool {
		return slices.ContainsFunc(b.Forms, func(y *schema.Form) bool { return shareAValue(x, y, depth-1) })
	})
}
