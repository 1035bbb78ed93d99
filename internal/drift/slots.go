package drift

import (
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// A slot is a place that holds a value: a member, an item or a whole schema.
type slot struct {
	schema.Schema
	role role
}

type role int

const (
	required role = iota
	optional
	whole
)

func newSlot(s schema.Schema, isRequired bool) slot {
	if isRequired {
		return slot{s, required}
	}
	return slot{s, optional}
}

// shapePair identifies a comparison of shapes. Limits beside a $ref belong to the slot and not to the
// shape, so they are part of it.
type shapePair struct {
	a, b             *schema.Shape
	limitsA, limitsB string
}

func (c *comparison) compareSlots(at *path, a, b slot) {
	isArguments := c.input && a.role == whole
	if !isArguments {
		c.comparePresence(at, a, b)
	}
	c.compareDefaults(at, a, b)
	c.compareWording(at, a.Nodes(), b.Nodes())

	pair := shapePair{a.Shape().NonNull, b.Shape().NonNull, limitsKey(a.Nodes()), limitsKey(b.Nodes())}
	if c.seenShapes[pair] {
		return
	}
	c.seenShapes[pair] = true
	x := side{forms: pair.a.Forms, open: pair.a.Open, nodes: a.Nodes(), def: pair.a.Def}
	y := side{forms: pair.b.Forms, open: pair.b.Open, nodes: b.Nodes(), def: pair.b.Def}
	if isArguments {
		c.compareArguments(at, x, y)
	} else {
		c.compareSides(at, x, y)
	}
}

// comparePresence reports changes in whether a value may be absent or null.
func (c *comparison) comparePresence(at *path, a, b slot) {
	e := structural.when(!c.absorbsPresence(a, b))
	var changes []string
	if wasRequired, isRequired := a.role == required, b.role == required; wasRequired != isRequired {
		e |= narrower.when(isRequired) | wider.when(wasRequired)
		changes = append(changes, isNow(isRequired)+" required")
	}
	shapeA, shapeB := a.Shape(), b.Shape()
	if !shapeA.Open && !shapeB.Open && shapeA.Nullable != shapeB.Nullable {
		if c.input || !readsNull(a) {
			e |= narrower.when(shapeA.Nullable) | wider.when(shapeB.Nullable)
		}
		changes = append(changes, isNow(shapeB.Nullable)+" nullable")
	}
	if changes != nil {
		c.report(at, e, "%s", strings.Join(changes, " and "))
	}
}

// absorbsPresence reports whether a slot already had a way to say all that its new presence allows.
// A list, a map or bytes may be empty, and in an output null and absence are the same.
func (c *comparison) absorbsPresence(a, b slot) bool {
	form := a.Shape().Only()
	isBytes := form != nil && form.Format == schema.Base64
	mayBeEmpty := isBytes || isCollection(a)
	if c.input {
		return mayBeEmpty && !a.Shape().Nullable && !b.Shape().Nullable
	}
	mayLackValue := func(s slot) bool { return s.role == optional || s.Shape().Nullable }
	return mayBeEmpty || (mayLackValue(a) && mayLackValue(b))
}

// readsNull reports whether a client takes null in an output's slot for something that the slot always
// allowed: an absent member, an empty list or an empty map.
func readsNull(s slot) bool {
	if s.role != required {
		return s.role == optional
	}
	return isCollection(s)
}

func isCollection(s slot) bool {
	form := s.Shape().Only()
	if form == nil {
		return false
	}
	isList := form.Kind == schema.Array && form.Tuple == nil
	return isList || isMap(form)
}

func (c *comparison) compareDefaults(at *path, a, b slot) {
	was, hadDefault := a.Keyword("default")
	is, hasDefault := b.Keyword("default")
	before, after := schema.Literal(was), schema.Literal(is)
	if hadDefault == hasDefault && before == after {
		return
	}
	// Whether null is the default decides whether null and absence mean the same.
	nullMatters := c.input && a.Shape().Nullable && b.Shape().Nullable
	wasNull, isNull := hadDefault && was == nil, hasDefault && is == nil
	e := wording | structural.when(nullMatters && wasNull != isNull)
	switch {
	case was != nil && is != nil:
		c.report(at, different|unchecked, "default changed from %.60s to %.60s", before, after)
	case hasDefault:
		c.report(at, e, "default is now %.60s", after)
	default:
		c.report(at, e, "default is no longer stated")
	}
}

func (c *comparison) compareWording(at *path, a, b []*schema.Node) {
	wasDeprecated, isDeprecated := firstLiteral(a, "deprecated") == "true", firstLiteral(b, "deprecated") == "true"
	if wasDeprecated != isDeprecated {
		c.report(at, wording, "%s deprecated", isNow(isDeprecated))
	}
	var changed []string
	for _, keyword := range []string{"title", "description", "examples"} {
		if firstLiteral(a, keyword) != firstLiteral(b, keyword) {
			changed = append(changed, keyword)
		}
	}
	if changed != nil {
		c.report(at, wording, "%s changed", strings.Join(changed, " and "))
	}
}

func firstLiteral(nodes []*schema.Node, keyword string) string {
	for _, n := range nodes {
		value, has := n.Keywords[keyword]
		if text, isText := value.(string); isText {
			return text
		}
		if has {
			return schema.Literal(value)
		}
	}
	return ""
}
