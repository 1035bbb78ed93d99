package runtime_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
)

func ExampleToolResult_Decode() {
	res := runtime.TextResult("Found 2 rows:\n" + `{"id": 1, "name": "moss"}` + "\n" + `{"id": 2, "name": "fern"}`)
	var rows []struct {
		ID   int64
		Name string
	}
	err := res.Decode(&rows)
	fmt.Println(rows, err)
	// Output: [{1 moss} {2 fern}] <nil>
}

func TestDecodeFindsTheRealResult(t *testing.T) {
	type item struct{ Name string }
	type wrapper struct{ Content string }
	structured := func(text string) runtime.ToolResult { return runtime.ToolResult{Structured: json.RawMessage(text)} }
	texts := func(blocks ...string) (r runtime.ToolResult) {
		for _, text := range blocks {
			r.Content = append(r.Content, runtime.TextContent(text))
		}
		return r
	}
	for name, c := range map[string]struct {
		result runtime.ToolResult
		want   any
	}{
		"structured":               {structured(`{"name":"a"}`), item{"a"}},
		"text":                     {texts(` {"name":"a"}`), item{"a"}},
		"text after prose":         {texts("Found it:", `{"name":"a"}`), item{"a"}},
		"a block an item":          {texts(`{"name":"a"}`, `{"name":"b"}`), []item{{"a"}, {"b"}}},
		"in a lone string":         {structured(`{"content":"{\"name\":\"a\"}"}`), item{"a"}},
		"list in a lone string":    {structured(`{"content":"[{\"name\":\"a\"}]"}`), []item{{"a"}}},
		"lone string into a map":   {structured(`{"content":"{\"name\":\"a\"}"}`), map[string]any{"name": "a"}},
		"lone string with a field": {structured(`{"content":"{}"}`), wrapper{"{}"}},
		"lone string as a string":  {structured(`{"content":"[1]"}`), "[1]"},
		"lone prose into a map":    {structured(`{"name":"a"}`), map[string]string{"name": "a"}},
		"wrapped list":             {structured(`{"result":[1,2]}`), []int{1, 2}},
		"wrapped number":           {structured(`{"result":3}`), 3},
		"wrapper with a field":     {structured(`{"result":3}`), struct{ Result int }{3}},
		"wrapper of a zero":        {structured(`{"result":0}`), struct{ Result int }{}},
		"wrapper into raw JSON":    {structured(`{"result":3}`), json.RawMessage(`{"result":3}`)},
		"large integer":            {structured(`{"id":9007199254740993}`), map[string]any{"id": json.Number("9007199254740993")}},
	} {
		got := reflect.New(reflect.TypeOf(c.want))
		if err := c.result.Decode(got.Interface()); err != nil || !reflect.DeepEqual(got.Elem().Interface(), c.want) {
			t.Errorf("%s: got %#v, %v; want %#v", name, got.Elem().Interface(), err, c.want)
		}
	}
	if err := texts("just prose").Decode(new(item)); err == nil {
		t.Error("prose decoded without an error")
	}
}

func TestContentKeepsMembersItDoesNotKnow(t *testing.T) {
	const text = `{"content":[{"type":"video","data":"AQI=","annotations":{"priority":0.5}}],"structuredContent":{"a":1}}`
	var result runtime.ToolResult
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		t.Fatal(err)
	}
	if again, err := json.Marshal(result); string(again) != text {
		t.Errorf("got %s, %v", again, err)
	}
	if data, err := result.Content[0].Data(); string(data) != "\x01\x02" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestDecodeFillsAGoArrayExactly(t *testing.T) {
	for text, fits := range map[string]bool{"[1,2]": true, "[1,2,3]": false, "1\n2\n3": false, "[1]": false} {
		var pair [2]int
		if err := runtime.TextResult(text).Decode(&pair); (err == nil) != fits {
			t.Errorf("%q: got %v, %v", text, pair, err)
		}
	}
}

func ExampleToolResult_Decode_withoutASummary() {
	res := runtime.TextResult("Found 2 rows")
	res.Content = append(res.Content, runtime.TextContent(`{"id": 1}`), runtime.TextContent(`{"id": 2}`))

	var rows []struct{ ID int64 }
	err := runtime.ToolResult{Content: res.Content[1:]}.Decode(&rows)
	fmt.Println(rows, err)
	// Output: [{1} {2}] <nil>
}
