// Package drift holds the classes that check gives against the compiler and against round trips
// through real generated clients, on seeded mutations of the corpus.
package drift

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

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
