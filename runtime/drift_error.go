package runtime

import (
	"fmt"
	"strings"
)

// A DriftError reports that a server's tools no longer suit a client.
type DriftError struct {
	// Changes holds one line for each, such as `tool "search": input.query: removed`.
	Changes []string
}

// Error lists the first few changes, and what to do.
func (e *DriftError) Error() string {
	const shown = 10
	list := strings.Join(e.Changes[:min(len(e.Changes), shown)], "; ")
	if more := len(e.Changes) - shown; more > 0 {
		list += fmt.Sprintf("; and %d more", more)
	}
	remedy := "generate the client again"
	if strings.Contains(list, "not listed") {
		remedy += ", or add the roots, sampling or elicitation handler without which a server may hide a tool"
	}
	return "the server no longer suits this client: " + list + "; " + remedy
}
