package drift_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mcpgen/mcpgen/internal/drift"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

func member(schema string) []byte {
	return []byte(`{"type":"object","properties":{"v":` + schema + `},"required":["v"]}`)
}

func harmful(findings []drift.Finding) (harm bool) {
	for _, f := range findings {
		harm = harm || f.Harmful
	}
	return harm
}

// A built client is harmed when it may write what the server now refuses, or
// read what it cannot hold.
func TestHarmFollowsDirection(t *testing.T) {
	for narrow, wide := range map[string]string{
		`{"type":"integer"}`:                         `{"type":"number"}`,
		`{"type":"boolean"}`:                         `{"type":["boolean","null"]}`,
		`{"type":"string"}`:                          `{"type":["string","integer"]}`,
		`{"type":"number"}`:                          `{}`,
		`{"type":"array","items":{"type":"number"}}`: `{"type":"array"}`,
		`{"properties":{"a":{}},"required":["a"]}`:   `{"properties":{"a":{}}}`,
	} {
		n, w := member(narrow), member(wide)
		got := [4]bool{harmful(drift.Input(n, w)), harmful(drift.Input(w, n)), harmful(drift.Output(n, w)), harmful(drift.Output(w, n))}
		if want := [4]bool{false, true, true, false}; got != want {
			t.Errorf("%s and %s: widened and narrowed input, then output, harm %v; want %v", narrow, wide, got, want)
		}
	}
	// Enums are open, and decoding checks no limit.
	for before, after := range map[string]string{
		`{"enum":["a","b"]}`:            `{"type":"string"}`,
		`{"enum":["a","b","c"]}`:        `{"enum":["a","d"]}`,
		`{"type":"number","maximum":1}`: `{"type":"number"}`,
	} {
		if found := drift.Output(member(before), member(after)); harmful(found) {
			t.Errorf("%s to %s: %v", before, after, found)
		}
	}
}

func TestLines(t *testing.T) {
	const schema = `{"properties":{"a":{"$ref":"#/$defs/D"},"deep":{"items":{"$ref":"#/$defs/D"}},"x\u001b[2J\ny":{"enum":[%s]}},` +
		`"$defs":{"D":{"properties":{"next":{"$ref":"#/$defs/D"},"id":{"type":%q}}}}}`
	got := drift.Input(fmt.Appendf(nil, schema, `"a"`, "string"), fmt.Appendf(nil, schema, `"a","\u009b"`, "integer"))
	want := []drift.Finding{
		{Class: drift.Additive, Path: `input."x\x1b[2J\ny"`, What: `value added: "\u009b"`},
		{Class: drift.Breaking, Harmful: true, Structural: true, Path: "input.a.id", What: "type changed from string to integer"},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(drift.Finding{}, "Members")); diff != "" {
		t.Error(diff)
	}
}

// ring returns a schema whose n definitions refer to one another in a circle.
func ring(n int) []byte {
	return []byte(`{"$ref":"#/$defs/0","$defs":{` + repeat(n, func(i int) string {
		return fmt.Sprintf(`"%d":{"properties":{"next":{"$ref":"#/$defs/%d"}}}`, i, (i+1)%n)
	}) + `}}`)
}

func TestWorkIsBounded(t *testing.T) {
	if found := drift.Input(ring(3), ring(5)); found != nil {
		t.Errorf("two spellings of one list differ: %v", found)
	}
	if found := drift.Input(ring(1009), ring(1013)); len(found) != 1 || !strings.Contains(found[0].What, "too much") || !found[0].Harmful {
		t.Errorf("a million pairs gave %v", found)
	}
	// Large but ordinary schemas stay within the bound.
	for name, catalog := range scaled {
		if found := introspect.Compare(catalog(2000, 0), catalog(2000, 1)); len(found) != 1 || found[0].Class != introspect.Additive {
			t.Errorf("%s: %.300s", name, fmt.Sprint(found))
		}
	}
}

func repeat(n int, part func(int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, ",")
}

func withInput(schema string) *introspect.Catalog {
	return &introspect.Catalog{Tools: []runtime.Tool{{Name: "t", InputSchema: []byte(schema)}}}
}

func numbered(n int, format string) string {
	return repeat(n, func(i int) string { return fmt.Sprintf(format, i) })
}

// scaled builds catalogues of size n. Version 1 has one addition.
var scaled = map[string]func(n, version int) *introspect.Catalog{
	"tools": func(n, version int) *introspect.Catalog {
		catalog := &introspect.Catalog{}
		for i := range n + version {
			schema := fmt.Appendf(nil, `{"$comment":"%d","properties":{"a":{"type":"string"}}}`, version)
			catalog.Tools = append(catalog.Tools, runtime.Tool{Name: fmt.Sprint(i), InputSchema: schema})
		}
		return catalog
	},
	"properties": func(n, version int) *introspect.Catalog {
		return withInput(`{"properties":{` + numbered(n+version, `"p%d":{"type":"string"}`) + `}}`)
	},
	"values": func(n, version int) *introspect.Catalog {
		return withInput(`{"properties":{"v":{"enum":[` + numbered(n+version, `"v%d"`) + `]}}}`)
	},
	"consts": func(n, version int) *introspect.Catalog {
		return withInput(`{"properties":{"v":{"oneOf":[` + numbered(n+version, `{"const":"v%d"}`) + `]}}}`)
	},
	"variants": func(n, version int) *introspect.Catalog {
		return withInput(`{"properties":{"v":{"oneOf":[` + numbered(n+version, `{"properties":{"k":{"const":%d}},"required":["k"]}`) + `]}}}`)
	},
	"uses": func(n, version int) *introspect.Catalog {
		return withInput(`{"properties":{` + numbered(n, `"p%d":{"$ref":"#/$defs/E"}`) + `},"$defs":{"E":{"oneOf":[` + numbered(n+version, `{"const":"v%d"}`) + `]}}}`)
	},
}

func BenchmarkCompare(b *testing.B) {
	for name, catalog := range scaled {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				before, after := catalog(n, 0), catalog(n, 1)
				for b.Loop() {
					introspect.Compare(before, after)
				}
			})
		}
	}
}
