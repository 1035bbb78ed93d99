package codec

import (
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// A member is one member of an object, one position of a tuple, or one variant of a union.
type member struct {
	name    string // in JSON for an object's member, and otherwise the field's
	role    role
	literal string // JSON: the constant, or a required member's default
	field   int    // its index in the struct
	plan    *plan  // nil for a constant

	// Of an object's member:
	key           string // the name as JSON, and a colon
	position      int    // among the object's members
	isPlainString bool
	next          atomic.Pointer[member] // see index
	lead          atomic.Pointer[string]

	// Of a variant:
	tag, tagValue string // the name of the member that marks it, and that member's JSON
	tagImplied    bool   // see [Description.ImpliedTag]
}

type role uint8

const (
	required role = iota // always written, and a problem when missing
	optional             // left out when unset
	expected             // always written, and zero when missing or null
	constant             // required, and has no field
	rest                 // takes what is not declared
)

func (m *member) mustBePresent() bool { return m.role == required || m.role == constant }

// omitted reports whether m is left out of the struct v. An optional field is unset when it is zero.
func (m *member) omitted(v reflect.Value) bool {
	return m.role == optional && v.Field(m.field).IsZero()
}

// readMember reads the next value into m's field of the struct v.
func (d *decoder) readMember(m *member, v reflect.Value) {
	if m.role == constant {
		if !sameJSON(d.Raw(), m.literal) {
			d.report("got another value, want the constant %s", printable(m.literal))
		}
		return
	}
	field := v.Field(m.field)
	if d.Peek() == 'n' {
		d.weighNull(m)
		if m.role == expected && d.readNull() {
			field.SetZero()
			return
		}
	}
	d.read(m.plan, field)
}

// missing gives an absent member its default, or reports it.
func (d *decoder) missing(m *member, v reflect.Value, step string) {
	n := len(d.problems)
	hasDefault := m.role == required && m.literal != ""
	if hasDefault && d.Err == nil {
		d.readDefault(m, v)
		d.doubt()
	} else {
		d.report("required, but missing")
	}
	d.locate(n, step)
}

func (d *decoder) readDefault(m *member, v reflect.Value) {
	data, pos, trial := d.Data, d.Pos, d.trial
	d.Scanner = jsonscan.Scanner{Data: []byte(m.literal)}
	d.trial.choices = nil // they are positions in the other text
	d.read(m.plan, v.Field(m.field))
	d.Data, d.Pos, d.trial = data, pos, trial
}

func (e *encoder) writeMember(m *member, v reflect.Value) {
	if m.role == constant {
		e.out = append(e.out, m.literal...)
		return
	}
	field := v.Field(m.field)
	if e.arguments && m.plan.isUnsetEnum(field) {
		e.fail(fmt.Errorf(`it is required, and "" is not one of its values; set it to a %s`, m.plan.typ.Name()))
	}
	e.write(m.plan, field)
}

// An enum is a generated string or number with a list of values.
type enum interface{ Known() bool }

func isKnown(v reflect.Value) bool { return pointerTo(v).(enum).Known() }

// isUnsetEnum reports whether v is an enum left at "", which its schema does not allow.
func (p *plan) isUnsetEnum(v reflect.Value) bool {
	isClosedStringEnum := p.enum && !p.suggested && p.kind == stringKind
	return isClosedStringEnum && v.Len() == 0 && !isKnown(v)
}
