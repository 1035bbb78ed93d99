package learn

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
)

func TestReply(t *testing.T) {
	lone := runtime.Tool{OutputSchema: json.RawMessage(`{"properties":{"result":{"type":"string"}}}`)}
	structured := func(text string) *runtime.ToolResult { return &runtime.ToolResult{Structured: json.RawMessage(text)} }
	for _, tc := range []struct {
		name   string
		tool   runtime.Tool
		result *runtime.ToolResult
		want   string
	}{
		{"text", runtime.Tool{}, runtime.TextResult(`{"size":1.0}`), `{"size":1.0}`},
		{"a lone plain string", runtime.Tool{}, structured(`{"status":"ok"}`), `{"status":"ok"}`},
		{"JSON in an undeclared string", runtime.Tool{}, structured(`{"result":"[1]"}`), `[1]`},
		{"JSON in a declared string", lone, structured(`{"result":"[1]"}`), `[1]`},
		{"prose in a declared string", lone, structured(`{"result":"Done."}`), ""},
		{"prose", runtime.Tool{}, runtime.TextResult("[1] is a footnote"), ""},
		{"a number that may be prose next time", runtime.Tool{}, runtime.TextResult("42"), ""},
	} {
		if got, err := Reply(tc.tool, tc.result); string(got) != tc.want || (err != nil) != (tc.want == "") {
			t.Errorf("%s: got %s, %v", tc.name, got, err)
		}
	}
}

func TestNamesLeaveDescriptionsOut(t *testing.T) {
	names := Names([]runtime.Tool{{Name: "t", InputSchema: json.RawMessage(`{"properties":{"dew":{"description":"as in {\"octocat\": 1}"}}}`)}})
	if slices.Sort(names); !slices.Equal(names, []string{"description", "dew", "properties", "t"}) {
		t.Errorf("got %q", names)
	}
}
