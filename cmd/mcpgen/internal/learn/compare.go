package learn

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/introspect"
)

// Compare lists where a tool's replies depart from its learned schema. Each change has its class,
// its path and its text, and the caller adds which tool it is.
func (o *Outputs) Compare(tool string, samples []Sample) []introspect.Change {
	c := comparison{nodes: map[*node]*nodeTally{}, records: map[*record]*recordTally{}}
	for _, reply := range repliesOf(tool, samples, o.tools[tool]) {
		c.visit(o.tools[tool], reply, "output", "")
	}
	var changes []introspect.Change
	for n, tally := range c.nodes {
		changes = append(changes, tally.changes(n)...)
	}
	for r, tally := range c.records {
		changes = append(changes, tally.changes(r)...)
	}
	slices.SortFunc(changes, func(a, b introspect.Change) int {
		return cmp.Or(cmp.Compare(b.Class, a.Class), cmp.Compare(a.Path, b.Path), cmp.Compare(a.What, b.What))
	})
	return changes
}

// A comparison counts what the replies hold for each part of a schema, so that a change is reported
// once, at the first place where that part was met.
type comparison struct {
	nodes   map[*node]*nodeTally
	records map[*record]*recordTally
}

type nodeTally struct {
	path       string
	unexpected map[string]bool // JSON types
}

type recordTally struct {
	path           string
	objects        int
	present, nulls map[string]int
}

// visit takes the path in two parts, which spares joining them for every value.
func (c *comparison) visit(n *node, value any, parent, step string) {
	n = n.resolved()
	if n == nil || len(n.types) == 0 {
		return
	}
	if c.nodes[n] == nil {
		c.nodes[n] = &nodeTally{path: parent + step, unexpected: map[string]bool{}}
	}
	tally := c.nodes[n]
	kind := kindOf(value)
	switch {
	case !n.has(kind) && !n.has(broadKind(kind)):
		tally.unexpected[kind] = true
	case n.format == dateTimeFormat && value != "" && isOtherThanDateTime(value):
		tally.unexpected["string"] = true
	case kind == "object":
		c.visitObject(n.record, value.(object), tally.path)
	case kind == "array":
		for _, item := range value.([]any) {
			c.visit(n.items, item, tally.path, "[]")
		}
	}
}

func (c *comparison) visitObject(r *record, members object, path string) {
	if r == nil {
		return
	}
	if c.records[r] == nil {
		c.records[r] = &recordTally{path: path, present: map[string]int{}, nulls: map[string]int{}}
	}
	tally := c.records[r]
	tally.objects++
	for _, name := range sortedKeys(members) {
		tally.present[name]++
		switch {
		case members[name] == nil:
			tally.nulls[name]++
		case r.members[name] != nil:
			c.visit(r.members[name], members[name], tally.path, "."+name)
		default:
			c.visit(r.extra, members[name], tally.path, ".*")
		}
	}
}

func (t *nodeTally) changes(n *node) []introspect.Change {
	var changes []introspect.Change
	for kind := range t.unexpected {
		what := fmt.Sprintf("type changed from %s to %s", n.describe(), kind)
		changes = append(changes, introspect.Change{Class: introspect.Breaking, Path: t.path, What: what})
	}
	return changes
}

func (t *recordTally) changes(r *record) []introspect.Change {
	var changes []introspect.Change
	report := func(class introspect.Class, member, what string) {
		changes = append(changes, introspect.Change{Class: class, Path: t.path + "." + member, What: what})
	}
	breaks := func(member, what string) { report(introspect.Breaking, member, what) }
	for _, name := range r.always {
		n := r.members[name].resolved()
		absent, nulls := t.objects-t.present[name], t.nulls[name]
		switch {
		case n == nil:
		case absent == t.objects:
			breaks(name, "was always there, and is gone")
		case absent > 0:
			breaks(name, fmt.Sprintf("was always there, and is gone from %d of %d", absent, t.objects))
		case nulls > 0 && !n.has("array") && !n.has("null"):
			breaks(name, fmt.Sprintf("was never null, and is null in %d of %d", nulls, t.objects))
		}
	}
	for name := range t.present {
		if r.members[name] == nil && r.extra == nil && !hasDataForm(name) {
			report(introspect.Additive, name, "added")
		}
	}
	return changes
}
