package codec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpgen/mcpgen/internal/jsonpointer"
)

// An encoder writes one JSON value. It stops at the first error.
type encoder struct {
	out   []byte
	depth int

	strict    bool // invalid UTF-8 is an error instead of U+FFFD
	arguments bool // a required enum may not be left at ""

	err     error
	errPath []string // where it failed, innermost first
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func newEncoder() *encoder { return encoders.Get().(*encoder) }

// finish appends what was written to dst. The encoder must not be used afterwards.
func (e *encoder) finish(dst []byte) ([]byte, error) {
	err := e.located()
	if err == nil {
		dst = append(dst, e.out...)
	}
	*e = encoder{out: e.out[:0]} // growing a buffer afresh would double the cost of large arguments
	encoders.Put(e)
	return dst, err
}

func (e *encoder) write(p *plan, v reflect.Value) {
	switch p.kind {
	case stringKind:
		e.writeString(v.String())
	case boolKind:
		e.out = strconv.AppendBool(e.out, v.Bool())
	case intKind:
		e.out = strconv.AppendInt(e.out, v.Int(), 10)
	case uintKind:
		e.out = strconv.AppendUint(e.out, v.Uint(), 10)
	case floatKind:
		e.writeFloat(v.Float())
	case objectKind:
		e.writeObject(p, v)
	case tupleKind:
		e.writeTuple(p, v)
	case unionKind:
		e.writeUnion(p, v)
	case sliceKind:
		e.writeArray(v.Len(), func(i int) { e.write(p.elem, v.Index(i)) })
	case mapKind:
		e.open('{')
		e.writeEntries(p, v, nil)
		e.close('}')
	case pointerKind, orNullKind:
		if v.IsNil() {
			e.writeNull()
		} else {
			e.write(p.elem, reflect.Indirect(v))
		}
	case nullableKind:
		e.writeNullable(p, v)
	case bytesKind:
		e.writeBytes(v.Bytes())
	case nullKind:
		e.writeNull()
	case anyKind:
		e.writeAny(v.Interface())
	case foreignKind:
		e.writeForeign(pointerTo(v))
	}
}

func (e *encoder) writeNull() { e.out = append(e.out, "null"...) }

// pointerTo returns a pointer to v, or to a copy of it if it has no address.
func pointerTo(v reflect.Value) any {
	if v.CanAddr() {
		return v.Addr().Interface()
	}
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return pointer.Interface()
}

// open starts an object or array, and close ends it.
func (e *encoder) open(first byte) {
	e.out = append(e.out, first)
	e.depth++
	if e.depth > maxDepth {
		e.fail(errTooDeep)
	}
}

func (e *encoder) close(last byte) {
	e.out = append(e.out, last)
	e.depth--
}

// separate writes a comma, unless an object has just been opened.
func (e *encoder) separate() {
	if e.out[len(e.out)-1] != '{' {
		e.out = append(e.out, ',')
	}
}

func (e *encoder) writeKey(name string) {
	e.separate()
	e.writeString(name)
	e.out = append(e.out, ':')
}

// fail stops the encoder, keeping the first cause.
func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// locate notes the member or index that was being written, if the encoder has failed.
func (e *encoder) locate(step string) {
	if e.err != nil {
		e.errPath = append(e.errPath, step)
	}
}

// located returns the error, if any, with its path.
func (e *encoder) located() error {
	if e.err == nil {
		return nil
	}
	if len(e.errPath) == 0 || errors.Is(e.err, errTooDeep) {
		return fmt.Errorf("cannot encode: %w", e.err)
	}
	var path strings.Builder
	for _, step := range slices.Backward(e.errPath) {
		path.WriteString("/" + jsonpointer.Escape(step))
	}
	return fmt.Errorf("cannot encode %s: %w", printable(path.String()), e.err)
}
