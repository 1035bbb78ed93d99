package codec

// A Nullable is an argument for which null means something other than leaving
// it out. The zero value is absent.
type Nullable[T any] struct {
	value   T
	present bool
	valid   bool
}

// Some returns a Nullable that holds v.
func Some[T any](v T) Nullable[T] { return Nullable[T]{value: v, present: true, valid: true} }

// None returns a Nullable that is sent as null.
func None[T any]() Nullable[T] { return Nullable[T]{present: true} }

// Get returns the value, and whether there is one.
func (n Nullable[T]) Get() (T, bool) { return n.value, n.valid }

// IsNull reports whether n is null, as opposed to absent or a value.
func (n Nullable[T]) IsNull() bool { return n.present && !n.valid }

// IsZero reports whether n is absent, which the omitzero option leaves out.
func (n Nullable[T]) IsZero() bool { return !n.present }

// MarshalJSON writes the value, or else null.
func (n Nullable[T]) MarshalJSON() ([]byte, error) {
	if !n.valid {
		return []byte("null"), nil
	}
	return Append(nil, n.value)
}

// UnmarshalJSON reads null or a value.
func (n *Nullable[T]) UnmarshalJSON(data []byte) error {
	*n = None[T]()
	return Decode(data, func(c *Coder) {
		n.valid = true
		c.readReflected(&n.value)
	})
}

// threeState marks the variables that keep null apart from absent.
type threeState interface{ IsNull() bool }

// ThreeState is the slot of a [Nullable].
func ThreeState[T any](p *Nullable[T], code func(*T, *Coder)) Slot {
	return Slot{target: p, shape: nullableOf[T](code), unset: !p.present, nullable: true}
}

type nullableOf[T any] func(*T, *Coder)

func (f nullableOf[T]) code(target any, c *Coder) {
	p := target.(*Nullable[T])
	if c.decoding {
		*p = Nullable[T]{present: true, valid: !c.readNull()}
	}
	if p.valid {
		f(&p.value, c)
	} else if !c.decoding {
		c.writeAny(nil)
	}
}
