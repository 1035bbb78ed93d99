package wire

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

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
		dst = AppendString(dst, string(m.Key))
		dst = append(dst, ':')
		dst = append(dst, m.Value...)
	}
	return dst
}

// splitObject splits the object at the scanner's cursor, which is expected to have size members.
func splitObject(s *jsonscan.Scanner, size int) Object {
	o := make(Object, 0, size)
	for ok := s.Open('}'); ok; ok = s.More('}') {
		o = append(o, Member{s.Key(), s.Raw()})
	}
	return o
}

// isSmallPart reports whether a part should be copied out of its message. Whoever keeps a sub-slice
// keeps the whole message alive, such as a large image for the sake of its caption.
func isSmallPart(size int, message []byte) bool {
	const smallMessage, share = 4096, 4
	return len(message) > smallMessage && size < len(message)/share
}

// detach moves the names and values of o to memory of their own.
func (o Object) detach() {
	own := make([]byte, 0, o.Size())
	move := func(part []byte) []byte {
		own = append(own, part...)
		return own[len(own)-len(part) : len(own) : len(own)]
	}
	for i, m := range o {
		o[i] = Member{move(m.Key), move(m.Value)}
	}
}

// splitList splits the list of objects at the scanner's cursor. An empty list is not nil. The error
// says how the value differs from such a list; a fault in its syntax is left in the scanner.
func splitList(s *jsonscan.Scanner) ([]Object, error) {
	if s.Peek() != '[' {
		s.Raw()
		return nil, errNotAList
	}
	var err error
	objects := []Object{}
	size := 2 // a text block's members; later objects tend to be like the one before
	for ok := s.Open(']'); ok; ok = s.More(']') {
		var o Object
		if s.Peek() == '{' {
			o = splitObject(s, size)
			size = len(o)
			if isSmallPart(o.Size(), s.Data) {
				o.detach()
			}
		} else {
			s.Raw()
			if err == nil {
				err = fmt.Errorf("its entry %d is not an object", len(objects))
			}
		}
		objects = append(objects, o)
	}
	return objects, err
}

var errNotAList = errors.New("it is not a list")
