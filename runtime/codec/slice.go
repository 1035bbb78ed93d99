package codec

import (
	"reflect"
	"strconv"
)

// minSliceCap is the room that a list starts with, unless its items are large.
const minSliceCap = 4

func (d *decoder) readSlice(p *plan, v reflect.Value) bool {
	v.SetZero()
	if d.Peek() != '[' {
		return d.readNull() || d.mismatch("an array")
	}
	start, length := d.Pos, 0
	d.descend()
	for ok := d.Open(']'); ok; ok = d.More(']') {
		if length == v.Cap() {
			expected := d.expectItems(length, d.Pos-start, int(p.elem.typ.Size()))
			v.Grow(expected - length)
		}
		v.SetLen(length + 1)
		item := v.Index(length)
		length++
		if p.elem.isPlainString() && d.readPlainString(item) {
			continue
		}
		n := len(d.problems)
		d.read(p.elem, item)
		if len(d.problems) > n {
			d.locate(n, strconv.Itoa(length-1))
		}
	}
	d.ascend()
	if length == 0 {
		v.Set(p.empty)
	} else if v.Cap() > 2*length+minSliceCap {
		trimmed := reflect.MakeSlice(p.typ, length, length)
		reflect.Copy(trimmed, v)
		v.Set(trimmed)
	}
	return true
}

// expectItems guesses how long an array will be, from the bytes that its first items took.
// The guess is more than the number read.
func (d *decoder) expectItems(read, bytesRead, itemSize int) int {
	const smallBlock = 256
	left := len(d.Data) - d.Pos
	itemSize = max(itemSize, 1)
	if read == 0 {
		return min(minSliceCap, 1+smallBlock/itemSize) // spare room for large items is dear
	}
	toEnd := read + 1 + left/(bytesRead/read) // its length if it fills the rest of the input
	mayBeMainList := d.depth <= 2 && read >= minSliceCap
	switch {
	case mayBeMainList && !d.guessedList:
		// A result's main list tends to do so. Guessing that only once, and within
		// twice the input's own size, bounds what a wrong guess can cost.
		d.guessedList = true
		affordable := 2 * left / itemSize
		return max(2*read, min(toEnd+toEnd/16, affordable))
	case read >= 32:
		return min(8*read, toEnd+read/8)
	}
	return 2 * read
}

func (e *encoder) writeArray(length int, writeItem func(i int)) {
	e.open('[')
	for i := 0; i < length && e.err == nil; i++ {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		writeItem(i)
		if e.err != nil {
			e.locate(strconv.Itoa(i))
		}
	}
	e.close(']')
}
