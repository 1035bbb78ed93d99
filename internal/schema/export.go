package schema

import (
	"maps"
	"strconv"
)

// JSON returns the repaired schema as draft 2020-12, in the Go form of decoded
// JSON. Every reference in it resolves, and every pattern compiles. It
// accepts all that the served schema does, and more if that had defects.
func (d *Document) JSON() any {
	e := exporter{defs: map[string]any{}, loosened: d.loosened}
	root := e.node(d.root)
	if len(e.defs) == 0 {
		return root
	}
	return map[string]any{"$defs": e.defs, "allOf": []any{root}}
}

type exporter struct {
	defs     map[string]any
	loosened bool
}

func (e exporter) node(n *Node) any {
	if !n.referenced {
		return e.body(n)
	}
	name := strconv.Itoa(n.id)
	if _, started := e.defs[name]; !started {
		e.defs[name] = nil
		e.defs[name] = e.body(n)
	}
	return map[string]any{"$ref": "#/$defs/" + name}
}

func (e exporter) body(n *Node) any {
	if n.never {
		return false
	}
	out := map[string]any{}
	maps.Copy(out, n.Keywords)
	for keyword, value := range n.Keywords {
		switch value := value.(type) {
		case *Node:
			out[keyword] = e.node(value)
		case []*Node:
			list := make([]any, len(value))
			for i, child := range value {
				list[i] = e.node(child)
			}
			out[keyword] = list
		case map[string]*Node:
			named := make(map[string]any, len(value))
			for name, child := range value {
				named[name] = e.node(child)
			}
			out[keyword] = named
		}
	}
	if n.ref != nil {
		out["$ref"] = e.node(n.ref).(map[string]any)["$ref"]
	}
	if n.otherPatterns != nil {
		// The members that such a pattern allows would count as additional.
		delete(out, "additionalProperties")
	}
	if e.loosened {
		dropNegations(out)
	}
	return out
}

// dropNegations removes the keywords under which a subschema that accepts too
// much would make the whole reject a valid value.
func dropNegations(schema map[string]any) {
	if branches, ok := schema["oneOf"]; ok {
		parts, _ := schema["allOf"].([]any)
		schema["allOf"] = append(parts, map[string]any{"anyOf": branches})
	}
	for _, keyword := range []string{
		"oneOf", "not", "if", "then", "else", "maxContains", "unevaluatedProperties", "unevaluatedItems",
	} {
		delete(schema, keyword)
	}
}
