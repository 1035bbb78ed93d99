package codec

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"sort"
)

// A trial is an attempt to decode a variant. It ends at the first problem.
type trial struct {
	active bool
	fit
	// choices remembers what nested unions chose, or each level of nesting
	// would multiply the attempts. A nil variant is a choice of none.
	choices map[choiceKey]*member
}

// A choiceKey is a union and the offset of the value that it read.
type choiceKey struct {
	union *plan
	pos   int
}

// rememberChoice keeps the choice of a union inside the variant on trial, since the value may be read again.
func (t *trial) rememberChoice(key choiceKey, variant *member) {
	if !t.active {
		return
	}
	if t.choices == nil {
		t.choices = map[choiceKey]*member{}
	}
	t.choices[key] = variant
}

// addLosses counts what an inner union's variant lost against the variant on trial, if there is one.
func (t *trial) addLosses(inner fit) {
	if t.active {
		t.dropped = append(t.dropped, inner.dropped...)
		t.nulls += inner.nulls
	}
}

// errMisfit ends a trial or an imitation. No caller sees it.
var errMisfit = errors.New("the value does not fit its type")

// A fit measures what a variant made of a value that it could decode. It holds offsets in the
// input and not counts, so that two fits can be compared on the same values.
type fit struct {
	doubts  []int  // one offset in each value that it only tolerated, such as an unknown enum value
	dropped []span // the values that it would not write back, in order
	nulls   int    // optional members that were null, which it would write back as absent
}

type span struct{ start, end int }

func (f fit) keepsAll() bool { return len(f.dropped) == 0 && f.nulls == 0 }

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
	order := cmp.Or(
		f.compareDoubts(other),
		cmp.Compare(len(f.dropped), len(other.dropped)),
		cmp.Compare(f.nulls, other.nulls),
	)
	return order < 0
}

// dropsValueKeptBy reports whether f drops a value that other keeps. A fit with more doubts does not count.
func (f fit) dropsValueKeptBy(other fit) bool {
	if f.compareDoubts(other) < 0 {
		return false
	}
	return slices.ContainsFunc(f.dropped, func(s span) bool { return !other.drops(s.start) })
}

// try decodes the next value into v, and gives up at the first problem. Then it consumes nothing.
func (d *decoder) try(p *plan, v reflect.Value) (f fit, fits bool) {
	if d.Err != nil {
		return fit{}, false
	}
	outer, start := d.trial, d.Pos
	d.trial.active, d.trial.fit = true, fit{}
	d.read(p, v)
	f, fits = d.trial.fit, d.Err == nil
	d.trial.active, d.trial.fit = outer.active, outer.fit
	if errors.Is(d.Err, errMisfit) {
		d.Err, d.Pos = nil, start
	}
	return f, fits
}

// drop skips a value that has no place in the Go type.
func (d *decoder) drop() {
	raw := d.Raw()
	if d.trial.active {
		d.trial.dropped = append(d.trial.dropped, span{d.Pos - len(raw), d.Pos})
	}
}

// doubt counts the value just read against the variant on trial.
func (d *decoder) doubt() {
	if d.trial.active {
		d.trial.doubts = append(d.trial.doubts, d.Pos-1)
	}
}

// weighNull counts the null at the cursor against the variant on trial, if m would not write it back.
func (d *decoder) weighNull(m *member) {
	switch {
	case !d.trial.active || m.plan.kind == nullableKind:
	case m.role != required:
		d.trial.nulls++
	case !m.plan.writesNull():
		d.trial.doubts = append(d.trial.doubts, d.Pos)
	}
}
