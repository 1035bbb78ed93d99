package codec

import (
	"errors"
	"reflect"
	"strconv"
)

func (d *decoder) readTuple(p *plan, v reflect.Value) bool {
	if d.Peek() != '[' {
		return d.mismatch("an array")
	}
	if p.rest != nil {
		v.Field(p.rest.field).SetZero()
	}
	length := 0
	d.descend()
	for ok := d.Open(']'); ok; ok = d.More(']') {
		n := len(d.problems)
		d.readPosition(p, v, length)
		d.locate(n, strconv.Itoa(length))
		length++
	}
	for i := length; i < len(p.members); i++ {
		if p.members[i].mustBePresent() {
			d.missing(p.members[i], v, strconv.Itoa(i))
		}
	}
	d.ascend()
	return true
}

func (d *decoder) readPosition(p *plan, v reflect.Value, i int) {
	switch {
	case i < len(p.members):
		d.readMember(p.members[i], v)
	case p.rest != nil:
		items := v.Field(p.rest.field)
		items.Grow(1)
		items.SetLen(items.Len() + 1)
		d.read(p.rest.plan.elem, items.Index(items.Len()-1))
	default:
		d.drop()
	}
}

func (e *encoder) writeTuple(p *plan, v reflect.Value) {
	declared := len(p.members)
	length := declared
	if p.rest != nil {
		length += v.Field(p.rest.field).Len()
	}
	unset := func(i int) bool { return i < declared && p.members[i].omitted(v) }
	for length > 0 && unset(length-1) {
		length--
	}
	e.writeArray(length, func(i int) {
		switch {
		case unset(i):
			e.fail(errors.New(p.members[i].name + " is unset, but a later position of the tuple is set"))
		case i < declared:
			e.writeMember(p.members[i], v)
		default:
			e.write(p.rest.plan.elem, v.Field(p.rest.field).Index(i-declared))
		}
	})
}
