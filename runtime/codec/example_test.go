package codec_test

import (
	"fmt"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

func ExampleAppend() {
	data, _ := codec.Append(nil, map[string]any{"id": float64(725653563933458432), "note": codec.Null[string]()})
	fmt.Println(string(data))
	// Output: {"id":725653563933458432,"note":null}
}

func ExampleUnmarshal() {
	var v map[string]any
	if err := codec.Unmarshal([]byte(`{"id": 9007199254740993}`), &v); err == nil {
		fmt.Println(v["id"])
	}
	// Output: 9007199254740993
}
