package codec

import (
	"reflect"
	"sync"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// A decoder reads one JSON value. It goes on past a value of the wrong type, and reports every
// such place at the end. Only the scanner's Err stops it: bad syntax, too much nesting, or the
// failure of a union's trial.
type decoder struct {
	jsonscan.Scanner
	depth int

	problems  []Problem
	omitted   int // problems beyond maxProblems
	trial     trial
	imitating bool // see imitate
	// sawUndeclared says that a value may have no field: it went to Extra, to Raw, to a type of the
	// user's, or nowhere.
	sawUndeclared bool

	arena       []byte // short strings share allocations
	arenaUsed   int
	scratch     []byte // the last string that had escapes
	newLeads    int    // see index
	guessedList bool   // see expectItems
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func newDecoder(data []byte) *decoder {
	d := decoders.Get().(*decoder)
	d.Data = data
	return d
}

// finish returns the outcome. The decoder must not be used afterwards.
func (d *decoder) finish() error {
	err := d.End()
	if err == nil && len(d.problems) > 0 {
		err = &DecodeError{Problems: d.problems, Omitted: d.omitted}
	}
	*d = decoder{scratch: d.scratch[:0]}
	decoders.Put(d)
	return err
}

// read decodes the next value into v, and reports whether v took any of it. If not, it has
// reported a problem. Whatever can be nil reads null as nil.
func (d *decoder) read(p *plan, v reflect.Value) (took bool) {
	switch p.kind {
	case stringKind:
		took = d.readString(v)
	case intKind:
		took = d.readInt(v)
	case uintKind:
		took = d.readUint(v)
	case floatKind:
		took = d.readFloat(v)
	case boolKind:
		return d.readBool(v)
	case objectKind:
		return d.readObject(p, v)
	case tupleKind:
		return d.readTuple(p, v)
	case unionKind:
		return d.readUnion(p, v)
	case sliceKind:
		return d.readSlice(p, v)
	case mapKind:
		return d.readMap(p, v)
	case pointerKind:
		return d.readPointer(p, v)
	case nullableKind:
		return d.readNullable(p, v)
	case orNullKind:
		return d.read(p.elem, v)
	case bytesKind:
		return d.readBytes(v)
	case nullKind:
		return d.readNull() || d.mismatch("null")
	case anyKind:
		*v.Addr().Interface().(*any) = d.readAny()
		return true
	case foreignKind:
		d.readForeign(v)
		return true
	}
	// An unknown value of an enum is kept, but makes a union prefer another variant.
	if d.trial.active && p.enum && !isKnown(v) {
		d.doubt()
	}
	return took
}

// readNull consumes the next value if it is null.
func (d *decoder) readNull() bool { return d.Peek() == 'n' && d.Literal("null") }

func (d *decoder) readBool(v reflect.Value) bool {
	switch first := d.Peek(); {
	case first == 't' && d.Literal("true"):
		v.SetBool(true)
	case first == 'f' && d.Literal("false"):
		v.SetBool(false)
	default:
		return d.mismatch("a boolean")
	}
	return true
}

func (d *decoder) readPointer(p *plan, v reflect.Value) bool {
	v.SetZero()
	if d.readNull() {
		return true
	}
	pointer := reflect.New(p.elem.typ)
	took := d.read(p.elem, pointer.Elem())
	if took {
		v.Set(pointer)
	}
	return took
}

// stop ends the decoding, keeping the first cause.
func (d *decoder) stop(err error) {
	if d.Err == nil {
		d.Err = err
	}
}

// descend enters an object or array, and ascend leaves it.
func (d *decoder) descend() {
	d.depth++
	if d.depth > maxDepth {
		d.stop(errTooDeep)
	}
}

func (d *decoder) ascend() { d.depth-- }
