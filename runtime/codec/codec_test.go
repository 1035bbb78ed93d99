package codec_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// item and shelf are written as the generator writes them.
type item struct {
	ID      int64    `json:"id"`
	InStock bool     `json:"inStock"`
	Price   float64  `json:"price"`
	Summary string   `json:"summary"`
	Tags    []string `json:"tags"`
	Title   string   `json:"title"`
}

func (v *item) code(c *codec.Coder) {
	c.Object(
		codec.Required("id", codec.Value(&v.ID, codec.Int)),
		codec.Required("inStock", codec.Value(&v.InStock, codec.Bool)),
		codec.Required("price", codec.Value(&v.Price, codec.Float)),
		codec.Required("summary", codec.Value(&v.Summary, codec.String)),
		codec.Required("tags", codec.Slice(&v.Tags, codec.String)),
		codec.Required("title", codec.Value(&v.Title, codec.String)),
	)
}

type shelf struct {
	Items []item `json:"items"`
}

func (v *shelf) code(c *codec.Coder) {
	c.Object(codec.Required("items", codec.Slice(&v.Items, (*item).code)))
}

func (v shelf) EncodeJSON(c *codec.Coder) { v.code(c) }

// choice is a recursive union with tags, a tuple and a map.
type choice struct {
	Tagged *shelf
	Item   *item
	Pair   *[2]*choice
	List   []choice
	Map    map[string]choice
	Raw    json.RawMessage
}

func (v *choice) code(c *codec.Coder) {
	pair := func(v *[2]*choice, c *codec.Coder) {
		c.Tuple(codec.Required("0", codec.Pointer(&v[0], (*choice).code)), codec.Optional("1", codec.Pointer(&v[1], (*choice).code)))
	}
	entry := func(v *choice, c *codec.Coder) { c.Patterned(codec.Value(v, (*choice).code), "^a") }
	c.Union("choice", &v.Raw,
		codec.Tagged("Tagged", codec.Pointer(&v.Tagged, (*shelf).code), "a", `"b"`),
		codec.Untagged("Item", codec.Pointer(&v.Item, (*item).code)),
		codec.Untagged("Pair", codec.Pointer(&v.Pair, pair)),
		codec.Untagged("List", codec.Slice(&v.List, (*choice).code)),
		codec.Untagged("Map", codec.Map(&v.Map, entry)),
	)
}

func shelfOf(n int) shelf {
	s := shelf{Items: make([]item, n)}
	for i := range s.Items {
		s.Items[i] = item{
			ID: int64(100000 + i), InStock: i%2 == 0, Price: float64(i) + 0.25, Title: fmt.Sprint("The book numbered ", i),
			Summary: "A short account of what the book is about, in one plain sentence.", Tags: []string{"fiction", "new"},
		}
	}
	return s
}

func decodeAs[T any](text string, code func(*T, *codec.Coder)) (v T, err error) {
	err = codec.Decode([]byte(text), func(c *codec.Coder) { code(&v, c) })
	return v, err
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	for _, n := range []int{0, 1, 5, 33, 1000} {
		want := shelfOf(n)
		text, _ := json.Marshal(want)
		if got, err := codec.Append(nil, want); err != nil || !bytes.Equal(got, text) {
			t.Errorf("%d items encode as %.80s, %v", n, got, err)
		}
		indented, _ := json.MarshalIndent(want, "", "\t")
		got, err := decodeAs(string(indented), (*shelf).code)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%d items decode differently: %v", n, err)
		}
	}
}

func TestDecodedValuesOwnTheirMemory(t *testing.T) {
	data, want := []byte(`{"a":["text",12,"esc\n"]}`), map[string]any{"a": []any{"text", json.Number("12"), "esc\n"}}
	var got any
	if err := codec.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	clear(data)
	_, _ = decodeAs(`"other\t"`, codec.String)
	if !reflect.DeepEqual(got, any(want)) {
		t.Errorf("got %v", got)
	}
}

