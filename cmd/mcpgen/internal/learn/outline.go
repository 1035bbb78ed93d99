package learn

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Line is one position of a schema, for a person to review.
type Line struct {
	// Path is in the style of jq: .items[].name. A * stands for any key of a map.
	Path string
	// Type says what lies there.
	Type string
}

// Outline lists every position that schema describes, and so every key that
// it stores.
func Outline(schema json.RawMessage) ([]Line, error) {
	var root object
	if err := decode(schema, &root); err != nil {
		return nil, err
	}
	o := outliner{paths: map[string]string{}}
	o.add(place{schema: root, pointer: "#"}, "")
	definitions, _ := root["$defs"].(object)
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		p := place{schema: root, pointer: "#"}.child("$defs").child(name)
		o.add(p, p.pointer)
	}
	return o.lines, nil
}

type outliner struct {
	lines []Line
	paths map[string]string // by pointer
}

func (o *outliner) add(p place, path string) {
	shown := path
	if path == "" || path[0] == '[' {
		shown = "." + path
	}
	o.paths[p.pointer] = shown
	properties, _ := p.schema["properties"].(object)
	_, keyed := p.schema["additionalProperties"].(object)

	kind := cmp.Or(strings.Join(typesOf(p.schema), " or "), "any")
	if ref, isRef := p.schema["$ref"].(string); isRef {
		kind = "same as " + cmp.Or(o.paths[ref], ref)
	} else if handWritten(p.schema) {
		kind = "as you wrote it"
	} else if keyed && len(properties) == 0 {
		kind = strings.Replace(kind, "object", "map", 1)
	}
	o.lines = append(o.lines, Line{Path: shown, Type: kind})

	if p.schema["items"] != nil {
		o.add(p.child("items"), path+"[]")
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		o.add(p.child("properties").child(name), path+"."+name)
	}
	if keyed {
		o.add(p.child("additionalProperties"), path+".*")
	}
}
