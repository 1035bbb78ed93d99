package corpus

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/interop/internal/sample"
)

// A group is a schema of the JSON Schema test suite, with its instances.
type group struct {
	Description string
	Schema      json.RawMessage
	Tests       []struct {
		Description string
		Data        json.RawMessage
		Valid       bool
	}
}

// TestSchemaSuite makes each file of the suite a catalogue, and each of its
// schemas the one property of a tool's input and output.
func TestSchemaSuite(t *testing.T) {
	catalogs, groups := map[string][]byte{}, map[string][]group{}
	for file, data := range readFolder(t, "json-schema-tests") {
		var list []group
		referee.Check(t, json.Unmarshal(data, &list))
		tools := make([]object, len(list))
		for i, g := range list {
			schema := asProperty(t, g.Schema)
			tools[i] = object{"name": fmt.Sprint("group", i), "inputSchema": schema, "outputSchema": schema}
		}
		catalogs[file], groups[file] = marshal(t, object{"tools": tools}), list
	}
	subjects := generateAll(t, catalogs)

	var trials []*trial
	var keys []string
	for _, s := range subjects {
		for i, g := range groups[s.name] {
			schema, err := sample.Compile(asProperty(t, g.Schema))
			if err != nil {
				schema = nil // It refers to another document. With no schema, nothing may be dropped.
			}
			for j, test := range g.Tests {
				if !test.Valid {
					continue
				}
				value, err := sample.Decode(test.Data)
				referee.Check(t, err)
				for _, dir := range []sample.Direction{sample.Input, sample.Output} {
					trials = append(trials, &trial{subject: s, tool: fmt.Sprint("group", i), dir: dir, schema: schema, value: object{"value": value}})
					keys = append(keys, fmt.Sprintf("%s/%d/%d", s.name, i, j))
				}
			}
		}
	}
	drive(t, writeModule(t, subjects), trials)

	isException, excepted := excuser(t, suiteExceptions), map[string]bool{}
	for i, tr := range trials {
		switch err := tr.loss(); {
		case err == nil:
		case isException(keys[i]):
			excepted[keys[i]] = true
		default:
			t.Errorf("%s, as %s: %v\nvalue: %s", keys[i], schemaKey(tr.dir), err, marshal(t, tr.value))
		}
	}
	t.Logf("%d valid instances, of which %d are exceptions", len(trials)/2, len(excepted))
}

// asProperty returns an object schema whose required member "value" has the given schema.
func asProperty(t *testing.T, raw []byte) object {
	t.Helper()
	schema, err := sample.Decode(raw)
	referee.Check(t, err)
	if root, ok := schema.(object); ok {
		delete(root, "$schema")
	}
	rebase(schema)
	return object{"type": "object", "properties": object{"value": schema}, "required": []any{"value"}}
}

// rebase makes pointers from the schema's root start at its new place. Those
// under an $id are relative to it, and stay.
func rebase(v any) {
	switch v := v.(type) {
	case object:
		if _, ok := v["$id"].(string); ok {
			return
		}
		for key, member := range v {
			ref, _ := member.(string)
			switch {
			case (key == "$ref" || key == "$dynamicRef") && (ref == "#" || strings.HasPrefix(ref, "#/")):
				v[key] = "#/properties/value" + ref[1:]
			case key != "enum" && key != "const":
				rebase(member)
			}
		}
	case []any:
		for _, item := range v {
			rebase(item)
		}
	}
}
