package typed

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/internal/drift"
	"github.com/mcpgen/mcpgen/runtime"
)

// Verify lists the tools of the server behind c, and returns a [*runtime.DriftError] if a client generated
// from builtFor could send a call that is now invalid, or get a result that it cannot read. A
// generated client's Verify method calls it. A fake passes unchecked.
//
// It passes changes that would show only in a regenerated client, such as a required input that
// has become optional; "mcpgen check" reports those too.
func Verify(ctx context.Context, c runtime.Caller, builtFor []runtime.Tool) error {
	lister := runtime.ListerOf(c)
	if lister == nil {
		return fmt.Errorf("verifying the client: %w", runtime.ErrCannotList)
	}
	if _, isFake := lister.(fake); isFake {
		return nil
	}
	offered := map[string][]runtime.Tool{}
	for tool, err := range lister.Tools(ctx) {
		if err != nil {
			return fmt.Errorf("verifying the client: %w", err)
		}
		offered[tool.Name] = append(offered[tool.Name], tool)
	}
	var changes []string
	for _, was := range builtFor {
		changes = append(changes, harmfulChanges(was, offered[was.Name])...)
	}
	if changes != nil {
		return &runtime.DriftError{Changes: changes}
	}
	return nil
}

// harmfulChanges compares a tool with those listed under its name. Some servers
// list several, and then one that suits the client is enough.
func harmfulChanges(was runtime.Tool, listed []runtime.Tool) []string {
	changes := []string{fmt.Sprintf("tool %q: not listed", was.Name)}
	for _, is := range listed {
		changes = nil
		inInput := drift.Input(was.InputSchema, is.InputSchema)
		inOutput := drift.Output(was.OutputSchema, is.OutputSchema)
		for _, f := range slices.Concat(inInput, inOutput) {
			if f.Harmful {
				changes = append(changes, fmt.Sprintf("tool %q: %s: %s", was.Name, f.Path, f.What))
			}
		}
		if changes == nil {
			break
		}
	}
	return changes
}
