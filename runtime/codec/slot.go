package codec

import (
	"reflect"
	"slices"
	"strconv"
)

// A Slot is a variable together with the way to code it. Making one allocates nothing.
type Slot struct {
	target   any
	shape    shape
	unset    bool // the variable is nil or absent
	nullable bool // unset is written as null
}

// A shape codes the variable behind target. Each shape is the function that
// codes one element, under a type that says what holds the elements. All
// but valueOf read null as unset.
type shape interface {
	code(target any, c *Coder)
}

// Value codes the variable in s.
func (c *Coder) Value(s Slot) {
	if !c.decoding && s.unset && s.nullable {
		c.out = append(c.out, "null"...)
		return
	}
	s.shape.code(s.target, c)
}

// OrNull writes a nil slice or map as null instead of empty.
func OrNull(s Slot) Slot {
	s.nullable = true
	return s
}

// Value is the slot of a variable that is always set.
func Value[T any](p *T, code func(*T, *Coder)) Slot {
	return Slot{target: p, shape: valueOf[T](code)}
}

// Free is the slot of a free-form value.
func Free(p *any) Slot {
	return Slot{target: p, shape: valueOf[any](Any), unset: *p == nil, nullable: true}
}

// Bytes is the slot of base64 content.
func Bytes(p *[]byte) Slot {
	return Slot{target: p, shape: valueOf[[]byte](Base64), unset: *p == nil}
}

type valueOf[T any] func(*T, *Coder)

func (f valueOf[T]) code(target any, c *Coder) { f(target.(*T), c) }

// Pointer is the slot of a value that may be missing.
func Pointer[T any](p **T, code func(*T, *Coder)) Slot {
	return Slot{target: p, shape: pointerTo[T](code), unset: *p == nil, nullable: true}
}

type pointerTo[T any] func(*T, *Coder)

func (f pointerTo[T]) code(target any, c *Coder) {
	p := target.(**T)
	if !c.decoding {
		f(*p, c)
		return
	}
	if *p = nil; c.readNull() {
		return
	}
	v := new(T)
	if f(v, c); c.rejected != c.pos {
		*p = v
	}
}

// Slice is the slot of an array.
func Slice[S ~[]T, T any](p *S, code func(*T, *Coder)) Slot {
	return Slot{target: p, shape: sliceOf[S, T](code), unset: *p == nil}
}

type sliceOf[S ~[]T, T any] func(*T, *Coder)

func (f sliceOf[S, T]) code(target any, c *Coder) {
	p := target.(*S)
	if !c.decoding {
		c.writeArray(len(*p), func(i int) { f(&(*p)[i], c) })
		return
	}
	var items S
	// Lists of strings are mostly short, so like the strings themselves they are cut from shared blocks.
	spare, shared := any(&c.spareStrings).(*[]T)
	isArray := c.readArray(int(reflect.TypeFor[T]().Size()), func(i, expected int) {
		if i == 0 && shared {
			if cap(*spare) < minSpareStrings {
				*spare = make([]T, 0, min(maxSpareStrings, 1+(len(c.data)-c.pos)/minSpareStrings))
			}
			items, *spare = *spare, nil
		}
		if i == cap(items) {
			items, shared = append(make(S, 0, expected), items...), false
		}
		items = items[:i+1]
		f(&items[i], c)
	})
	switch {
	case isArray && items == nil:
		items = S{}
	case isArray && shared:
		items, *spare = slices.Clip(items), items[len(items):]
	case cap(items) > 2*len(items)+minSliceCap:
		items = slices.Clone(items)
	}
	*p = items
}

const (
	minSpareStrings, maxSpareStrings = 8, 256
	minSliceCap                      = 4
)

// readArray calls item for each entry, with the capacity that a slice which is
// full by then should grow to. It reports whether the value was an array.
func (c *Coder) readArray(itemSize int, item func(i, expected int)) bool {
	if c.peek() != '[' {
		if !c.readNull() {
			c.mismatch("an array")
		}
		return false
	}
	start, expected := c.pos, 0
	for i, ok := 0, c.open(']'); ok; i, ok = i+1, c.more(']') {
		if i == expected {
			expected = c.expectItems(i, c.pos-start, itemSize)
		}
		n := len(c.problems)
		if item(i, expected); len(c.problems) > n {
			c.locate(n, strconv.Itoa(i))
		}
	}
	return true
}

// expectItems guesses how long an array will be, from the bytes that its first items took.
func (c *Coder) expectItems(read, bytesRead, itemSize int) int {
	left := len(c.data) - c.pos
	if read == 0 {
		return min(minSliceCap, 1+left/256) // a small reply holds a short list
	}
	// A result's main list tends to fill the rest of the input. Guessing so once, and
	// within the input's own size, bounds what a wrong guess can cost.
	fitting := read + left/(bytesRead/read)
	switch {
	case !c.guessedList && c.depth <= 2 && read >= minSliceCap:
		c.guessedList = true
		return max(2*read, min(fitting+fitting/16, left/max(itemSize, 1)))
	case read >= 32:
		return min(8*read, fitting+read/8)
	}
	return max(2*read, minSliceCap)
}

func (c *Coder) writeArray(n int, item func(i int)) {
	c.descend()
	c.out = append(c.out, '[')
	for i := 0; i < n && !c.halted; i++ {
		if i > 0 {
			c.out = append(c.out, ',')
		}
		if item(i); c.halted {
			c.failedAt(strconv.Itoa(i))
		}
	}
	c.out = append(c.out, ']')
	c.depth--
}
