// Package wire splits JSON-RPC messages into sub-slices, and reads values out of them on demand.
package wire

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"unsafe"

	"github.com/go-faster/jx"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// A Value is JSON text whose syntax has been checked. A nil Value is an absent one.
// Its readers give the zero value for another kind, since real servers send null and worse.
type Value []byte

// AppendString appends s to dst as a JSON string.
func AppendString(dst []byte, s string) []byte {
	w := jx.Writer{Buf: dst}
	w.StrEscape(s)
	return w.Buf
}

// String returns s as a JSON string.
func String(s string) Value { return AppendString(make([]byte, 0, len(s)+2), s) }

// Parse returns data as a Value, or nil if it is not exactly one JSON value.
func Parse(data []byte) Value {
	s := jsonscan.Scanner{Data: data}
	raw := s.Raw()
	if s.End() != nil {
		return nil
	}
	return raw
}

// Kind returns the first byte of v, which tells its JSON type, or 0 if v is absent.
func (v Value) Kind() byte {
	if len(v) == 0 {
		return 0
	}
	return v[0]
}

// Present reports whether v is neither absent nor null.
func (v Value) Present() bool { return len(v) > 0 && v[0] != 'n' }

// Bool reports whether v is true.
func (v Value) Bool() bool { return v.Kind() == 't' }

// Float returns the number that v holds.
func (v Value) Float() float64 {
	f, _ := strconv.ParseFloat(string(v), 64) // 0 is the answer for any other kind
	return f
}

// Int returns the integer that v holds, also when it is quoted or written as 7.0.
func (v Value) Int() (int64, bool) {
	if v.Kind() == '"' {
		v = v[1 : len(v)-1]
	}
	if n, err := strconv.ParseInt(string(v), 10, 64); err == nil {
		return n, true
	}
	if f := v.Float(); f != 0 && f == float64(int64(f)) {
		return int64(f), true
	}
	return 0, false
}

// AppendText appends the string that v holds to dst.
func (v Value) AppendText(dst []byte) []byte { return jsonscan.AppendText(dst, v) }

// Text returns the string that v holds.
func (v Value) Text() string { return Freeze(v.AppendText(nil)) }

// Freeze returns b as a string without copying it. Nothing may write to b afterwards.
func Freeze(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns the data that v holds as base64, in any spelling that [jsonscan.Base64] reads.
func (v Value) Bytes() ([]byte, error) {
	if v.Kind() != '"' {
		return nil, errors.New("it is not a string")
	}
	s := jsonscan.Scanner{Data: v}
	return jsonscan.Base64(s.Text(new([]byte)))
}

// Raw returns v for keeping, and nil for null. Appending to it cannot reach the text around it.
func (v Value) Raw() json.RawMessage {
	if !v.Present() {
		return nil
	}
	return json.RawMessage(slices.Clip(v))
}

// Object splits the object that v holds.
func (v Value) Object() Object {
	if v.Kind() != '{' {
		return nil
	}
	return splitObject(&jsonscan.Scanner{Data: v}, 4)
}

// At returns the value that path leads to through nested objects, or nil.
// It splits nothing, and so also suits a free-form value of any size.
func (v Value) At(path ...string) Value {
	for _, key := range path {
		v = jsonscan.Member(v, key)
	}
	return v
}

// List splits the list of objects that v holds. An absent or null list is nil, and an empty one is
// not. Any other value, and a list with an entry that is not an object, is an error.
func (v Value) List() ([]Object, error) {
	if !v.Present() {
		return nil, nil
	}
	return splitList(&jsonscan.Scanner{Data: v})
}
