package drift

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// A side is one version of what a slot allows, null aside.
type side struct {
	forms []*schema.Form
	open  bool
	nodes []*schema.Node // the slot's own
	def   string
}

func (s side) String() string {
	if len(s.forms) == 0 {
		return choose(s.open, "any", "null")
	}
	var names []string
	for _, f := range s.forms {
		if name := typeName(f); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 1 && len(s.forms) > 1 {
		return "union of " + names[0] + "s"
	}
	return strings.Join(names, " or ")
}

// typeName differs between two forms just when their Go types differ in kind.
func typeName(f *schema.Form) string {
	switch {
	case f.Format != "":
		return f.Format
	case isEnum(f):
		return f.Kind.String() + " enum"
	case f.Tuple != nil:
		return "tuple"
	case isMap(f):
		return "map"
	}
	return f.Kind.String()
}

func isEnum(f *schema.Form) bool {
	return f.Enum != nil && f.Kind != schema.Boolean && f.Kind < schema.Array
}

// compareParams compares whole inputs, which are structs whatever they allow.
func (c *comparison) compareParams(at *path, a, b side) {
	for _, s := range []*side{&a, &b} {
		s.forms = slices.DeleteFunc(slices.Clone(s.forms), func(f *schema.Form) bool { return f.Kind != schema.Object })
		if s.open = false; len(s.forms) == 0 {
			s.forms = []*schema.Form{{Kind: schema.Object}}
		}
	}
	if len(a.forms) > 1 || len(b.forms) > 1 {
		c.compareSides(at, a, b)
		return
	}
	x, y := *a.forms[0], *b.forms[0]
	for _, f := range []*schema.Form{&x, &y} {
		if f.NoProperties {
			f.Extra = nil
		}
	}
	// The lock keeps a free-form Extra, so that a first described argument breaks no caller.
	if x.Extra != nil && x.Extra.Shape().Open && y.Extra == nil {
		if x.Extra.Pointer() != "" && closed(&y) {
			c.report(at.then(anyKey), narrower, "others are no longer allowed")
		}
		x.Extra = nil
	} else {
		c.compareClosure(at, &x, &y)
	}
	c.compareLimits(at, &x, &y, a.nodes, b.nodes)
	c.compareMembers(at, &x, &y)
}

func (c *comparison) compareSides(at *path, a, b side) {
	c.steps -= len(a.forms) + len(b.forms)
	unionA, unionB := len(a.forms) > 1, len(b.forms) > 1
	if len(a.forms) == 0 || len(b.forms) == 0 {
		if len(a.forms) != len(b.forms) || a.open != b.open {
			e := choose(a.open || len(a.forms) > 0, narrower, 0) | choose(b.open || len(b.forms) > 0, wider, 0)
			e &^= choose(a.open, wider, 0) | choose(b.open, narrower, 0)
			c.report(at, e|retyped, "type changed from %s to %s", a, b)
		}
		return
	}
	pairs, removed, added := c.matchVariants(a.forms, b.forms)
	if unionA != unionB || !unionA && pairs == nil {
		c.report(at, retyped|choose(removed != nil, narrower, 0)|choose(added != nil, wider, 0), "type changed from %s to %s", a, b)
	} else {
		for _, f := range removed {
			c.report(at, narrower|retyped, "variant removed: %s", variantName(f))
		}
		for _, f := range added {
			c.report(at, addition, "variant added: %s", variantName(f))
		}
	}
	if unionA && unionB {
		c.compareDefinitions(at, a.def, b.def)
	}
	for _, pair := range pairs {
		x, y, at := pair[0], pair[1], at
		switch {
		case unionA != unionB || typeName(x) != typeName(y):
		case unionA:
			if at = at.then("(" + variantName(x) + ")"); identity(x) != identity(y) {
				c.report(at, retyped, "the variant is told apart otherwise, so its Go name changes")
			} else if isNamed(x) {
				c.compareDefinitions(at, x.Def, y.Def)
			}
		case isNamed(x):
			c.compareDefinitions(at, cmp.Or(x.Def, a.def), cmp.Or(y.Def, b.def))
		}
		c.compareLimits(at, x, y, a.nodes, b.nodes)
		if c.forms[pair] {
			continue
		}
		// Bare forms are shared by all their places, each of which has its own Go type.
		c.forms[pair] = x.Nodes != nil && y.Nodes != nil
		if unionA && unionB && !isEnum(x) {
			c.compareWording(at, without(x.Nodes, a.nodes), without(y.Nodes, b.nodes))
		}
		c.compareForms(at, x, y)
	}
}

func without(nodes, others []*schema.Node) []*schema.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *schema.Node) bool { return slices.Contains(others, n) })
}

// compareForms compares two forms of one JSON type.
func (c *comparison) compareForms(at *path, a, b *schema.Form) {
	if typeName(a) != typeName(b) {
		c.report(at, retyped|refinement(a, b), "type changed from %s to %s", typeName(a), typeName(b))
		return
	}
	c.compareValues(at, a, b)
	switch a.Kind {
	case schema.Object:
		c.compareClosure(at, a, b)
		c.compareMembers(at, a, b)
	case schema.Array:
		c.comparePositions(at, a, b)
	}
}

// refinement says how the values change between forms of different Go types.
func refinement(a, b *schema.Form) effect {
	covers := func(wide, narrow *schema.Form) bool {
		switch {
		case wide.Kind == schema.Object:
			return isMap(wide) && wide.Extra.Shape().Open
		case wide.Kind == schema.Array:
			return wide.Tuple == nil && wide.Items.Shape().Open
		default:
			return (wide.Enum == nil || wide.Suggested) && wide.Format == "" && wide.Kind >= narrow.Kind
		}
	}
	return choose(covers(b, a), 0, narrower) | choose(covers(a, b), 0, wider)
}

func (c *comparison) compareValues(at *path, a, b *schema.Form) {
	c.steps -= len(a.Enum) + len(b.Enum)
	closedA, closedB := a.Enum != nil && !a.Suggested, b.Enum != nil && !b.Suggested
	if closedA != closedB {
		c.report(at, choose(closedB, narrower, wider|choose(c.input, 0, lenient)), "%s limited to listed values", choose(closedB, "is now", "is no longer"))
	}
	if a.Enum == nil || b.Enum == nil {
		return
	}
	docs := make(map[string]string, len(b.Enum))
	for _, v := range b.Enum {
		docs[v.Literal] = v.Doc
	}
	var removed, added, reworded []string
	for _, v := range a.Enum {
		if doc, kept := docs[v.Literal]; !kept {
			removed = append(removed, v.Literal)
		} else if doc != v.Doc && len(a.Enum) > 1 {
			reworded = append(reworded, v.Literal)
		}
		delete(docs, v.Literal)
	}
	for _, v := range b.Enum {
		if _, isNew := docs[v.Literal]; isNew {
			added = append(added, v.Literal)
		}
	}
	if a.Const && b.Const && removed != nil {
		c.report(at, different|retyped, "constant changed from %.60s to %.60s", removed[0], added[0])
		return
	}
	c.reportValues(at, retyped|choose(closedB, narrower, 0), "removed", removed)
	c.reportValues(at, addition, "added", added)
	c.reportValues(at, wording, "described anew", reworded)
}

func (c *comparison) reportValues(at *path, e effect, verb string, values []string) {
	const shown = 8
	if len(values) > shown {
		values = append(values[:shown], "and "+strconv.Itoa(len(values)-shown)+" more")
	}
	if values != nil {
		c.report(at, e, "%s %s: %s", choose(len(values) == 1, "value", "values"), verb, strings.Join(values, ", "))
	}
}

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
