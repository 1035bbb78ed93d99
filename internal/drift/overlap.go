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
	oldOf := make(map[*schema.Form]*schema.Form, len(pairs))
	for _, pair := range pairs {
		oldOf[pair.b] = pair.a
	}
	oldIndex := make(map[*schema.Form]int, len(a.forms))
	for i, f := range a.forms {
		oldIndex[f] = i
	}
	hasOneOf := func(n *schema.Node) bool { return n.Keywords["oneOf"] != nil }
	isExclusive := c.input && slices.ContainsFunc(b.nodes, hasOneOf)

	for _, group := range groupByTag(b.forms) {
		c.stepsLeft -= len(group) * len(group) / 4
		for i := 0; i < len(group) && c.stepsLeft >= 0; i++ {
			taker, oldTaker := group[i], oldOf[group[i]]
			for j, loser := range group {
				old := oldOf[loser]
				if i == j || old == nil {
					continue
				}
				// Under oneOf, a value that fits two variants is not valid at all.
				invalidates := isExclusive && oldTaker == nil
				couldMatter := i < j || invalidates
				if !couldMatter || !shareAValue(taker, old, overlapDepth) {
					continue
				}
				tookThemBefore := oldTaker != nil && oldIndex[oldTaker] < oldIndex[old] &&
					shareAValue(oldTaker, old, overlapDepth) && !gainsMemberOf(formPair{oldTaker, taker}, old)
				if !tookThemBefore {
					e := invisible | shifting | (narrower | unchecked).when(invalidates)
					c.report(at, e, "some values of variant %s now fit variant %s",
						variantName(old), variantName(taker))
					return
				}
			}
		}
	}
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
