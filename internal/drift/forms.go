package drift

import (
	"cmp"
	"slices"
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
		c.report(at, retyped|choose(len(removed) > 0, narrower, 0)|choose(len(added) > 0, wider, 0), "type changed from %s to %s", a, b)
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
		// Enums and date-times read any value of their kind.
		reads := !c.input && a.Kind == b.Kind && a.Kind < schema.Array && a.Format != schema.Base64
		c.report(at, retyped|refinement(a, b)|choose(reads, lenient, 0), "type changed from %s to %s", typeName(a), typeName(b))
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
		switch wide.Kind {
		case schema.Object:
			return isMap(wide) && wide.Extra.Shape().Open
		case schema.Array:
			return wide.Tuple == nil && wide.Items.Shape().Open
		default:
			return (wide.Enum == nil || wide.Suggested) && wide.Format == "" && wide.Kind >= narrow.Kind
		}
	}
	return choose(covers(b, a), 0, narrower) | choose(covers(a, b), 0, wider)
}
