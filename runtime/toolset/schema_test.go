package toolset_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/toolset"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

func TestExportsRespellWhatProvidersRefuse(t *testing.T) {
	const note = `"description":"The arguments must also match #/$defs/rulesForArguments."`
	for _, c := range []struct{ name, served, want, args string }{
		{
			"a root that may be null",
			`{"type":["object","null"],"properties":null}`,
			`{"type":"object","properties":{}}`,
			`{}`,
		},
		{
			"arrays without items",
			`{"type":"object","properties":{"items":{"anyOf":[{"type":["array","null"]}]},"type":{"default":{"type":"array"}}}}`,
			`{"type":"object","properties":{"items":{"anyOf":[{"type":["array","null"],"items":{}}]},"type":{"default":{"type":"array"}}}}`,
			`{"items":[1]}`,
		},
		{
			"a tuple of an older draft",
			`{"type":"object","properties":{"at":{"type":"array","items":[{"type":"number"},true]}}}`,
			`{"properties":{"at":{"prefixItems":[{"type":"number"},{}],"type":"array","items":{}}},"type":"object"}`,
			`{"at":[1,"a"]}`,
		},
		{
			"flags of older drafts, and a type by another name",
			`{"$schema":"http://json-schema.org/draft-04/schema#",` +
				`"properties":{"n":{"type":"int","minimum":0,"exclusiveMinimum":true,"required":true}}}`,
			`{"properties":{"n":{"exclusiveMinimum":0,"type":"integer"}},"required":["n"],"type":"object"}`,
			`{"n":1}`,
		},
		{
			"older keywords that 2020-12 would ignore",
			`{"properties":{"a":{"type":"string","nullable":true}},"dependencies":{"a":["b"]}}`,
			`{"dependentRequired":{"a":["b"]},"properties":{"a":{"anyOf":[{"type":"string"},{"type":"null"}]}},"type":"object"}`,
			`{"a":null,"b":1}`,
		},
		{
			"a valid schema, which keeps its order and a pattern that Go cannot compile",
			`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"z":{"pattern":"^(?!b)"},"a":{}}}`,
			`{"properties":{"z":{"pattern":"^(?!b)"},"a":{}},"type":"object"}`,
			`{"z":"a"}`,
		},
		{
			"a reference without a target",
			`{"properties":{"a":{"$ref":"#/$defs/gone","description":"A."}}}`,
			`{"properties":{"a":{"description":"A."}},"type":"object"}`,
			`{"a":1}`,
		},
		{
			"a root that only refers",
			`{"$ref":"#/$defs/A","$defs":{"A":{"properties":{"a":{}},"required":["a"]}}}`,
			`{"$defs":{"A":{"properties":{"a":{}},"required":["a"]}},"properties":{"a":{}},"required":["a"],"type":"object"}`,
			`{"a":1}`,
		},
		{
			"half of a surrogate pair",
			`{"description":"\ud83d\ude00 \\ud83d \ud83d"}`,
			`{"description":"\ud83d\ude00 \\ud83d ","type":"object","properties":{}}`,
			`{}`,
		},
		{"no schema at all", `false`, `{"type":"object","properties":{}}`, `{}`},
		{
			"a schema past the limit of depth",
			strings.Repeat(`{"not":`, 200) + `{}` + strings.Repeat(`}`, 200),
			`{"description":"The server's schema for these arguments cannot be read.","type":"object","properties":{}}`,
			`{}`,
		},
		{
			"a choice of required members",
			`{"type":"object","properties":{"a":{}},"oneOf":[{"required":["a"]}]}`,
			`{"type":"object","properties":{"a":{}},` + note + `,"$defs":{"rulesForArguments":{"oneOf":[{"required":["a"]}]}}}`,
			`{"a":1}`,
		},
		{
			"a union at the root",
			`{"anyOf":[{"properties":{"k":{"const":1}}},{"$ref":"#/$defs/B"}],` +
				`"$defs":{"B":{"allOf":[{"$ref":"#/$defs/C"}]},"C":{"properties":{"k":{"const":2},"was":{"$ref":"#/anyOf/0"}}}}}`,
			`{"$defs":{"B":{"allOf":[{"$ref":"#/$defs/C"}]},"C":{"properties":{"k":{"const":2},"was":{"$ref":"#/$defs/rulesForArguments/anyOf/0"}}},` +
				`"rulesForArguments":{"anyOf":[{"properties":{"k":{"const":1}}},{"$ref":"#/$defs/B"}]}},` + note +
				`,"properties":{"k":{"anyOf":[{"const":1},{"const":2}]},"was":{"$ref":"#/$defs/rulesForArguments/anyOf/0"}},"type":"object"}`,
			`{"k":2,"was":{"k":1}}`,
		},
	} {
		tools := toolset.Tools{{Definition: runtime.Tool{InputSchema: json.RawMessage(c.served)}}}
		got := tools.Anthropic()[0].InputSchema
		if string(got) != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
		if err := validate.Arguments(runtime.Tool{InputSchema: got}, json.RawMessage(c.args)); err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}
