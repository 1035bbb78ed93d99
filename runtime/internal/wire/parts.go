package wire

import (
	"bytes"
	"errors"

	"github.com/go-faster/jx"
)

// maxParts is the most members and items that a message may have, outside its free-form values.
// A part of three bytes takes some sixty once it is split, so the limit on bytes does not bound memory.
const maxParts = 1_000_000

// ErrTooManyParts refuses a message past maxParts.
var ErrTooManyParts = errors.New("it passes the limit of 1,000,000 blocks, entries and members; ask for less at a time")

// freeForm reports whether a member of this name holds the user's own data, which is never split.
func freeForm(key []byte) bool {
	switch string(key) {
	case "structuredContent", "inputSchema", "outputSchema", "_meta":
		return true
	}
	return false
}

// hasMoreParts scans only the rare message that has enough punctuation to pass the limit.
func hasMoreParts(data []byte, limit int) bool {
	count := func(mark string) int { return bytes.Count(data, []byte(mark)) }
	if len(data) < limit || count(",")+count("{")+count("[") <= limit {
		return false
	}
	left := allowance(limit)
	_ = left.spendWithin(jx.DecodeBytes(data)) // wrong syntax is for the split to report
	return left < 0
}

// An allowance is how many more parts a message may have.
type allowance int

// spendWithin counts the parts of the next value, at every depth, and stops at the limit.
func (left *allowance) spendWithin(d *jx.Decoder) error {
	switch d.Next() {
	case jx.Object:
		return d.ObjBytes(left.spend)
	case jx.Array:
		return d.Arr(func(d *jx.Decoder) error { return left.spend(d, nil) })
	}
	return d.Skip()
}

func (left *allowance) spend(d *jx.Decoder, key []byte) error {
	if *left--; *left < 0 {
		return ErrTooManyParts
	}
	if freeForm(key) {
		return d.Skip()
	}
	return left.spendWithin(d)
}
