package project

import (
	"fmt"
	"reflect"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/goapi"
	"github.com/mcpgen/mcpgen/introspect"
)

// Drift lists the changes between two catalogues that reach the client which config generates,
// breaking ones first.
func (f *Folder) Drift(config codegen.Config, before, after *introspect.Catalog) []introspect.Change {
	was, is := f.asSeen(config, before, after), f.asSeen(config, after, before)
	changes := introspect.Compare(was, is)
	if len(changes) > 0 && changes[0].Class == introspect.Breaking || len(changes) == 0 && reflect.DeepEqual(was.Tools, is.Tools) {
		return changes
	}
	return append(f.goChanges(config, was, is), changes...)
}

// asSeen returns a catalogue without the tools that the filters leave out, and with a learned schema
// where the other catalogue has a declared one in its place.
func (f *Folder) asSeen(config codegen.Config, catalog, other *introspect.Catalog) *introspect.Catalog {
	declared := map[string]bool{}
	for _, tool := range other.Tools {
		declared[tool.Name] = f.Outputs[tool.Name] != nil && !learn.Applies(tool)
	}
	seen := *catalog
	seen.Tools = nil
	for _, tool := range catalog.Tools {
		if declared[tool.Name] && learn.Applies(tool) {
			tool.OutputSchema = f.Outputs[tool.Name]
		}
		if config.Includes(tool.Name) {
			seen.Tools = append(seen.Tools, tool)
		}
	}
	return &seen
}

// goChanges finds the breaks that no single schema shows, by generating both clients. When a type
// that two tools share grows in one of them, that tool gets a type of its own.
func (f *Folder) goChanges(config codegen.Config, before, after *introspect.Catalog) []introspect.Change {
	config.Include, config.Exclude = nil, nil // already applied, and one that matches nothing would fail
	exports := func(catalog introspect.Catalog) (goapi.API, error) {
		catalog.Resources = before.Resources // they are not drift
		output, err := codegen.Generate(codegen.Input{Catalog: &catalog, Config: config, Lock: f.lock, Outputs: f.Outputs})
		if err != nil {
			return nil, err
		}
		return goapi.Read(output.Files)
	}
	was, err := exports(*before)
	if err != nil {
		return nil // the settings are newer than the catalogue, so there was no such client
	}
	is, err := exports(*after)
	if err != nil {
		return []introspect.Change{{Class: introspect.Breaking, Kind: "package", Name: config.Package, What: "no longer generates: " + err.Error()}}
	}
	var changes []introspect.Change
	for _, loss := range was.Losses(is) {
		change := introspect.Change{Class: introspect.Breaking, Kind: "Go name", Name: loss.Name, What: "removed"}
		if loss.Now != "" {
			change.What = fmt.Sprintf("type changed from %s to %s", loss.Was, loss.Now)
		}
		changes = append(changes, change)
	}
	return changes
}
