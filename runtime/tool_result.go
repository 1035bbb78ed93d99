package runtime

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mcpgen/mcpgen/internal/reply"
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

// readToolResult fails on a result that would otherwise pass for an empty or a successful one.
func readToolResult(r wire.Result) (*ToolResult, error) {
	content, err := contentsFrom(r.Content)
	if err != nil {
		return nil, err
	}
	isError := r.Get("isError")
	if kind := isError.Kind(); isError.Present() && kind != 't' && kind != 'f' {
		return nil, errors.New(`the server's "isError" is neither true nor false`)
	}
	res := &ToolResult{
		Content:    content,
		Structured: r.Get("structuredContent").Raw(),
		IsError:    isError.Bool(),
		Meta:       r.Get("_meta").Raw(),
	}
	if content == nil && res.Structured == nil && !res.IsError {
		return res, checkEmpty(r.Object, "content", "structuredContent", "isError")
	}
	return res, nil
}

// checkEmpty makes sure that a result without its main member does not hold its data under another name.
func checkEmpty(result wire.Object, main string, others ...string) error {
	known := append([]string{main, "_meta", "resultType", "ttlMs", "cacheScope"}, others...)
	for _, m := range result {
		if m.Value.Present() && !slices.Contains(known, string(m.Key)) {
			return fmt.Errorf("the server's result has no %q, but has %.100q, which the protocol does not define", main, m.Key)
		}
	}
	return nil
}

// Text returns the text blocks, joined by newlines.
func (r ToolResult) Text() string { return wire.Freeze(joinText(r.Content)) }

// Decode stores the result's JSON in v, which must be a pointer.
//
// That JSON is the structured content, or else it is in the text or an embedded resource: the whole
// of it, in a Markdown fence, between tags or after a label. Rows that come as a block or a line for
// each fill a slice, however many there are. Decode looks inside a lone string member that holds
// JSON, and inside a lone "result" member, unless v has a field for that member.
//
// It is an error if a part cannot be read, if there are two ways to read the result, or if it has none
// of v's fields, unless those are all pointers or omitempty. So is null, unless *v can be nil. Otherwise
// the rules are those of encoding/json. The error does not quote the server: [ToolResult.Text] has its words.
func (r ToolResult) Decode(v any) error {
	source := reply.Reply{Structured: r.Structured, Failed: r.IsError}
	if r.Content != nil {
		source.Content = replyContent(r.Content)
	}
	if reader, ok := v.(reply.Reader); ok {
		return reader.Read(source)
	}
	return decodeReply(source, v)
}

// decodeReply stores a reply's JSON in a variable of the user's.
func decodeReply(source reply.Reply, v any) error {
	pointer := reflect.ValueOf(v)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return &json.InvalidUnmarshalError{Type: reflect.TypeOf(v)}
	}
	err := source.Read(variable{v})
	if _, unread := errors.AsType[*reply.Error](err); unread {
		return fmt.Errorf("%w; read it with Text", err)
	}
	return err
}

// A variable is the pointer given to Decode, as the reader of replies sees it.
type variable struct{ pointer any }

func (v variable) Type() reflect.Type { return reflect.TypeOf(v.pointer).Elem() }
func (variable) Origin() reply.Origin { return reply.Chosen }

func (v variable) Store(data []byte) error {
	// encoding/json would drop the rows for which a Go array has no room.
	var rows []json.RawMessage
	isArray := v.Type().Kind() == reflect.Array
	if isArray && json.Unmarshal(data, &rows) == nil && len(rows) != v.Type().Len() {
		return fmt.Errorf("cannot read the result: it has %d items, which do not fit a %v", len(rows), v.Type())
	}
	return codec.Unmarshal(data, v.pointer)
}

func (v variable) Fit(data []byte) reply.Fit {
	if codec.Unmarshal(data, reflect.New(v.Type()).Interface()) != nil {
		return reply.Misfit
	}
	return reply.Whole
}

// replyContent is a result's blocks, as the reader of replies sees them.
type replyContent []Content

func (c replyContent) Len() int { return len(c) }

// AppendLoneText lets a typed call unescape the usual reply, one text block, into memory that it reuses.
func (c replyContent) AppendLoneText(dst []byte) ([]byte, bool) {
	if len(c) != 1 || c[0].Type != ContentText {
		return dst, false
	}
	return c[0].members.Get("text").AppendText(dst), true
}

func (c replyContent) Block(i int) reply.Block {
	block := reply.Block{Type: string(c[i].Type)}
	switch c[i].Type {
	case ContentText:
		block.Text = c[i].members.Get("text").AppendText(nil)
	case ContentResource:
		resource, _ := c[i].Resource() // the reader reports a block that has no text
		block.Text = resource.readable()
	}
	return block
}
