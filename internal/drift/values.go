package drift

import (
	"fmt"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// isLimited reports whether a form allows only the values that it lists.
func isLimited(f *schema.Form) bool { return f.Enum != nil && !f.Suggested }

// compareValues compares what enum and const allow.
func (c *comparison) compareValues(at *path, a, b *schema.Form) {
	c.stepsLeft -= len(a.Enum) + len(b.Enum)
	switch {
	case isLimited(b) && !isLimited(a):
		c.report(at, narrower|structural.when(b.Const), "is now limited to listed values")
	case isLimited(a) && !isLimited(b):
		c.report(at, wider|unchecked.when(!c.input)|structural.when(a.Const), "is no longer limited to listed values")
	}
	if a.Enum == nil || b.Enum == nil {
		return
	}
	removed, added, reworded := diffValues(a.Enum, b.Enum)
	if a.Const && b.Const && removed != nil {
		c.report(at, different|structural, "constant changed from %.60s to %.60s", removed[0], added[0])
		return
	}
	if a.Const != b.Const {
		c.report(at, invisible|structural, "%s a constant", isNow(b.Const))
	}
	c.reportValues(at, structural|narrower.when(isLimited(b)), "removed", removed)
	c.reportValues(at, addition, "added", added) // a client reads values that it does not know
	if len(a.Enum) > 1 {                         // a lone value's description is that of its schema
		c.reportValues(at, wording, "described anew", reworded)
	}
}

func diffValues(before, after []schema.EnumValue) (removed, added, reworded []string) {
	unseen := make(map[string]string, len(after))
	for _, v := range after {
		unseen[v.Literal] = v.Doc
	}
	for _, v := range before {
		if doc, kept := unseen[v.Literal]; !kept {
			removed = append(removed, v.Literal)
		} else if doc != v.Doc {
			reworded = append(reworded, v.Literal)
		}
		delete(unseen, v.Literal)
	}
	for _, v := range after {
		if _, isNew := unseen[v.Literal]; isNew {
			added = append(added, v.Literal)
		}
	}
	return removed, added, reworded
}

func (c *comparison) reportValues(at *path, e effect, verb string, values []string) {
	const shown = 8
	if len(values) > shown {
		values = append(values[:shown], fmt.Sprintf("and %d more", len(values)-shown))
	}
	switch {
	case len(values) == 1:
		c.report(at, e, "value %s: %s", verb, values[0])
	case len(values) > 1:
		c.report(at, e, "values %s: %s", verb, strings.Join(values, ", "))
	}
}
