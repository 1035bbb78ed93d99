package learn

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The file was written by the release that had format version 1.
func TestAVersion1FileKeepsItsTypes(t *testing.T) {
	data, err := os.ReadFile("testdata/outputs_v1.json")
	if err != nil {
		t.Fatal(err)
	}
	var file struct{ Tools map[string]any }
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	check := func(when string, o *Outputs) {
		t.Helper()
		for tool, want := range file.Tools {
			var got any
			if err := json.Unmarshal(o.Schemas()[tool], &got); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s, the schema of %s changed:\n%s", when, tool, diff)
			}
		}
	}
	o := parse(t, string(data))
	check("on reading", o)
	check("on learning again", teach(t, o, map[string][]string{
		"get_user":    {user},
		"list_users":  {"[" + user + "]"},
		"list_issues": {`{"total":1,"items":[{"id":1,"created_at":"2024-03-01T10:00:00Z","user":` + user + `}]}`},
		"tree":        {`[{"name":"a","children":[{"name":"b","children":[{"name":"c"}]}]}]`},
	}))
}

func TestOutputsRoundTrip(t *testing.T) {
	const file = `{
  "version": 2,
  "tools": {
    "a": {
      "$ref": "#/$defs/User",
      "description": "<mine>"
    },
    "b": {}
  },
  "$defs": {
    "State": {
      "enum": [
        "open"
      ]
    },
    "User": {
      "description": "mine too",
      "type": "object"
    }
  }
}
`
	if diff := cmp.Diff(file, text(t, parse(t, strings.ReplaceAll(file, "\n", "\r\n")))); diff != "" {
		t.Error(diff)
	}
}

func TestBadOutputs(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"tools\": {]}":          "line 2",
		`{"version":3,"shapes":{}}`:  "update mcpgen",
		`{"search":{"type":"null"}}`: `unknown field "search"`,
		`{"tools":{"a":[]}}`:         `tool "a"`,
		`{"tools":{"a":null}}`:       `tool "a"`,
	} {
		if _, err := ParseOutputs([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
