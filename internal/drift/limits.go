package drift

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// A bound is a keyword that limits a number or a size on one side.
type bound struct {
	keyword string
	upper   bool
}

var bounds = map[string][]bound{
	"string": {{"minLength", false}, {"maxLength", true}},
	"number": {{"minimum", false}, {"exclusiveMinimum", false}, {"maximum", true}, {"exclusiveMaximum", true}},
	"array":  {{"minItems", false}, {"maxItems", true}, {"minContains", false}, {"maxContains", true}},
	"object": {{"minProperties", false}, {"maxProperties", true}},
}

// rules are the other keywords that limit values. Any change of one may cut either way.
var rules = map[string][]string{
	"string":  {"pattern", "format", "not", "if"},
	"number":  {"multipleOf", "not", "if"},
	"boolean": {"not"},
	"array":   {"uniqueItems", "contains", "not", "if"},
	"object":  {"dependentRequired", "dependentSchemas", "propertyNames", "not", "if"},
}

// schemaRules are the rules whose values are schemas, or hold some.
var schemaRules = []string{"not", "if", "contains", "dependentRequired", "dependentSchemas", "propertyNames"}

// limitsKey is equal for nodes that have the same plain limits.
func limitsKey(nodes []*schema.Node) string {
	var parts []string
	for _, n := range nodes {
		for keyword, value := range n.Keywords {
			_, isNumber := value.(json.Number)
			if isNumber || keyword == "pattern" || keyword == "uniqueItems" {
				parts = append(parts, keyword+schema.Literal(value))
			} else if slices.Contains(schemaRules, keyword) {
				parts = append(parts, n.Pointer)
			}
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

func (c *comparison) compareLimits(at *path, a, b *schema.Form, slotA, slotB []*schema.Node) {
	nodesA, nodesB := slices.Concat(slotA, a.Nodes), slices.Concat(slotB, b.Nodes)
	c.stepsLeft -= len(nodesA) + len(nodesB)
	if old, gained := gainedBranches(a, b); gained != nil {
		// The new branches' limits bind no value that was allowed before.
		isGained := func(n *schema.Node) bool { return slices.Contains(gained, n) }
		nodesB = slices.DeleteFunc(nodesB, isGained)
		if !slices.ContainsFunc(old, isUnlimited) {
			c.report(at, wider|unchecked, "variant added: %s", typeName(b))
		}
	}
	for _, limit := range bounds[jsonType(a)] {
		x, before := limit.tightest(nodesA)
		y, after := limit.tightest(nodesB)
		isTighter := (y < x) == limit.upper
		c.reportLimit(at, limit.keyword, before, after, narrower.when(isTighter)|wider.when(!isTighter))
	}
	for _, keyword := range rules[jsonType(a)] {
		name := keyword
		if keyword == "if" {
			name = "condition"
		}
		isPartOfType := keyword == "format" && a.Format+b.Format != ""
		if !isPartOfType {
			c.reportLimit(at, name, ruleText(nodesA, keyword), ruleText(nodesB, keyword), different)
		}
	}
	if a.Kind == schema.Object {
		c.reportLimit(at, "choice of required members", choices(a.Nodes), choices(b.Nodes), different)
	}
	// Variants of one scalar type share a form, and their limits are pooled.
	lostBranch := isScalar(a) && a.Enum == nil && countTyped(b.Nodes) < countTyped(a.Nodes)
	if lostBranch && limitsKey(b.Nodes) != "" {
		c.report(at, narrower, "variant removed: %s", typeName(a))
	}
}

var branchPointer = regexp.MustCompile(`/(anyOf|oneOf)/\d+$`)

// gainedBranches compares the branches of a union that share one scalar form, and so pool their limits,
// as in anyOf: [{"type": "integer", "minimum": 1}, {"type": "integer", "maximum": -1}]. If b keeps every
// branch of a, it returns those and the ones that b adds.
func gainedBranches(a, b *schema.Form) (old, gained []*schema.Node) {
	if !isScalar(a) || a.Enum != nil || b.Enum != nil {
		return nil, nil
	}
	isKept := map[string]bool{}
	for _, n := range a.Nodes {
		if n.Keywords["type"] != nil {
			old = append(old, n)
			isKept[schema.Literal(essence(n))] = false
		}
	}
	for _, n := range b.Nodes {
		if n.Keywords["type"] == nil || !branchPointer.MatchString(n.Pointer) {
			continue
		}
		text := schema.Literal(essence(n))
		if _, existed := isKept[text]; existed {
			isKept[text] = true
		} else {
			gained = append(gained, n)
		}
	}
	if len(old) == 0 || slices.Contains(slices.Collect(maps.Values(isKept)), false) {
		return nil, nil
	}
	return old, gained
}

func isUnlimited(n *schema.Node) bool {
	keywords, _ := essence(n).(map[string]any)
	return len(keywords) == 1 // its type
}

// reportLimit reports a limit that came, went, or was replaced with the given effect.
func (c *comparison) reportLimit(at *path, name, before, after string, replaced effect) {
	e := unchecked.when(!c.input) // decoding checks no limit
	switch {
	case before == after:
	case before == "":
		c.report(at, e|narrower, "%s added%s", name, shown(": ", after))
	case after == "":
		c.report(at, e|wider, "%s removed", name)
	default:
		c.report(at, e|replaced, "%s changed%s%s", name, shown(" from ", before), shown(" to ", after))
	}
}

// shown leaves out the text of a rule that is a schema.
func shown(prefix, text string) string {
	if strings.HasPrefix(text, "{") || text == "true" {
		return ""
	}
	return prefix + text
}

// tightest returns the bound that the nodes set together, with no text if they set none.
func (b bound) tightest(nodes []*schema.Node) (value float64, text string) {
	switch {
	case b.upper:
		value = math.Inf(1)
	case b.keyword == "minimum" || b.keyword == "exclusiveMinimum":
		value = math.Inf(-1)
	default:
		value = 0 // no size is smaller
	}
	for _, n := range nodes {
		number, _ := n.Keywords[b.keyword].(json.Number)
		f, err := number.Float64()
		if isTighter := f != value && (f < value) == b.upper; err == nil && isTighter {
			value, text = f, schema.Literal(number)
		}
	}
	return value, text
}

func countTyped(nodes []*schema.Node) (count int) {
	for _, n := range nodes {
		if n.Keywords["type"] != nil {
			count++
		}
	}
	return count
}

// ruleText is equal for nodes that say the same with a keyword.
func ruleText(nodes []*schema.Node, keyword string) string {
	texts := map[string]bool{}
	for _, n := range nodes {
		value, has := n.Keywords[keyword]
		if keyword == "if" && has {
			// The members that a branch describes are compared with the object's own.
			then, otherwise := demands(n.Keywords["then"]), demands(n.Keywords["else"])
			value = map[string]any{"if": value, "then": then, "else": otherwise}
			has = len(then)+len(otherwise) > 0
		}
		if has && value != false {
			texts[schema.Literal(essence(value))] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(texts)), ", ")
}

// demands returns a branch's keywords, without what only describes members.
func demands(branch any) map[string]any {
	n, _ := branch.(*schema.Node)
	keywords, _ := essence(cmp.Or(n, &schema.Node{})).(map[string]any)
	delete(keywords, "properties")
	return keywords
}

// choices describes the unions that only say which members go together.
func choices(nodes []*schema.Node) string {
	holds := make(map[*schema.Node]bool, len(nodes))
	for _, n := range nodes {
		holds[n] = true
	}
	texts := map[string]bool{}
	for n := range holds {
		for _, keyword := range []string{"anyOf", "oneOf"} {
			branches, _ := n.Keywords[keyword].([]*schema.Node)
			if len(branches) == 0 || branches[0].Keywords["required"] == nil ||
				slices.ContainsFunc(branches, func(branch *schema.Node) bool { return holds[branch] }) {
				continue
			}
			texts[schema.Literal(map[string]any{keyword: essence(branches)})] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(texts)), ", ")
}

// essence returns a keyword's value as plain JSON, without annotations.
func essence(value any) any {
	switch value := value.(type) {
	case *schema.Node:
		keywords := map[string]any{}
		for keyword, v := range value.Keywords {
			if !slices.Contains([]string{"title", "description", "examples", "default", "deprecated"}, keyword) {
				keywords[keyword] = essence(v)
			}
		}
		return keywords
	case []*schema.Node:
		list := make([]any, len(value))
		for i, n := range value {
			list[i] = essence(n)
		}
		return list
	case map[string]*schema.Node:
		named := map[string]any{}
		for name, n := range value {
			named[name] = essence(n)
		}
		return named
	}
	return value
}
