package judge_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/judge"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/drift/drifttest"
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
		"catalog":  `%s`,
		"input":    `{"tools":[{"name":"t","inputSchema":%s}]}`,
		"output":   `{"tools":[{"name":"t","inputSchema":{"type":"object"},"outputSchema":%s}]}`,
	}[place], json))
	if err != nil {
		t.Fatalf("%s %s: %v", place, json, err)
	}
	return catalog
}

// upgrade generates the client for both catalogues, as two runs would, and judges the change.
func upgrade(t *testing.T, config codegen.Config, before, after *introspect.Catalog) (found []introspect.Change, complaints []string) {
	t.Helper()
	config.Package = "client"
	in := codegen.Input{Catalog: before, Config: config}
	was, err := codegen.Generate(in)
	if err != nil {
		t.Fatal(err)
	}
	in.Lock = was.Files[slices.IndexFunc(was.Files, func(f codegen.File) bool { return f.Name == codegen.LockFile })].Content
	found = judge.Compare(in, after)
	in.Catalog = after
	is, err := codegen.Generate(in)
	if err != nil {
		t.Fatal(err)
	}
	return found, drifttest.Complaints(t, was.Files, is.Files)
}

var claimsABreak = regexp.MustCompile(`^removed$| is removed| changes from |no longer the same type`)

// fearedWithoutGenerator lists the harmless changes that introspect.Compare calls breaking.
var fearedWithoutGenerator = []string{
	"input: object moved to $defs, where it keeps its name",
	"in: optional input becomes nullable with a null default",
	"input: a number that was an int64 already becomes an integer",
}

func TestClasses(t *testing.T) {
	for _, c := range readChanges(t) {
		found, complaints := upgrade(t, codegen.Config{Fake: true}, c.before, c.after)
		worst := "none"
		if len(found) > 0 {
			worst = found[0].Class.String()
		}
		if worst != c.class {
			t.Errorf("%s: got %s, want %s: %q", c.name, worst, c.class, found)
		}
		if !slices.IsSortedFunc(found, func(a, b introspect.Change) int { return int(b.Class - a.Class) }) {
			t.Errorf("%s: the worst change is not first: %q", c.name, found)
		}
		// A line speaks of a Go name just when the compiler does.
		claims := slices.ContainsFunc(found, func(c introspect.Change) bool { return claimsABreak.MatchString(c.What) })
		if claims != (complaints != nil) {
			t.Errorf("%s: check says %q, but the compiler says %q", c.name, found, complaints)
		}
		// Without the generator, a break may be feared wrongly, but one that a schema shows is not missed.
		unaided := introspect.Compare(c.before, c.after)
		needsGenerator := strings.HasPrefix(c.name, "catalog") || strings.Contains(c.name, "share a type")
		if !needsGenerator && worst == "breaking" && (unaided == nil || unaided[0].Class != introspect.Breaking) {
			t.Errorf("%s: introspect.Compare says %q", c.name, unaided)
		}
		isFeared := worst != "breaking" && unaided != nil && unaided[0].Class == introspect.Breaking
		if isFeared != slices.Contains(fearedWithoutGenerator, c.name) {
			t.Errorf("%s is %s, and introspect.Compare says %q", c.name, worst, unaided)
		}
	}
}

// Compare has no generator to ask, so this holds it to the generator for every change of presence.
func TestCompareAgreesOnPresence(t *testing.T) {
	kinds := []string{
		`"string"`, `"integer"`, `"boolean"`, `"string","enum":["a","b"]`, `"string","format":"date-time"`,
		`"string","contentEncoding":"base64"`, `"array","items":{"type":"string"}`, `"object"`,
		`"array","prefixItems":[{"type":"string"},{"type":"integer"}]`, `"object","properties":{"a":{"type":"string"}}`,
		`"object","additionalProperties":{"type":"integer"}`, `["string","integer"]`,
	}
	isBreaking := func(changes []introspect.Change) bool {
		return changes != nil && changes[0].Class == introspect.Breaking
	}
	for _, side := range []string{"in", "out"} {
		for _, kind := range kinds {
			versions := map[string]*introspect.Catalog{}
			for _, place := range []string{side, side + "!"} {
				versions[place] = catalogWith(t, place, `{"type":`+kind+`}`)
				versions[place+" or null"] = catalogWith(t, place, `{"anyOf":[{"type":`+kind+`},{"type":"null"}]}`)
			}
			for from, before := range versions {
				for to, after := range versions {
					exact := judge.Compare(codegen.Input{Catalog: before, Config: codegen.Config{Package: "client"}}, after)
					unaided := introspect.Compare(before, after)
					// Only the generator knows which nullable inputs need a Nullable.
					mayFear := side == "in" && strings.Contains(from+to, "null")
					missed := isBreaking(exact) && !isBreaking(unaided)
					feared := isBreaking(unaided) && !isBreaking(exact)
					if missed || (feared && !mayFear) {
						t.Errorf("%s from %s to %s: check says %q, Compare %q", kind, from, to, exact, unaided)
					}
				}
			}
		}
	}
}

