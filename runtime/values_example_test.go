package runtime_test

import (
	"encoding/json"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime"
)

func ExampleNullable() {
	type params struct {
		Owner runtime.Nullable[string] `json:"owner,omitzero"`
	}
	for _, p := range []params{{}, {Owner: runtime.Null[string]()}, {Owner: runtime.Some("docs")}} {
		data, _ := json.Marshal(p)
		fmt.Println(string(data))
	}
	// Output:
	// {}
	// {"owner":null}
	// {"owner":"docs"}
}
