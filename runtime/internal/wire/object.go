// Package wire splits JSON-RPC messages into sub-slices, and reads values out of them on demand.
package wire

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"unsafe"

	"github.com/go-faster/jx"
)

// A Value is JSON text whose syntax has been checked. A nil Value is an absent one.
// Its readers give the zero value for another kind, since real servers send null and worse.
type Value []byte

// A Member is one name and value of an [Object].
type Member struct {
	Key   []byte
	Value Value
}

// An Object is a JSON object, split one level deep.
type Object []Member

// Get returns the last member called key, or nil.
func (o Object) Get(key string) Value {
	for _, v := range slices.Backward(o) {
		if string(v.Key) == key {
			return v.Value
		}
	}
	return nil
}

// With returns o with one more member, or o itself if value is absent.
func (o Object) With(key string, value Value) Object {
	if value == nil {
		return o
	}
	return append(o, Member{[]byte(key), value})
}

// Size returns how many bytes the names and values of o take.
func (o Object) Size() (size int) {
	for _, m := range o {
		size += len(m.Key) + len(m.Value)
	}
	return size
}

// JSON joins the members again.
func (o Object) JSON() Value {
	return append(o.AppendMembers([]byte{'{'}), '}')
}

// AppendMembers appends the members to dst, with commas between them and no braces.
func (o Object) AppendMembers(dst []byte) []byte {
	for i, m := range o {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(append(AppendString(dst, string(m.Key)), ':'), m.Value...)
	}
	return dst
}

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
	d := jx.DecodeBytes(data)
	d.Next() // passes over leading space
	raw, err := d.Raw()
	if err != nil || !atEnd(d) {
		return nil
	}
	return Value(raw)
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
func (v Value) AppendText(dst []byte) []byte {
	dst, _ = jx.DecodeBytes(v).StrAppend(dst) // any other kind adds nothing
	return dst
}

// Text returns the string that v holds.
func (v Value) Text() string {
	if v.Kind() != '"' {
		return ""
	}
	return Freeze(v.AppendText(make([]byte, 0, len(v)-2)))
}

// Freeze returns b as a string without copying it. Nothing may write to b afterwards.
func Freeze(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns the data that v holds as base64.
func (v Value) Bytes() ([]byte, error) { return jx.DecodeBytes(v).Base64() }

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
	o, _ := appendMembers(make(Object, 0, 4), jx.DecodeBytes(v)) // the syntax has been checked
	return o
}

// At returns the value that path leads to through nested objects, or nil.
// It splits nothing, and so also suits a free-form value of any size.
func (v Value) At(path ...string) Value {
	for _, key := range path {
		if v.Kind() != '{' {
			return nil
		}
		d := jx.DecodeBytes(v)
		v = nil
		for members, _ := d.ObjIter(); members.Next(); { // the syntax has been checked
			if raw, _ := d.Raw(); string(members.Key()) == key {
				v = Value(raw)
			}
		}
	}
	return v
}

// Objects splits the array that v holds, and each object in it. Other items are left out.
func (v Value) Objects() []Object {
	if v.Kind() != '[' {
		return nil
	}
	objects, _ := splitObjects(jx.DecodeBytes(v)) // the syntax has been checked
	return objects
}

// Decode stores v in target as encoding/json does, but passes over members of the wrong type.
func (v Value) Decode(target any) error {
	if v == nil {
		return nil
	}
	err := json.Unmarshal(v, target)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return nil
	}
	return err
}

func appendMembers(o Object, d *jx.Decoder) (Object, error) {
	members, err := d.ObjIter()
	if err != nil {
		return o, err
	}
	for members.Next() {
		raw, err := d.Raw()
		if err != nil {
			return o, err
		}
		o = append(o, Member{members.Key(), Value(raw)})
	}
	return o, members.Err()
}

func splitObjects(d *jx.Decoder) ([]Object, error) {
	items, err := d.ArrIter()
	if err != nil {
		return nil, err
	}
	var objects []Object
	for size := 2; items.Next(); {
		if d.Next() != jx.Object {
			if err := d.Skip(); err != nil {
				return nil, err
			}
			continue
		}
		o, err := appendMembers(make(Object, 0, size), d)
		if err != nil {
			return nil, err
		}
		objects, size = append(objects, o), len(o)
	}
	return objects, items.Err()
}
