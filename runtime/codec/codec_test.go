package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// The types of these tests are written as the generator writes them.
type describer interface{ describe(*Description) }

var _ = Register(describer.describe)

type item struct {
	ID      int64    `json:"id"`
	InStock bool     `json:"inStock"`
	Price   float64  `json:"price"`
	Summary string   `json:"summary"`
	Tags    []string `json:"tags"`
	Title   string   `json:"title"`
}

func (*item) describe(*Description) {}

type shelf struct {
	Items []item `json:"items"`
}

func (*shelf) describe(*Description) {}

func shelfOf(n int) shelf {
	s := shelf{Items: make([]item, n)}
	for i := range s.Items {
		s.Items[i] = item{
			ID: int64(100000 + i), InStock: i%2 == 0, Price: float64(i) + 0.25,
			Title:   fmt.Sprint("The book numbered ", i),
			Summary: "A short account of what the book is about, in one plain sentence.",
			Tags:    []string{"fiction", "new"},
		}
	}
	return s
}

func decodeAs[T any](text string) (v T, err error) {
	err = decodeSlot([]byte(text), SlotOf(&v))
	return v, err
}

func departs(err error) bool {
	_, ok := errors.AsType[*DecodeError](err)
	return ok
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	for _, n := range []int{0, 1, 5, 33, 1000} {
		want := shelfOf(n)
		text, _ := json.Marshal(want)
		if got, err := Append(nil, want); err != nil || !bytes.Equal(got, text) {
			t.Errorf("%d items encode as %.80s, %v", n, got, err)
		}
		indented, _ := json.MarshalIndent(want, "", "\t")
		got, err := decodeAs[shelf](string(indented))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%d items decode differently: %v", n, err)
		}
	}
}

func TestDecodedValuesOwnTheirMemory(t *testing.T) {
	data, want := []byte(`{"a":["text",12,"esc\n"]}`), map[string]any{"a": []any{"text", json.Number("12"), "esc\n"}}
	var got any
	if err := Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	clear(data)
	_, _ = decodeAs[string](`"other\t"`)
	if !reflect.DeepEqual(got, any(want)) {
		t.Errorf("got %v", got)
	}
}

type endless struct {
	Next *endless `json:"next"`
}

func (*endless) describe(d *Description) { d.Default("Next", `{}`) }

func TestDepthIsBounded(t *testing.T) {
	_, deepAny := decodeAs[any](strings.Repeat("[", 1e6))
	_, deepSkip := decodeAs[shelf](`{"other":` + strings.Repeat("[", 1e6))
	_, deepDefault := decodeAs[endless](`{}`)
	cycle := map[string]any{}
	cycle["self"] = cycle
	_, deepWrite := Append(nil, cycle)
	for i, err := range []error{deepAny, deepSkip, deepDefault, deepWrite} {
		if err == nil || departs(err) || len(err.Error()) > 100 {
			t.Errorf("case %d: got %.200v", i, err)
		}
	}
}

func TestAppend(t *testing.T) {
	got, err := Append([]byte("x"), map[string]any{
		"raw": json.RawMessage("{\n \"a\": [1, 2]\n}"), "nil": (*shelf)(nil), "none": []any(nil),
		"bad": "\xff", "html": "<",
		"time": time.Unix(0, 0).UTC(), "null": Null[int](), "some": Some(1),
	})
	want := `x{"bad":"\ufffd","html":"<","nil":null,"none":null,"null":null,"raw":{"a":[1,2]},"some":1,` +
		`"time":"1970-01-01T00:00:00Z"}`
	if string(got) != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	for _, v := range []any{json.RawMessage("{"), make(chan int), []any{math.Inf(1)}} {
		if got, err := Append([]byte("x"), v); err == nil || string(got) != "x" {
			t.Errorf("%T: got %s, %v", v, got, err)
		}
	}
}

