// Package codec turns Go values into JSON and back for the runtime and for
// generated clients.
//
// Programs rarely need more than [Append], [Unmarshal], [Nullable] and
// [DecodeError]. The rest serves generated code, where each type has one
// function that lists its members for a [Coder]. That one list drives both
// encoding and decoding, without reflection.
package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync"
)

// SupportsV2 is named by generated code, which therefore compiles only against
// a runtime that understands it.
const SupportsV2 = true

// maxDepth bounds the nesting of a value, and so stops one that contains itself.
const maxDepth = 1000

// A Coder encodes or decodes one JSON value. Decoding goes on past a value of
// the wrong type and reports every such place at the end.
type Coder struct {
	decoding bool
	depth    int
	halted   bool  // nothing more is read or written
	err      error // why, unless a union's trial merely failed

	out     []byte
	strict  bool     // invalid UTF-8 is an error instead of U+FFFD
	errPath []string // where encoding failed, innermost first

	data         []byte
	pos          int
	arena        strings.Builder // short strings share allocations
	spareStrings []string
	guessedList  bool
	scratch      []byte
	problems     []Problem
	omitted      int
	rejected     int    // where the last value of a wrong type ended
	key          string // of the map entry being decoded
	skipped      bool   // that entry is not to be kept
	trial        trial
}

var coders = sync.Pool{New: func() any { return new(Coder) }}

func (c *Coder) release() {
	*c = Coder{out: c.out[:0]} // growing a buffer afresh would double the cost of large arguments
	coders.Put(c)
}

// An Encoder writes itself through a [Coder]. Generated parameter types are Encoders.
type Encoder interface {
	EncodeJSON(c *Coder)
}

// Append appends v to dst as JSON on one line. An [Encoder] writes itself; any
// other value is written as by encoding/json, without HTML escapes. On an error
// it returns dst unchanged.
func Append(dst []byte, v any) ([]byte, error) {
	return encode(dst, false, func(c *Coder) { c.writeAny(v) })
}

// Encode returns the JSON that code describes.
func Encode(code func(*Coder)) ([]byte, error) {
	return encode(nil, true, code)
}

func encode(dst []byte, strict bool, code func(*Coder)) ([]byte, error) {
	c := coders.Get().(*Coder)
	defer c.release()
	c.strict = strict
	code(c)
	if c.err != nil {
		return dst, c.encodeError()
	}
	return append(dst, c.out...), nil
}

// Decode reads data into the value that code describes. As is usual for a
// [json.Unmarshaler], null leaves the value alone. If data is JSON of another
// shape, the parts that fit are kept and the error is a [*DecodeError].
func Decode(data []byte, code func(*Coder)) error {
	return decode(data, func(c *Coder) {
		if !c.readNull() {
			code(c)
		}
	})
}

func decode(data []byte, code func(*Coder)) error {
	c := coders.Get().(*Coder)
	defer c.release()
	c.decoding, c.data = true, data
	code(c)
	if c.peek(); c.pos < len(c.data) {
		c.syntaxError()
	}
	switch {
	case c.err != nil:
		return c.err
	case len(c.problems) > 0:
		return &DecodeError{Problems: c.problems, Omitted: c.omitted}
	}
	return nil
}

// Unmarshal reads data into v as encoding/json does, except that a number
// stored in an interface is a [json.Number], so that no digit is lost.
func Unmarshal(data []byte, v any) error {
	if rv := reflect.ValueOf(v); rv.Kind() != reflect.Pointer || rv.IsNil() {
		return &json.InvalidUnmarshalError{Type: reflect.TypeOf(v)}
	}
	switch v := v.(type) {
	case *any:
		if *v == nil {
			return decode(data, func(c *Coder) { *v = c.readAny() })
		}
	case *map[string]any:
		if *v == nil {
			return decode(data, func(c *Coder) { c.Value(Map(v, Any)) })
		}
	case json.Unmarshaler:
		var value []byte
		if err := decode(data, func(c *Coder) { value = c.readRaw() }); err != nil {
			return err
		}
		return v.UnmarshalJSON(value)
	}
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	if err := d.Decode(v); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	if rest := bytes.TrimLeft(data[d.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return fmt.Errorf("invalid JSON at byte %d", len(data)-len(rest))
	}
	return nil
}

// fail stops the coder, keeping the first cause.
func (c *Coder) fail(err error) {
	if !c.halted {
		c.halted, c.err = true, err
	}
}

var errTooDeep = fmt.Errorf("value is nested more than %d levels deep", maxDepth)

// descend enters an object or array; the caller decrements depth on leaving.
func (c *Coder) descend() {
	if c.depth++; c.depth > maxDepth {
		c.fail(errTooDeep)
	}
}
