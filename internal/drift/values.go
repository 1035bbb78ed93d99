package drift

import (
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// compareValues compares what enum and const allow.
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
