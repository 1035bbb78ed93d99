package wire

import (
	"bytes"
	"errors"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// maxParts is the most members and items that a message may have, outside its free-form values.
// A part of three bytes takes some sixty once it is split, so the limit on bytes does not bound memory.
const maxParts = 1_000_000

// ErrTooManyParts refuses a message past maxParts.
var ErrTooManyParts = errors.New("it passes the limit of 1,000,000 blocks, entries and members; ask for less at a time")

// isFreeForm reports whether a member of this name holds the user's own data, which is never split.
func isFreeForm(key []byte) bool {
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
	counter := partCounter{Scanner: jsonscan.Scanner{Data: data}, limit: limit}
	counter.count(0) // wrong syntax is for the split to report
	return counter.parts > limit
}

// A partCounter counts members and items until they pass its limit.
type partCounter struct {
	jsonscan.Scanner
	parts, limit int
}

// count passes over the next value, which has depth objects and arrays around it.
func (c *partCounter) count(depth int) {
	var end byte
	switch c.Peek() {
	case '{':
		end = '}'
	case '[':
		end = ']'
	default:
		c.Raw()
		return
	}
	if depth > jsonscan.MaxDepth {
		c.Fail()
		return
	}
	for ok := c.Open(end); ok; ok = c.More(end) {
		c.parts++
		if c.parts > c.limit {
			c.Err = ErrTooManyParts
			return
		}
		var key []byte
		if end == '}' {
			key = c.Key()
		}
		if isFreeForm(key) {
			c.Raw()
		} else {
			c.count(depth + 1)
		}
	}
}
