package codec

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// choice is a recursive union with a tag, a tuple and a map.
type choice struct {
	Tagged *shelf
	Item   *item
	Pair   *pair
	List   []choice
	Map    map[string]choice
	Raw    json.RawMessage
}

func (*choice) describe(d *Description) {
	d.Union("Tagged", "Item", "Pair", "List", "Map")
	d.Tag("Tagged", "a", `"b"`)
	d.Patterns("Map", "^a")
}

type pair struct{ First, Second *choice }

func (*pair) describe(d *Description) {
	d.Tuple()
	d.Optional("Second")
}

type circle struct {
	Radius int64   `json:"radius"`
	Color  *string `json:"color,omitzero"`
}

type label struct {
	Text  string  `json:"text"`
	Color *string `json:"color,omitzero"`
}

type shape struct {
	Circle *circle
	Label  *label
	Raw    json.RawMessage
}

type closedShape struct {
	Circle *circle
	Label  *label
}

func (*circle) describe(*Description)        {}
func (*label) describe(*Description)         {}
func (*shape) describe(d *Description)       { d.Union("Circle", "Label") }
func (*closedShape) describe(d *Description) { d.Union("Circle", "Label") }

// These are the examples in the comment of choose.
func TestChoosingAVariant(t *testing.T) {
	for text, want := range map[string]shape{
		`{"radius":1,"color":"red"}`: {Circle: &circle{1, new("red")}},
		`{"text":"a","font":"x"}`:    {Label: &label{Text: "a"}},
		`{"radius":1,"text":"a"}`:    {Raw: json.RawMessage(`{"radius":1,"text":"a"}`)},
		`{"color":"red"}`:            {Raw: json.RawMessage(`{"color":"red"}`)},
	} {
		if got, err := decodeAs[shape](text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
		got, err := decodeAs[closedShape](text)
		if departs(err) != (want.Raw != nil) || !cmp.Equal(got, closedShape{want.Circle, want.Label}) {
			t.Errorf("%s, with no Raw: got %+v, %v", text, got, err)
		}
	}
}

func TestNestedUnionsDoNotMultiplyTheTrials(t *testing.T) {
	const depth = 200
	text := strings.Repeat("[", depth) + "7" + strings.Repeat("]", depth)
	got, err := decodeAs[choice](text)
	if encoded, _ := Encode(&got); err != nil || string(encoded) != text {
		t.Errorf("got %.40s, %v", encoded, err)
	}
}
