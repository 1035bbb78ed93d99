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
		return form
	}
	// Every array or object that is not described is the same form.
	if d.forms[kind.String()] == nil {
		form.Label, form.Nodes = "", nil
		d.forms[kind.String()] = form
	}
	return d.forms[kind.String()]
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
	describesRest := rest != nil && !slices.ContainsFunc(rest, isNever)
	if length == 0 || describesRest {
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
		base, isDeclared := declared[name]
		if isDeclared { // it has its type, and can only gain members
			cases = slices.DeleteFunc(cases, lacksMembers)
		}
		switch {
		case len(cases) == 0:
			mention(declared, name)
		case isDeclared:
			declared[name] = append(base, d.combine("then", cases))
		default:
			declared[name] = []*Node{d.combine("anyOf", cases)}
		}
	}
	for name := range required {
		mention(declared, name)
	}
	// What "if" says of a member is a test, not its type.
	for name := range d.conditionalMembers(subschemas(parts, "if")) {
		mention(declared, name)
	}
	d.steps += stepsPerMember * len(declared)
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		m := Member{Name: name, Required: required[name], Schema: d.schemaOf(declared[name]...)}
		m.Undescribed = declared[name] == nil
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

// mention makes a member known, with no schema unless it has one already.
func mention(members map[string][]*Node, name string) {
	if _, known := members[name]; !known {
		members[name] = nil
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
		d.steps++
		if seen[n] {
			continue
		}
		seen[n] = true
		for name, property := range n.named("properties") {
			if !property.never {
				cases[name] = append(cases[name], property)
			}
		}
		for _, name := range n.values("required") {
			mention(cases, name.(string))
		}
		if n.ref != nil {
			conditions = append(conditions, n.ref)
		}
		inner := slices.Concat(n.list("allOf"), n.list("anyOf"), n.list("oneOf"), conditionsOf(n))
		conditions = append(conditions, inner...)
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
	case cases != nil: // closed, so only names that match a pattern are allowed
	case closed, additional == nil && !noMembers:
		return
	default:
		form.Extra = new(d.schemaOf(additional...))
		listsProperties := slices.ContainsFunc(parts, func(n *Node) bool { return n.has("properties") })
		form.NoProperties = additional == nil && listsProperties
		return
	}
	form.Extra = new(d.schemaOf(d.combine("anyOf", cases)))
}
