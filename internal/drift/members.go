package drift

import (
	"slices"
	"strconv"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// anyKey is the step to the values of a map.
const anyKey = ".*"

func (c *comparison) compareMembers(at *path, a, b *schema.Form) {
	c.steps -= len(a.Members) + len(b.Members)
	remaining := make(map[string]schema.Member, len(b.Members))
	for _, m := range b.Members {
		remaining[m.Name] = m
	}
	for _, m := range a.Members {
		if now, kept := remaining[m.Name]; kept {
			c.later(at.member(m.Name), memberSlot(m), memberSlot(now))
		} else {
			c.report(at.member(m.Name), different|retyped, "removed")
		}
		delete(remaining, m.Name)
	}
	for _, m := range b.Members {
		if _, isNew := remaining[m.Name]; isNew {
			c.reportAdded(at.member(m.Name), m.Required)
		}
	}
	c.compareRest(at.then(anyKey), a.Extra, b.Extra)
	if a.Extra != nil && b.Extra != nil && !slices.Equal(a.Patterns, b.Patterns) {
		c.report(at.then(anyKey), different|choose(c.input, 0, lenient), "the patterns of names changed")
	}
}

// compareClosure covers the members for which a struct has no place: a client neither sends nor reads them.
func (c *comparison) compareClosure(at *path, a, b *schema.Form) {
	if a.Extra == nil && b.Extra == nil && closed(a) != closed(b) {
		c.report(at, wording, "%s closed to undescribed members", choose(closed(b), "is now", "is no longer"))
	}
}

func closed(f *schema.Form) bool {
	return f.Extra == nil && slices.ContainsFunc(f.Nodes, func(n *schema.Node) bool { return n.Keywords["additionalProperties"] != nil })
}

func (c *comparison) comparePositions(at *path, a, b *schema.Form) {
	position := func(f *schema.Form, i int) slot { return slot{f.Tuple[i], choose(i < f.MinItems, required, optional)} }
	for i := range max(len(a.Tuple), len(b.Tuple)) {
		switch at := at.then("[" + strconv.Itoa(i) + "]"); {
		case i >= len(b.Tuple):
			c.report(at, different|retyped, "removed")
		case i >= len(a.Tuple) && a.Items != nil:
			c.report(at, different, "added, where the further items began")
		case i >= len(a.Tuple):
			c.reportAdded(at, i < b.MinItems)
		default:
			c.later(at, position(a, i), position(b, i))
		}
	}
	c.compareRest(at.then("[]"), a.Items, b.Items)
}

func (c *comparison) reportAdded(at *path, isRequired bool) {
	if c.input {
		c.report(at, choose(isRequired, narrower, addition), "added, %s", choose(isRequired, "required", "optional"))
	} else {
		c.report(at, addition, "added")
	}
}

// compareRest compares the members or items that have no place of their own.
func (c *comparison) compareRest(at *path, a, b *schema.Schema) {
	switch {
	case a != nil && b != nil:
		c.later(at, slot{Schema: *a}, slot{Schema: *b})
	case a != nil:
		c.report(at, narrower|retyped, "others are no longer described")
	case b != nil:
		c.report(at, addition, "others are now described")
	}
}
