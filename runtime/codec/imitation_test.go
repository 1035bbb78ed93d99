package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
)

type own struct {
	A      string `json:"a,omitempty"`
	Kind   mode
	N      int8 `json:"n"`
	U      uint
	F      float64
	B      bool
	P      *own
	L      []own
	S      []string
	M      map[string]*int
	Any    any
	Raw    json.RawMessage
	When   time.Time
	Dash   string `json:"-,omitzero"` //nolint:staticcheck // the member is named "-"
	Left   string `json:"-"`
	hidden string
}

func checkImitation(t *testing.T, data []byte) (imitated bool) {
	t.Helper()
	var got, want own
	if err := imitate(data, reflect.ValueOf(&got).Elem()); err != nil {
		if json.Valid(data) && !errors.Is(err, errMisfit) && !errors.Is(err, errTooDeep) {
			t.Fatalf("%s: got %v", data, err)
		}
		if !reflect.DeepEqual(got, own{hidden: ""}) {
			t.Fatalf("%s: giving up left %+v", data, got)
		}
		return false
	}
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	if err := d.Decode(&want); err != nil || !json.Valid(data) || !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, but encoding/json gives %+v, %v", data, got, want, err)
	}
	return true
}

func randomOwn(random *rand.Rand, depth int) string {
	values := map[string][]string{
		"a": {`"x"`, `"\u00e9\n"`}, "A": {`""`}, "kind": {`"fast"`}, "\u212aind": {`"k"`}, "k_ind": {`"no"`},
		"n": {"1", "-128", "128", "3.0", "-0"}, "u": {"7", "-0", "1e2"}, "f": {"0.1", "-0", "9007199254740993"},
		"b": {"true"}, "s": {"[]", `["a",null]`, `["a", "b"]`}, "m": {"{}", `{"k":1,"k":null}`},
		"any": {"1.10", `{"a":[1]}`}, "raw": {"[1, 2]"}, "when": {`"2026-03-01T00:00:00Z"`, `"soon"`},
		"-": {`"dash"`}, "left": {`"x"`}, "hidden": {`"x"`},
	}
	names := strings.Fields("a A kind \u212aind k_ind n u f b s m any raw when - left hidden p l")
	values["p"], values["l"] = []string{"{}"}, []string{"[]"}
	if depth > 0 {
		values["p"], values["l"] = []string{randomOwn(random, depth-1)}, []string{"[" + randomOwn(random, depth-1) + "]"}
	}
	var members []string
	for range random.IntN(5) {
		name := names[random.IntN(len(names))]
		value := values[name][random.IntN(len(values[name]))]
		if random.IntN(8) == 0 {
			value = []string{"null", "null", "[]", `"7"`}[random.IntN(4)]
		}
		members = append(members, fmt.Sprintf(`"%s":%s%s`, name, strings.Repeat(" ", random.IntN(2)), value))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestImitationGivesWhatEncodingJSONGives(t *testing.T) {
	const rounds = 3000
	random := rand.New(rand.NewPCG(1, 2))
	imitated := 0
	for range rounds {
		if checkImitation(t, []byte(randomOwn(random, 2))) {
			imitated++
		}
	}
	if imitated < rounds/2 {
		t.Errorf("it gave up on all but %d of %d values", imitated, rounds)
	}
}

func FuzzImitation(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		f.Add([]byte(randomOwn(random, 2)))
	}
	f.Fuzz(func(t *testing.T, data []byte) { checkImitation(t, data) })
}

func TestRarerRulesAreLeftToEncodingJSON(t *testing.T) {
	type (
		embedding struct{ own }
		quoted    struct {
			N int `json:"n,string"`
		}
		twins struct{ ID, Id int } //nolint:revive // the clash is the point
	)
	for _, v := range []any{
		embedding{}, quoted{}, twins{}, []netip.Addr{}, []json.Number{}, map[int]string{}, [][]byte{}, [2]int{}, []error{},
	} {
		if imitationOf(reflect.TypeOf(v)) != nil {
			t.Errorf("%T is imitated", v)
		}
	}
	filled := own{A: "kept", P: &own{N: 1}}
	if err := Unmarshal([]byte(`{"p":{"b":true}}`), &filled); err != nil || filled.A != "kept" || filled.P.N != 1 {
		t.Errorf("got %+v, %v", filled, err)
	}
}
