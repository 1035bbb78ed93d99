package codec

import (
	"errors"
	"slices"
	"sort"
)

// A Member is one member of an object, or one position of a tuple.
type Member struct {
	name    string
	literal string // JSON: the constant, or a required member's default
	slot    Slot
	role    role
	seen    bool
}

type role uint8

const (
	required role = iota
	optional
	always
	constant
	extra
)

// Required is a member that is always written, and a problem when missing.
func Required(name string, s Slot) Member { return Member{name: name, slot: s} }

// Defaulted is a required member that takes the given JSON when missing.
func Defaulted(name string, s Slot, value string) Member {
	return Member{name: name, slot: s, literal: value}
}

// Optional is a member that is left out when unset.
func Optional(name string, s Slot) Member { return Member{name: name, slot: s, role: optional} }

// Always is a member that is always written, and is zero when missing or null.
func Always(name string, s Slot) Member { return Member{name: name, slot: s, role: always} }

// Const is a required member that always holds the given JSON.
func Const(name, value string) Member { return Member{name: name, literal: value, role: constant} }

// Extra takes the members that are not declared, in a [Map]. It comes last.
func Extra(s Slot) Member { return Member{slot: s, role: extra} }

func splitExtra(members []Member) (declared []Member, rest *Slot) {
	if last := len(members) - 1; last >= 0 && members[last].role == extra {
		return members[:last], &members[last].slot
	}
	return members, nil
}

// Object codes a JSON object. Members are given sorted by name. Decoding
// matches names by exact case and ignores those it does not know.
func (c *Coder) Object(members ...Member) {
	declared, rest := splitExtra(members)
	if c.decoding {
		c.readObject(declared, rest)
	} else {
		c.writeObject(declared, rest)
	}
}

func (c *Coder) readObject(members []Member, rest *Slot) {
	if c.peek() != '{' {
		c.mismatch("an object")
		return
	}
	for ok := c.open('}'); ok; ok = c.more('}') {
		key, n := c.readKey(), len(c.problems)
		switch m := find(members, key); {
		case m != nil:
			if m.seen = true; m.role == constant || m.role == always || c.trial.active {
				c.readMember(m)
			} else {
				m.slot.shape.code(m.slot.target, c)
			}
			if len(c.problems) > n {
				c.locate(n, m.name)
			}
		case rest != nil:
			name := c.keep(key)
			rest.shape.(entries).readEntry(rest.target, name, c)
			c.locate(n, name)
		default:
			c.drop()
		}
	}
	for i := range members {
		if m := &members[i]; !m.seen && m.role != optional && m.role != always {
			c.missing(m, m.name)
		}
	}
}

func find(members []Member, key []byte) *Member {
	const fewEnoughToScan = 16
	if len(members) > fewEnoughToScan {
		i := sort.Search(len(members), func(i int) bool { return members[i].name >= string(key) })
		members = members[i:min(i+1, len(members))]
	}
	for i := range members {
		if members[i].name == string(key) {
			return &members[i]
		}
	}
	return nil
}

func (c *Coder) readMember(m *Member) {
	if m.role == constant {
		if got := c.readRaw(); !sameJSON(got, m.literal) {
			c.report("got another value, want the constant %s", printable(m.literal))
		}
		return
	}
	if m.role == always && c.readNull() {
		return
	}
	if c.trial.active && c.peek() == 'n' {
		c.weighNull(m)
	}
	c.Value(m.slot)
}

func (c *Coder) missing(m *Member, step string) {
	n := len(c.problems)
	if m.role == required && m.literal != "" && !c.halted {
		c.descend() // a default may lack a member with a default, without end
		c.within([]byte(m.literal), m.slot)
		c.depth--
		c.doubt()
	} else {
		c.report("required, but missing")
	}
	c.locate(n, step)
}

func (c *Coder) writeObject(members []Member, rest *Slot) {
	if c.descend(); c.halted {
		return
	}
	c.out = append(c.out, '{')
	for i := range members {
		m := &members[i]
		if m.role == optional && m.slot.unset {
			continue
		}
		c.writeKey(m.name)
		if c.writeMember(m); c.failedAt(m.name) {
			return
		}
	}
	if rest != nil {
		// The clone keeps members, which the interface would leak, on the stack.
		var declared []Member
		if !rest.unset {
			declared = slices.Clone(members)
		}
		rest.shape.(entries).writeEntries(rest.target, declared, c)
	}
	c.out = append(c.out, '}')
	c.depth--
}

func (c *Coder) writeMember(m *Member) {
	if m.role == constant {
		c.out = append(c.out, m.literal...)
	} else {
		c.Value(m.slot)
	}
}

func (c *Coder) writeKey(name string) {
	if c.out[len(c.out)-1] != '{' {
		c.out = append(c.out, ',')
	}
	c.writeString(name)
	c.out = append(c.out, ':')
}

func (c *Coder) writeExtraKey(name string, declared []Member) {
	if find(declared, []byte(name)) != nil {
		c.fail(errors.New("Extra repeats a declared member; set its field instead"))
	}
	c.writeKey(name)
}
