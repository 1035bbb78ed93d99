// Package wrapper finds the real result inside the objects that servers wrap
// it in, since structured content once had to be an object.
package wrapper

import (
	"bytes"

	"github.com/go-faster/jx"
)

// Result is the member in which SDKs wrap a value that is not an object.
const Result = "result"

// A Member is the only member of an object that may be a wrapper.
type Member struct {
	Name string
	// Value is JSON, and a part of the object's own bytes.
	Value []byte
}

// Lone returns the only member of an object, if it is a string or is named
// [Result]. Any other value costs a look at its first member's name.
func Lone(data []byte) (m Member, ok bool) {
	var d jx.Decoder
	d.ResetBytes(data)
	members, err := d.ObjIter()
	if err != nil || !members.Next() || d.Next() != jx.String && string(members.Key()) != Result {
		return Member{}, false
	}
	m.Name = string(members.Key())
	value, err := d.Raw()
	if err != nil || members.Next() || members.Err() != nil {
		return Member{}, false
	}
	m.Value = bytes.TrimSpace(value)
	return m, true
}

// IsString reports whether the member's value is a string.
func (m Member) IsString() bool { return m.Value[0] == '"' }

// Quoted returns the JSON object or array that the member's string holds, or nil.
func (m Member) Quoted() []byte {
	text, err := jx.DecodeBytes(m.Value).StrAppend(nil)
	if err != nil || !IsComposite(text) {
		return nil
	}
	return bytes.TrimSpace(text)
}

// IsComposite reports whether data is one JSON object or array.
func IsComposite(data []byte) bool {
	kind := jx.DecodeBytes(data).Next()
	return (kind == jx.Object || kind == jx.Array) && jx.Valid(data)
}
