package schema

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// Literal returns a decoded JSON value as compact text, with one spelling for each number.
func Literal(value any) string {
	if n, ok := value.(json.Number); ok {
		return string(canonicalNumber(n))
	}
	text, _ := codec.Append(nil, value) // decoded JSON always encodes
	return string(text)
}

// canonicalNumber leaves integers as they are, since a float64 may not hold them.
func canonicalNumber(n json.Number) json.Number {
	if isInteger(n) {
		if n == "-0" {
			return "0"
		}
		return n
	}
	f, err := n.Float64()
	if err != nil {
		return n
	}
	if f == 0 {
		return "0"
	}
	text, _ := json.Marshal(f) // f is finite
	return json.Number(text)
}

func isInteger(n json.Number) bool { return !strings.ContainsAny(string(n), ".eE") }

// Rounds reports whether a literal is an integer that would not come back from a float64.
func Rounds(literal string) bool {
	n, err := strconv.ParseInt(literal, 10, 64)
	return err == nil && strconv.FormatFloat(float64(n), 'f', 0, 64) != literal
}
