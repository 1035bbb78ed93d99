// Package codec turns Go values into JSON and back for the runtime and for
// generated clients.
//
// Programs rarely need more than [Append], [Unmarshal], [Nullable] and
// [DecodeError]. The rest serves generated code. A generated type is coded by
// its fields and their json tags, and by a [Description] of what those cannot
// say. The codec reads both once, when it first meets the type, so a client has
// almost no codec of its own to compile.
package codec

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
)

// SupportsV2 is named by generated code, which therefore compiles only against
// a runtime that understands it.
const SupportsV2 = true

// maxDepth bounds the nesting of a value, and so stops one that contains itself.
const maxDepth = 1000

var errTooDeep = fmt.Errorf("value is nested more than %d levels deep", maxDepth)

// Append appends v to dst as JSON on one line. A generated type is written as
// its schema says; any other value is written as by encoding/json, without HTML
// escapes. On an error it returns dst unchanged.
func Append(dst []byte, v any) ([]byte, error) {
	e := newEncoder()
	e.writeAny(v)
	return e.finish(dst)
}

// Unmarshal reads data into v as encoding/json does, except that a number
// stored in an interface is a [json.Number], so that no digit is lost.
// It may refuse a value that is nested more than 1,000 levels deep.
func Unmarshal(data []byte, v any) error {
	pointer := reflect.ValueOf(v)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return &json.InvalidUnmarshalError{Type: reflect.TypeOf(v)}
	}
	if _, decodesItself := v.(json.Unmarshaler); decodesItself && SlotOf(v).plan.generated {
		return Decode(data, v)
	}
	err := imitate(data, pointer.Elem())
	if errors.Is(err, errMisfit) {
		return unmarshalForeign(data, v)
	}
	return err
}

// Encode is the body of each generated MarshalJSON. It is given a pointer to the value.
func Encode(p any) ([]byte, error) {
	s, err := generatedSlot(p)
	if err != nil {
		return nil, err
	}
	return encodeSlot(s)
}

// Decode is the body of each generated UnmarshalJSON. As is usual for a
// [json.Unmarshaler], null leaves the value alone. If data is JSON of another
// shape, the parts that fit are kept and the error is a [*DecodeError].
func Decode(data []byte, p any) error {
	s, err := generatedSlot(p)
	if err != nil {
		return err
	}
	d := newDecoder(data)
	if !d.readNull() {
		d.read(s.plan, s.value())
	}
	return d.finish()
}

// generatedSlot refuses other types, whose JSON methods would call the codec again without end.
func generatedSlot(p any) (Slot, error) {
	s := SlotOf(p)
	if !s.plan.generated {
		return Slot{}, fmt.Errorf("%v is not a generated type, or its package is not initialized yet", s.plan.typ)
	}
	return s, nil
}
