package toolset

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// acceptedSchema returns a tool's whole input schema, respelled where a provider would refuse it.
// A provider fails the entire request over one such schema.
func acceptedSchema(input json.RawMessage) json.RawMessage {
	root := withoutRootRules(withItems(wire.Parse(input), 0).Object())
	root = withMember(root, "type", wire.String("object"))
	if root.Get("properties").Kind() != '{' {
		root = withMember(root, "properties", wire.Value("{}"))
	}
	return json.RawMessage(root.JSON())
}

var (
	holdsSchemas      = []string{"items", "prefixItems", "additionalItems", "additionalProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
	holdsNamedSchemas = []string{"properties", "patternProperties", "$defs", "definitions"}
)

// withItems gives each array in a schema, or in a list of them, one schema as its "items". OpenAI
// needs that, and Anthropic refuses the list that older drafts have there for a tuple.
func withItems(v wire.Value, depth int) wire.Value {
	if depth > schema.MaxDepth {
		return v
	}
	if v.Kind() == '[' {
		list := elements(v)
		for i := range list {
			list[i] = withItems(list[i], depth+1)
		}
		return array(list)
	}
	if v.Kind() != '{' {
		return v
	}
	node := v.Object()
	for i, member := range node {
		if slices.Contains(holdsSchemas, string(member.Key)) {
			node[i].Value = withItems(member.Value, depth+1)
		} else if slices.Contains(holdsNamedSchemas, string(member.Key)) && member.Value.Kind() == '{' {
			named := member.Value.Object()
			for j := range named {
				named[j].Value = withItems(named[j].Value, depth+1)
			}
			node[i].Value = named.JSON()
		}
	}
	items := node.Get("items")
	if items.Kind() == '[' {
		node, items = withMember(node, "prefixItems", items), node.Get("additionalItems")
	}
	if kind := node.Get("type"); node.Get("items") != nil || kind.Kind() != '{' && bytes.Contains(kind, []byte(`"array"`)) {
		if items == nil {
			items = wire.Value("{}")
		}
		node = withMember(node, "items", items)
	}
	return node.JSON()
}

var (
	combinators = []string{"allOf", "anyOf", "oneOf"}
	rootRules   = append([]string{"not", "enum", "const"}, combinators...)
)

const (
	rulesName = "rulesForArguments"
	rulesRef  = "#/$defs/" + rulesName
)

// withoutRootRules moves the keywords that both providers refuse at the root into a definition.
// The root then lists the members that only their branches had, so a model can still send them.
func withoutRootRules(root wire.Object) wire.Object {
	var kept, rules wire.Object
	for _, member := range root {
		if slices.Contains(rootRules, string(member.Key)) {
			rules = append(rules, member)
		} else {
			kept = append(kept, member)
		}
	}
	if rules == nil {
		return root
	}
	found := branchMembers{root: root.JSON(), schemas: map[string][]wire.Value{}, followed: map[string]bool{}}
	found.collect(rules, 0)
	properties := root.Get("properties").Object()
	for _, name := range found.names {
		if properties.Get(name) == nil {
			properties = properties.With(name, anyOf(found.schemas[name]))
		}
	}
	description := string(root.Get("description").AppendText(nil)) + " The arguments must also match " + rulesRef + "."
	kept = withMember(kept, "description", wire.String(strings.TrimSpace(description)))
	kept = withMember(kept, "properties", properties.JSON())
	text := withMember(kept, "$defs", withMember(root.Get("$defs").Object(), rulesName, rules.JSON()).JSON()).JSON()
	for _, keyword := range combinators {
		text = bytes.ReplaceAll(text, []byte(`"#/`+keyword+`/`), []byte(`"`+rulesRef+`/`+keyword+`/`))
	}
	return text.Object()
}

// branchMembers gathers the properties of a schema's branches, in order.
type branchMembers struct {
	root     wire.Value
	names    []string
	schemas  map[string][]wire.Value
	followed map[string]bool
}

func (b *branchMembers) collect(node wire.Object, depth int) {
	if depth > schema.MaxDepth {
		return
	}
	for _, member := range node.Get("properties").Object() {
		name := string(member.Key)
		if b.schemas[name] == nil {
			b.names = append(b.names, name)
		}
		if !slices.ContainsFunc(b.schemas[name], func(v wire.Value) bool { return bytes.Equal(v, member.Value) }) {
			b.schemas[name] = append(b.schemas[name], member.Value)
		}
	}
	if path, local := strings.CutPrefix(string(node.Get("$ref").AppendText(nil)), "#/"); local && !b.followed[path] {
		b.followed[path] = true
		b.collect(b.root.At(strings.Split(path, "/")...).Object(), depth+1)
	}
	for _, keyword := range combinators {
		for _, branch := range node.Get(keyword).Objects() {
			b.collect(branch, depth+1)
		}
	}
}

func anyOf(schemas []wire.Value) wire.Value {
	if len(schemas) == 1 {
		return schemas[0]
	}
	return wire.Object{}.With("anyOf", array(schemas)).JSON()
}

func elements(list wire.Value) []wire.Value {
	var raws []json.RawMessage
	_ = json.Unmarshal(list, &raws) // its syntax has been checked
	values := make([]wire.Value, len(raws))
	for i, raw := range raws {
		values[i] = wire.Value(raw)
	}
	return values
}

func array(values []wire.Value) wire.Value {
	text := wire.Value("[")
	for i, v := range values {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, v...)
	}
	return append(text, ']')
}

// withMember gives a member a value, in its place if it has one.
func withMember(o wire.Object, key string, value wire.Value) wire.Object {
	for i, member := range slices.Backward(o) {
		if string(member.Key) == key {
			o[i].Value = value
			return o
		}
	}
	return o.With(key, value)
}
