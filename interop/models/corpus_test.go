package models

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/toolset"
)

// The providers' rules, written apart from the code that meets them.
var (
	toolName       = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	geminiToolName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_.:-]{0,63}$`)
	propertyName   = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
)

// A catalogue is a Caller that lists a corpus file's tools, and answers a call with the tool's name.
type catalogue struct {
	runtime.Caller `json:"-"`
	Listed         []runtime.Tool `json:"tools"`
}

func (c catalogue) Tools(context.Context) iter.Seq2[runtime.Tool, error] {
	return func(yield func(runtime.Tool, error) bool) {
		for _, tool := range c.Listed {
			if !yield(tool, nil) {
				return
			}
		}
	}
}

func (catalogue) CallTool(_ context.Context, name string, _ any, _ ...runtime.CallOption) (*runtime.ToolResult, error) {
	return runtime.TextResult(name), nil
}

func TestEveryCatalogueExportsWithinTheRules(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(referee.Shared(t, "corpus"), "*.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no catalogues: %v", err)
	}
	var total, pastOpenAI, pastGemini int
	for _, file := range files {
		var c catalogue
		data, err := os.ReadFile(file)
		referee.Check(t, err)
		referee.Check(t, json.Unmarshal(data, &c))
		// A leading digit, which Gemini refuses, on top of whatever the file's name has.
		set := toolset.New(t.Context(), toolset.Callers{"1-" + strings.TrimSuffix(filepath.Base(file), ".json"): c})
		referee.Check(t, set.Wait(t.Context()))
		tools := set.Tools(t.Context())
		total += len(tools)

		for _, listed := range c.Listed {
			offered := slices.ContainsFunc(tools, func(tool toolset.Tool) bool { return tool.Definition.Name == listed.Name })
			appOnly := gjson.GetBytes(listed.Meta, "ui.visibility|@ugly").Raw == `["app"]`
			if offered == appOnly {
				t.Errorf("%s: %q: offered is %v", file, listed.Name, offered)
			}
		}
		if (tools.CheckOpenAI() != nil) != (len(tools) > 128) || (tools.CheckGemini() != nil) != (len(tools) > 512) {
			t.Errorf("%s: %d tools are misreported", file, len(tools))
		}
		if len(tools) > 128 {
			pastOpenAI++
		}
		if len(tools) > 512 {
			pastGemini++
		}
		for i := range tools {
			if err := checkExports(t.Context(), set, tools[i:i+1]); err != nil {
				t.Errorf("%s: %v", tools[i].Name, err)
			}
		}
		referee.Check(t, set.Close())
	}
	t.Logf("%d catalogues, %d tools; %d are past Chat's count and %d past Gemini's", len(files), total, pastOpenAI, pastGemini)
}

func checkExports(ctx context.Context, set *toolset.Set, one toolset.Tools) error {
	anthropic, chat, responses := one.Anthropic()[0], one.OpenAI()[0].Function, one.OpenAIResponses()[0]
	gemini := one.Gemini()[0].FunctionDeclarations[0]
	for _, export := range []struct {
		name   string
		rule   *regexp.Regexp
		schema json.RawMessage
	}{
		{anthropic.Name, toolName, anthropic.InputSchema},
		{chat.Name, toolName, chat.Parameters},
		{responses.Name, toolName, responses.Parameters},
		{gemini.Name, geminiToolName, gemini.ParametersJSONSchema},
	} {
		result, err := set.Call(ctx, export.name, nil)
		if !export.rule.MatchString(export.name) || err != nil || result.Text() != one[0].Definition.Name {
			return errors.Join(fmt.Errorf("the name %q is refused, or leads elsewhere", export.name), err)
		}
		if !bytes.Equal(export.schema, anthropic.InputSchema) {
			return fmt.Errorf("%q has a schema of its own, which this test must check too", export.name)
		}
	}
	return checkSchema(anthropic.InputSchema)
}

// checkSchema has an outside library compile the schema, which checks it against the
// metaschema of 2020-12 and resolves its references.
func checkSchema(text json.RawMessage) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(compileECMAScript)
	if err := compiler.AddResource("test:///schema", document); err != nil {
		return err
	}
	if _, err := compiler.Compile("test:///schema"); err != nil {
		return err
	}
	root := document.(map[string]any)
	if root["type"] != "object" || root["properties"] == nil {
		return fmt.Errorf("the root is not an object with properties: %s", text)
	}
	for _, keyword := range []string{"$schema", "$ref", "anyOf", "oneOf", "allOf", "not", "enum", "const"} {
		if root[keyword] != nil {
			return fmt.Errorf("the root has %s", keyword)
		}
	}
	return checkNodes(root)
}

func checkNodes(value any) error {
	children, _ := value.([]any)
	node, _ := value.(map[string]any)
	if node["type"] == "array" && node["items"] == nil {
		return fmt.Errorf("an array has no items: %v", node)
	}
	for keyword, child := range node {
		switch keyword {
		case "default", "examples", "enum", "const":
		case "properties":
			for name, property := range child.(map[string]any) {
				if !propertyName.MatchString(name) {
					return fmt.Errorf("the property %q is refused", name)
				}
				children = append(children, property)
			}
		default:
			children = append(children, child)
		}
	}
	for _, child := range children {
		if err := checkNodes(child); err != nil {
			return err
		}
	}
	return nil
}

type ecmaPattern struct{ *regexp2.Regexp }

func (p ecmaPattern) MatchString(s string) bool {
	matched, _ := p.Regexp.MatchString(s) // it fails only on a timeout, and none is set
	return matched
}

// compileECMAScript takes two engines: Go's lacks lookahead, and regexp2 the long names of Unicode's categories.
func compileECMAScript(pattern string) (jsonschema.Regexp, error) {
	if compiled, err := regexp.Compile(pattern); err == nil {
		return compiled, nil
	}
	compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript)
	return ecmaPattern{compiled}, err
}

// The JSON Schema Test Suite uses every keyword, in forms that no catalogue has.
func TestEverySchemaOfTheSuiteExportsWithinTheRules(t *testing.T) {
	var count int
	err := filepath.WalkDir(referee.Shared(t, "json-schema-tests")+"/", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".json" {
			return err
		}
		data, err := os.ReadFile(file)
		for _, schema := range gjson.GetBytes(data, "#.schema").Array() {
			for _, served := range []string{schema.Raw, `{"properties":{"$v":` + schema.Raw + `}}`} {
				count++
				tools := toolset.Tools{{Definition: runtime.Tool{InputSchema: json.RawMessage(served)}}}
				exported := tools.Anthropic()[0].InputSchema
				if err := checkSchema(exported); err != nil {
					t.Errorf("%s: %v\n%s", filepath.Base(file), err, gjson.GetBytes(exported, "@ugly"))
				}
			}
		}
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("%d schemas: %v", count, err)
	}
	t.Logf("%d schemas", count)
}