func TestIntegers(t *testing.T) {
	for text, want := range map[string]int64{
		"-0": 0, "0e999999999999": 0, "3.0": 3, "1e3": 1000, "1.5E+1": 15, "1200e-2": 12, "0.001e3": 1,
		"9223372036854775807": math.MaxInt64, "-9223372036854775808": math.MinInt64, "9007199254740993.0": 1<<53 + 1,
	} {
		if got, err := decodeAs(text, codec.Int); got != want || err != nil {
			t.Errorf("%s: got %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"1.5", "1e-1", "9223372036854775808", "1e19", "1e999999999", `"1"`, "true"} {
		if _, err := decodeAs(text, codec.Int); !departs(err) {
			t.Errorf("%s: got %v, want a DecodeError", text, err)
		}
	}
}

func TestFloatsReportRoundedIntegers(t *testing.T) {
	for text, lost := range map[string]bool{
		"9007199254740992": false, "9007199254740993": true, "-9007199254740993": true, "1e300": false, "1e400": true,
		"9223372036854775808": false, "9223372036854776000": false, "0.1234567890123456789": false,
	} {
		if _, err := decodeAs(text, codec.Float); departs(err) != lost {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func departs(err error) bool {
	_, ok := errors.AsType[*codec.DecodeError](err)
	return ok
}

func TestWideObject(t *testing.T) {
	values := make([]int64, 40)
	var members []codec.Member
	var text []string
	for i := range values {
		members = append(members, codec.Required(fmt.Sprintf("m%02d", i), codec.Value(&values[i], codec.Int)))
		text = append(text, fmt.Sprintf(`"m%02d":%d,"m%02dx":0`, 39-i, 39-i, i))
	}
	if err := codec.Decode([]byte("{"+strings.Join(text, ",")+"}"), func(c *codec.Coder) { c.Object(members...) }); err != nil {
		t.Fatal(err)
	}
	for i, v := range values {
		if v != int64(i) {
			t.Errorf("member %d is %d", i, v)
		}
	}
}

func TestProblemsAreBoundedAndPrintable(t *testing.T) {
	var m map[string][]int64
	err := codec.Decode([]byte(`{"a/\u001b":[""`+strings.Repeat(`,""`, 999)+`]}`), func(c *codec.Coder) {
		c.Value(codec.Map(&m, func(v *[]int64, c *codec.Coder) { c.Value(codec.Slice(v, codec.Int)) }))
	})
	e, _ := errors.AsType[*codec.DecodeError](err)
	if len(e.Problems) != 100 || e.Omitted != 900 || e.Problems[99].Path != "/a~1\x1b/99" {
		t.Errorf("got %d problems and %d more, ending in %q", len(e.Problems), e.Omitted, e.Problems[99].Path)
	}
	if text := err.Error(); !strings.Contains(text, `/a~1\x1b/0: got a string, want an integer`) || !strings.HasSuffix(text, "and 995 more") {
		t.Errorf("got %q", text)
	}
}

type endless struct{ Next *endless }

func (v *endless) code(c *codec.Coder) {
	c.Object(codec.Defaulted("next", codec.Pointer(&v.Next, (*endless).code), `{}`))
}

func TestDepthIsBounded(t *testing.T) {
	_, deepAny := decodeAs(strings.Repeat("[", 1e6), codec.Any)
	_, deepSkip := decodeAs(`{"other":`+strings.Repeat("[", 1e6), (*shelf).code)
	_, deepDefault := decodeAs(`{}`, (*endless).code)
	cycle := map[string]any{}
	cycle["self"] = cycle
	_, deepWrite := codec.Append(nil, cycle)
	for i, err := range []error{deepAny, deepSkip, deepDefault, deepWrite} {
		if err == nil || departs(err) || len(err.Error()) > 100 {
			t.Errorf("case %d: got %.200v", i, err)
		}
	}
}

func TestAppend(t *testing.T) {
	got, err := codec.Append([]byte("x"), map[string]any{
		"raw": json.RawMessage("{\n \"a\": [1, 2]\n}"), "nil": (*shelf)(nil), "none": []any(nil), "bad": "\xff", "html": "<",
		"time": time.Unix(0, 0).UTC(), "null": codec.None[int](), "some": codec.Some(1),
	})
	if want := `x{"bad":"\ufffd","html":"<","nil":null,"none":null,"null":null,"raw":{"a":[1,2]},"some":1,"time":"1970-01-01T00:00:00Z"}`; string(got) != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	for _, v := range []any{json.RawMessage("{"), make(chan int), []any{math.Inf(1)}} {
		if got, err := codec.Append([]byte("x"), v); err == nil || string(got) != "x" {
			t.Errorf("%T: got %s, %v", v, got, err)
		}
	}
}

func TestUnmarshalOtherTypes(t *testing.T) {
	var v struct {
		N       any
		A, B, C codec.Nullable[int]
	}
	if err := codec.Unmarshal([]byte(`{"n":1.10,"a":null,"b":2} `), &v); err != nil {
		t.Fatal(err)
	}
	if v.N != json.Number("1.10") || !v.A.IsNull() || v.B != codec.Some(2) || !v.C.IsZero() {
		t.Errorf("got %+v", v)
	}
	for _, text := range []string{"", "{} {}", "{}]"} {
		if codec.Unmarshal([]byte(text), &v) == nil || codec.Unmarshal([]byte(text), &v.A) == nil {
			t.Errorf("%q is accepted", text)
		}
	}
	if codec.Unmarshal([]byte("1"), (*any)(nil)) == nil {
		t.Error("a nil pointer is accepted")
	}
}

func TestDateTime(t *testing.T) {
	want := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, text := range []codec.DateTime{
		"2026-03-01T00:00:00Z", "2026-03-01t00:00:00.000z", "2026-03-01 01:00:00+01", "2026-03-01T05:30:00+0530", "2026-03-01T00:00", "2026-03-01",
	} {
		if got, err := text.Time(); err != nil || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	if _, err := codec.DateTime("yesterday").Time(); err == nil {
		t.Error("a word is accepted")
	}
}

// FuzzCodec compares each decoder, and the encoder, with encoding/json.
func FuzzCodec(f *testing.F) {
	for _, seed := range []string{
		`{"items":[{"id":1,"inStock":true,"price":2.5,"summary":"s","tags":["t"],"title":"\u00e9\n","x":[{}]}]}`,
		`"\ud83d\ude00 \ud800\ud800\udc00 \/ ` + "\xff\u2028" + `"`, `-0.0`, `1e-7`, `12345678901234567890`, `100e-2`, `[1,]`, `{"a":01}`, `nul`, `[[1,{"a":"b"},[]],{"a":[null]}]`, " [true , null] ", "1\x00",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) >= 1000 {
			t.Skip("it may be past the limit on depth")
		}
		valid := json.Valid(data)
		if _, err := decodeAs(string(data), (*shelf).code); valid != (err == nil || departs(err)) {
			t.Fatalf("a struct: got %v, but valid is %v", err, valid)
		}
		if _, err := decodeAs(string(data), (*choice).code); valid != (err == nil || departs(err)) {
			t.Fatalf("a union: got %v, but valid is %v", err, valid)
		}
		var got any
		if err := codec.Unmarshal(data, &got); valid != (err == nil) {
			t.Fatalf("got %v, but valid is %v", err, valid)
		} else if err != nil {
			return
		}
		want := reference(t, data)
		// After half a surrogate pair, jx also replaces a whole pair that follows.
		excused := halfPairThenPair.Match(data) && strings.Contains(fmt.Sprint(want), "\uFFFD")
		if !excused && !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
		for _, v := range []any{want, string(data)} {
			expected, _ := json.Marshal(v)
			text, err := codec.Append(nil, v)
			if err != nil || bytes.ContainsAny(text, "\n\u2028\u2029") || !reflect.DeepEqual(reference(t, text), reference(t, expected)) {
				t.Fatalf("encoded as %s, want %s (%v)", text, expected, err)
			}
		}
		if number, ok := want.(json.Number); ok {
			checkNumber(t, string(number))
		}
	})
}

var halfPairThenPair = regexp.MustCompile(`(?i)\\ud[89a-f]..\\ud[89ab]..\\ud[c-f]`)

func reference(t *testing.T, data []byte) (v any) {
	t.Helper()
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	if err := d.Decode(&v); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return v
}

func checkNumber(t *testing.T, text string) {
	t.Helper()
	var want float64
	if json.Unmarshal([]byte(text), &want) == nil {
		got, _ := decodeAs(text, codec.Float)
		encoded, _ := codec.Append(nil, got)
		expected, _ := json.Marshal(want)
		if math.Float64bits(got) != math.Float64bits(want) || !bytes.Equal(encoded, expected) {
			t.Fatalf("got %v as %s, want %v as %s", got, encoded, want, expected)
		}
	}
	if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); len(exponent) > 4 {
		return
	}
	exact, _ := new(big.Rat).SetString(text)
	fits := exact.IsInt() && exact.Num().IsInt64()
	if got, err := decodeAs(text, codec.Int); fits != (err == nil) || fits && got != exact.Num().Int64() {
		t.Fatalf("as an integer: got %d, %v", got, err)
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, n := range []int{1, 100, 5000} {
		data, _ := json.Marshal(shelfOf(n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				var s shelf
				if err := codec.Decode(data, s.code); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	var s any = shelfOf(5000)
	data, _ := codec.Append(nil, s)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		data, _ = codec.Append(data[:0], s)
	}
}
