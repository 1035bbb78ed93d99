package codec

import (
	"maps"
	"regexp"
	"slices"
)

// Map is the slot of an object whose keys are data.
func Map[M ~map[string]T, T any](p *M, code func(*T, *Coder)) Slot {
	return Slot{target: p, shape: mapOf[M, T](code), unset: *p == nil}
}

// entries is a map seen one member at a time, as [Coder.Object] needs for [Extra].
type entries interface {
	readEntry(target any, key string, c *Coder)
	writeEntries(target any, declared []Member, c *Coder)
}

type mapOf[M ~map[string]T, T any] func(*T, *Coder)

func (f mapOf[M, T]) code(target any, c *Coder) {
	if c.decoding {
		p := target.(*M)
		if *p = nil; c.readNull() {
			return
		}
		if c.peek() == '{' {
			*p = M{}
		}
	}
	c.Object(Extra(Slot{target: target, shape: f}))
}

func (f mapOf[M, T]) readEntry(target any, key string, c *Coder) {
	var v T
	c.key = key
	if f(&v, c); c.skipped {
		c.skipped = false
		return
	}
	p := target.(*M)
	if *p == nil {
		*p = M{}
	}
	(*p)[key] = v
}

func (f mapOf[M, T]) writeEntries(target any, declared []Member, c *Coder) {
	m := *target.(*M)
	var v T
	for _, key := range slices.Sorted(maps.Keys(m)) {
		c.writeExtraKey(key, declared)
		v = m[key]
		if f(&v, c); c.failedAt(key) {
			return
		}
	}
}

// Patterned codes a map's value whose schema holds only for keys that match one
// of the patterns. Under any other key, a value that does not fit is ignored.
func (c *Coder) Patterned(s Slot, patterns ...string) {
	if !c.decoding {
		c.Value(s)
		return
	}
	key, start := c.key, c.pos
	if _, fits := c.try(s); fits || c.halted {
		return
	}
	c.pos = start
	if slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := regexp.MatchString(pattern, key)
		return matched
	}) {
		c.Value(s)
		return
	}
	c.drop()
	c.skipped = true
}
