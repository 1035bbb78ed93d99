package drift

import (
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// A slot is a place that holds a value: a field, an element or a whole schema.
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

func memberSlot(m schema.Member) slot { return slot{m.Schema, choose(m.Required, required, optional)} }

// A holder is how a Go field holds its type.
type holder int

const (
	byValue holder = iota
	byPointer
	byNullable // runtime.Nullable
	noField    // a required const, written for the caller
)

func (c *comparison) holderOf(s slot, isMember bool) holder {
	shape := s.Shape()
	if _, isConst := shape.Const(); isConst && isMember && s.role == required {
		return noField
	}
	value, hasDefault := s.Keyword("default")
	switch {
	case len(shape.Forms) == 0:
		return byValue
	case c.input && isMember && s.role == optional && shape.Nullable && (!hasDefault || value != nil):
		return byNullable
	case len(shape.Forms) == 1 && canBeNil(shape.Forms[0]), s.role != optional && !shape.Nullable:
		return byValue
	default:
		return byPointer
	}
}

func canBeNil(f *schema.Form) bool {
	return f.Format == schema.Base64 || f.Kind == schema.Array && f.Tuple == nil || isMap(f)
}

func isMap(f *schema.Form) bool { return f.Kind == schema.Object && f.Members == nil && f.Extra != nil }

// comparePresence reports changes in whether a value may be absent or null.
func (c *comparison) comparePresence(at *path, a, b slot, isMember bool) {
	var e effect
	var changes []string
	note := func(was, is bool, widens bool, name string) {
		if was != is {
			e |= choose(is == widens, wider, narrower)
			changes = append(changes, choose(is, "is now ", "is no longer ")+name)
		}
	}
	note(a.role == required, b.role == required, false, "required")
	shapeA, shapeB := a.Shape(), b.Shape()
	if !shapeA.Open && !shapeB.Open {
		before := e
		note(shapeA.Nullable, shapeB.Nullable, true, "nullable")
		if !c.input && a.role == optional {
			e = before // null reads as absent
		}
	}
	holderA, holderB := c.holderOf(a, isMember), c.holderOf(b, isMember)
	switch {
	case holderA == holderB:
	case changes != nil:
		e |= retyped
	case holderA == noField || holderB == noField:
		e, changes = retyped, []string{choose(holderB == noField, "is now", "is no longer") + " a constant"}
	case holderA == byNullable || holderB == byNullable:
		e, changes = retyped, []string{choose(holderA == byNullable, "now defaults", "no longer defaults") + " to null"}
	}
	if changes != nil {
		c.report(at, e, "%s%s", strings.Join(changes, " and "), choose(e&retyped != 0, ", which changes its Go type", ""))
	}
}

// shapePair identifies a comparison of shapes. Limits beside a $ref belong to
// the slot and not to the shape, so they are part of it.
type shapePair struct {
	a, b             *schema.Shape
	limitsA, limitsB string
}

func (c *comparison) compareSlots(at *path, a, b slot) {
	isRootInput := c.input && a.role == whole
	if !isRootInput {
		c.comparePresence(at, a, b, strings.HasPrefix(at.step, ".") && at.step != anyKey)
	}
	c.compareDefaults(at, a, b)
	c.compareWording(at, a.Nodes(), b.Nodes())

	pair := shapePair{a.Shape().NonNull, b.Shape().NonNull, limitsKey(a.Nodes()), limitsKey(b.Nodes())}
	if c.shapes[pair] {
		return
	}
	c.shapes[pair] = true
	x, y := side{pair.a.Forms, pair.a.Open, a.Nodes(), pair.a.Def}, side{pair.b.Forms, pair.b.Open, b.Nodes(), pair.b.Def}
	if isRootInput {
		c.compareParams(at, x, y)
	} else {
		c.compareSides(at, x, y)
	}
}

func (c *comparison) compareDefaults(at *path, a, b slot) {
	was, hadDefault := a.Keyword("default")
	is, hasDefault := b.Keyword("default")
	switch before, after := schema.Literal(was), schema.Literal(is); {
	case hadDefault == hasDefault && before == after:
	case was != nil && is != nil:
		c.report(at, different|lenient, "default changed from %.60s to %.60s", before, after)
	case hasDefault:
		c.report(at, wording, "default is now %.60s", after)
	default:
		c.report(at, wording, "default is no longer stated")
	}
}

func (c *comparison) compareWording(at *path, a, b []*schema.Node) {
	var changed []string
	for _, keyword := range []string{"title", "description", "examples", "deprecated"} {
		before, after := firstLiteral(a, keyword), firstLiteral(b, keyword)
		if keyword == "deprecated" && (before == "true") != (after == "true") {
			c.report(at, wording, "%s deprecated", choose(after == "true", "is now", "is no longer"))
		} else if keyword != "deprecated" && before != after {
			changed = append(changed, keyword)
		}
	}
	if changed != nil {
		c.report(at, wording, "%s changed", strings.Join(changed, " and "))
	}
}

func firstLiteral(nodes []*schema.Node, keyword string) string {
	for _, n := range nodes {
		if text, isText := n.Keywords[keyword].(string); isText {
			return text
		} else if value, has := n.Keywords[keyword]; has {
			return schema.Literal(value)
		}
	}
	return ""
}
