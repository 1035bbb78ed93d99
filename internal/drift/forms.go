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

func (s side) isUnion() bool { return len(s.forms) > 1 }

func (s side) String() string {
	switch {
	case s.open:
		return "any"
	case len(s.forms) == 0:
		return "null"
	}
	var names []string
	for _, f := range s.forms {
		if name := typeName(f); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 1 && s.isUnion() {
		return "union of " + names[0] + "s"
	}
	return strings.Join(names, " or ")
}

// A formPair is the old and the new version of one form.
type formPair struct{ a, b *schema.Form }

// typeName is what a person calls a form. Forms with different names are not compared part by part.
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

func isScalar(f *schema.Form) bool { return f.Kind != schema.Array && f.Kind != schema.Object }
func isEnum(f *schema.Form) bool   { return f.Enum != nil && isScalar(f) && f.Kind != schema.Boolean }
func isMap(f *schema.Form) bool    { return f.Kind == schema.Object && f.Members == nil && f.Extra != nil }

// compareArguments compares whole inputs, which are objects whatever else their schemas allow.
func (c *comparison) compareArguments(at *path, a, b side) {
	a, b = objectsOf(a), objectsOf(b)
	if a.isUnion() || b.isUnion() {
		c.compareSides(at, a, b)
		return
	}
	x, y := *a.forms[0], *b.forms[0]
	for _, f := range []*schema.Form{&x, &y} {
		if f.NoProperties {
			f.Extra = nil
		}
	}
	c.compareLimits(at, &x, &y, a.nodes, b.nodes)
	c.compareMembers(at, &x, &y)
	// A tool that took anything and now describes some arguments still takes the rest, unless it says not.
	tookAnything := x.Extra != nil && x.Extra.Shape().Open
	if !tookAnything || y.Extra != nil {
		c.compareOtherMembers(at, &x, &y)
	} else if x.Extra.Pointer() != "" && isClosed(&y) {
		c.report(at.then(anyKey), narrower, "others are no longer allowed")
	}
}

func objectsOf(s side) side {
	s.open = false
	s.forms = slices.DeleteFunc(slices.Clone(s.forms), func(f *schema.Form) bool { return f.Kind != schema.Object })
	if len(s.forms) == 0 {
		s.forms = []*schema.Form{{Kind: schema.Object}}
	}
	return s
}

func (c *comparison) compareSides(at *path, a, b side) {
	c.stepsLeft -= len(a.forms) + len(b.forms)
	switch {
	case len(a.forms) == 0 || len(b.forms) == 0:
		c.compareFormless(at, a, b)
	case a.isUnion() || b.isUnion():
		c.compareUnions(at, a, b)
	case jsonType(a.forms[0]) != jsonType(b.forms[0]):
		c.report(at, different|structural, "type changed from %s to %s", a, b)
	default:
		x, y := a.forms[0], b.forms[0]
		if typeName(x) == typeName(y) && hasParts(x) {
			c.compareDefinitions(at, cmp.Or(x.Def, a.def), cmp.Or(y.Def, b.def))
		}
		c.comparePair(at, formPair{x, y}, a, b)
	}
}

// compareFormless compares two sides of which one allows anything, or nothing but null.
func (c *comparison) compareFormless(at *path, a, b side) {
	if len(a.forms) == len(b.forms) && a.open == b.open {
		return
	}
	hadValues, hasValues := a.open || len(a.forms) > 0, b.open || len(b.forms) > 0
	e := structural | narrower.when(hadValues && !b.open) | wider.when(hasValues && !a.open)
	c.report(at, e, "type changed from %s to %s", a, b)
}

func hasParts(f *schema.Form) bool { return f.Members != nil || f.Tuple != nil || f.Enum != nil }

// compareDefinitions compares the names of the $defs entries that a form comes from.
func (c *comparison) compareDefinitions(at *path, before, after string) {
	where := func(def string) string {
		if def == "" {
			return "its own place"
		}
		return "$defs/" + def
	}
	if before != after {
		c.report(at, invisible|structural, "moved from %s to %s", where(before), where(after))
	}
}

// comparePair compares two forms of one JSON type.
func (c *comparison) comparePair(at *path, pair formPair, a, b side) {
	x, y := pair.a, pair.b
	c.compareLimits(at, x, y, a.nodes, b.nodes)
	if c.seenForms[pair] {
		return
	}
	// A form with no nodes, such as a plain string, is shared by places that have nothing in common.
	c.seenForms[pair] = x.Nodes != nil && y.Nodes != nil
	if a.isUnion() && b.isUnion() && !isEnum(x) {
		c.compareWording(at, without(x.Nodes, a.nodes), without(y.Nodes, b.nodes))
	}
	if typeName(x) != typeName(y) {
		// A client reads any value of the kind into an enum or a date-time.
		stillReads := !c.input && x.Kind == y.Kind && isScalar(x) && x.Format != schema.Base64
		e := structural | narrower.when(!allowsAll(y, x)) | wider.when(!allowsAll(x, y)) | unchecked.when(stillReads)
		c.report(at, e, "type changed from %s to %s", typeName(x), typeName(y))
		return
	}
	c.compareValues(at, x, y)
	switch x.Kind {
	case schema.Object:
		c.compareMembers(at, x, y)
		c.compareOtherMembers(at, x, y)
	case schema.Array:
		c.comparePositions(at, x, y)
	}
}

func without(nodes, others []*schema.Node) []*schema.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *schema.Node) bool { return slices.Contains(others, n) })
}

// allowsAll reports whether wide plainly allows every value of narrow, which has the same JSON type.
func allowsAll(wide, narrow *schema.Form) bool {
	switch wide.Kind {
	case schema.Object:
		return isMap(wide) && wide.Extra.Shape().Open
	case schema.Array:
		return wide.Tuple == nil && wide.Items.Shape().Open
	case schema.Integer:
		if narrow.Kind == schema.Number {
			return false
		}
	}
	return !isLimited(wide) && wide.Format == ""
}
