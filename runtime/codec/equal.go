package codec

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// sameJSON reports whether got is a spelling of the compact JSON want.
func sameJSON(got []byte, want string) bool {
	if string(got) == want {
		return true
	}
	if len(got) == 0 {
		return false
	}
	hasEscapes := slices.Contains(got, '\\') || strings.Contains(want, `\`)
	if got[0] == '"' && !hasEscapes {
		return false
	}
	var a, b any
	return Unmarshal(got, &a) == nil && Unmarshal([]byte(want), &b) == nil && sameValue(a, b)
}

func sameValue(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		b, ok := b.(json.Number)
		return ok && sameNumber(a, b)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameValue)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, sameValue)
	}
	return a == b
}

// sameNumber compares integers exactly, since one float64 stands for several large ones.
func sameNumber(a, b json.Number) bool {
	x, isWholeA := wholeDigits(string(a))
	y, isWholeB := wholeDigits(string(b))
	if isWholeA || isWholeB {
		return isWholeA == isWholeB && x == y
	}
	if !strings.ContainsAny(string(a+b), ".eE") {
		return a == b
	}
	f, errA := a.Float64()
	g, errB := b.Float64()
	return errA == nil && errB == nil && f == g
}
