package toolset

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonpointer"
	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

var (
	combinators = []string{"allOf", "anyOf", "oneOf"}
	rootRules   = append([]string{"not", "enum", "const", "$ref"}, combinators...)
)

const (
	rulesName = "rulesForArguments"
	rulesRef  = "#/$defs/" + rulesName
)

// withRootInlined replaces a root that only refers to a definition with a copy of that definition.
func withRootInlined(root wire.Object) wire.Object {
	if root.Get("$ref") == nil || root.Get("properties") != nil {
		return root
	}
	target := resolver{"#": root}.follow(root.Get("$ref").Text())
	if target.Get("properties") == nil {
		return root
	}
	root = without(root, "$ref")
	for _, member := range without(target, "$id", "$anchor") {
		if root.Get(string(member.Key)) == nil {
			root = append(root, member)
		}
	}
	return root
}

// A resolver holds the objects of a schema by their references, so that each is split only once.
type resolver map[string]wire.Object

// follow returns the object that a reference such as "#/$defs/A" points to, or nil.
func (r resolver) follow(ref string) wire.Object {
	object, known := r[ref]
	slash := strings.LastIndexByte(ref, '/')
	if !known && slash >= 0 {
		object = r.follow(ref[:slash]).Get(jsonpointer.Unescape(ref[slash+1:])).Object()
		r[ref] = object
	}
	return object
}

// withoutRootRules moves the keywords that providers refuse at the root into a definition.
// The root then lists the members that only their branches had, so a model can still send them:
// {"anyOf":[{"properties":{"a":A}},{"properties":{"b":B}}]} gets "properties":{"a":A,"b":B}.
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

	found := branchMembers{
		resolver: resolver{"#": root},
		schemas:  map[string][]wire.Value{},
		followed: map[string]bool{},
	}
	found.collect(rules, 0)
	properties := root.Get("properties").Object()
	for _, member := range properties {
		delete(found.schemas, string(member.Key))
	}
	for _, name := range found.names {
		properties = properties.With(name, anyOf(found.schemas[name]))
	}
	definitions := withMember(root.Get("$defs").Object(), rulesName, rules.JSON())

	kept = withNote(kept, "The arguments must also match "+rulesRef+".")
	kept = withMember(kept, "properties", properties.JSON())
	text := withMember(kept, "$defs", definitions.JSON()).JSON()
	for _, keyword := range combinators {
		text = bytes.ReplaceAll(text, []byte(`"#/`+keyword+`/`), []byte(`"`+rulesRef+`/`+keyword+`/`))
	}
	return text.Object()
}

// branchMembers gathers the properties of a schema's branches, in order.
type branchMembers struct {
	resolver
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
		seen := slices.ContainsFunc(b.schemas[name], func(v wire.Value) bool { return bytes.Equal(v, member.Value) })
		if !seen {
			b.schemas[name] = append(b.schemas[name], member.Value)
		}
	}
	if ref := node.Get("$ref").Text(); !b.followed[ref] {
		b.followed[ref] = true
		b.collect(b.follow(ref), depth+1)
	}
	for _, keyword := range combinators {
		for _, branch := range elements(node.Get(keyword)) {
			b.collect(branch.Object(), depth+1)
		}
	}
}

// anyOf returns a schema that allows what any of schemas does, or nil if there are none.
func anyOf(schemas []wire.Value) wire.Value {
	switch len(schemas) {
	case 0:
		return nil
	case 1:
		return schemas[0]
	}
	return wire.Object{}.With("anyOf", array(schemas)).JSON()
}
