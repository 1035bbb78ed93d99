package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// compareUnions compares two sides of which at least one has several forms.
func (c *comparison) compareUnions(at *path, a, b side) {
	pairs, removed, added := c.matchVariants(a.forms, b.forms)
	if !a.isUnion() || !b.isUnion() {
		c.compareWithUnion(at, a, b, pairs, removed, added)
		return
	}
	for _, f := range removed {
		isLost := c.input && !c.isStillValid(f, a, b)
		c.report(at, structural|narrower.when(isLost), "variant removed: %s", variantName(f))
	}
	for _, f := range added {
		// A client keeps a variant that it does not know as raw JSON.
		c.report(at, addition, "variant added: %s", variantName(f))
	}
	c.compareOverlaps(at, a, b, pairs)
	c.compareDefinitions(at, a.def, b.def)
	for _, pair := range pairs {
		variant := at
		if typeName(pair.a) == typeName(pair.b) {
			variant = at.then("(" + variantName(pair.a) + ")")
			if hasParts(pair.a) {
				c.compareDefinitions(variant, pair.a.Def, pair.b.Def)
			}
		}
		c.comparePair(variant, pair, a, b)
	}
}

// compareWithUnion compares a single form with a union, in either order.
func (c *comparison) compareWithUnion(at *path, a, b side, pairs []formPair, removed, added []*schema.Form) {
	// What the client writes, or what the server does, must still have a form on the other side.
	written, unmatched := b.forms, added
	if c.input {
		written, unmatched = a.forms, removed
	}
	isLost := func(f *schema.Form) bool { return !c.isStillValid(f, a, b) }
	onlyLimitsDiffer := areListsOfOneScalar(slices.Concat(a.forms, b.forms))
	e := structural.when(!onlyLimitsDiffer) | different.when(slices.ContainsFunc(unmatched, isLost))
	c.report(at, e, "type changed from %s to %s", a, b)
	if slices.ContainsFunc(written, isLost) {
		for _, pair := range pairs {
			c.comparePair(at, pair, a, b)
		}
	}
}

// areListsOfOneScalar reports whether the forms are all lists of one plain type, such as string.
func areListsOfOneScalar(forms []*schema.Form) bool {
	for _, f := range forms {
		if f.Kind != schema.Array || f.Tuple != nil || f.Items == nil || contentKey(f) != contentKey(forms[0]) {
			return false
		}
		item := f.Items.Shape().Only()
		if item == nil || !isScalar(item) || item.Enum != nil || f.Items.Shape().Nullable {
			return false
		}
	}
	return true
}

// isStillValid reports whether some form of the other side can stand for f, which is a form of the
// old side in an input, and of the new side in an output.
func (c *comparison) isStillValid(f *schema.Form, a, b side) bool {
	if c.input {
		return slices.ContainsFunc(b.forms, func(now *schema.Form) bool { return c.replaces(formPair{f, now}, a, b) })
	}
	return slices.ContainsFunc(a.forms, func(old *schema.Form) bool { return c.replaces(formPair{old, f}, a, b) })
}

// replaces reports whether changing pair.a into pair.b would break nothing. It compares them in a
// trial, whose findings are dropped. A trial starts no other, or a recursive union would never end.
func (c *comparison) replaces(pair formPair, a, b side) bool {
	if c.isTrial || c.stepsLeft < 0 || jsonType(pair.a) != jsonType(pair.b) || haveOtherTags(pair.a, pair.b) {
		return false
	}
	trial := newComparison(c.input)
	trial.isTrial, trial.stepsLeft = true, c.stepsLeft
	trial.comparePair(rootPath(""), pair, a, b)
	trial.drain()
	c.stepsLeft = trial.stepsLeft
	return !slices.ContainsFunc(trial.findings, func(f Finding) bool { return f.Class == Breaking })
}

// matchVariants pairs the forms of two versions of a union. It pairs those with equal keys, trying
// the most telling key first. So {id} and {url} each find their successor in {id, age} and {url},
// the second by its members and then the first by what it requires.
func (c *comparison) matchVariants(a, b []*schema.Form) (pairs []formPair, removed, added []*schema.Form) {
	removed, added = slices.Clone(a), slices.Clone(b)
	for _, key := range []func(*schema.Form) string{tagKey, labelKey, contentKey, requiredKey, lastResortKey} {
		waiting := map[string][]*schema.Form{}
		for _, f := range added {
			if k := key(f); k != "" {
				waiting[jsonType(f)+k] = append(waiting[jsonType(f)+k], f)
			}
			c.stepsLeft -= len(f.Members)
		}
		taken := map[*schema.Form]bool{}
		var unpaired []*schema.Form
		for _, f := range removed {
			k := jsonType(f) + key(f)
			if len(waiting[k]) == 0 {
				unpaired = append(unpaired, f)
				continue
			}
			partner := waiting[k][0]
			waiting[k] = waiting[k][1:]
			taken[partner] = true
			pairs = append(pairs, formPair{f, partner})
		}
		removed = unpaired
		added = slices.DeleteFunc(added, func(f *schema.Form) bool { return taken[f] })
	}
	return pairs, removed, added
}

// jsonType does not tell an integer from a number, as JSON does not.
func jsonType(f *schema.Form) string {
	if f.Kind == schema.Integer {
		return schema.Number.String()
	}
	return f.Kind.String()
}

// tagKey lists the members that have a single value.
func tagKey(f *schema.Form) string {
	var tags []string
	for _, m := range f.Members {
		if forms := m.Schema.Shape().Forms; len(forms) == 1 && len(forms[0].Enum) == 1 {
			tags = append(tags, m.Name+"="+forms[0].Enum[0].Literal)
		}
	}
	return strings.Join(tags, ",")
}

func labelKey(f *schema.Form) string { return cmp.Or(f.Label, f.Def) }

func contentKey(f *schema.Form) string {
	parts := []string{typeName(f), tagKey(f)}
	for _, m := range f.Members {
		parts = append(parts, m.Name)
	}
	if f.Items != nil {
		items := f.Items.Shape()
		parts = append(parts, items.Def, side{forms: items.Forms, open: items.Open}.String())
	}
	return strings.Join(parts, " ")
}

func requiredKey(f *schema.Form) string {
	names := []string{lastResortKey(f)}
	for _, m := range f.Members {
		if m.Required {
			names = append(names, m.Name)
		}
	}
	return strings.Join(names, " ")
}

// lastResortKey keeps apart only objects whose tags differ.
func lastResortKey(f *schema.Form) string { return ":" + tagKey(f) }

func variantName(f *schema.Form) string { return cmp.Or(tagKey(f), labelKey(f), typeName(f)) }
