package recording

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// Most tools answer with JSON as text, which in a file would be one long line of backslashes. So a
// recording unfolds each "text" into a member that diffs well, from which the very same text can be
// folded again:
//
//	"text": "{\"id\": 1}"     "unfolded": {"spacing": "spaced", "json": {"id": 1}}
//	"text": "one\ntwo"        "unfolded": {"lines": ["one", "two"]}
type unfolded struct {
	Spacing string `json:"spacing,omitempty"`
	// Newline says that one follows the JSON.
	Newline bool            `json:"newline,omitempty"`
	JSON    json.RawMessage `json:"json,omitempty"`
	Lines   []string        `json:"lines,omitempty"`
}

const textMember, unfoldedMember = "text", "unfolded"

var spacings = []string{"compact", "spaced", "indent 2", "indent 4", "indent tab"}

// respace returns JSON with one of the spacings, or nil for another.
func respace(data []byte, spacing string) []byte {
	var compact, indented bytes.Buffer
	if json.Compact(&compact, data) != nil {
		return nil
	}
	indents := map[string]string{"indent 2": "  ", "indent 4": "    ", "indent tab": "\t"}
	switch {
	case spacing == "compact":
		return compact.Bytes()
	case spacing == "spaced":
		return spaced(compact.Bytes())
	case indents[spacing] == "":
		return nil
	}
	_ = json.Indent(&indented, compact.Bytes(), "", indents[spacing]) // the syntax has been checked
	return indented.Bytes()
}

// spaced puts a space after each comma and colon, as Python does.
func spaced(compact []byte) []byte {
	var out []byte
	for s := (jsonscan.Scanner{Data: compact}); s.Pos < len(compact); {
		next := compact[s.Pos]
		if next == '"' {
			out = append(out, s.Raw()...)
			continue
		}
		s.Pos++
		out = append(out, next)
		if next == ',' || next == ':' {
			out = append(out, ' ')
		}
	}
	return out
}

func unfold(name string, value []byte) (string, []byte, error) {
	if name != textMember || value[0] != '"' {
		return name, value, nil
	}
	text := jsonscan.AppendText(nil, value)
	body, newline := bytes.CutSuffix(text, []byte("\n"))
	isComposite := bytes.HasPrefix(body, []byte("{")) || bytes.HasPrefix(body, []byte("["))
	// From Go 1.27 the encoder respells line and paragraph separators, even in raw JSON.
	staysAsSpelled := !bytes.ContainsAny(body, "\u2028\u2029")
	for _, spacing := range spacings {
		if isComposite && staysAsSpelled && bytes.Equal(respace(body, spacing), body) {
			data, err := encode(unfolded{Spacing: spacing, Newline: newline, JSON: body}, "")
			return unfoldedMember, data, err
		}
	}
	if !bytes.Contains(body, []byte("\n")) {
		return name, value, nil
	}
	data, err := encode(unfolded{Lines: strings.Split(string(text), "\n")}, "")
	return unfoldedMember, data, err
}

func fold(name string, value []byte) (string, []byte, error) {
	if name != unfoldedMember {
		return name, value, nil
	}
	var u unfolded
	if json.Unmarshal(value, &u) != nil || (u.JSON == nil) == (u.Lines == nil) {
		return "", nil, fmt.Errorf(`%q must be an object with either "json" or "lines"`, unfoldedMember)
	}
	text := []byte(strings.Join(u.Lines, "\n"))
	if u.JSON != nil {
		text = respace(u.JSON, u.Spacing)
		if text == nil {
			return "", nil, fmt.Errorf(`the "spacing" of %q must be one of %q`, unfoldedMember, spacings)
		}
	}
	if u.Newline {
		text = append(text, '\n')
	}
	data, err := encode(string(text), "")
	return textMember, bytes.TrimSpace(data), err
}

type rewrite func(name string, value []byte) (string, []byte, error)

// rewriteTexts passes each member of a result's blocks, messages and resources through change.
// It never enters the user's own data.
func rewriteTexts(data []byte, change rewrite) ([]byte, error) {
	s := jsonscan.Scanner{Data: data}
	opener := s.Peek()
	closer := map[byte]byte{'{': '}', '[': ']'}[opener]
	if closer == 0 {
		return data, nil
	}
	out := []byte{opener}
	for ok := s.Open(closer); ok; ok = s.More(closer) {
		if len(out) > 1 {
			out = append(out, ',')
		}
		var entry []byte
		var err error
		if opener == '{' {
			entry, err = rewriteMember(string(s.Key()), s.Raw(), change)
		} else {
			entry, err = rewriteTexts(s.Raw(), change)
		}
		if err != nil {
			return nil, err
		}
		out = append(out, entry...)
	}
	return append(out, closer), nil
}

func rewriteMember(name string, value []byte, change rewrite) (member []byte, err error) {
	switch name {
	case "content", "contents", "messages", "resource":
		value, err = rewriteTexts(value, change)
	default:
		name, value, err = change(name, value)
	}
	quoted, _ := json.Marshal(name) // a string always encodes
	return bytes.Join([][]byte{quoted, value}, []byte(":")), err
}
