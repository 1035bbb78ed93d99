package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
)

// A ToolFilter says which of a server's tools the editor leaves on. The zero value allows all.
type ToolFilter struct {
	// Only, unless it is nil, names all the tools that may be used.
	Only []string
	// Except names tools that may not.
	Except []string
	// Rules come from the editor's permissions. Of those that match a tool, the last decides.
	Rules []ToolRule
}

// A ToolRule allows or denies tools by the names that an editor gives them.
type ToolRule struct {
	// Prefix is what the editor puts before a tool's name, such as "mcp__db__".
	Prefix string
	// Pattern must match the prefix and the name. In it, * stands for any text and ? for one character.
	Pattern string
	Allow   bool
}

// Apply returns t with the tools that are off hidden and refused. [Server.Transport] calls it.
func (f ToolFilter) Apply(t runtime.Transport) runtime.Transport {
	if f.Only == nil && len(f.Except) == 0 && len(f.Rules) == 0 {
		return t
	}
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	patterns := make([]*regexp.Regexp, len(f.Rules))
	for i, rule := range f.Rules {
		patterns[i] = regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(rule.Pattern)) + "$")
	}
	return runtime.RestrictTools(t, func(name string) bool {
		if f.Only != nil && !slices.Contains(f.Only, name) {
			return false
		}
		if slices.Contains(f.Except, name) {
			return false
		}
		for i, rule := range slices.Backward(f.Rules) {
			if patterns[i].MatchString(rule.Prefix+name) || patterns[i].MatchString(rule.Prefix+editorSpelling(name)) {
				return rule.Allow
			}
		}
		return true
	})
}

// canMatch reports whether the pattern can match a name that has the prefix.
func (r ToolRule) canMatch() bool {
	wildcard := strings.IndexAny(r.Pattern, "*?")
	if wildcard < 0 || wildcard >= len(r.Prefix) {
		return strings.HasPrefix(r.Pattern, r.Prefix)
	}
	return strings.HasPrefix(r.Prefix, r.Pattern[:wildcard])
}

var notInToolName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// editorSpelling returns a server's or a tool's name as editors show it to a model.
func editorSpelling(name string) string { return notInToolName.ReplaceAllString(name, "_") }
