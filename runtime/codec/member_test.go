package codec

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

type mode string

func (*mode) describe(*Description) {}
func (v mode) Known() bool          { return v == "fast" }

type hint string

func (*hint) describe(d *Description) { d.Suggested() }
func (v hint) Known() bool            { return v == "any" }

type blank string

func (*blank) describe(*Description) {}
func (v blank) Known() bool          { return v == "" }

type settings struct {
	Blank blank `json:"blank"`
	Hint  hint  `json:"hint"`
	Mode  mode  `json:"mode"`
}

func (*settings) describe(*Description) {}

type setParams struct {
	All []settings `json:"all"`
}

func (*setParams) describe(d *Description) { d.Arguments() }

func TestARequiredEnumLeftEmptyIsNotSent(t *testing.T) {
	params := setParams{All: []settings{{Mode: "newer than the schema"}, {}}}
	if _, err := Append(nil, params); err == nil || !strings.Contains(err.Error(), "/all/1/mode: it is required") {
		t.Errorf("got %v", err)
	}
	if _, err := Encode(&params); err != nil {
		t.Errorf("MarshalJSON sends nothing, but gave %v", err)
	}
	if _, err := Append(nil, settings{}); err != nil {
		t.Errorf("an output is not an argument, but gave %v", err)
	}
}

type learned struct {
	ID     int64    `json:"id"`
	Items  []item   `json:"items"`
	Owner  item     `json:"owner"`
	Closed DateTime `json:"closed"`
}

func (*learned) describe(d *Description) { d.Expected("ID", "Items", "Owner", "Closed") }

func TestExpectedMembersAreZeroWhenAbsentOrNull(t *testing.T) {
	for _, text := range []string{`{}`, `{"id":null,"items":null,"owner":null,"closed":null}`} {
		if got, err := decodeAs[learned](text); err != nil || !reflect.DeepEqual(got, learned{}) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	if _, err := decodeAs[learned](`{"id":"7"}`); !departs(err) {
		t.Errorf("a wrong type gave %v", err)
	}
	if got, _ := Encode(&learned{}); !bytes.HasPrefix(got, []byte(`{"closed":"","id":0,"items":[],"owner":{`)) {
		t.Errorf("got %s", got)
	}
}
