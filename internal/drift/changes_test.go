package drift_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/introspect"
)

// A change is one case of testdata/changes.txt.
type change struct {
	class, name   string
	before, after *introspect.Catalog
}

func readChanges(t *testing.T) []change {
	t.Helper()
	text, err := os.ReadFile("testdata/changes.txt")
	if err != nil {
		t.Fatal(err)
	}
	var changes []change
	for _, block := range strings.Split(strings.TrimSpace(string(text)), "\n\n")[1:] {
		lines := strings.Split(block, "\n")
		class, rest, _ := strings.Cut(lines[0], " ")
		place, _, _ := strings.Cut(rest, ":")
		changes = append(changes, change{class, rest, catalogWith(t, place, lines[1]), catalogWith(t, place, lines[2])})
	}
	return changes
}

func catalogWith(t *testing.T, place, json string) *introspect.Catalog {
	t.Helper()
	if json == "-" {
		json = ""
	}
	if side, required := strings.CutSuffix(place, "!"); side == "in" || side == "out" {
		names := `"n"`
		if required {
			names += `,"v"`
		}
		place, json = side+"put", fmt.Sprintf(`{"type":"object","properties":{"n":{"type":"integer"},"v":%s},"required":[%s]}`, json, names)
	}
	catalog, err := introspect.Parse(fmt.Appendf(nil, map[string]string{
		"tool":     `{"tools":[%s],"prompts":[{"name":"other"}]}`,
		"prompt":   `{"prompts":[%s],"tools":[{"name":"other"}]}`,
		"template": `{"resourceTemplates":[%s],"tools":[{"name":"other"}]}`,
		"input":    `{"tools":[{"name":"t","inputSchema":%s}]}`,
		"output":   `{"tools":[{"name":"t","inputSchema":{"type":"object"},"outputSchema":%s}]}`,
	}[place], json))
	if err != nil {
		t.Fatalf("%s %s: %v", place, json, err)
	}
	return catalog
}

func TestClasses(t *testing.T) {
	for _, c := range readChanges(t) {
		found, worst := introspect.Compare(c.before, c.after), "none"
		if len(found) > 0 {
			worst = found[0].Class.String()
		}
		if worst != c.class {
			t.Errorf("%s: got %s, want %s: %v", c.name, worst, c.class, found)
		}
		if !slices.IsSortedFunc(found, func(a, b introspect.Change) int { return int(b.Class - a.Class) }) {
			t.Errorf("%s: the worst change is not first: %v", c.name, found)
		}
	}
}
