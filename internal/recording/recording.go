// Package recording is the file in which package replay keeps a test's calls, and from which
// "mcpgen learn --from" learns.
package recording

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
)

const version = 1

// A File is a recording.
type File struct {
	Version int    `json:"version"`
	Calls   []Call `json:"calls"`
}

// A Call is one request and its outcome. It has a result, an error, or both.
type Call struct {
	// Exactly one of these four is set. List is [ToolListing].
	Tool     string `json:"tool,omitempty"`
	Resource string `json:"resource,omitempty"`
	Prompt   string `json:"prompt,omitempty"`
	List     string `json:"list,omitempty"`

	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Lenient says that a typed call was made through a session with WithLenientOutput.
	Lenient bool `json:"lenient,omitempty"`
	// Result is as the protocol writes it. A tool's failure is a result with isError, and no Error.
	Result json.RawMessage `json:"result,omitempty"`
	Error  *Error          `json:"error,omitempty"`
}

// ToolListing is the [Call.List] of a listing of tools, whose result is their array.
const ToolListing = "tools"

// An Error is what errors.Is and errors.As could find in a call's error.
type Error struct {
	Message string `json:"message"`
	// Is names the sentinels that the error matched, such as "ErrOutcomeUnknown".
	Is   []string   `json:"is,omitempty"`
	RPC  *RPCError  `json:"rpc,omitempty"`
	HTTP *HTTPError `json:"http,omitempty"`
	Exit *ExitError `json:"exit,omitempty"`
}

// An RPCError is a runtime.RPCError.
type RPCError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// An HTTPError is a runtime.HTTPError, with only those headers that cannot be secret.
type HTTPError struct {
	Method string              `json:"method"`
	URL    string              `json:"url"`
	Status int                 `json:"status"`
	Header map[string][]string `json:"header,omitempty"`
	Body   string              `json:"body,omitempty"`
}

// An ExitError is a runtime.ExitError.
type ExitError struct {
	Program string `json:"program"`
	Status  int    `json:"status"`
	Stderr  string `json:"stderr,omitempty"`
}

// Subject names what was called, as in `tool "search"`.
func (c Call) Subject() string {
	switch {
	case c.Resource != "":
		return fmt.Sprintf("resource %q", c.Resource)
	case c.Prompt != "":
		return fmt.Sprintf("prompt %q", c.Prompt)
	case c.List != "":
		return "the listing of " + c.List
	}
	return fmt.Sprintf("tool %q", c.Tool)
}

// Key is the same for calls that ask the same. Their arguments must be [Canonical].
func (c Call) Key() string {
	if len(c.Arguments) == 0 {
		return c.Subject()
	}
	return c.Subject() + " with " + string(c.Arguments)
}

// Canonical returns arguments on one line with their members sorted, or nil if there are none.
func Canonical(arguments []byte) (json.RawMessage, error) {
	if len(arguments) == 0 {
		return nil, nil
	}
	var members map[string]any
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.UseNumber()
	if decoder.Decode(&members) != nil {
		return nil, errors.New("the arguments are not a JSON object")
	}
	if len(members) == 0 {
		return nil, nil
	}
	data, err := encode(members, "")
	return bytes.TrimSpace(data), err
}

// Marshal returns the text of a recording. Calls are sorted, so that the file does not depend on
// which goroutine ran first; those with one key keep their order.
func Marshal(calls []Call) ([]byte, error) {
	calls = append([]Call{}, calls...)
	slices.SortStableFunc(calls, func(a, b Call) int {
		return cmp.Or(cmp.Compare(a.Subject(), b.Subject()), bytes.Compare(a.Arguments, b.Arguments))
	})
	for i := range calls {
		calls[i].Result, _ = rewriteTexts(calls[i].Result, unfold) // unfolding cannot fail
	}
	return encode(File{Version: version, Calls: calls}, "  ")
}

// encode leaves the strings in raw JSON as the server spelled them, which replay must repeat.
func encode(v any, indent string) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(v)
	return text.Bytes(), err
}

// ErrNotARecording marks JSON of another kind.
var ErrNotARecording = errors.New(`it is not a recording, which starts {"version": 1, "calls": [`)

// Parse reads a recording, as people save it.
func Parse(data []byte) ([]Call, error) {
	text, err := jsonfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var file File
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&file)
	switch {
	case file.Version > version:
		return nil, fmt.Errorf("its format version, %d, is newer than this mcpgen reads; update mcpgen", file.Version)
	case file.Version < 1 || file.Calls == nil:
		return nil, ErrNotARecording
	case err != nil:
		return nil, err
	}
	for i := range file.Calls {
		if err := file.Calls[i].normalize(); err != nil {
			return nil, fmt.Errorf("call %d: %w", i+1, err)
		}
	}
	return file.Calls, nil
}

func (c *Call) normalize() (err error) {
	subjects := slices.DeleteFunc([]string{c.Tool, c.Resource, c.Prompt, c.List}, func(s string) bool { return s == "" })
	if len(subjects) != 1 {
		return errors.New(`it needs exactly one of "tool", "resource", "prompt" and "list"`)
	}
	if c.Error == nil && (c.Result == nil || string(c.Result) == "null") {
		return errors.New(`it has neither a "result" nor an "error"`)
	}
	c.Arguments, err = Canonical(c.Arguments)
	if err != nil || c.Result == nil {
		return err
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, c.Result); err != nil {
		return err
	}
	c.Result, err = rewriteTexts(compact.Bytes(), fold)
	return err
}