func TestLines(t *testing.T) {
	const (
		query    = `{"tools":[{"name":"search","inputSchema":{"properties":{"query":{"type":"string"}},"required":[%s]}}]}`
		state    = `{"tools":[{"name":"get","outputSchema":{"properties":{"n":{},"state":{"type":"string"%s}}}}]}`
		issue    = `{"tools":[{"name":"issue","inputSchema":{"properties":{"method":{"enum":[%s]},"id":{"type":"%s"}},"required":["method"]}}]}`
		hinted   = `{"tools":[{"name":"get","annotations":{"readOnlyHint":%t}},{"name":"put","annotations":{"readOnlyHint":%t}}]}`
		filter   = `{"name":%q,"inputSchema":{"properties":{"filter":{"properties":{"q":{"type":"string"}},"required":[%s]}}}}`
		bookUser = `{"name":%q,"inputSchema":{"properties":{"book":{"$ref":"#/$defs/Book"}},` +
			`"$defs":{"Book":{"properties":{"id":{"type":"string"}},"required":[%s]}}}}`
	)
	f := fmt.Sprintf
	books := func(required string) string {
		return `{"tools":[` + f(bookUser, "a", `"id"`) + "," + f(bookUser, "b", required) + `]}`
	}
	for name, c := range map[string]struct {
		config        codegen.Config
		before, after string
		want          []string
	}{
		"a schema's change and its Go type make one line": {
			before: f(query, `"query"`), after: f(query, ""),
			want: []string{`breaking  tool "search": input.query: is no longer required; SearchParams.Query changes from string to *string`},
		},
		"a bound member keeps its type": {
			config: codegen.Config{Bindings: []codegen.Binding{{Glob: "get.state", Type: "string"}}},
			before: f(state, ""), after: f(state, `,"enum":["open","closed"]`),
			want: []string{`additive  tool "get": output.state: type changed from string to string enum`},
		},
		"a bound output keeps its type": {
			config: codegen.Config{OutputBindings: []codegen.Binding{{Glob: "get", Type: "map[string]any"}}},
			before: f(state, `,"enum":["open","closed"]`), after: f(state, `,"enum":["open"]`),
			want: []string{`additive  tool "get": output.state: value removed: "closed"`},
		},
		"an operation is removed": {
			before: f(issue, `"get","list","close"`, "string"), after: f(issue, `"get","list"`, "string"),
			want: []string{
				`breaking  tool "issue": input.method: value removed: "close"; IssueMethodClose is removed`,
				`breaking  tool "issue": operation "close": removed`,
			},
		},
		"an argument of every operation changes": {
			before: f(issue, `"get","list"`, "string"), after: f(issue, `"get","list"`, "boolean"),
			want: []string{`breaking  tool "issue": input.id: type changed from string to boolean; ` +
				`IssueParams.ID changes from *string to *bool, and 1 more`},
		},
		"a read-only client loses one tool and gains another": {
			config: codegen.Config{ReadOnly: true},
			before: f(hinted, true, false), after: f(hinted, false, true),
			want: []string{
				`breaking  tool "get": is no longer read-only, and may now destroy data; Client.Get is removed`,
				`additive  tool "put": added`,
			},
		},
		"the last resource is removed": {
			before: `{"tools":[{"name":"t"}],"resources":[{"name":"hours","uri":"x://hours"}]}`, after: `{"tools":[{"name":"t"}]}`,
			want: []string{`breaking  resource "x://hours": removed`},
		},
		"the tool that a shared type is named after is removed": {
			before: `{"tools":[` + f(filter, "a", "") + "," + f(filter, "b", "") + "," + f(filter, "c", "") + `]}`,
			after:  `{"tools":[` + f(filter, "b", "") + "," + f(filter, "c", "") + `]}`,
			want:   []string{`breaking  tool "a": removed`},
		},
		"that does not hide a change in the type": {
			before: `{"tools":[` + f(filter, "a", `"q"`) + "," + f(filter, "b", `"q"`) + `]}`,
			after:  `{"tools":[` + f(filter, "b", "") + `]}`,
			want: []string{
				`breaking  tool "a": removed`,
				`breaking  tool "b": input.filter.q: is no longer required; Filter.Q changes from string to *string`,
			},
		},
		"a shared type splits": {
			before: books(`"id"`), after: books(""),
			want: []string{
				`breaking  tool "b": input.book: BParams.Book changes from *Book to *BBook`,
				`additive  tool "b": input.book.id: is no longer required`,
			},
		},
	} {
		found, _ := upgrade(t, c.config, catalogWith(t, "catalog", c.before), catalogWith(t, "catalog", c.after))
		var got []string
		for _, change := range found {
			got = append(got, change.String())
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
