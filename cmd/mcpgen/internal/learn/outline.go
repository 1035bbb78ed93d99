package learn

import (
	"cmp"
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

// Outline lists every position that a tool's schema describes, and so every key that it stores.
func (o *Outputs) Outline(tool string) []Line {
	root := o.tools[tool]
	if root == nil {
		return nil
	}
	w := outliner{paths: map[*record]string{}}
	w.add(root, "", false)
	for _, name := range sortedKeys(root.defs) {
		w.add(root.defs[name], defsPrefix+name, false)
	}
	return w.lines
}

type outliner struct {
	lines []Line
	paths map[*record]string // where each was listed
}

func (w *outliner) add(n *node, path string, optional bool) {
	line := Line{Path: path, Type: n.describe()}
	if path == "" || path[0] == '[' {
		line.Path = "." + path
	}
	r := n.record
	earlier, isListed := w.paths[r]
	switch {
	case isListed:
		line.Type = strings.Replace(line.Type, "object", "same as "+earlier, 1)
	case r != nil && r.extra != nil && len(r.members) == 0:
		line.Type = strings.Replace(line.Type, "object", "map", 1)
	case r != nil && r.name != "":
		line.Type = strings.Replace(line.Type, "object", r.name, 1)
	}
	if optional {
		line.Type += ", optional"
	}
	w.lines = append(w.lines, line)

	if r != nil && !isListed {
		w.paths[r] = line.Path
		for _, name := range sortedKeys(r.members) {
			w.add(r.members[name], path+"."+name, !slices.Contains(r.always, name))
		}
		if r.extra != nil {
			w.add(r.extra, path+".*", false)
		} else if r.isOpen() {
			w.add(&node{}, path+".*", false)
		}
	}
	if n.items != nil {
		w.add(n.items, path+"[]", false)
	}
}

// describe names the JSON types that n allows.
func (n *node) describe() string {
	switch {
	case n.ref != "":
		return "same as " + n.ref
	case n.verbatim != nil:
		return "as you wrote it"
	case n.format == dateTimeFormat:
		return strings.Replace(strings.Join(n.types, " or "), "string", dateTimeFormat, 1)
	default:
		return cmp.Or(strings.Join(n.types, " or "), "any")
	}
}
