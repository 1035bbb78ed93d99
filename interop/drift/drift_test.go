// Package drift holds the classes that check gives against real generator
// output, on seeded mutations of the corpus.
package drift

import (
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpgen/mcpgen/internal/drift/drifttest"
	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

var seed = flag.Uint64("seed", 1, "seed of the mutations")

func corpus(t *testing.T) (names []string, catalogs []*introspect.Catalog) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(referee.Shared(t, "corpus"), "*.json"))
	referee.Check(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		referee.Check(t, err)
		catalog, err := introspect.Parse(data)
		referee.Check(t, err)
		names, catalogs = append(names, filepath.Base(path)), append(catalogs, catalog)
	}
	return names, catalogs
}

// rewrite decodes a schema, lets edit change it, and encodes it with its keys sorted.
func rewrite(t *testing.T, schema json.RawMessage, edit func(root object)) json.RawMessage {
	t.Helper()
	var root object
	if codec.Unmarshal(schema, &root) != nil || root == nil {
		return schema
	}
	edit(root)
	text, err := json.Marshal(root)
	referee.Check(t, err)
	return text
}

func TestRespellingIsNoDrift(t *testing.T) {
	names, catalogs := corpus(t)
	for i, before := range catalogs {
		after := *before
		after.Tools = nil
		for _, tool := range before.Tools {
			mark := func(root object) { root["$comment"] = "respelled" }
			tool.InputSchema, tool.OutputSchema = rewrite(t, tool.InputSchema, mark), rewrite(t, tool.OutputSchema, mark)
			after.Tools = append(after.Tools, tool)
		}
		if len(slices.CompactFunc(slices.Clone(before.Tools), func(a, b runtime.Tool) bool { return a.Name == b.Name })) < len(before.Tools) {
			continue // which of two tools of one name counts depends on their spelling
		}
		if changes := introspect.Compare(before, &after); len(changes) > 0 {
			t.Errorf("%s: %v", names[i], changes)
		}
	}
}

func TestEverySchemaCompilesForValidation(t *testing.T) {
	names, catalogs := corpus(t)
	for i, catalog := range catalogs {
		for _, tool := range catalog.Tools {
			for _, err := range []error{validate.Arguments(tool, nil), validate.Result(tool, runtime.TextResult("{}"))} {
				if _, mismatch := err.(*validate.Error); err != nil && !mismatch { //nolint:errorlint // It is never wrapped here.
					t.Errorf("%s: %v", names[i], err)
				}
			}
		}
	}
}

// TestHarmlessMutationsCompile mutates the largest tools of each catalogue, keeps
// the mutations that are not classed breaking, and compiles the old callers.
func TestHarmlessMutationsCompile(t *testing.T) {
	const toolsEach, triesEach = 3, 12
	random := rand.New(rand.NewPCG(*seed, 0))
	names, catalogs := corpus(t)
	var upgrades []drifttest.Upgrade
	kept := 0
	for _, catalog := range catalogs {
		tools := slices.CompactFunc(slices.Clone(catalog.Tools), func(a, b runtime.Tool) bool { return a.Name == b.Name })
		size := func(tool runtime.Tool) int { return len(tool.InputSchema) + len(tool.OutputSchema) }
		slices.SortStableFunc(tools, func(a, b runtime.Tool) int { return size(b) - size(a) })
		tools = tools[:min(len(tools), toolsEach)]
		upgrade := drifttest.Upgrade{Before: &introspect.Catalog{Tools: tools}, After: &introspect.Catalog{Tools: slices.Clone(tools)}}
		for try := range len(tools) * triesEach {
			trial := &introspect.Catalog{Tools: slices.Clone(upgrade.After.Tools)}
			tool := &trial.Tools[try%len(tools)]
			schema := &tool.InputSchema
			if tool.OutputSchema != nil && random.IntN(2) == 0 {
				schema = &tool.OutputSchema
			}
			*schema = rewrite(t, *schema, func(root object) { mutate(random, root) })
			if changes := introspect.Compare(upgrade.Before, trial); len(changes) == 0 || changes[0].Class != introspect.Breaking {
				upgrade.After = trial
				kept++
			}
		}
		upgrades = append(upgrades, upgrade)
	}
	t.Logf("kept %d mutations of %d catalogues", kept, len(upgrades))
	for i, outcome := range drifttest.Compile(t, upgrades) {
		if (outcome.Complaints != "") != (outcome.Losses != nil) {
			t.Errorf("%s: the exports lost are %v, but the compiler says %q", names[i], outcome.Losses, outcome.Complaints)
		}
		// A shared type that splits is beyond a comparison of schemas. A name that goes is not.
		for _, loss := range outcome.Losses {
			if loss.Now == "" {
				t.Errorf("%s: %s is gone, though the changes are %q", names[i], loss.Name, introspect.Compare(upgrades[i].Before, upgrades[i].After))
			}
			t.Logf("%s: only the exports show %v", names[i], loss)
		}
	}
}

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

