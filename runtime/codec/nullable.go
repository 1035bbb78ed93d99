package codec

import (
	"reflect"
	"strings"
)

// A Nullable is an argument for which null means something other than leaving
// it out. The zero value is absent.
type Nullable[T any] struct {
	value T
	state state
}

type state uint8

const (
	absent state = iota
	null
	some
)

// Some returns a Nullable that holds v.
func Some[T any](v T) Nullable[T] { return Nullable[T]{value: v, state: some} }

// Null returns a Nullable that is sent as null.
func Null[T any]() Nullable[T] { return Nullable[T]{state: null} }

// Get returns the value, and whether there is one.
func (n Nullable[T]) Get() (T, bool) { return n.value, n.state == some }

// IsNull reports whether n is null, as opposed to absent or a value.
func (n Nullable[T]) IsNull() bool { return n.state == null }

// IsZero reports whether n is absent, which the omitzero option leaves out.
func (n Nullable[T]) IsZero() bool { return n.state == absent }

// Equal reports whether both are absent, both are null, or both hold deeply equal values.
// Package cmp uses it.
func (n Nullable[T]) Equal(other Nullable[T]) bool { return reflect.DeepEqual(n, other) }

// MarshalJSON writes the value, or else null.
func (n Nullable[T]) MarshalJSON() ([]byte, error) {
	if n.state != some {
		return []byte("null"), nil
	}
	return Append(nil, n.value)
}

// UnmarshalJSON reads null or a value.
func (n *Nullable[T]) UnmarshalJSON(data []byte) error { return decodeSlot(data, SlotOf(n)) }

// threeState is a pointer to any Nullable, whose unexported fields reflection cannot set.
type threeState interface {
	parts() (value any, state *state)
}

func (n *Nullable[T]) parts() (any, *state) { return &n.value, &n.state }

func isNullable(t reflect.Type) bool {
	return t.PkgPath() == reflect.TypeFor[state]().PkgPath() && strings.HasPrefix(t.Name(), "Nullable[")
}

func (d *decoder) readNullable(p *plan, v reflect.Value) bool {
	v.SetZero()
	value, state := v.Addr().Interface().(threeState).parts()
	if d.readNull() {
		*state = null
		return true
	}
	*state = some
	return d.read(p.elem, reflect.ValueOf(value).Elem())
}

func (e *encoder) writeNullable(p *plan, v reflect.Value) {
	value, state := pointerTo(v).(threeState).parts()
	if *state != some {
		e.writeNull()
		return
	}
	e.write(p.elem, reflect.ValueOf(value).Elem())
}
