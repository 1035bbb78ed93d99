package project

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcpgen/mcpgen/introspect"
)

// An Acceptance is an entry under "accept" in mcpgen.yaml: a change that is not to fail a check.
type Acceptance struct {
	// Text is a line that check printed, or its start, without the class.
	Text string `json:"text"`
	// Where is its place, such as "client/mcpgen.yaml:7", and LineNumber the number in that.
	Where      string `json:"where"`
	LineNumber int    `json:"-"`
}

var leadingClass = regexp.MustCompile(`^(?i:breaking|additive|docs|accepted) `)

func (r *reader) acceptances(n *yaml.Node) []Acceptance {
	var accepted []Acceptance
	for _, item := range r.items(n) {
		if resolved(item).Kind != yaml.ScalarNode || isNull(item) {
			r.failf(item, `want a line of check's output in single quotes, `+
				`such as 'tool "search": input.shelf: removed'`)
			continue
		}
		line := leadingClass.ReplaceAllString(singleSpaced(r.text(item)), "")
		line = strings.TrimRight(line, ":;")
		accepted = append(accepted, Acceptance{Text: line, Where: r.where(item), LineNumber: item.Line})
	}
	return accepted
}

// Matches reports whether the acceptance is the change's line, whole or up to a colon or semicolon.
// So `tool "search": input.shelf` matches every change to that member, and none to input.shelf_id.
// A kind alone, such as resource, matches every change of that kind.
func (a Acceptance) Matches(change introspect.Change) bool {
	rest, ok := strings.CutPrefix(singleSpaced(change.Description()), a.Text)
	if !ok {
		return false
	}
	return rest == "" || a.Text == change.Kind || strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, "; ")
}

// ConcernsLearned reports whether an acceptance is about a learned output, which only a check that
// calls the tools can match.
func (f *Folder) ConcernsLearned(a Acceptance) bool {
	for key := range f.Outputs {
		tool, operation, _ := strings.Cut(key, ":")
		for _, output := range []introspect.Change{{Name: key}, {Name: tool, Operation: operation}} {
			output.Kind, output.What = "tool", "output"
			if strings.HasPrefix(a.Text, output.Description()) {
				return true
			}
		}
	}
	return false
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }
