// Package introspect holds the [Catalog], everything that an MCP server offers. It fetches one from
// a server, reads and writes it as catalog.json, and compares two.
package introspect

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
	"github.com/mcpgen/mcpgen/runtime"
)

// maxEntries bounds the tools, resources, templates and prompts of one catalogue together.
const maxEntries = 100_000

var errTooManyEntries = fmt.Errorf(
	"the catalogue is past the limit of %d entries; have the server list fewer", maxEntries)

// A Catalog is what a server offers, as the protocol's own objects. Schemas stay raw JSON, with
// their members in the server's order.
type Catalog struct {
	ServerInfo runtime.Implementation `json:"serverInfo"`
	// Instructions is the server's advice on how to use it.
	Instructions string `json:"instructions,omitempty"`
	// ProtocolVersion is the revision that the listings were read on. It is empty unless the server
	// describes its outputs otherwise on another revision.
	ProtocolVersion string `json:"protocolVersion,omitempty"`

	Tools             []runtime.Tool             `json:"tools"`
	Resources         []runtime.Resource         `json:"resources"`
	ResourceTemplates []runtime.ResourceTemplate `json:"resourceTemplates"`
	Prompts           []runtime.Prompt           `json:"prompts"`

	// Warnings describes what [Fetch] or [Parse] left out. It is not saved.
	Warnings []string `json:"-"`
}

// Marshal returns the catalogue as catalog.json holds it. The bytes do not depend on the order of
// the listings, nor on how the server spaced or escaped its JSON.
func (c *Catalog) Marshal() ([]byte, error) {
	return jsonfile.Encode(c.Sorted())
}

// Sorted returns a copy with each listing in order of name or URI, and without exact repeats. Of
// entries that share a name, the one whose JSON sorts first comes first.
func (c *Catalog) Sorted() *Catalog {
	s := *c
	s.Tools = sortedBy(c.Tools, toolKey)
	s.Resources = sortedBy(c.Resources, resourceKey)
	s.ResourceTemplates = sortedBy(c.ResourceTemplates, templateKey)
	s.Prompts = sortedBy(c.Prompts, promptKey)
	return &s
}

func toolKey(t runtime.Tool) string                 { return t.Name }
func resourceKey(r runtime.Resource) string         { return r.URI }
func templateKey(t runtime.ResourceTemplate) string { return t.URITemplate }
func promptKey(p runtime.Prompt) string             { return p.Name }

func sortedBy[T any](entries []T, key func(T) string) []T {
	compare := func(a, b T) int {
		if order := cmp.Compare(key(a), key(b)); order != 0 {
			return order
		}
		// An entry that cannot be encoded fails in Marshal.
		first, _ := jsonfile.Encode(a)
		second, _ := jsonfile.Encode(b)
		return bytes.Compare(first, second)
	}
	sorted := append([]T{}, entries...)
	slices.SortFunc(sorted, compare)
	return slices.CompactFunc(sorted, func(a, b T) bool { return compare(a, b) == 0 })
}
