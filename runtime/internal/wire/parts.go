package wire

import (
	"bytes"
	"errors"

	"github.com/go-faster/jx"
)

// MaxParts is the most members and items that a message may have, outside its free-form values.
// A part of three bytes takes some sixty once it is split, so the limit on bytes does not bound memory.
const MaxParts = 1_000_000

// ErrTooManyParts refuses a message past [MaxParts].
var ErrTooManyParts = errors.New("it passes the limit of 1,000,000 blocks, entries and members; ask for less at a time")

// freeForm reports whether a member of this name holds the user's own data, which is never split.
func freeForm(key []byte) bool {
	switch string(key) {
	case "structuredContent", "inputSchema", "outputSchema", "_meta":
		return true
	}
	return false
}

// tooManyParts scans only the rare message that has enough punctuation to pass the limit.
func tooManyParts(data []byte) bool {
	count := func(mark string) int { return bytes.Count(data, []byte(mark)) }
	if len(data) < MaxParts || count(",")+count("{")+count("[") <= MaxParts {
		return false
	}
	var parts partCount
	_ = parts.addWithin(jx.DecodeBytes(data)) // wrong syntax is for the split to report
	return parts > MaxParts
}

type partCount int

// addWithin counts the parts of the next value, at every depth, and stops at the limit.
func (n *partCount) addWithin(d *jx.Decoder) error {
	switch d.Next() {
	case jx.Object:
		return d.ObjBytes(n.add)
	case jx.Array:
		return d.Arr(func(d *jx.Decoder) error { return n.add(d, nil) })
	}
	return d.Skip()
}

func (n *partCount) add(d *jx.Decoder, key []byte) error {
	if *n++; *n > MaxParts {
		return ErrTooManyParts
	}
	if freeForm(key) {
		return d.Skip()
	}
	return n.addWithin(d)
}
