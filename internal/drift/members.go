package drift

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

func (c *comparison) compareMembers(at *path, a, b *schema.Form) {
	c.stepsLeft -= len(a.Members) + len(b.Members)
	for _, old := range a.Members {
		if now, kept := memberOf(b, old.Name); kept {
			c.later(at.member(old.Name), newSlot(old.Schema, old.Required), newSlot(now.Schema, now.Required))
		} else {
			c.report(at.member(old.Name), different|structural, "removed")
		}
	}
	for _, added := range b.Members {
		if _, existed := memberOf(a, added.Name); existed {
			continue
		}
		// Until now, a value of this name was one of the object's other members.
		c.reportAdded(at.member(added.Name), added.Required, shifting.when(a.Extra != nil))
	}
}

func memberOf(f *schema.Form, name string) (schema.Member, bool) {
	byName := func(m schema.Member, name string) int { return strings.Compare(m.Name, name) }
	if i, found := slices.BinarySearchFunc(f.Members, name, byName); found {
		return f.Members[i], true
	}
	return schema.Member{}, false
}

func (c *comparison) reportAdded(at *path, isRequired bool, e effect) {
	switch {
	case !c.input:
		c.report(at, e, "added")
	case isRequired:
		c.report(at, e|narrower, AddedRequired)
	default:
		c.report(at, e, "added, optional")
	}
}

// compareOtherMembers compares what two objects say of the members that they do not name.
func (c *comparison) compareOtherMembers(at *path, a, b *schema.Form) {
	c.compareRest(at.then(anyKey), a.Extra, b.Extra)
	if a.Extra != nil && b.Extra != nil && !slices.Equal(a.Patterns, b.Patterns) {
		c.report(at.then(anyKey), different|unchecked.when(!c.input), "the patterns of names changed")
	}
	// A client neither sends nor reads members that are not described.
	if a.Extra == nil && b.Extra == nil && isClosed(a) != isClosed(b) {
		c.report(at, wording, "%s closed to undescribed members", isNow(isClosed(b)))
	}
}

func isClosed(f *schema.Form) bool {
	speaksOfOthers := func(n *schema.Node) bool { return n.Keywords["additionalProperties"] != nil }
	return f.Extra == nil && slices.ContainsFunc(f.Nodes, speaksOfOthers)
}

func (c *comparison) comparePositions(at *path, a, b *schema.Form) {
	for i := range max(len(a.Tuple), len(b.Tuple)) {
		position := at.then("[" + strconv.Itoa(i) + "]")
		switch {
		case i >= len(b.Tuple):
			c.report(position, different|structural, "removed")
		case i >= len(a.Tuple) && a.Items != nil:
			c.report(position, different, "added, where the further items began")
		case i >= len(a.Tuple):
			c.reportAdded(position, i < b.MinItems, addition)
		default:
			c.later(position, newSlot(a.Tuple[i], i < a.MinItems), newSlot(b.Tuple[i], i < b.MinItems))
		}
	}
	c.compareRest(at.then("[]"), a.Items, b.Items)
}

// compareRest compares the members or items that have no place of their own.
func (c *comparison) compareRest(at *path, a, b *schema.Schema) {
	switch {
	case a != nil && b != nil:
		c.later(at, slot{*a, required}, slot{*b, required})
	case a != nil:
		c.report(at, narrower|structural, "others are no longer described")
	case b != nil:
		c.report(at, addition, "others are now described")
	}
}
