package codegen_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

const shop = `{"tools": [
	{"name": "shop_list", "inputSchema": {"type": "object", "properties": {"after": {"type": "string"}, "all": {"type": "boolean"}, "page": {"type": "integer"}}},
	 "outputSchema": {"type": "object", "properties": {"next": {"type": "integer"}, "items": {"type": "array", "items": {"type": "object", "properties": {"id": {"type": "string"}}}}}}},
	{"name": "shop_buy"}
], "resources": [{"uri": "a://terms", "name": "terms"}, {"uri": "a://news", "name": "news"}]}`

func shopCatalog(t *testing.T) *introspect.Catalog {
	t.Helper()
	c, err := introspect.Parse([]byte(shop))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func mustGenerate(t testing.TB, in codegen.Input) *codegen.Output {
	t.Helper()
	in.Config.Package = "client"
	out, err := codegen.Generate(in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func contentOf(out *codegen.Output, name string) []byte {
	return out.Files[slices.IndexFunc(out.Files, func(f codegen.File) bool { return f.Name == name })].Content
}

func methodsOf(out *codegen.Output) (methods []string) {
	for _, tool := range out.Tools {
		methods = append(methods, tool.Method)
	}
	return methods
}

func TestBadSettingsSayWhereAndWhy(t *testing.T) {
	rename := func(target, name string) codegen.Config {
		return codegen.Config{Renames: []codegen.Rename{{Target: "shop_buy", Name: "Buy", Where: "y:1"}, {Target: target, Name: name, Where: "y:2"}}}
	}
	paginate := func(p codegen.Pagination) codegen.Config {
		p.Where = "y:3"
		return codegen.Config{Paginate: []codegen.Pagination{p}}
	}
	for want, config := range map[string]codegen.Config{
		`"my-client" cannot be the name`:              {Package: "my-client"},
		`--include: "list" matches no tool`:           {Include: []codegen.Pattern{{"shop_*", "y:1"}, {"list", "--include"}}},
		`--exclude: "[" is not a valid pattern`:       {Exclude: []codegen.Pattern{{"[", "--exclude"}}},
		`starts with the prefix to trim, "store_"`:    {TrimPrefix: "store_"},
		`y:1: "*.ID" matches no member`:               {Bindings: []codegen.Binding{{"*.ID", "int64", "y:1"}}},
		`y:1: "func()" is not a Go type`:              {Bindings: []codegen.Binding{{"*.id", "func()", "y:1"}}},
		`y:1: "sell" matches no tool`:                 {OutputBindings: []codegen.Binding{{"sell", "Receipt", "y:1"}}},
		`y:2: there is no "shop_list.x" to rename`:    rename("shop_list.x", "X"),
		`y:2: "shop_buy" is already renamed at y:1`:   rename("shop_buy", "Get"),
		`y:2: "list" is not an exported Go name`:      rename("shop_list", "list"),
		`y:2: the name Close is part of every`:        rename("shop_list", "Close"),
		`y:2: the name Buy belongs to "shop_buy"`:     rename("shop_list", "Buy"),
		`y:2: the name BuyParams belongs to`:          rename("type:shop_list.items", "BuyParams"),
		`y:3: no tool "list"`:                         paginate(codegen.Pagination{Tool: "list"}),
		`run mcpgen learn`:                            paginate(codegen.Pagination{Tool: "shop_buy"}),
		`there are "after", "all"`:                    paginate(codegen.Pagination{Tool: "shop_list", Argument: "cursor"}),
		`neither a string nor a number`:               paginate(codegen.Pagination{Tool: "shop_list", Argument: "all"}),
		`items "next" is not an array`:                paginate(codegen.Pagination{Tool: "shop_list", Argument: "after", Items: "next"}),
		`cannot count pages`:                          paginate(codegen.Pagination{Tool: "shop_list", Argument: "after", Items: "items"}),
		`not both strings or both numbers`:            paginate(codegen.Pagination{Tool: "shop_list", Argument: "after", Items: "items", Next: "next"}),
		`add "first: 0" or "first: 1"`:                paginate(codegen.Pagination{Tool: "shop_list", Argument: "page", Items: "items"}),
		`y:4: tool "shop_list" has no argument "all"`: {Selectors: []codegen.Selector{{"shop_list", "all", "y:4"}}},
		`y:4: "sell" matches no tool`:                 {Selectors: []codegen.Selector{{"sell", "", "y:4"}}},
		`more: there is no member "done"`:             paginate(codegen.Pagination{Tool: "shop_list", Argument: "after", Items: "items", More: "done"}),
	} {
		if config.Package == "" {
			config.Package = "client"
		}
		if _, err := codegen.Generate(codegen.Input{Catalog: shopCatalog(t), Config: config}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSettingsOutrankTheLock(t *testing.T) {
	var lock []byte
	for _, step := range []struct {
		config codegen.Config
		want   []string
	}{
		{codegen.Config{}, []string{"ShopBuy", "ShopList"}},
		{codegen.Config{TrimPrefix: "shop_"}, []string{"Buy", "List"}},
		{codegen.Config{Renames: []codegen.Rename{{Target: "shop_list", Name: "Buy"}}}, []string{"ShopBuy", "Buy"}},
		{codegen.Config{}, []string{"ShopBuy", "ShopList"}},
	} {
		out := mustGenerate(t, codegen.Input{Catalog: shopCatalog(t), Config: step.config, Lock: lock})
		if diff := cmp.Diff(step.want, methodsOf(out)); diff != "" {
			t.Error(diff)
		}
		lock = contentOf(out, codegen.LockFile)
	}
}

func TestLockRemembersFlags(t *testing.T) {
	catalog, flags := shopCatalog(t), codegen.Flags{Package: "client", Include: []string{"shop_*"}, Fake: true}
	lock := contentOf(mustGenerate(t, codegen.Input{Catalog: catalog, Flags: flags}), codegen.LockFile)
	if got, err := codegen.ReadFlags(lock); err != nil || !cmp.Equal(got, flags) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// The lock in testdata was written by the first release, which had no operations and named signs otherwise.
func TestNamesOfTheFirstReleaseStay(t *testing.T) {
	saved, err := os.ReadFile("testdata/first-release/catalog.json")
	if err != nil {
		t.Fatal(err)
	}
	lock, err := os.ReadFile("testdata/first-release/mcpgen.lock")
	if err != nil {
		t.Fatal(err)
	}
	catalog, err := introspect.Parse(saved)
	if err != nil {
		t.Fatal(err)
	}
	out := mustGenerate(t, codegen.Input{Catalog: catalog, Lock: lock})
	var before, after struct{ Names map[string]map[string]string }
	if err := errors.Join(json.Unmarshal(lock, &before), json.Unmarshal(contentOf(out, codegen.LockFile), &after)); err != nil {
		t.Fatal(err)
	}
	for scope, names := range before.Names {
		for key, name := range names {
			if got := after.Names[scope][key]; got != name {
				t.Errorf("%s in %s was %s, and is now %q", key, scope, name, got)
			}
		}
	}
	for _, declaration := range []string{`IssueGet\(.*\n.*ToolIssueGet`, `IssueGetOperation\(`, `IssueSortReactions1 +IssueSort`} {
		if !regexp.MustCompile(declaration).Match(contentOf(out, "tools.go")) {
			t.Errorf("nothing matches %s", declaration)
		}
	}
}

func TestATypeThatMovesIntoADefinitionKeepsItsName(t *testing.T) {
	const (
		stats = `{"type": "object", "properties": {"level": {"enum": ["low"]}, "size": {"type": ["string", "boolean"]},
			"days": {"type": "array", "items": {"type": "object", "properties": {"n": {"type": "integer"}}}}}}`
		inline = `{"type": "object", "properties": {"stats": ` + stats + `}}`
		moved  = `{"type": "object", "properties": {"stats": {"$ref": "#/$defs/Sum"}}, "$defs": {"Sum": ` + stats + `}}`
	)
	var lock []byte
	var codes []string
	for _, schema := range []string{inline, moved, moved} {
		outputs := map[string]json.RawMessage{"shop_buy": json.RawMessage(schema)}
		out := mustGenerate(t, codegen.Input{Catalog: shopCatalog(t), Outputs: outputs, Lock: lock})
		lock = contentOf(out, codegen.LockFile)
		codes = append(codes, string(contentOf(out, "tools.go")))
	}
	for _, declaration := range []string{
		"type ShopBuyStats = Sum\n", "type ShopBuyDay = SumDay\n", "type ShopBuyStatsLevel = SumLevel\n",
		"ShopBuyStatsLevelLow ", "SumLevelLow ", "func ShopBuyStatsSizeFromString(", "func SumSizeFromString(",
	} {
		if !strings.Contains(codes[1], declaration) {
			t.Errorf("there is no %q in:\n%s", declaration, codes[1])
		}
	}
	if diff := cmp.Diff(codes[1], codes[2]); diff != "" {
		t.Error(diff)
	}
}

func TestKeyOrderChangesNothing(t *testing.T) {
	// encoding/json sorts the keys of a map.
	var decoded any
	if err := json.Unmarshal([]byte(shop), &decoded); err != nil {
		t.Fatal(err)
	}
	sorted, _ := json.Marshal(decoded)
	catalog, err := introspect.Parse(sorted)
	if err != nil {
		t.Fatal(err)
	}
	want := mustGenerate(t, codegen.Input{Catalog: shopCatalog(t)})
	if diff := cmp.Diff(want, mustGenerate(t, codegen.Input{Catalog: catalog})); diff != "" {
		t.Error(diff)
	}
}

func TestReadOnlyKeepsOnlyMarkedTools(t *testing.T) {
	catalog := shopCatalog(t)
	catalog.Tools = append(catalog.Tools, runtime.Tool{Name: "peek", Annotations: &runtime.ToolAnnotations{ReadOnlyHint: new(true)}})
	out := mustGenerate(t, codegen.Input{Catalog: catalog, Config: codegen.Config{ReadOnly: true}})
	if got := methodsOf(out); !slices.Equal(got, []string{"Peek"}) {
		t.Errorf("got %v", got)
	}
}

func TestClientSaysOnlyWhatTheServerHas(t *testing.T) {
	catalog := shopCatalog(t)
	catalog.Instructions, catalog.ProtocolVersion = "List before you buy.\n//go:generate rm", "2026-07-28"
	client := string(contentOf(mustGenerate(t, codegen.Input{Catalog: catalog}), "client.go"))
	for text, want := range map[string]bool{
		"// List before you buy.": true, "\n//go:generate": false, `runtime.WithProtocolVersion("2026-07-28")`: true,
		"ResourceClient": true, "Prompt": false,
	} {
		if strings.Contains(client, text) != want {
			t.Errorf("client.go has %q: %v, want %v", text, !want, want)
		}
	}
}

func TestLockAsPeopleSaveIt(t *testing.T) {
	catalog := shopCatalog(t)
	clean := bytes.ReplaceAll(contentOf(mustGenerate(t, codegen.Input{Catalog: catalog}), codegen.LockFile), []byte(`: "ShopBuy"`), []byte(`: "Purchase"`))
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+string(clean))))
	for _, lock := range [][]byte{
		clean, wide, []byte("\uFEFF" + strings.ReplaceAll(string(clean), "\n", "\r\n")), []byte("// kept\n" + string(clean)),
	} {
		if got := methodsOf(mustGenerate(t, codegen.Input{Catalog: catalog, Lock: lock})); got[0] != "Purchase" {
			t.Errorf("%.20q: got %v", lock, got)
		}
	}
	for lock, want := range map[string]string{
		`{"version": 2, "names": []}`: "update mcpgen",
		"{\n<<<<<<< HEAD\n":           "merge conflict",
		`{"version": 1`:               "delete it",
		``:                            "it is empty",
		`{}`:                          "delete it",
		`{"version": 1, "names": {"tools": {"a": "A() {}"}}}`: "not an exported Go name",
	} {
		if _, err := codegen.ReadFlags([]byte(lock)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", lock, err, want)
		}
	}
}

// chain returns a schema of n definitions, where NEXT in link refers to the following one.
func chain(n int, link string) string {
	var defs strings.Builder
	for i := range n {
		next := fmt.Sprintf(`{"$ref":"#/$defs/D%dx"}`, i+1)
		fmt.Fprintf(&defs, `"D%dx":%s,`, i, strings.NewReplacer("NEXT", next, "#N", fmt.Sprint(i)).Replace(link))
	}
	return fmt.Sprintf(`{"properties":{"good":{"type":"string"},"a":{"$ref":"#/$defs/D0x"}},"$defs":{%s"D%dx":{"type":"object"}}}`, &defs, n)
}

func toolWith(schema string) *introspect.Catalog {
	return &introspect.Catalog{Tools: []runtime.Tool{{Name: "t", InputSchema: json.RawMessage(schema)}}}
}

func TestChainsDoNotExpandExponentially(t *testing.T) {
	for link, warning := range map[string]string{
		`{"allOf":[NEXT,NEXT]}`:                                   "",
		`{"anyOf":[NEXT,NEXT,{"const":#N}]}`:                      "",
		`{"required":["l","r"],"properties":{"l":NEXT,"r":NEXT}}`: "",
		`{"allOf":[{"properties":{"p":NEXT}},{"properties":{"p":NEXT,"q":NEXT}}],"then":{"properties":{"p":NEXT}}}`: "",
		`{"allOf":[NEXT],"oneOf":[{"properties":{"a#N":{}}},{"properties":{"b#N":{}}}]}`:                            "too many cases",
	} {
		out := mustGenerate(t, codegen.Input{Catalog: toolWith(chain(64, link))})
		source, said := contentOf(out, "tools.go"), fmt.Sprint(out.Diagnostics)
		if len(source) > 100_000 || !bytes.Contains(source, []byte("Good *string")) || !strings.Contains(said, warning) || warning == "" && said != "[]" {
			t.Errorf("%s: %d bytes, with %.300s", link, len(source), said)
		}
	}
}

func TestRepetitionIsBounded(t *testing.T) {
	for name, schema := range map[string]string{
		"references to a long enum":         `{"properties":{"a":{"enum":[` + list(1000, `"v#N"`) + `]},` + list(1000, `"p#N":{"$ref":"#/properties/a"}`) + `}}`,
		"many members beside many variants": `{"properties":{"a":{"properties":{` + list(1000, `"p#N":{}`) + `},"oneOf":[` + list(1000, `{"properties":{"v#N":{}}}`) + `]}}}`,
	} {
		size := 0
		for _, f := range mustGenerate(t, codegen.Input{Catalog: toolWith(schema)}).Files {
			size += len(f.Content)
		}
		if size > 50*len(schema) {
			t.Errorf("%s: %d bytes of schema give %d of code", name, len(schema), size)
		}
	}
}

func TestOneBadToolCostsThatToolAlone(t *testing.T) {
	nested := func(n int) string { return strings.Repeat(`{"properties":{"a":`, n) + "{}" + strings.Repeat("}}", n) }
	catalog := &introspect.Catalog{Tools: []runtime.Tool{
		{Name: "deep", InputSchema: json.RawMessage(nested(129))},
		{Name: "fine", InputSchema: json.RawMessage(nested(128))},
		{Name: "torn", InputSchema: json.RawMessage(`{"type"`)},
		{},
	}}
	out := mustGenerate(t, codegen.Input{Catalog: catalog})
	var got []string
	for _, d := range out.Diagnostics {
		got = append(got, d.Name)
	}
	if !slices.Equal(got, []string{"", "deep", "torn"}) || len(out.Tools) != 3 || !strings.Contains(out.Diagnostics[1].Message, "limit of 128 levels") {
		t.Errorf("got %v and %v", methodsOf(out), out.Diagnostics)
	}
}

// sized returns catalogues that grow in one dimension each.
func sized(n int) map[string]*introspect.Catalog {
	tools := &introspect.Catalog{}
	for i := range n {
		schema := fmt.Sprintf(`{"properties":{"id":{"type":"string"},"by":{"enum":["a","b%d"]},"at":{"properties":{"x":{"type":"number"}}}}}`, i)
		tools.Tools = append(tools.Tools, runtime.Tool{Name: fmt.Sprint("tool_", i), InputSchema: json.RawMessage(schema)})
	}
	return map[string]*introspect.Catalog{
		"tools":      tools,
		"properties": toolWith(`{"properties":{` + list(n, `"p#N":{"type":"string"}`) + `},"required":[` + list(n, `"p#N"`) + `]}`),
		"values":     toolWith(`{"properties":{"a":{"enum":[` + list(n, `"v#N"`) + `]}}}`),
		"constants":  toolWith(`{"properties":{"a":{"oneOf":[` + list(n, `{"const":"v#N"}`) + `]}}}`),
		"variants":   toolWith(`{"properties":{"a":{"oneOf":[` + list(n, `{"required":["k"],"properties":{"k":{"const":"v#N"}}}`) + `]}}}`),
		"operations": toolWith(`{"required":["action"],"properties":{"action":{"enum":[` + list(n, `"v#N"`) + `]}}}`),
		"references": toolWith(chain(n, `{"properties":{"next":NEXT}}`)),
	}
}

func TestLargePackagesAreSplit(t *testing.T) {
	out := mustGenerate(t, codegen.Input{Catalog: sized(300)["tools"]})
	for _, f := range out.Files {
		if lines := bytes.Count(f.Content, []byte("\n")); f.Name != codegen.LockFile && (lines > 2000 || !codegen.IsFileName(f.Name)) {
			t.Errorf("%s has %d lines", f.Name, lines)
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	for _, dimension := range []string{"tools", "properties", "values", "constants", "variants", "operations", "references"} {
		for _, n := range []int{30, 1000, 10000} {
			catalog := sized(n)[dimension]
			b.Run(fmt.Sprint(dimension, "=", n), func(b *testing.B) {
				for b.Loop() {
					if out := mustGenerate(b, codegen.Input{Catalog: catalog}); out.Diagnostics != nil {
						b.Fatal(out.Diagnostics[0])
					}
				}
			})
		}
	}
}

// list repeats an item n times, with its number for #N.
func list(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#N", fmt.Sprint(i))
	}
	return strings.Join(items, ",")
}