func TestUnmarshalOtherTypes(t *testing.T) {
	var v struct {
		N       any
		A, B, C Nullable[int]
	}
	if err := Unmarshal([]byte(`{"n":1.10,"a":null,"b":2} `), &v); err != nil {
		t.Fatal(err)
	}
	if v.N != json.Number("1.10") || !v.A.IsNull() || v.B != Some(2) || !v.C.IsZero() {
		t.Errorf("got %+v", v)
	}
	for _, text := range []string{"", "{} {}", "{}]"} {
		if Unmarshal([]byte(text), &v) == nil || Unmarshal([]byte(text), &v.A) == nil {
			t.Errorf("%q is accepted", text)
		}
	}
	if Unmarshal([]byte("1"), (*any)(nil)) == nil {
		t.Error("a nil pointer is accepted")
	}
}

func TestBadSyntaxIsNotADecodeError(t *testing.T) {
	for _, text := range []string{`{"items":7,"skipped":[NaN]}`, `{"items":[{"id":1,"title":"\x"}]}`, `{"items":[]} x`} {
		_, err := decodeAs[shelf](text)
		if _, isSyntax := errors.AsType[*jsonscan.SyntaxError](err); !isSyntax {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestJSONMethodsRefuseOtherTypes(t *testing.T) {
	var own struct{ shelf }
	if _, err := Encode(&own); err == nil {
		t.Error("a type that only embeds a generated one is taken for generated")
	}
}

// FuzzCodec compares each decoder, and the encoder, with encoding/json.
func FuzzCodec(f *testing.F) {
	for _, seed := range []string{
		`{"items":[{"id":1,"inStock":true,"price":2.5,"summary":"s","tags":["t"],"title":"\u00e9\n","x":[{}]}]}`,
		`"\ud83d\ude00 \ud800\ud800\udc00 \/ ` + "\xff\u2028" + `"`,
		`-0.0`, `1e-7`, `12345678901234567890`, `100e-2`, `[1,]`, `{"a":01}`, `nul`,
		`[[1,{"a":"b"},[]],{"a":[null]}]`, " [true , null] ", "1\x00",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) >= 1000 {
			t.Skip("it may be past the limit on depth")
		}
		valid := json.Valid(data)
		if _, err := decodeAs[shelf](string(data)); valid != (err == nil || departs(err)) {
			t.Fatalf("a struct: got %v, but valid is %v", err, valid)
		}
		if _, err := decodeAs[learned](string(data)); valid != (err == nil || departs(err)) {
			t.Fatalf("a learned struct: got %v, but valid is %v", err, valid)
		}
		if _, err := decodeAs[choice](string(data)); valid != (err == nil || departs(err)) {
			t.Fatalf("a union: got %v, but valid is %v", err, valid)
		}
		var got any
		if err := Unmarshal(data, &got); valid != (err == nil) {
			t.Fatalf("got %v, but valid is %v", err, valid)
		} else if err != nil {
			return
		}
		want := reference(t, data)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
		for _, v := range []any{want, string(data)} {
			expected, _ := json.Marshal(v)
			text, err := Append(nil, v)
			isOneLine := !bytes.ContainsAny(text, "\n\u2028\u2029")
			if err != nil || !isOneLine || !reflect.DeepEqual(reference(t, text), reference(t, expected)) {
				t.Fatalf("encoded as %s, want %s (%v)", text, expected, err)
			}
		}
		if number, ok := want.(json.Number); ok {
			checkNumber(t, string(number))
		}
	})
}

func reference(t *testing.T, data []byte) (v any) {
	t.Helper()
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	if err := d.Decode(&v); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return v
}

func BenchmarkDecode(b *testing.B) {
	for _, n := range []int{1, 100, 5000} {
		data, _ := json.Marshal(shelfOf(n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				var s shelf
				if err := Decode(data, &s); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	var s any = shelfOf(5000)
	data, _ := Append(nil, s)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		data, _ = Append(data[:0], s)
	}
}
