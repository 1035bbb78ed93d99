package codec

import (
	"reflect"
	"sync/atomic"
)

// An index finds an object's members by name.
//
// A server writes its members in the same order every time, though rarely in ours. So each member
// remembers which one followed it last, and the decoder first checks whether that one's key stands
// at the cursor. A hit costs one comparison; only a miss scans the name and looks it up.
type index struct {
	byName map[string]*member
	first  atomic.Pointer[member]
	// needed are the members that must be present.
	needed []*member
}

func (x *index) fill(members []*member) {
	x.byName = make(map[string]*member, len(members))
	for i, m := range members {
		var e encoder
		e.writeString(m.name)
		m.key, m.position = string(e.out)+":", i
		x.byName[m.name] = m
		if m.mustBePresent() {
			x.needed = append(x.needed, m)
		}
	}
}

// readObject matches names by exact case, and ignores those it does not know.
func (d *decoder) readObject(p *plan, v reflect.Value) bool {
	if d.Peek() != '{' {
		return d.mismatch("an object")
	}
	var few [64]bool // spares most objects an allocation
	seen := few[:]
	if len(p.members) > len(few) {
		seen = make([]bool, len(p.members))
	}
	d.descend()
	guess := &p.first
	for ok := d.Open('}'); ok; ok = d.More('}') {
		m := guess.Load()
		if m == nil || !d.Word(m.key) {
			name := d.Key()
			m = p.byName[string(name)]
			if m == nil {
				d.readUndeclared(p, v, name)
				continue
			}
			guess.Store(m)
		}
		guess = &m.next
		seen[m.position] = true
		n := len(d.problems)
		if m.role == constant || d.Peek() == 'n' {
			d.readMember(m, v)
		} else {
			d.read(m.plan, v.Field(m.field)) // all that readMember would do
		}
		if len(d.problems) > n {
			d.locate(n, m.name)
		}
	}
	for _, m := range p.needed {
		if !seen[m.position] {
			d.missing(m, v, m.name)
		}
	}
	d.ascend() // only now, since a default may lack a member with a default, without end
	return true
}

func (d *decoder) readUndeclared(p *plan, v reflect.Value, name []byte) {
	d.strayed = true
	if p.rest == nil {
		d.drop()
		return
	}
	d.readEntry(p.rest.plan, v.Field(p.rest.field), d.keep(name))
}

func (e *encoder) writeObject(p *plan, v reflect.Value) {
	e.open('{')
	for _, m := range p.members {
		if e.err != nil {
			break
		}
		if m.omitted(v) {
			continue
		}
		e.separate()
		e.out = append(e.out, m.key...)
		e.writeMember(m, v)
		e.locate(m.name)
	}
	if p.rest != nil {
		e.writeEntries(p.rest.plan, v.Field(p.rest.field), p.byName)
	}
	e.close('}')
}