// mutate makes one change, harmless or not, to a random part of a schema.
func mutate(random *rand.Rand, root object) {
	nodes := subschemas(root)
	for range 100 {
		if mutations[random.IntN(len(mutations))](random, nodes[random.IntN(len(nodes))]) {
			return
		}
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func newSchema(random *rand.Rand) object {
	return pick(random,
		object{"type": "string"}, object{"type": "integer"}, object{"type": "null"}, object{"enum": []any{"new"}},
		object{"type": "array", "items": object{"type": "boolean"}},
		object{"type": "object", "properties": object{"id": object{"type": "string"}}},
		object{"type": "object", "properties": object{"type": object{"const": "new"}}, "required": []any{"type"}})
}

func anyProperty(random *rand.Rand, node object) (properties object, name string) {
	if properties, _ = node["properties"].(object); len(properties) == 0 {
		return nil, ""
	}
	return properties, pick(random, slices.Sorted(maps.Keys(properties))...)
}

// A mutation reports whether it applied to the node.
var mutations = []func(*rand.Rand, object) bool{
	func(random *rand.Rand, node object) bool { // add a member, perhaps with a name close to a sibling's
		properties, sibling := anyProperty(random, node)
		if properties != nil {
			properties[pick(random, "aaa", "raw", "extra", "_"+sibling, sibling+"s")] = newSchema(random)
		}
		return properties != nil
	},
	func(random *rand.Rand, node object) bool { // add a member that copies a sibling
		properties, sibling := anyProperty(random, node)
		if properties != nil {
			properties["aaa"] = properties[sibling]
		}
		return properties != nil
	},
	func(random *rand.Rand, node object) bool { // make a member required, or optional
		properties, name := anyProperty(random, node)
		required, _ := node["required"].([]any)
		if i := slices.Index(required, any(name)); i >= 0 {
			node["required"] = slices.Delete(required, i, i+1)
		} else if properties != nil {
			node["required"] = append(required, name)
		}
		return properties != nil
	},
	func(random *rand.Rand, node object) bool { // add or remove a value or a variant
		keyword := pick(random, "enum", "anyOf", "oneOf")
		list, has := node[keyword].([]any)
		switch {
		case len(list) > 1 && random.IntN(3) == 0:
			node[keyword] = list[1:]
		case has && keyword == "enum":
			node[keyword] = append([]any{"aaa"}, list...)
		case has:
			node[keyword] = append([]any{newSchema(random)}, list...)
		}
		return has
	},
	func(random *rand.Rand, node object) bool { // set or drop a keyword
		keyword := pick(random, "nullable", "default", "title", "format", "additionalProperties", "minItems", "const", "type")
		if _, has := node[keyword]; has {
			delete(node, keyword)
			return true
		}
		node[keyword] = object{
			"nullable": true, "default": nil, "title": "NewOutput", "format": "date-time", "minItems": 1,
			"additionalProperties": random.IntN(2) == 0, "const": "new", "type": "string",
		}[keyword]
		return true
	},
}
