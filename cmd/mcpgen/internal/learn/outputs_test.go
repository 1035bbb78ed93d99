package learn

import (
	"strings"
	"testing"
)

func TestOutputsRoundTrip(t *testing.T) {
	const text = `{
  "version": 1,
  "tools": {
    "a": {
      "type": "array",
      "description": "<mine>"
    },
    "b": {}
  }
}
`
	schemas, err := ParseOutputs([]byte(strings.ReplaceAll(text, "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := MarshalOutputs(schemas); err != nil || string(got) != text {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBadOutputs(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"tools\": {]}":          "line 2",
		`{"version":2,"shapes":{}}`:  "update mcpgen",
		`{"search":{"type":"null"}}`: `unknown field "search"`,
		`{"tools":{"a":[]}}`:         `tool "a"`,
		`{"tools":{"a":null}}`:       `tool "a"`,
	} {
		if _, err := ParseOutputs([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
