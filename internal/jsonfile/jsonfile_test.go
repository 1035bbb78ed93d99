package jsonfile_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
)

func TestDecodeAcceptsCommentsAndTrailingCommas(t *testing.T) {
	text, err := jsonfile.Decode([]byte("\xef\xbb\xbf// note\r\n{\"a\": [1,],} // end"))
	if err != nil {
		t.Fatal(err)
	}
	var got bytes.Buffer
	if err := json.Compact(&got, text); err != nil || got.String() != `{"a":[1]}` {
		t.Errorf("got %s, %v", &got, err)
	}
}

func TestDecodeSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                      "empty",
		"{\n  \"a\": 1\n  \"b\"}":  "line 3, column 3",
		"{\"a\": [\n":              "line 2, column 1",
		strings.Repeat("[", 1<<20): "10,000 levels",
	} {
		if _, err := jsonfile.Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDecodeQuotesNoValue(t *testing.T) {
	for _, text := range []string{`{"key": s3cr3t}`, `{"key": "s3cr3t\q"}`, `{"key": "s3cr3t`} {
		if _, err := jsonfile.Decode([]byte(text)); err == nil || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestEncodeKeepsOrderAndDigitsAndRespellsStrings(t *testing.T) {
	got, err := jsonfile.Encode(json.RawMessage(`{"z":[9007199254740993,{},[]],"\u0061":"\u003c\/\u00e9\"` + "\u009b\u202e\U000e0041" + `\u001b\n"}`))
	want := `{
  "z": [
    9007199254740993,
    {},
    []
  ],
  "a": "</é\"\u009b\u202e\udb40\udc41\u001b\n"
}
`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestEncodeStaysSmallOnDeepValues(t *testing.T) {
	deep := strings.Repeat("[", 9000) + strings.Repeat("]", 9000)
	got, err := jsonfile.Encode(json.RawMessage(deep))
	if err != nil || len(got) > 2*len(deep) || !json.Valid(got) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}
