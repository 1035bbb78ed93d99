package codec

import (
	"reflect"
	"sync/atomic"
)

// An index finds an object's members by name.
//
// A server writes its members in the same order and with the same spacing every time. So each member
// remembers which one followed it last, and its own lead: the text between the comma before it and
// its value, such as `⏎  "id": `. The decoder first checks whether the expected member's lead stands
// at the cursor. A hit costs one comparison; only a miss scans the name and looks it up.
type index struct {
	byName map[string]*member
	first  atomic.Pointer[member]
	// needed are the members that must be present.
	needed []*member
}

// A decoder stores only so many new leads, of only so many bytes, since the spacing of a type that
// is used at two depths never settles.
const maxNewLeads, maxLead = 32, 128

func (x *index) buildIndex(members []*member) {
	x.byName = make(map[string]*member, len(members))
	for i, m := range members {
		var e encoder
		e.writeString(m.name)
		m.key, m.position = string(e.out)+":", i
		m.isPlainString = m.role != constant && m.plan.isPlainString()
		m.lead.Store(&m.key)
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
	guess := &p.first // where the member that came next last time is kept
	for mark := byte('{'); d.Err == nil; mark = ',' {
		m := guess.Load()
		if m == nil || !d.MarkAndLiteral(mark, *m.lead.Load()) {
			m = d.findMember(p, v, mark)
			if m == nil {
				break
			}
			guess.Store(m)
		}
		guess = &m.next
		if seen[m.position] && d.imitating {
			d.stop(errMisfit) // encoding/json would merge the two values
		}
		seen[m.position] = true
		if m.isPlainString && d.readPlainString(v.Field(m.field)) {
			continue
		}
		n := len(d.problems)
		d.readMember(m, v)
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

// findMember moves to the value of the next declared member, or else past the object and returns nil.
// Mark is a brace at the start of the object, and later a comma.
func (d *decoder) findMember(p *plan, v reflect.Value, mark byte) *member {
	for ; ; mark = ',' {
		d.Peek()
		leadStart := d.Pos + 1
		if mark == '{' && !d.Open('}') {
			return nil
		}
		if mark == ',' && !d.More('}') {
			return nil
		}
		name := d.Key()
		if d.Err != nil {
			return nil
		}
		m := p.byName[string(name)]
		if m == nil && d.imitating {
			m = p.inAnyCase(name)
		}
		if m != nil {
			d.Peek()
			d.learnLead(m, d.Data[leadStart:d.Pos])
			return m
		}
		d.readUndeclared(p, v, name)
	}
}

func (d *decoder) learnLead(m *member, lead []byte) {
	if d.newLeads < maxNewLeads && len(lead) <= maxLead && string(lead) != *m.lead.Load() {
		d.newLeads++
		m.lead.Store(new(string(lead)))
	}
}

func (d *decoder) readUndeclared(p *plan, v reflect.Value, name []byte) {
	d.sawUndeclared = true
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
