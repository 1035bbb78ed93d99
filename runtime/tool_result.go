package runtime

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/wrapper"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// A ToolResult is a tool's reply. Every generated result embeds one.
type ToolResult struct {
	// Content holds the blocks meant for a person or a model.
	Content []Content `json:"content"`
	// Structured is the structured content as the server sent it, or nil.
	Structured json.RawMessage `json:"structuredContent,omitempty"`
	// IsError is set in the result that a [ToolError] holds.
	IsError bool            `json:"isError,omitempty"`
	Meta    json.RawMessage `json:"_meta,omitempty"`
}

// TextResult returns a result that holds text, for a fake or a test server.
func TextResult(text string) *ToolResult {
	return &ToolResult{Content: []Content{TextContent(text)}}
}

// ErrorResult returns a result that reports a tool's failure, for a fake or a test server.
func ErrorResult(text string) *ToolResult {
	return &ToolResult{Content: []Content{TextContent(text)}, IsError: true}
}

// JSONResult returns a result that holds v as structured content and again as text,
// for a fake or a test server.
func JSONResult(v any) (*ToolResult, error) {
	data, err := codec.Append(nil, v)
	if err != nil {
		return nil, err
	}
	return &ToolResult{Content: []Content{TextContent(string(data))}, Structured: data}, nil
}

func toolResultFrom(r wire.Result) *ToolResult {
	return &ToolResult{
		Content:    contentsFrom(r.Content),
		Structured: r.Get("structuredContent").Raw(),
		IsError:    r.Get("isError").Bool(),
		Meta:       r.Get("_meta").Raw(),
	}
}

// Text returns the text blocks, joined by newlines.
func (r ToolResult) Text() string { return wire.Freeze(joinText(r.Content)) }

var errNoJSON = errors.New("the result holds no structured content and no JSON text; read it with Text")

// Decode stores the result's JSON in v, which must be a pointer. That JSON is the structured
// content, or else the text; several text blocks of JSON make an array.
//
// Servers often wrap their real result. Decode looks inside a lone string member that holds
// JSON, and inside a lone "result" member, unless v is a struct with a field for that member.
func (r ToolResult) Decode(v any) error {
	data := wire.Value(r.payload())
	if data == nil {
		return errNoJSON
	}
	if inner := unwrap(data, v); inner != nil {
		data = inner
	}
	return codec.Unmarshal(data, v)
}

// unwrap returns the JSON inside a wrapper for which target has no place, or nil.
func unwrap(data wire.Value, target any) wire.Value {
	lone, ok := wrapper.Lone(data)
	pointer := reflect.ValueOf(target)
	if !ok || pointer.Kind() != reflect.Pointer {
		return nil
	}
	want := pointer.Type().Elem()
	if want.Kind() == reflect.String {
		return lone.Value
	}
	if hasPlaceFor(want, lone.Name) {
		return nil
	}
	if quoted := lone.Quoted(); quoted != nil {
		return quoted
	}
	if lone.Name != wrapper.Result || want.Kind() == reflect.Interface || want.Kind() == reflect.Map {
		return nil
	}
	return lone.Value
}

func hasPlaceFor(t reflect.Type, key string) bool {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return t == reflect.TypeFor[json.RawMessage]()
	}
	return slices.ContainsFunc(reflect.VisibleFields(t), func(field reflect.StructField) bool {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		return strings.EqualFold(cmp.Or(name, field.Name), key)
	})
}

// payload returns the structured content, else the JSON in the text, else nil.
func (r *ToolResult) payload() []byte {
	if wire.Value(r.Structured).Present() {
		return r.Structured
	}
	var values []wire.Value
	for i := range r.Content {
		if v := wire.Parse(joinText(r.Content[i : i+1])); v != nil {
			values = append(values, v)
		}
	}
	switch len(values) {
	case 0:
		return r.Structured
	case 1:
		return values[0]
	}
	list := []byte{'['}
	for _, v := range values {
		list = append(append(list, v...), ',')
	}
	list[len(list)-1] = ']'
	return list
}
