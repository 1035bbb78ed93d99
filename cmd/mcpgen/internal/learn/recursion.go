package learn

import "slices"

// recurs reports whether the member called key holds further objects of the
// kind that members describes, directly or in a list.
func recurs(key string, members map[string][]any) bool {
	var children []object
	for _, value := range members[key] {
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		for _, item := range list {
			switch item := item.(type) {
			case nil:
			case object:
				children = append(children, item)
			default:
				return false
			}
		}
	}
	inner := membersOf(children)
	shared := 0
	for name, values := range inner {
		if name != key && members[name] != nil {
			if a, b := firstKind(values), firstKind(members[name]); a != b && a != "null" && b != "null" {
				return false
			}
			shared++
		}
	}
	others := len(inner)
	if inner[key] != nil {
		others--
	} else if !namesRelatives(key) {
		// An owner with an id and a name is no smaller repository.
		return false
	}
	return shared > 0 && 2*shared >= max(others, len(members)-1)
}

func firstKind(values []any) string {
	for _, value := range values {
		if value != nil {
			return kindOf(value)
		}
	}
	return "null"
}

var relatives = wordSet("child children parent replies sub subtasks subfolders subdirectories subcategories subpages")

func namesRelatives(key string) bool {
	return slices.ContainsFunc(splitWords(key), func(word string) bool { return relatives[word] })
}

// referBack makes member, or its items, refer to owner, unless an earlier
// sample or the user has already given it a shape.
func referBack(member, owner place, values []any) {
	if handWritten(member.schema) || member.schema["$ref"] != nil {
		return
	}
	kind := firstKind(values)
	if slices.ContainsFunc(values, func(v any) bool { return kindOf(v) != kind }) {
		return
	}
	if kind == "array" {
		member = member.child("items")
	}
	if !handWritten(member.schema) && member.schema["type"] == nil && member.schema["$ref"] == nil {
		member.schema["$ref"] = owner.pointer
	}
}
