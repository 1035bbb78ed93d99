package jsonscan

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// walk builds a value through the scanner's step-by-step methods.
func walk(s *Scanner) any {
	switch s.Peek() {
	case '{':
		object := map[string]any{}
		for ok := s.Open('}'); ok; ok = s.More('}') {
			key := string(s.Key())
			object[key] = walk(s)
		}
		return object
	case '[':
		array := []any{}
		for ok := s.Open(']'); ok; ok = s.More(']') {
			array = append(array, walk(s))
		}
		return array
	case '"':
		buffer := make([]byte, 0, len(s.Data)%64) // the room decides which loop does the work
		return string(s.Text(&buffer))
	}
	switch raw := string(s.Raw()); raw {
	case "null":
		return nil
	case "true", "false":
		return raw == "true"
	default:
		return json.Number(raw)
	}
}

func compareWithEncodingJSON(t *testing.T, data []byte) {
	t.Helper()
	valid := json.Valid(data)
	if Valid(data) != valid {
		t.Fatalf("%q: Valid disagrees with encoding/json, which says %v", data, valid)
	}
	if len(data) > MaxDepth {
		return // walk does not limit the depth
	}
	s := Scanner{Data: data}
	got := walk(&s)
	if err := s.End(); (err == nil) != valid {
		t.Fatalf("%q: walking gives %v, but valid is %v", data, err, valid)
	}
	var want any
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	if valid && (d.Decode(&want) != nil || !reflect.DeepEqual(got, want)) {
		t.Fatalf("%q: got %#v, want %#v", data, got, want)
	}
}

func FuzzScanner(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5e+3,null,true,false,{}],"\u0069d":"x"}`, "{\n         \"a\": [\r\n\t1 ]\n}", `[1,]`, `{"a":01}`,
		`"a\ude00\ud83d\ude00\ud83d\ude01b"`, `"\ud800\ud800\udc00 \/ ` + "\xff\u2028\"", `"\u12g4"`, `nul`, "1\x00", `-`,
		`"{\"id\":1,\n  \"body\":\"a \\\"b\\\"\\n\"}"`, `1.e3`, `{"a" 1}`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(compareWithEncodingJSON)
}

func TestDepthIsLimitedAsInEncodingJSON(t *testing.T) {
	for _, depth := range []int{MaxDepth, MaxDepth + 1} {
		compareWithEncodingJSON(t, []byte(strings.Repeat("[", depth)+strings.Repeat("]", depth)))
		compareWithEncodingJSON(t, []byte(strings.Repeat(`{"":`, depth)+"0"+strings.Repeat("}", depth)))
	}
}

// Strings are read a word at a time, so each piece must be tried at each place in a word.
func TestStringsOfAwkwardPieces(t *testing.T) {
	pieces := []string{
		"a", "n", "#", "]", "seven77", `:`, `,`, `\"`, `\"`, `\n`, `\\`, `\t`,
		`\u00e9`, `\ud83d`, `\ude00`, "é", "\xa2", "\xdc", "\x7f",
	}
	faults := []string{`"`, `\`, "\n", "\x1f", `\x`, `\u12`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		text := []byte(`["`)
		for range random.IntN(24) {
			from := pieces
			if random.IntN(40) == 0 {
				from = faults
			}
			text = append(text, from[random.IntN(len(from))]...)
		}
		compareWithEncodingJSON(t, append(text, `"`+strings.Repeat(" ", random.IntN(10))+"]"...))
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":NaN}`:    "invalid JSON at byte 5: JSON has no NaN",
		`[-Infinity]`:  "invalid JSON at byte 2: JSON has no Infinity",
		`{"a":"secret`: "invalid JSON at byte 12: unexpected end",
		"[\x1b]":       `invalid JSON at byte 1: unexpected "\x1b"`,
	} {
		if _, err := Skip([]byte(text), 0); err == nil || err.Error() != want {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
