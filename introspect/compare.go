package introspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/drift"
	"github.com/mcpgen/mcpgen/internal/drift/listing"
)

// A Class says what a [Change] means for the users of a generated client. A greater class matters more.
type Class int

const (
	// Docs changes comments alone.
	Docs = Class(drift.Docs)
	// Additive leaves callers compiling and behaving as before.
	Additive = Class(drift.Additive)
	// Breaking changes or removes a Go name, makes calls or results invalid that were valid, or makes
	// a tool less safe to call.
	Breaking = Class(drift.Breaking)
)

var classNames = map[Class]string{Docs: "docs", Additive: "additive", Breaking: "breaking"}

// String returns "docs", "additive" or "breaking".
func (c Class) String() string { return classNames[c] }

// MarshalText returns the same text as [Class.String].
func (c Class) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a class by its name.
func (c *Class) UnmarshalText(text []byte) error {
	for class, name := range classNames {
		if strings.EqualFold(name, string(text)) {
			*c = class
			return nil
		}
	}
	return fmt.Errorf("%q is not breaking, additive or docs", text)
}

// A Change is one difference between two catalogues.
type Change struct {
	Class Class `json:"class"`
	// Kind is "tool", "template" or "prompt". The check command adds "resource", "Go name" and "package".
	Kind string `json:"kind"`
	// Name is the tool's or prompt's name, or the URI template.
	Name string `json:"name"`
	// Operation is the value of the tool's selector, if the change is to that operation alone.
	Operation string `json:"operation,omitempty"`
	// Path is the place within it, such as "input.labels[].name", or empty for the whole.
	Path string `json:"path,omitempty"`
	// What describes the difference, for a person.
	What string `json:"what"`
}

// String returns the change as one line that is safe for a terminal: its class and its description.
func (c Change) String() string { return fmt.Sprintf("%-8s  %s", c.Class, c.Description()) }

// Description says where and what the change is, as in `tool "search": input.shelf: removed`.
func (c Change) Description() string {
	place := fmt.Sprintf("%s %.200q", c.Kind, c.Name)
	if c.Operation != "" {
		place += fmt.Sprintf(": operation %.200q", c.Operation)
	}
	if c.Path != "" {
		place += ": " + c.Path
	}
	return place + ": " + c.What
}

// Compare lists the changes to tools, resource templates and prompts from one catalogue to the next,
// breaking ones first. The server's version, instructions and concrete resources are not compared.
//
// Compare reads the schemas and does not run the generator, which alone knows the Go types. So it
// calls a change breaking if it may change one, as when an input becomes nullable, and it cannot see
// that two tools stop sharing a type. "mcpgen check --format json" gives the exact classes.
func Compare(before, after *Catalog) []Change {
	before, after = before.Sorted(), after.Sorted()
	var changes []Change
	for _, found := range slices.Concat(
		listing.Tools(before.Tools, after.Tools),
		listing.Templates(before.ResourceTemplates, after.ResourceTemplates),
		listing.Prompts(before.Prompts, after.Prompts),
	) {
		// A server may now take an input for another variant, but the client sends the same bytes.
		if found.Class == drift.None && found.Shifts && strings.HasPrefix(found.Path, drift.InputRoot) {
			continue
		}
		change := Change{Kind: found.Kind, Name: found.Name, Path: found.Path, What: found.What}
		change.Class = Class(found.Class)
		if found.Structural || found.Shifts {
			change.Class = Breaking
		}
		changes = append(changes, change)
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Class, a.Class) })
	return changes
}
