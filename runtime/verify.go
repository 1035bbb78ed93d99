package runtime

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/drift"
)

// A DriftError reports that a server's tools no longer suit a client.
type DriftError struct {
	// Changes holds one line for each, such as `tool "search": input.query: removed`.
	Changes []string
}

const notListed = "not listed"

// Error lists the first few changes, and what to do.
func (e *DriftError) Error() string {
	const shown = 10
	list := strings.Join(e.Changes[:min(len(e.Changes), shown)], "; ")
	if more := len(e.Changes) - shown; more > 0 {
		list += fmt.Sprintf("; and %d more", more)
	}
	remedy := "generate the client again"
	if strings.Contains(list, notListed) {
		remedy += ", or add the roots, sampling or elicitation handler without which a server may hide a tool"
	}
	return "the server no longer suits this client: " + list + "; " + remedy
}

// Verify lists the tools of the server behind c, and returns a [*DriftError] if a client generated
// from builtFor could send a call that is now invalid, or get a result that it cannot read. A
// generated client's Verify method calls it. With no server behind c, as for a fake, it returns nil.
//
// It passes changes that would show only in a regenerated client, such as a required input that
// has become optional; "mcpgen check" reports those too.
func Verify(ctx context.Context, c Caller, builtFor []Tool) error {
	session := SessionOf(c)
	if session == nil {
		return nil
	}
	offered := map[string][]Tool{}
	for tool, err := range session.Tools(ctx) {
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
		return &DriftError{Changes: changes}
	}
	return nil
}

// harmfulChanges compares a tool with those listed under its name. Some servers
// list several, and then one that suits the client is enough.
func harmfulChanges(was Tool, listed []Tool) []string {
	changes := []string{fmt.Sprintf("tool %q: %s", was.Name, notListed)}
	for _, is := range listed {
		changes = nil
		for _, f := range slices.Concat(drift.Input(was.InputSchema, is.InputSchema), drift.Output(was.OutputSchema, is.OutputSchema)) {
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
