package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/nearest"
	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

// checkArguments refuses arguments that break the tool's schema, or that look mistyped. Most schemas
// allow any other member, so a server would ignore "dryrun", and run in earnest.
func checkArguments(tool runtime.Tool, arguments json.RawMessage) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(arguments, &given); err != nil {
		return err
	}
	known := argumentNames(tool)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		isMeant := func(other string) bool { return given[other] == nil && nearest.IsSlip(name, other) }
		meant := slices.IndexFunc(known, isMeant)
		if meant >= 0 && !slices.Contains(known, name) {
			return fmt.Errorf("tool %q has no argument %q, but has %q", tool.Name, name, known[meant])
		}
	}
	return validate.Arguments(tool, arguments)
}

// argumentNames returns the names of all the tool's arguments, or nil if it takes others too.
func argumentNames(tool runtime.Tool) []string {
	doc, err := schema.Parse(tool.InputSchema)
	if err != nil {
		return nil
	}
	var names []string
	for _, form := range doc.Root().Shape().Forms {
		if form.Extra != nil {
			return nil
		}
		for _, member := range form.Members {
			names = append(names, member.Name)
		}
	}
	return names
}
