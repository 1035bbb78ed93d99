package codec

import "reflect"

// A Slot is a variable together with the way to code it.
type Slot struct {
	target any // a pointer to the variable
	plan   *plan
}

// SlotOf returns the slot of the variable that p points to.
func SlotOf(p any) Slot {
	return Slot{target: p, plan: planFor(reflect.TypeOf(p).Elem())}
}

// With returns s for a slice or map that has no name, and so cannot describe itself.
func (s Slot) With(describe func(*Description)) Slot {
	var d Description
	describe(&d)
	s.plan = build(func(b *builder) *plan { return b.place(s.plan.typ, "", &d) })
	return s
}

func (s Slot) value() reflect.Value { return reflect.ValueOf(s.target).Elem() }

// decodeSlot reads data into s, checking all its syntax on the way. The error is a
// [*DecodeError] only if data is JSON.
func decodeSlot(data []byte, s Slot) error {
	d := newDecoder(data)
	d.read(s.plan, s.value())
	return d.finish()
}

func encodeSlot(s Slot) ([]byte, error) {
	e := newEncoder()
	e.strict = true
	e.write(s.plan, s.value())
	return e.finish(nil)
}
