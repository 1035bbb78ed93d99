package codec_test

import (
	"fmt"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// One function describes a type for both directions.
func Example() {
	var book struct {
		Title string
		Year  *int64
	}
	code := func(c *codec.Coder) {
		c.Object(
			codec.Required("title", codec.Value(&book.Title, codec.String)),
			codec.Optional("year", codec.Pointer(&book.Year, codec.Int)),
		)
	}
	fmt.Println(codec.Decode([]byte(`{"title": "Emma", "year": "1815"}`), code))
	data, _ := codec.Encode(code)
	fmt.Println(string(data))
	// Output:
	// JSON does not match its schema: /year: got a string, want an integer
	// {"title":"Emma"}
}

func ExampleUnmarshal() {
	var v map[string]any
	if err := codec.Unmarshal([]byte(`{"id": 9007199254740993}`), &v); err == nil {
		fmt.Println(v["id"])
	}
	// Output: 9007199254740993
}
