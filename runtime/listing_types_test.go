package runtime_test

import (
	"encoding/json"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
)

func TestUnmarshalRefusesWhatIsNoObject(t *testing.T) {
	for _, target := range []json.Unmarshaler{new(runtime.Tool), new(runtime.SamplingMessage), new(runtime.SamplingResult)} {
		for _, text := range []string{`{oops`, ``, `[]`, `"a"`, `{"name":"a"} trailing`} {
			if target.UnmarshalJSON([]byte(text)) == nil {
				t.Errorf("%T accepts %q", target, text)
			}
		}
	}
	var tool runtime.Tool
	must(t, tool.UnmarshalJSON([]byte(` {"name":"a","title":7} `)))
	equal(t, "tool", tool, runtime.Tool{Name: "a"})
}
