// Package judge says what a change to a catalogue means for the callers of a generated client.
//
// It asks two witnesses. Package drift reads the schemas, and knows whether calls and results stay
// valid. The generator makes the client for both catalogues, with the user's settings, and package
// goapi lists what the second takes away. A change is breaking if either of them says so.
//
// For example, "query" stops being required. Drift reports that at input.query, and finds every call
// still valid. The generator turns SearchParams.Query from string into *string. Following input.query
// through the old client leads to that very field, so the two make one breaking line. Had the user
// bound query to a pointer, no Go type would change, and the line would stay additive.
package judge

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/drift"
	"github.com/mcpgen/mcpgen/internal/drift/listing"
	"github.com/mcpgen/mcpgen/internal/jsonfile"
	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

// Compare lists the changes from the client that in generates to the one for the next catalogue,
// breaking ones first. Tools that the filters leave out, and new resources, are no change.
func Compare(in codegen.Input, next *introspect.Catalog) []introspect.Change {
	before, after := included(in.Config, in.Catalog, next)
	if sameListings(before, after) {
		return nil
	}
	found := slices.Concat(
		listing.Tools(withLearned(in, before.Tools, after.Tools), after.Tools),
		listing.Templates(before.ResourceTemplates, after.ResourceTemplates),
		listing.Prompts(before.Prompts, after.Prompts),
	)
	// The filters are applied already, and one that no longer matches would be an error. The fake
	// only mirrors the client.
	in.Config.Include, in.Config.Exclude, in.Config.Fake = nil, nil, false
	was, err := generate(in, before)
	if err != nil {
		// The settings are newer than the catalogue, so there is no old client to compare with.
		return introspect.Compare(before, after)
	}
	is, err := generate(in, after)
	if err != nil {
		failure := introspect.Change{
			Class: introspect.Breaking, Kind: "package", Name: in.Config.Package,
			What: "no longer generates: " + plaintext.Line(err.Error()),
		}
		return append([]introspect.Change{failure}, introspect.Compare(before, after)...)
	}
	changes := weigh(found, was, is)
	slices.SortStableFunc(changes, func(a, b introspect.Change) int { return cmp.Compare(b.Class, a.Class) })
	return changes
}

// included returns both catalogues with only the tools that the client has or will have. A tool that
// the client has stays in the second, to be compared, even if it is no longer read-only.
func included(config codegen.Config, before, after *introspect.Catalog) (_, _ *introspect.Catalog) {
	before, after = before.Sorted(), after.Sorted()
	inClient := map[string]bool{}
	before.Tools = slices.DeleteFunc(before.Tools, func(t runtime.Tool) bool { return !config.Keeps(t) })
	for _, tool := range before.Tools {
		inClient[tool.Name] = true
	}
	after.Tools = slices.DeleteFunc(after.Tools, func(t runtime.Tool) bool {
		return !inClient[t.Name] && !config.Keeps(t)
	})
	return before, after
}

func sameListings(a, b *introspect.Catalog) bool {
	encode := func(c *introspect.Catalog) []byte {
		text, _ := jsonfile.Encode([]any{c.Tools, c.Resources, c.ResourceTemplates, c.Prompts})
		return text
	}
	text := encode(a)
	return text != nil && bytes.Equal(text, encode(b))
}

// withLearned gives a tool its learned schema where the server now declares one in its place, since
// that is what the client has been reading.
func withLearned(in codegen.Input, before, after []runtime.Tool) []runtime.Tool {
	isNowDeclared := map[string]bool{}
	for _, tool := range after {
		isNowDeclared[tool.Name] = in.Outputs[tool.Name] != nil && !codegen.Learnable(tool, codegen.Operation{})
	}
	before = slices.Clone(before)
	for i, tool := range before {
		if isNowDeclared[tool.Name] && codegen.Learnable(tool, codegen.Operation{}) {
			before[i].OutputSchema = in.Outputs[tool.Name]
		}
	}
	return before
}

// weigh joins what drift found with what the old client loses.
func weigh(found []listing.Change, was, is *client) []introspect.Change {
	losses := was.lossesTo(is)
	explained := make([]string, len(found))
	for i, f := range found {
		if f.Structural {
			explained[i] = losses.explain(f, changeOfStructure)
		}
	}
	for i, f := range found {
		if !f.Structural && f.Class >= drift.Additive {
			explained[i] = losses.explain(f, otherChange)
		}
	}

	var changes []introspect.Change
	for i, f := range found {
		change := introspect.Change{Kind: f.Kind, Name: f.Name, Path: f.Path, What: f.What}
		switch {
		case explained[i] != "", was.movesValues(f):
			change.Class = introspect.Breaking
		case f.What == drift.NumberToInteger && was.holdsIntegers(f):
			change.Class = introspect.Additive
		default:
			change.Class = introspect.Class(f.Class)
		}
		speaksForItself := f.What == listing.Removed || f.What == drift.AddedRequired
		if explained[i] != "" && !speaksForItself {
			change.What += "; " + explained[i]
		}
		if change.Class != introspect.Class(drift.None) {
			changes = append(changes, change)
		}
	}
	return append(changes, was.describe(losses.unexplained(), found)...)
}
