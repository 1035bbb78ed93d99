package codegen_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

func TestOperationsNeedARequiredEnumOrASetting(t *testing.T) {
	const action = `{"required": ["action"], "properties": {"action": {"enum": ["b", "a"]}, "kind": {"enum": ["k"]}}}`
	for _, c := range []struct {
		input     string
		selectors []codegen.Selector
		want      []string
	}{
		{action, nil, []string{"t:b", "t:a"}},
		{action, []codegen.Selector{{Glob: "t", Argument: "kind"}, {Glob: "*"}}, []string{"t:k"}},
		{action, []codegen.Selector{{Glob: "*"}}, nil},
		{`{"required": ["method"], "properties": {"method": {"$ref": "#/$defs/M"}}, "$defs": {"M": {"oneOf": [{"const": "x"}, {"const": "y"}]}}}`, nil, []string{"t:x", "t:y"}},
		{`{"properties": {"action": {"enum": ["a"]}}}`, nil, nil},
		{`{"required": ["action"], "properties": {"action": {"const": "a"}}}`, nil, nil},
		{`{"required": ["action"], "properties": {"action": {"enum": [1, 2]}}}`, nil, nil},
		{`{"required": ["action"], "properties": {"action": {"type": "string"}}}`, nil, nil},
	} {
		tool := runtime.Tool{Name: "t", InputSchema: json.RawMessage(c.input)}
		config := codegen.Config{Selectors: c.selectors}
		var found, generated []string
		for _, op := range config.Operations(tool) {
			found = append(found, op.Key)
		}
		out := mustGenerate(t, codegen.Input{Catalog: &introspect.Catalog{Tools: []runtime.Tool{tool}}, Config: config})
		for _, op := range out.Tools[0].Operations {
			generated = append(generated, op.Name)
		}
		if !slices.Equal(found, c.want) || !slices.Equal(generated, c.want) {
			t.Errorf("%s with %v: found %v and generated %v, want %v", c.input, c.selectors, found, generated, c.want)
		}
	}
}

func TestLearnableAgreesWithWhatIsTyped(t *testing.T) {
	const tagged = `{"required": ["kind"], "properties": {"kind": {"const": "a"}}}`
	for _, c := range []struct {
		output          string
		tool, operation bool
	}{
		{``, true, true},
		{`{}`, true, true},
		{`{"type": "object"}`, true, true},
		{`{"type": "array", "items": {"type": "object"}}`, true, true},
		{`{"properties": {"text": {"type": "string"}}}`, true, true},
		{`{"x-fastmcp-wrap-result": true, "properties": {"result": {"items": {"type": "object"}}}}`, true, true},
		{`{"additionalProperties": {"type": "integer"}}`, false, false},
		{`{"properties": {"n": {"type": "integer"}}}`, false, false},
		{`{"properties": {"n": {"type": "integer"}}, "additionalProperties": true}`, false, true},
		{`{"oneOf": [{"type": "array"}, {"type": "object"}]}`, false, true},
		{`{"oneOf": [{"type": "array"}, ` + tagged + `]}`, false, false},
	} {
		tool := runtime.Tool{Name: "t", OutputSchema: json.RawMessage(c.output)}
		op := codegen.Operation{Key: "t:a", Selector: "action", Value: "a"}
		if got := codegen.Learnable(tool, codegen.Operation{}); got != c.tool {
			t.Errorf("%s: the tool is learnable: %v", c.output, got)
		}
		if got := codegen.Learnable(tool, op); got != c.operation {
			t.Errorf("%s: the operation is learnable: %v", c.output, got)
		}
		out := mustGenerate(t, codegen.Input{Catalog: &introspect.Catalog{Tools: []runtime.Tool{tool}}})
		if out.Tools[0].Typed == c.tool {
			t.Errorf("%s: the tool counts as typed: %v", c.output, c.tool)
		}
	}
}

func TestAnOperationSaysItsVerbOnce(t *testing.T) {
	catalog := &introspect.Catalog{Tools: []runtime.Tool{{Name: "actions_list", InputSchema: json.RawMessage(
		`{"type": "object", "required": ["method"], "properties": {"method": {"enum": ["list_jobs", "list_runs", "runs"]}}}`,
	)}}}
	var got []string
	for _, op := range mustGenerate(t, codegen.Input{Catalog: catalog}).Tools[0].Operations {
		got = append(got, op.Method)
	}
	if want := []string{"ActionsListJobs", "ActionsListListRuns", "ActionsListRuns"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
