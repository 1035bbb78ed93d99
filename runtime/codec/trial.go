package codec

import (
	"cmp"
	"slices"
	"sort"
)

// A trial is an attempt to decode a variant. It ends at the first problem.
type trial struct {
	active bool
	fit
	// choices remembers what nested unions chose, or each level of nesting
	// would multiply the attempts.
	choices map[unionAt]int
}

// A fit measures what a variant made of a value that it could decode.
type fit struct {
	doubts  []int  // offsets in the values that it only tolerated, such as unknown enum values
	dropped []span // the values that it would not write back, in order
	nulls   int    // optional members that were null, which it would write back as absent
}

type span struct{ start, end int }

func (f fit) drops(pos int) bool {
	i := sort.Search(len(f.dropped), func(i int) bool { return f.dropped[i].end > pos })
	return i < len(f.dropped) && f.dropped[i].start <= pos
}

// compareDoubts weighs two fits on the values that both keep: to tolerate a
// value is no worse than to drop it.
func (f fit) compareDoubts(other fit) int {
	own := slices.DeleteFunc(slices.Clone(f.doubts), other.drops)
	others := slices.DeleteFunc(slices.Clone(other.doubts), f.drops)
	return cmp.Compare(len(own), len(others))
}

// better reports whether f is closer to the value than other.
func (f fit) better(other fit) bool {
	return cmp.Or(f.compareDoubts(other), cmp.Compare(len(f.dropped), len(other.dropped)), cmp.Compare(f.nulls, other.nulls)) < 0
}

// losesTo reports whether f drops a value that an equally sound fit keeps.
func (f fit) losesTo(other fit) bool {
	return f.compareDoubts(other) >= 0 && slices.ContainsFunc(f.dropped, func(s span) bool { return !other.drops(s.start) })
}

// try decodes s, giving up at the first problem.
func (c *Coder) try(s Slot) (f fit, ok bool) {
	if c.halted {
		return f, false
	}
	outer, depth := c.trial, c.depth
	c.trial.active, c.trial.fit = true, fit{}
	c.Value(s)
	f, ok = c.trial.fit, !c.halted
	c.trial.active, c.trial.fit = outer.active, outer.fit
	c.halted, c.depth, c.rejected = c.err != nil, depth, 0
	return f, ok
}

// drop skips a value that has no place in the Go type.
func (c *Coder) drop() {
	if raw := c.readRaw(); c.trial.active {
		c.trial.dropped = append(c.trial.dropped, span{c.pos - len(raw), c.pos})
	}
}

// doubt counts the value just read against the variant on trial.
func (c *Coder) doubt() {
	if c.trial.active {
		c.trial.doubts = append(c.trial.doubts, c.pos-1)
	}
}

// weighNull counts a null that m would not write back against the variant on trial.
func (c *Coder) weighNull(m *Member) {
	if _, kept := m.slot.target.(threeState); m.role == optional && !kept {
		c.trial.nulls++
	} else if m.role == required && !m.slot.nullable {
		c.trial.doubts = append(c.trial.doubts, c.pos)
	}
}
