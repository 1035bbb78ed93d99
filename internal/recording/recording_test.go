package recording_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/internal/recording"
)

func textResult(text string) json.RawMessage {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return json.RawMessage(`{"content":[{"type":"text","text":` + strings.TrimSpace(quoted.String()) + `}],"structuredContent":{"text":"a\nb"}}`)
}

func TestTextComesBackByteForByte(t *testing.T) {
	for text, inFile := range map[string]string{
		`{"a":[1.50,"<\u00e9\/>"]}` + "\n": `"newline": true`,
		`{"a": [1, "b, c: \""], "d": {}}`:  `"spacing": "spaced"`,
		"[\n  {\n    \"a\": []\n  }\n]":    `"spacing": "indent 2"`,
		"{\n\"a\": \"\u2028\"\n}":          `"lines"`,
		"[\"\u2029\"]":                     `"text"`,
		"{\n\t\"a\": \"é\"\n}":             `"spacing": "indent tab"`,
		"{ \"odd\" :1,\r\n\"a\":2}\n":      `"lines"`,
		`{"a":NaN}`:                        `"text": "{\"a\":NaN}"`,
		"":                                 `"text": ""`,
	} {
		calls := []recording.Call{{Tool: "t", Result: textResult(text)}}
		file, err := recording.Marshal(calls)
		if err != nil || !strings.Contains(string(file), inFile) {
			t.Errorf("%q: got %v and\n%s", text, err, file)
		}
		again, err := recording.Parse(file)
		if diff := cmp.Diff(calls, again); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestVersion1OpensWhole(t *testing.T) {
	file, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	saved := "\ufeff// A comment.\n" + strings.ReplaceAll(string(file), "\n", "\r\n")
	calls, err := recording.Parse([]byte(saved))
	if err != nil {
		t.Fatal(err)
	}
	again, _ := recording.Marshal(calls)
	if diff := cmp.Diff(string(file), string(again)); diff != "" {
		t.Error(diff)
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":2,"calls":[],"new":1}`:                                      "update mcpgen",
		`{"version":1,"calls":[{"tool":"a","result":{},"argumnets":{}}]}`:       "argumnets",
		`{"version":1,"calls":[{"tool":"a","prompt":"b","result":{}}]}`:         "call 1: it needs exactly one",
		`{"version":1,"calls":[{"tool":"a"}]}`:                                  "neither",
		`{"version":1,"calls":[{"tool":"a","arguments":[],"result":{}}]}`:       "not a JSON object",
		`{"version":1,"calls":[{"tool":"a","result":{"unfolded":{"json":1}}}]}`: "spacing",
	} {
		if _, err := recording.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
	if _, err := recording.Parse([]byte(`{"content":[]}`)); !errors.Is(err, recording.ErrNotARecording) {
		t.Errorf("a saved reply: got %v", err)
	}
}
