package corpus

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/interop/internal/sample"
)

const inventedCatalogs, toolsPerInventedCatalog = 40, 4

// TestInventedSchemas stands for the servers that the corpus lacks: it nests
// and combines sound schemas at random.
func TestInventedSchemas(t *testing.T) {
	catalogs := map[string][]byte{}
	for i := range uint64(inventedCatalogs) {
		in := inventor{rand.New(rand.NewPCG(*seedOffset, i))}
		tools := make([]object, toolsPerInventedCatalog)
		for j := range tools {
			tools[j] = object{"name": fmt.Sprint("tool", j), "inputSchema": in.root(), "outputSchema": in.root()}
		}
		catalogs[fmt.Sprint("invented", i)] = marshal(t, object{"tools": tools})
	}
	subjects := generateAll(t, catalogs)
	var trials []*trial
	for _, s := range subjects {
		for _, d := range s.out.Diagnostics {
			t.Errorf("%s: %v", s.name, d)
		}
		for _, tool := range s.in.Catalog.Tools {
			for i, raw := range [][]byte{tool.InputSchema, tool.OutputSchema} {
				doc, err := sample.Decode(raw)
				referee.Check(t, err)
				// The branches of a oneOf may overlap, so some parts cannot be reached.
				drawn, _, err := trial{subject: s, tool: tool.Name, dir: i == 1}.draw(doc)
				referee.Check(t, err)
				trials = append(trials, drawn...)
			}
		}
	}
	t.Logf("%d values", len(trials))
	drive(t, writeModule(t, subjects), trials)
	checkRoundTrips(t, trials)
}

type inventor struct{ *rand.Rand }

func choose[T any](in inventor, options ...T) T { return options[in.IntN(len(options))] }

func (in inventor) root() object {
	root := in.object(3)
	root["$defs"] = object{"Leaf": in.scalar(), "Node": in.object(2)}
	return root
}

func (in inventor) scalar() object {
	return choose(in,
		object{"type": "string"}, object{"type": "integer"}, object{"type": "number"}, object{"type": "boolean"},
		object{"type": "string", "format": "date-time"}, object{"type": "string", "contentEncoding": "base64"},
		object{"type": "string", "enum": []any{"", "on", "ON", "-"}}, object{"type": "integer", "enum": []any{-1, 0, 1}},
		object{"enum": []any{"auto", 0, false, nil}}, object{"const": choose[any](in, "v1", 2, true)},
		object{"type": []any{"string", "integer"}}, object{"type": []any{"boolean", "null"}},
		object{"type": "integer", "default": 7}, object{"type": "object"}, object{"type": "array"}, object{},
	)
}

func (in inventor) object(depth int) object {
	properties, required := object{}, []string{}
	for range 1 + in.IntN(3) {
		properties[choose(in, "a", "b", "c", "A", "a_b", "a-b", "raw", "extra", "a,b", "-", "名")] = in.schema(depth - 1)
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if in.IntN(2) == 0 && properties[name].(object)["$ref"] == nil {
			required = append(required, name)
		}
	}
	s := object{"type": "object", "properties": properties, "required": required}
	switch in.IntN(12) {
	case 0:
		s["additionalProperties"] = in.schema(depth - 1)
	case 1:
		s["patternProperties"] = object{"^x-": in.schema(depth - 1)}
	case 2:
		s["additionalProperties"] = true
	}
	return s
}

func (in inventor) several(one func(i int) any) []any {
	list := make([]any, 2+in.IntN(2))
	for i := range list {
		list[i] = one(i)
	}
	return list
}

// with returns an object schema with one member, whose name no other schema uses.
func (in inventor) with(name string, depth int) object {
	return object{"type": "object", "properties": object{name: in.schema(depth - 1)}, "required": []string{name}[:in.IntN(2)]}
}

func (in inventor) schema(depth int) object {
	if depth <= 0 {
		return in.scalar()
	}
	sub := func(int) any { return in.schema(depth - 1) }
	switch in.IntN(14) {
	case 0, 1:
		return in.object(depth)
	case 2:
		return object{"type": "array", "items": sub(0)}
	case 3:
		return object{"type": "object", "additionalProperties": sub(0)}
	case 4:
		return object{"anyOf": []any{sub(0), object{"type": "null"}}}
	case 5, 6:
		return object{choose(in, "anyOf", "oneOf"): in.several(sub)}
	case 7:
		return object{"oneOf": in.several(func(i int) any {
			variant := in.object(depth)
			variant["properties"].(object)["kind"] = object{"const": fmt.Sprint("k", i)}
			variant["required"] = append(variant["required"].([]string), "kind")
			return variant
		})}
	case 8:
		return object{"allOf": in.several(func(i int) any { return in.with(fmt.Sprint("part", i), depth) })}
	case 9:
		return object{"type": "array", "prefixItems": in.several(sub), "minItems": in.IntN(3), "items": choose(in, any(false), sub(0))}
	case 10:
		s := in.with("base", depth)
		s["anyOf"] = in.several(func(i int) any { return in.with(fmt.Sprint("option", i), depth) })
		return s
	case 11:
		s := in.with("base", depth)
		s["if"], s["then"], s["else"] = object{"required": []string{"base"}}, in.with("yes", depth), in.with("no", depth)
		return s
	case 12:
		return object{"$ref": choose(in, "#/$defs/Leaf", "#/$defs/Node", "#")}
	default:
		return in.scalar()
	}
}
