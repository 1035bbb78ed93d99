package toolset_test

import (
	"encoding/json"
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
			`{"type":"object","properties":{"at":{"type":"array","items":{},"prefixItems":[{"type":"number"},true]}}}`,
			`{"at":[1,"a"]}`,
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
