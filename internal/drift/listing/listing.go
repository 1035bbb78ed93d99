// Package listing compares two versions of a server's tools, resource templates and prompts.
package listing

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

// A Change is a finding about one entry of a listing.
type Change struct {
	// Kind is "tool", "template" or "prompt", and Name says which.
	Kind, Name string
	drift.Finding
}

// Removed is the [drift.Finding.What] of an entry that is gone.
const Removed = "removed"

// Tools compares two listings of tools. Of entries that share a name, it takes the first.
func Tools(before, after []runtime.Tool) []Change {
	return compare("tool", before, after, func(t runtime.Tool) string { return t.Name }, compareTools)
}

// Templates is like [Tools], for resource templates.
func Templates(before, after []runtime.ResourceTemplate) []Change {
	key := func(t runtime.ResourceTemplate) string { return t.URITemplate }
	return compare("template", before, after, key, compareTemplates)
}

// Prompts is like [Tools], for prompts.
func Prompts(before, after []runtime.Prompt) []Change {
	return compare("prompt", before, after, func(p runtime.Prompt) string { return p.Name }, comparePrompts)
}

func compare[T any](kind string, before, after []T, key func(T) string, differ func(a, b T) []drift.Finding) []Change {
	was, is := firstByKey(before, key), firstByKey(after, key)
	all := maps.Clone(was)
	maps.Copy(all, is)
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(all)) {
		a, existed := was[name]
		b, exists := is[name]
		var findings []drift.Finding
		switch {
		case !existed:
			findings = []drift.Finding{{Class: drift.Additive, What: "added"}}
		case !exists:
			findings = []drift.Finding{{Class: drift.Breaking, What: Removed}}
		default:
			findings = differ(a, b)
		}
		for _, finding := range findings {
			changes = append(changes, Change{kind, name, finding})
		}
	}
	return changes
}

func firstByKey[T any](entries []T, key func(T) string) map[string]T {
	index := make(map[string]T, len(entries))
	for _, entry := range slices.Backward(entries) {
		index[key(entry)] = entry
	}
	return index
}

// A text is a piece of documentation in two versions.
type text struct{ name, before, after string }

func reworded(texts ...text) []drift.Finding {
	var names []string
	for _, t := range texts {
		if t.before != t.after {
			names = append(names, t.name)
		}
	}
	if names == nil {
		return nil
	}
	return []drift.Finding{{Class: drift.Docs, What: strings.Join(names, " and ") + " changed"}}
}

func compareTools(a, b runtime.Tool) []drift.Finding {
	title := text{"title", cmp.Or(a.Title, hints(a).Title), cmp.Or(b.Title, hints(b).Title)}
	return slices.Concat(
		reworded(title, text{"description", a.Description, b.Description}),
		compareHints(a, b),
		drift.Input(a.InputSchema, b.InputSchema),
		drift.Output(a.OutputSchema, b.OutputSchema),
	)
}

// compareHints calls it breaking when a tool becomes less safe, since programs decide by these hints
// what to run without asking.
func compareHints(a, b runtime.Tool) []drift.Finding {
	x, y := hints(a), hints(b)
	settings := []text{
		{"idempotentHint", hintText(x.IdempotentHint), hintText(y.IdempotentHint)},
		{"openWorldHint", hintText(x.OpenWorldHint), hintText(y.OpenWorldHint)},
		{"taskSupport", taskSupport(a), taskSupport(b)}, // the session adapts by itself
	}
	var risks []string
	if a.ReadOnly() && !b.ReadOnly() {
		risks = append(risks, "is no longer read-only")
	}
	if !a.Destructive() && b.Destructive() {
		risks = append(risks, "may now destroy data")
	}
	var findings []drift.Finding
	if risks != nil {
		findings = append(findings, drift.Finding{Class: drift.Breaking, What: strings.Join(risks, ", and ")})
	} else {
		settings = append(settings,
			text{"readOnlyHint", hintText(x.ReadOnlyHint), hintText(y.ReadOnlyHint)},
			text{"destructiveHint", hintText(x.DestructiveHint), hintText(y.DestructiveHint)})
	}
	for _, setting := range settings {
		if setting.before != setting.after {
			what := fmt.Sprintf("%s changed from %s to %s", setting.name, setting.before, setting.after)
			findings = append(findings, drift.Finding{Class: drift.Docs, What: what})
		}
	}
	return findings
}

func hints(t runtime.Tool) *runtime.ToolAnnotations {
	return cmp.Or(t.Annotations, &runtime.ToolAnnotations{})
}

func hintText(hint *bool) string {
	if hint == nil {
		return "unset"
	}
	return fmt.Sprint(*hint)
}

func taskSupport(t runtime.Tool) string {
	execution := cmp.Or(t.Execution, &runtime.ToolExecution{})
	return fmt.Sprintf("%.40q", cmp.Or(execution.TaskSupport, "forbidden"))
}

func compareTemplates(a, b runtime.ResourceTemplate) []drift.Finding {
	findings := reworded(
		text{"name", a.Name, b.Name}, text{"title", a.Title, b.Title},
		text{"description", a.Description, b.Description})
	if a.MIMEType == b.MIMEType {
		return findings
	}
	class := drift.Breaking
	if a.MIMEType == "" || b.MIMEType == "" {
		class = drift.Docs
	}
	what := fmt.Sprintf("media type changed from %.100q to %.100q", a.MIMEType, b.MIMEType)
	return append(findings, drift.Finding{Class: class, What: what})
}

func comparePrompts(a, b runtime.Prompt) []drift.Finding {
	findings := reworded(text{"title", a.Title, b.Title}, text{"description", a.Description, b.Description})
	return append(findings, drift.Input(argumentSchema(a), argumentSchema(b))...)
}

// argumentSchema describes a prompt's arguments as a tool's would be.
func argumentSchema(p runtime.Prompt) []byte {
	properties, required := map[string]map[string]string{}, []string{}
	for name, arg := range firstByKey(p.Arguments, func(arg runtime.PromptArgument) string { return arg.Name }) {
		properties[name] = map[string]string{"type": "string", "title": arg.Title, "description": arg.Description}
		if arg.Required {
			required = append(required, name)
		}
	}
	// Strings always encode.
	data, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required})
	return data
}
