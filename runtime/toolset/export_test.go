package toolset_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/toolset"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

func TestRenamedPropertiesGetTheirNamesBack(t *testing.T) {
	long := strings.Repeat("x", 65)
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: "find", InputSchema: json.RawMessage(`{"type":"object","properties":{
		"$top":{"type":"integer"}, "_top":{}, "` + long + `":{"$ref":"#/properties/$top"},
		"rows":{"type":"array","items":{"properties":{"名前":{}},"required":["名前"],"additionalProperties":false}}
	},"required":["$top"],"additionalProperties":false}`)}, echo)
	set := start(t, toolset.Servers{"1st": server.Start(t).Transport(mcptest.Streamable)},
		runtime.WithInterceptor(validate.Interceptor()))
	if err := set.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}

	function := set.Tools(t.Context()).Gemini()[0].FunctionDeclarations[0]
	if function.Name != "_1st__find" || !strings.Contains(string(function.ParametersJSONSchema), `calls this \"名前\"`) {
		t.Fatalf("got %s %s", function.Name, function.ParametersJSONSchema)
	}
	alias := func(stem string) string {
		return regexp.MustCompile(`"` + stem + `_[0-9a-f]{8}"`).FindString(string(function.ParametersJSONSchema))
	}
	const shape = `{%s:9007199254740993,"_top":%q,%s:2,"rows":[{%s:1}]}`
	inText := "{" + alias("_top") + ":1}"
	sent := fmt.Sprintf(shape, alias("_top"), inText, alias("x{55}"), alias("__"))
	want := "find " + fmt.Sprintf(shape, `"$top"`, inText, `"`+long+`"`, `"名前"`)
	if err := validate.Arguments(runtime.Tool{InputSchema: function.ParametersJSONSchema}, json.RawMessage(sent)); err != nil {
		t.Errorf("the export refuses %s: %v", sent, err)
	}
	for _, name := range []string{"_1st__find", "1st__find"} {
		if result, err := set.Call(t.Context(), name, json.RawMessage(sent)); err != nil || result.Text() != want {
			t.Errorf("got  %v, %v\nwant %s", result, err, want)
		}
	}
}

func TestToolsOfAnAppAreNotOffered(t *testing.T) {
	server := &mcptest.Server{}
	var all toolset.Tools
	for name, ui := range map[string]string{
		"app": `{"visibility":["app"]}`, "both": `{"visibility":["app","model"]}`, "none": `{"visibility":[]}`, "plain": `{}`,
	} {
		tool := runtime.Tool{Name: name, Meta: json.RawMessage(`{"ui":` + ui + `}`)}
		server.AddTool(tool, echo)
		all = append(all, toolset.Tool{Name: name, Definition: tool})
	}
	set := start(t, toolset.Servers{"s": server.Start(t).Transport(mcptest.Streamable)})
	session(t, set, "s")
	wantTools(t, set, "s__both", "s__plain")
	if _, err := set.Call(t.Context(), "s__app", nil); !errors.Is(err, runtime.ErrUnknownTool) {
		t.Errorf("got %v", err)
	}
	if got := all.Anthropic(); len(got) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestCountsPastALimitAreReported(t *testing.T) {
	for limit, check := range map[int]func(toolset.Tools) error{128: toolset.Tools.CheckOpenAI, 512: toolset.Tools.CheckGemini} {
		tools := make(toolset.Tools, limit+1)
		if err := check(tools[:limit]); err != nil {
			t.Error(err)
		}
		if report, ok := errors.AsType[*toolset.TooManyToolsError](check(tools)); !ok || report.Count != limit+1 {
			t.Errorf("got %v", report)
		}
	}
}

func TestAnEditedSchemaIsExported(t *testing.T) {
	set := start(t, toolset.Servers{"s": serve(t, "a")})
	session(t, set, "s")
	tools := set.Tools(t.Context())
	before := tools.Anthropic()[0].InputSchema
	const edited = `{"type":"object","properties":{"added":{}}}`
	tools[0].Definition.InputSchema = json.RawMessage(edited)
	if got := tools.Anthropic()[0].InputSchema; string(got) != edited {
		t.Errorf("got %s", got)
	}
	if got := set.Tools(t.Context()).Anthropic()[0].InputSchema; !slices.Equal(got, before) {
		t.Errorf("the edit reached the set: %s", got)
	}
}

func BenchmarkExport(b *testing.B) {
	const schema = `{"type":"object","properties":{"owner":{"type":"string","description":"Who owns the repository."},
		"labels":{"type":"array","items":{"type":"string"}},"page":{"type":"number","minimum":1}},"required":["owner"]}`
	for _, count := range []int{100, 1000} {
		server := &mcptest.Server{ListTTL: time.Hour}
		for i := range count {
			server.AddTool(runtime.Tool{Name: fmt.Sprint("tool", i), InputSchema: json.RawMessage(schema)}, echo)
		}
		set := toolset.New(b.Context(), toolset.Callers{"s": server.Connect(b, mcptest.WebSocket)})
		if err := set.Wait(b.Context()); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint("first/", count), func(b *testing.B) {
			tools := slices.Repeat(toolset.Tools{{Definition: runtime.Tool{InputSchema: json.RawMessage(schema)}}}, count)
			for b.Loop() {
				tools.Anthropic()
			}
		})
		b.Run(fmt.Sprint("each-turn/", count), func(b *testing.B) {
			for b.Loop() {
				set.Tools(b.Context()).Anthropic()
			}
		})
	}
}

func TestExports(t *testing.T) {
	const schema = `{"$defs":{"id":{"maximum":9007199254740993}},"type":"object","properties":{"z":{"$ref":"#/$defs/id"},"a":true}}`
	const bare = `{"type":"object","properties":{}}`
	tools := toolset.Tools{
		{Name: "s__a", Definition: runtime.Tool{Description: "Does.", InputSchema: json.RawMessage(schema)}},
		{Name: "s__b"},
	}
	for want, exported := range map[string]any{
		`[{"type":"function","function":{"name":"s__a","description":"Does.","parameters":` + schema + `,"strict":false}},` +
			`{"type":"function","function":{"name":"s__b","parameters":` + bare + `,"strict":false}}]`: tools.OpenAI(),
		`[{"type":"function","name":"s__b","parameters":` + bare + `,"strict":false}]`:                                      tools[1:].OpenAIResponses(),
		`[{"functionDeclarations":[{"name":"s__b","parametersJsonSchema":` + bare + `}]}]`:                                  tools[1:].Gemini(),
		`[{"name":"s__a","description":"Does.","input_schema":` + schema + `},{"name":"s__b","input_schema":` + bare + `}]`: tools.Anthropic(),
	} {
		if got, err := json.Marshal(exported); err != nil || string(got) != want {
			t.Errorf("got  %s, %v\nwant %s", got, err, want)
		}
	}
}
