package schema

import (
	"encoding/json"
	"maps"
	"slices"
)

// composite returns the array or object form of an alternative. Alternatives
// that describe it with the same nodes share one form.
func (d *Document) composite(kind Kind, a alternative, values []EnumValue) *Form {
	keywords := memberKeywords
	if kind == Array {
		keywords = positionKeywords
	}
	parts := a.with(keywords...)
	id := kind.String() + key(slices.Concat(parts, a.with(valueKeywords...), a.hints))
	if form := d.forms[id]; form != nil {
		return form
	}
	form := &Form{Kind: kind, Def: a.def(keywords...), Label: a.label, Nodes: a.atoms, Const: a.isConst(values)}
	if len(values) > 0 {
		form.Enum = values
	}
	if kind == Array {
		d.positions(form, parts)
	} else {
		d.members(form, parts, a.hints)
	}
	if len(parts) > 0 || len(values) > 0 {
		d.forms[id] = form
	} else if shared := d.forms[kind.String()]; shared != nil {
		return shared
	} else {
		d.forms[kind.String()] = form
		form.Label, form.Nodes = "", nil
	}
	return form
}

func (d *Document) positions(form *Form, parts []*Node) {
	var rest []*Node
	length := 0
	for _, n := range parts {
		length = max(length, len(n.list("prefixItems")))
		if items := n.one("items"); items != nil {
			rest = append(rest, items)
		}
		number, _ := n.Keywords["minItems"].(json.Number)
		count, _ := number.Int64()
		form.MinItems = max(form.MinItems, int(count))
	}
	if rest == nil {
		rest = subschemas(parts, "unevaluatedItems")
	}
	for i := range length {
		var nodes []*Node
		for _, n := range parts {
			if prefix := n.list("prefixItems"); i < len(prefix) {
				nodes = append(nodes, prefix[i])
			} else if items := n.one("items"); items != nil {
				nodes = append(nodes, items)
			}
		}
		d.steps += len(nodes)
		if slices.ContainsFunc(nodes, isNever) {
			if i > 0 {
				return
			}
			length, rest = 0, nil
			break
		}
		form.Tuple = append(form.Tuple, d.schemaOf(nodes...))
	}
	if length == 0 || rest != nil && !slices.ContainsFunc(rest, isNever) {
		form.Items = new(d.schemaOf(rest...))
	}
}

func isNever(n *Node) bool { return n.never }

func subschemas(parts []*Node, keyword string) []*Node {
	var nodes []*Node
	for _, n := range parts {
		if child := n.one(keyword); child != nil {
			nodes = append(nodes, child)
		}
	}
	return nodes
}

func (d *Document) members(form *Form, parts, hints []*Node) {
	declared, required := map[string][]*Node{}, map[string]bool{}
	conditions := slices.Clone(hints)
	for _, n := range parts {
		for name, property := range n.named("properties") {
			declared[name] = append(declared[name], property)
		}
		for _, name := range n.values("required") {
			required[name.(string)] = true
		}
		conditions = append(conditions, conditionsOf(n)...)
	}
	d.extras(form, parts, len(declared) == 0)
	for name, cases := range d.conditionalMembers(conditions) {
		if base, ok := declared[name]; !ok && cases != nil {
			declared[name] = []*Node{d.combine("anyOf", cases)}
		} else if !ok {
			declared[name] = nil
		} else if cases = slices.DeleteFunc(cases, lacksMembers); len(cases) > 0 {
			declared[name] = append(base, d.combine("then", cases))
		}
	}
	for name := range required {
		declared[name] = slices.Clip(declared[name])
	}
	// What "if" says of a member is a test, not its type.
	for name := range d.conditionalMembers(subschemas(parts, "if")) {
		declared[name] = slices.Clip(declared[name])
	}
	d.steps += stepsPerMember * len(declared)
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		m := Member{Name: name, Required: required[name], Schema: d.schemaOf(declared[name]...), Undescribed: declared[name] == nil}
		if m.Required && d.exempt != "" {
			exempt, _ := m.Schema.Keyword(d.exempt)
			m.Required = exempt != true
		}
		if m.Undescribed && form.Extra != nil && form.Patterns == nil && !form.NoProperties {
			m.Schema, m.Undescribed = *form.Extra, false
		}
		if !slices.ContainsFunc(declared[name], isNever) {
			form.Members = append(form.Members, m)
		}
	}
	if form.NoProperties && form.Members != nil {
		form.Extra, form.NoProperties = nil, false
	}
}

func lacksMembers(n *Node) bool { return !n.delegates() && !n.has("properties") }

// conditionsOf returns the subschemas of n that apply to some objects only.
func conditionsOf(n *Node) []*Node {
	var conditions []*Node
	for _, keyword := range []string{"then", "else"} {
		if child := n.one(keyword); child != nil {
			conditions = append(conditions, child)
		}
	}
	dependent := n.named("dependentSchemas")
	for _, name := range slices.Sorted(maps.Keys(dependent)) {
		conditions = append(conditions, dependent[name])
	}
	return conditions
}

// conditionalMembers returns, for each member that the conditions name, the schemas that they give it.
func (d *Document) conditionalMembers(conditions []*Node) map[string][]*Node {
	if len(conditions) == 0 {
		return nil
	}
	cases, seen := map[string][]*Node{}, map[*Node]bool{}
	for i := 0; i < len(conditions); i++ {
		n := conditions[i]
		if d.steps++; seen[n] {
			continue
		}
		seen[n] = true
		for name, property := range n.named("properties") {
			if !property.never {
				cases[name] = append(cases[name], property)
			}
		}
		for _, name := range n.values("required") {
			cases[name.(string)] = slices.Clip(cases[name.(string)])
		}
		if n.ref != nil {
			conditions = append(conditions, n.ref)
		}
		conditions = append(conditions, slices.Concat(n.list("allOf"), n.list("anyOf"), n.list("oneOf"), conditionsOf(n))...)
	}
	return cases
}

// extras describes the members that have no name of their own.
func (d *Document) extras(form *Form, parts []*Node, noMembers bool) {
	additional := subschemas(parts, "additionalProperties")
	if additional == nil {
		additional = subschemas(parts, "unevaluatedProperties")
	}
	var cases []*Node
	var patterns []string
	for _, n := range parts {
		byPattern := n.named("patternProperties")
		for _, pattern := range slices.Sorted(maps.Keys(byPattern)) {
			if !byPattern[pattern].never {
				cases, patterns = append(cases, byPattern[pattern]), append(patterns, pattern)
			}
		}
		cases = append(cases, n.otherPatterns...)
	}
	closed := slices.ContainsFunc(additional, isNever)
	switch {
	case cases != nil && additional == nil:
		form.Patterns = append([]string{}, patterns...)
	case cases != nil && !closed:
		cases = append(cases, d.combine("allOf", additional))
	case cases != nil:
	case closed || additional == nil && !noMembers:
		return
	default:
		form.Extra = new(d.schemaOf(additional...))
		form.NoProperties = additional == nil && slices.ContainsFunc(parts, func(n *Node) bool { return n.has("properties") })
		return
	}
	form.Extra = new(d.schemaOf(d.combine("anyOf", cases)))
}
