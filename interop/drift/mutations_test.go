package drift

import (
	"maps"
	"math/rand/v2"
	"slices"
)

type object = map[string]any

// subschemas lists node and every schema under it, in a fixed order.
func subschemas(node any) (found []object) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			found = append(found, subschemas(item)...)
		}
	case object:
		found = append(found, node)
		for _, keyword := range []string{"items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "then"} {
			found = append(found, subschemas(node[keyword])...)
		}
		for _, keyword := range []string{"properties", "$defs", "definitions"} {
			named, _ := node[keyword].(object)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				found = append(found, subschemas(named[name])...)
			}
		}
	}
	return found
}

// mutate makes one change of the given kind, harmless or not, to a random part of a schema. It reports
// false if it finds no part to which that kind applies.
func mutate(random *rand.Rand, kind mutation, root object) bool {
	nodes := subschemas(root)
	for _, i := range random.Perm(len(nodes)) {
		if kind.apply(random, nodes[i]) {
			return true
		}
	}
	return false
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func newSchema(random *rand.Rand) object {
	return pick(random,
		object{"type": "string"}, object{"type": "integer"}, object{"type": "null"}, object{"enum": []any{"new"}},
		object{"type": "array", "items": object{"type": "boolean"}},
		object{"type": "object", "properties": object{"id": object{"type": "string"}}},
		object{"type": "object", "properties": object{"type": object{"const": "new"}}, "required": []any{"type"}})
}

// onMember makes a mutation of an object's member.
func onMember(edit func(random *rand.Rand, node, properties object, name string)) func(*rand.Rand, object) bool {
	return func(random *rand.Rand, node object) bool {
		properties, _ := node["properties"].(object)
		if len(properties) > 0 {
			edit(random, node, properties, pick(random, slices.Sorted(maps.Keys(properties))...))
		}
		return len(properties) > 0
	}
}

// onList makes a mutation of the list under one of the keywords.
func onList(edit func(random *rand.Rand, list []any) []any, keywords ...string) func(*rand.Rand, object) bool {
	return func(random *rand.Rand, node object) bool {
		for _, keyword := range keywords {
			if list, _ := node[keyword].([]any); len(list) > 1 {
				node[keyword] = edit(random, list)
				return true
			}
		}
		return false
	}
}

// onType makes a mutation that sets a keyword on a schema of one type, or drops it if it is there.
func onType(name, keyword string, value any) func(*rand.Rand, object) bool {
	return func(_ *rand.Rand, node object) bool {
		_, has := node[keyword]
		switch {
		case node["type"] != name || node["enum"] != nil || node["const"] != nil:
			return false
		case has:
			delete(node, keyword)
		default:
			node[keyword] = value
		}
		return true
	}
}

func setRequired(node object, name string, isRequired func(was bool) bool) {
	required, _ := node["required"].([]any)
	was := slices.Contains(required, any(name))
	required = slices.DeleteFunc(required, func(other any) bool { return other == name })
	if isRequired(was) {
		required = append(required, name)
	}
	node["required"] = append([]any{}, required...)
}

func insert(random *rand.Rand, list []any, item any) []any {
	return slices.Insert(list, random.IntN(len(list)+1), item)
}

type mutation struct {
	name string
	// apply reports whether it applied to the node.
	apply func(*rand.Rand, object) bool
}

var mutations = []mutation{
	{"add a member", onMember(func(random *rand.Rand, _, properties object, sibling string) {
		properties[pick(random, "aaa", "raw", "extra", "_"+sibling)] = newSchema(random)
	})},
	{"copy a member", onMember(func(_ *rand.Rand, _, properties object, sibling string) {
		properties["aaa"] = properties[sibling]
	})},
	{"add a required member", onMember(func(_ *rand.Rand, node, properties object, _ string) {
		properties["aaa"] = object{"type": "string", "minLength": 1}
		setRequired(node, "aaa", func(bool) bool { return true })
	})},
	{"add a member beside others", func(_ *rand.Rand, node object) bool {
		properties, _ := node["properties"].(object)
		if properties == nil || node["additionalProperties"] == nil || node["additionalProperties"] == false {
			return false
		}
		properties["another"] = node["additionalProperties"]
		return true
	}},
	{"remove a member", onMember(func(_ *rand.Rand, node, properties object, name string) {
		delete(properties, name)
		setRequired(node, name, func(bool) bool { return false })
	})},
	{"require a member, or stop", onMember(func(_ *rand.Rand, node, _ object, name string) {
		setRequired(node, name, func(was bool) bool { return !was })
	})},
	{"retype a member", onMember(func(random *rand.Rand, _, properties object, name string) {
		properties[name] = newSchema(random)
	})},
	{"make a member nullable", onMember(func(random *rand.Rand, _, properties object, name string) {
		nullable := object{"anyOf": []any{properties[name], object{"type": "null"}}}
		if old, _ := properties[name].(object); old["default"] == nil && random.IntN(2) == 0 {
			nullable["default"] = nil
		}
		properties[name] = nullable
	})},
	{"make a member a union", onMember(func(random *rand.Rand, _, properties object, name string) {
		other := pick(random, properties[name], any(newSchema(random)))
		properties[name] = object{"anyOf": insert(random, []any{properties[name]}, other)}
	})},
	{"add a value", onList(func(random *rand.Rand, list []any) []any { return insert(random, list, "aaa") }, "enum")},
	{"add a variant", onList(func(random *rand.Rand, list []any) []any {
		return insert(random, list, newSchema(random))
	}, "anyOf", "oneOf")},
	{"add an integer variant", onList(func(random *rand.Rand, list []any) []any {
		return insert(random, list, object{"type": "integer"})
	}, "anyOf")},
	{"remove a value or variant", onList(func(_ *rand.Rand, list []any) []any { return list[1:] }, "enum", "anyOf", "oneOf")},
	{"reorder", onList(func(_ *rand.Rand, list []any) []any {
		slices.Reverse(list)
		return list
	}, "enum", "anyOf", "oneOf")},
	{"limit a string, or stop", onType("string", "minLength", 40)},
	{"limit a list, or stop", onType("array", "minItems", 1)},
	{"make a date-time, or stop", onType("string", "format", "date-time")},
	{"allow other members, or stop", onType("object", "additionalProperties", true)},
	{"describe, or stop", onType("string", "description", "New.")},
	{"give a title, or stop", onType("object", "title", "NewOutput")},
}
