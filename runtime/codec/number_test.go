package codec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"
)

func TestIntegers(t *testing.T) {
	for text, want := range map[string]int64{
		"-0": 0, "0e999999999999": 0, "3.0": 3, "1e3": 1000, "1.5E+1": 15, "1200e-2": 12, "0.001e3": 1,
		"9223372036854775807": math.MaxInt64, "-9223372036854775808": math.MinInt64, "9007199254740993.0": 1<<53 + 1,
	} {
		if got, err := decodeAs[int64](text); got != want || err != nil {
			t.Errorf("%s: got %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"1.5", "1e-1", "9223372036854775808", "1e19", "1e999999999", `"1"`, "true"} {
		if _, err := decodeAs[int64](text); !departs(err) {
			t.Errorf("%s: got %v, want a DecodeError", text, err)
		}
	}
}

func TestIntegersOfOtherSizes(t *testing.T) {
	for text, want := range map[string]uint64{"18446744073709551615": math.MaxUint64, "1e19": 1e19, "-0": 0, "7.0": 7} {
		got, err := decodeAs[uint64](text)
		encoded, _ := encodeSlot(SlotOf(&got))
		if got != want || err != nil || string(encoded) != fmt.Sprint(want) {
			t.Errorf("%s: got %d as %s, %v", text, got, encoded, err)
		}
	}
	if got, err := decodeAs[[]int8](`[127,-128,1e2]`); err != nil || !reflect.DeepEqual(got, []int8{127, -128, 100}) {
		t.Errorf("got %v, %v", got, err)
	}
	_, tooLarge := decodeAs[uint64]("18446744073709551616")
	_, negative := decodeAs[uint]("-1")
	_, narrow := decodeAs[[]int8]("[128]")
	_, narrowUnsigned := decodeAs[uint16]("65536")
	for i, err := range []error{tooLarge, negative, narrow, narrowUnsigned} {
		if !departs(err) {
			t.Errorf("case %d: got %v, want a DecodeError", i, err)
		}
	}
}

func TestAnIntegerInAFloatGoesBackAsItCameOrIsReported(t *testing.T) {
	for text, kept := range map[string]bool{
		"9007199254740992": true, "9007199254740993": false, "-9007199254740993": false,
		"725653563933458432": true, "725653563933458400": false, "-725653563933458432": true,
		"9223372036854775808": true, "9223372036854776000": false, "1180591620717411303424": true,
	} {
		got, err := decodeAs[float64](text)
		sent, _ := Append(nil, got)
		if departs(err) == kept || (string(sent) == text) != kept {
			t.Errorf("%s: sent back as %s, with %v", text, sent, err)
		}
	}
	for text, fits := range map[string]bool{"1e300": true, "1e400": false, "0.1234567890123456789": true} {
		if _, err := decodeAs[float64](text); departs(err) == fits {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func checkNumber(t *testing.T, text string) {
	t.Helper()
	var want float64
	if json.Unmarshal([]byte(text), &want) == nil {
		list, _ := decodeAs[[]float64]("[" + text + "]")
		got := list[0]
		encoded, _ := Append(nil, got)
		expected, _ := json.Marshal(want)
		if math.Abs(want) >= maxExact {
			expected = []byte(big.NewFloat(want).Text('f', 0))
		}
		if math.Float64bits(got) != math.Float64bits(want) || !bytes.Equal(encoded, expected) {
			t.Fatalf("got %v as %s, want %v as %s", got, encoded, want, expected)
		}
	}
	if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); len(exponent) > 4 {
		return
	}
	exact, _ := new(big.Rat).SetString(text)
	fits := exact.IsInt() && exact.Num().IsInt64()
	if got, err := decodeAs[int64](text); fits != (err == nil) || fits && got != exact.Num().Int64() {
		t.Fatalf("as an integer: got %d, %v", got, err)
	}
}

func TestWholeFloatsAreExactInFreeFormArguments(t *testing.T) {
	const id = 725653563933458432
	got, err := Append(nil, []any{new(float64(id)), []float64{id}, map[string]float64{"a": id}, []float64(nil)})
	if want := strings.ReplaceAll(`[ID,[ID],{"a":ID},null]`, "ID", "725653563933458432"); string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
