package codec

import (
	"errors"
	"strconv"
)

// Rest takes the items of a tuple beyond its positions. It comes last.
func Rest[T any](p *[]T, code func(*T, *Coder)) Member {
	return Member{slot: Slot{target: p, shape: restOf[T](code)}, role: extra}
}

// items is a slice seen one item at a time.
type items interface {
	count(target any) int
	readItem(target any, c *Coder)
	writeItem(target any, i int, c *Coder)
}

type restOf[T any] func(*T, *Coder)

func (f restOf[T]) code(target any, c *Coder) { sliceOf[[]T, T](f).code(target, c) }

func (restOf[T]) count(target any) int { return len(*target.(*[]T)) }

func (f restOf[T]) readItem(target any, c *Coder) {
	var v T
	f(&v, c)
	p := target.(*[]T)
	*p = append(*p, v)
}

func (f restOf[T]) writeItem(target any, i int, c *Coder) { f(&(*target.(*[]T))[i], c) }

// Tuple codes an array whose positions have types of their own. The members'
// names appear only in errors. Items past the last are ignored unless there is
// a [Rest].
func (c *Coder) Tuple(members ...Member) {
	declared, rest := splitExtra(members)
	if c.decoding {
		c.readTuple(declared, rest)
	} else {
		c.writeTuple(declared, rest)
	}
}

func (c *Coder) readTuple(members []Member, rest *Slot) {
	if c.peek() != '[' {
		c.mismatch("an array")
		return
	}
	if rest != nil {
		c.clear(*rest)
	}
	length := 0
	c.readArray(0, func(i, _ int) {
		switch length++; {
		case i < len(members):
			c.readMember(&members[i])
		case rest != nil:
			rest.shape.(items).readItem(rest.target, c)
		default:
			c.drop()
		}
	})
	for i := length; i < len(members); i++ {
		if members[i].role != optional {
			c.missing(&members[i], strconv.Itoa(i))
		}
	}
}

func (c *Coder) writeTuple(members []Member, rest *Slot) {
	length := len(members)
	if rest != nil {
		length += rest.shape.(items).count(rest.target)
	}
	unset := func(i int) bool { return i < len(members) && members[i].role == optional && members[i].slot.unset }
	for length > 0 && unset(length-1) {
		length--
	}
	c.writeArray(length, func(i int) {
		switch {
		case unset(i):
			c.fail(errors.New(members[i].name + " is unset, but a later position of the tuple is set"))
		case i < len(members):
			c.writeMember(&members[i])
		default:
			rest.shape.(items).writeItem(rest.target, i-len(members), c)
		}
	})
}
