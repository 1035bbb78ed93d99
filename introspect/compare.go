package introspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/drift"
	"github.com/mcpgen/mcpgen/runtime"
)

// A Class says what a [Change] means for the users of a generated client. A greater class matters more.
type Class int

const (
	// Docs changes comments alone.
	Docs = Class(drift.Docs)
	// Additive leaves callers compiling and their calls valid.
	Additive = Class(drift.Additive)
	// Breaking changes a Go type, removes a Go name, or makes calls or results invalid that were valid.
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
	// Kind is "tool", "template" or "prompt". The check command adds "Go name" and "package".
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

// Compare lists the changes to tools, resource templates and prompts from one catalogue to the
// next, breaking ones first. The server's version and its concrete resources are not compared.
func Compare(before, after *Catalog) []Change {
	before, after = before.Sorted(), after.Sorted()
	changes := slices.Concat(
		compareListings("tool", before.Tools, after.Tools, toolKey, compareTools),
		compareListings("template", before.ResourceTemplates, after.ResourceTemplates, templateKey, compareTemplates),
		compareListings("prompt", before.Prompts, after.Prompts, promptKey, comparePrompts),
	)
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Class, a.Class) })
	return changes
}

// OutputsDiffer reports whether a tool that is in both catalogues describes other results in each.
func OutputsDiffer(a, b *Catalog) bool {
	others := byKey(b.Sorted().Tools, toolKey)
	for name, tool := range byKey(a.Sorted().Tools, toolKey) {
		other, ok := others[name]
		if !ok {
			continue
		}
		findings := drift.Output(tool.OutputSchema, other.OutputSchema)
		if slices.ContainsFunc(findings, func(f drift.Finding) bool { return f.Class != drift.Docs }) {
			return true
		}
	}
	return false
}

func compareListings[T any](kind string, before, after []T, key func(T) string, compare func(a, b T) []Change) []Change {
	was, is := byKey(before, key), byKey(after, key)
	all := maps.Clone(was)
	maps.Copy(all, is)
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(all)) {
		a, existed := was[name]
		b, exists := is[name]
		var own []Change
		switch {
		case !existed:
			own = []Change{{Class: Additive, What: "added"}}
		case !exists:
			own = []Change{{Class: Breaking, What: "removed"}}
		default:
			own = compare(a, b)
		}
		for _, change := range own {
			change.Kind, change.Name = kind, name
			changes = append(changes, change)
		}
	}
	return changes
}

// byKey keeps the first of the entries that share a key, as the generator does.
func byKey[T any](entries []T, key func(T) string) map[string]T {
	index := make(map[string]T, len(entries))
	for _, entry := range slices.Backward(entries) {
		index[key(entry)] = entry
	}
	return index
}

// text is a piece of documentation in two versions.
type text struct{ name, before, after string }

func reworded(path string, texts ...text) []Change {
	var names []string
	for _, t := range texts {
		if t.before != t.after {
			names = append(names, t.name)
		}
	}
	if names == nil {
		return nil
	}
	return []Change{{Class: Docs, Path: path, What: strings.Join(names, " and ") + " changed"}}
}

func compareTools(a, b runtime.Tool) []Change {
	hintsA, hintsB := cmp.Or(a.Annotations, &runtime.ToolAnnotations{}), cmp.Or(b.Annotations, &runtime.ToolAnnotations{})
	changes := reworded("",
		text{"title", cmp.Or(a.Title, hintsA.Title), cmp.Or(b.Title, hintsB.Title)},
		text{"description", a.Description, b.Description})
	for _, setting := range []text{
		{"readOnlyHint", hintText(hintsA.ReadOnlyHint), hintText(hintsB.ReadOnlyHint)},
		{"destructiveHint", hintText(hintsA.DestructiveHint), hintText(hintsB.DestructiveHint)},
		{"idempotentHint", hintText(hintsA.IdempotentHint), hintText(hintsB.IdempotentHint)},
		{"openWorldHint", hintText(hintsA.OpenWorldHint), hintText(hintsB.OpenWorldHint)},
		{"taskSupport", taskSupport(a), taskSupport(b)}, // the session adapts by itself
	} {
		if setting.before != setting.after {
			changes = append(changes, Change{Class: Docs, What: fmt.Sprintf("%s changed from %s to %s", setting.name, setting.before, setting.after)})
		}
	}
	for _, f := range slices.Concat(drift.Input(a.InputSchema, b.InputSchema), drift.Output(a.OutputSchema, b.OutputSchema)) {
		changes = append(changes, Change{Class: Class(f.Class), Path: f.Path, What: f.What})
	}
	return changes
}

func hintText(hint *bool) string {
	if hint == nil {
		return "unset"
	}
	return fmt.Sprint(*hint)
}

func taskSupport(t runtime.Tool) string {
	return fmt.Sprintf("%.40q", cmp.Or(cmp.Or(t.Execution, &runtime.ToolExecution{}).TaskSupport, "forbidden"))
}

func compareTemplates(a, b runtime.ResourceTemplate) []Change {
	changes := reworded("", text{"name", a.Name, b.Name}, text{"title", a.Title, b.Title}, text{"description", a.Description, b.Description})
	if a.MIMEType != b.MIMEType {
		change := Change{Class: Breaking, What: fmt.Sprintf("media type changed from %.100q to %.100q", a.MIMEType, b.MIMEType)}
		if a.MIMEType == "" || b.MIMEType == "" {
			change.Class = Docs
		}
		changes = append(changes, change)
	}
	return changes
}

func comparePrompts(a, b runtime.Prompt) []Change {
	changes := reworded("", text{"title", a.Title, b.Title}, text{"description", a.Description, b.Description})
	for _, f := range drift.Input(argumentSchema(a), argumentSchema(b)) {
		changes = append(changes, Change{Class: Class(f.Class), Path: f.Path, What: f.What})
	}
	return changes
}

// argumentSchema describes a prompt's arguments as a tool's would be, since they map to Go alike.
func argumentSchema(p runtime.Prompt) []byte {
	properties, required := map[string]map[string]string{}, []string{}
	for name, arg := range byKey(p.Arguments, func(arg runtime.PromptArgument) string { return arg.Name }) {
		properties[name] = map[string]string{"type": "string", "title": arg.Title, "description": arg.Description}
		if arg.Required {
			required = append(required, name)
		}
	}
	data, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required}) // strings always encode
	return data
}
