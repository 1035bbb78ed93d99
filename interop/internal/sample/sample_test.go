package sample

import (
	"reflect"
	"testing"
)

func decode(t *testing.T, text string) any {
	t.Helper()
	v, err := Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func parcel(t *testing.T) *Schema {
	t.Helper()
	s, err := Compile(decode(t, `{"type":"object","required":["id"],"properties":{
		"id":    {"type":["integer","null"]},
		"code":  {"type":"string","pattern":"^(?!X)[A-Z]{2}-\\d+$"},
		"note":  {"type":["string","null"]},
		"label": {"anyOf":[{"type":"string"},{"type":"null"}],"default":null},
		"parts": {"type":"array","items":{"$ref":"#"}},
		"meta":  {"type":"object"},
		"data":  {},
		"never": {"type":"integer","minimum":2,"maximum":1}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestValuesAreValidSeededAndReachAllThatCanBe(t *testing.T) {
	s := parcel(t)
	values, unreached := Values(s, 1, 5)
	for _, v := range values {
		if err := s.Validate(v); err != nil {
			t.Error(err)
		}
	}
	if len(unreached) != 1 || Pointer(unreached[0]) != "/properties/never" {
		t.Errorf("unreached: %v", unreached)
	}
	if again, _ := Values(s, 1, 5); len(values) < 5 || !reflect.DeepEqual(values, again) {
		t.Errorf("the same seed gave\n%v\n%v", values, again)
	}
}

func TestDiff(t *testing.T) {
	s := parcel(t)
	for _, c := range []struct {
		dir       Direction
		want, got string
		equal     bool
	}{
		{Input, `{"id":1e3}`, `{"id":1000}`, true},
		{Input, `{"id":1,"undescribed":2}`, `{"id":1}`, true},
		{Input, `{"id":1,"label":null}`, `{"id":1}`, true},
		{Output, `{"id":1,"note":null}`, `{"id":1}`, true},
		{Input, `{"id":1,"note":null}`, `{"id":1}`, false},
		{Output, `{"id":null}`, `{}`, false},
		{Output, `{"id":9007199254740993}`, `{"id":9007199254740992}`, false},
		{Output, `{"id":1,"note":""}`, `{"id":1}`, false},
		{Output, `{"id":1,"parts":[]}`, `{"id":1,"parts":null}`, false},
		{Output, `{"id":1,"parts":[{"id":2}]}`, `{"id":1,"parts":[{"id":"2"}]}`, false},
		{Output, `{"id":1,"meta":{"a":null}}`, `{"id":1,"meta":{}}`, false},
		{Output, `{"id":1}`, `{"id":1,"note":null}`, false},
	} {
		if err := Diff(s, c.dir, decode(t, c.want), decode(t, c.got)); (err == nil) != c.equal {
			t.Errorf("%s against %s: got %v", c.want, c.got, err)
		}
	}
}

func TestUntypedIgnoresOpenSchemas(t *testing.T) {
	value := decode(t, `{"id":1,"data":2,"meta":{"a":3},"parts":[{"id":4,"note":"n"}]}`)
	masked := decode(t, `{"id":1,"data":"?","meta":{"a":"?"},"parts":[{"id":4,"note":"?"}]}`)
	if found := Untyped(parcel(t), value, masked, "?"); len(found) != 1 || Pointer(found[0][0]) != "/properties/note" {
		t.Errorf("got %v, want only the note", found)
	}
}
