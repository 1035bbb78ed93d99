package jsonscan

import "strings"

// A string with escapes is checked by a state machine that takes no branch for a byte. JSON inside
// a string has an escape every few bytes, and a branch for each would often be mispredicted.
//
// A state is a bit position. A byte's row of transitions holds, at the position of each state, the
// state that follows it on that byte. So one step is one shift:
//
//	state = transitions[b] >> state
//
// For a backslash, bits 0 to 5 of the row (inText) hold afterBackslash, and bits 6 to 11
// (afterBackslash) hold inText. Only the low six bits of a state count.
const (
	inText = stateBits * iota
	afterBackslash
	fourHexLeft
	threeHexLeft
	twoHexLeft
	oneHexLeft
	closed // these two are never left
	broken

	stateBits = 6
	stateMask = 1<<stateBits - 1
)

var transitions = func() (rows [256]uint64) {
	for b := range rows {
		for state := uint64(inText); state <= broken; state += stateBits {
			rows[b] |= nextState(state, byte(b)) << state
		}
	}
	return rows
}()

func nextState(state uint64, b byte) uint64 {
	switch state {
	case closed, broken:
		return state
	case inText:
		switch {
		case b == '"':
			return closed
		case b == '\\':
			return afterBackslash
		case b >= ' ':
			return inText
		}
	case afterBackslash:
		if b == 'u' {
			return fourHexLeft
		}
		if unescaped[b] != 0 {
			return inText
		}
	default:
		if strings.IndexByte("0123456789abcdefABCDEF", b) < 0 {
			return broken
		}
		if state == oneHexLeft {
			return inText
		}
		return state + stateBits
	}
	return broken
}

func step(state uint64, b byte) uint64 { return transitions[b] >> (state & stateMask) }

// skipEscaped skips the rest of a string that has escapes, or that ends near the end of the input.
func skipEscaped(data []byte, i int) (int, bool) {
	state := uint64(inText)
	for ; i+wordSize <= len(data); i += wordSize {
		w := (*[wordSize]byte)(data[i : i+wordSize])
		next := step(step(step(step(state, w[0]), w[1]), w[2]), w[3])
		next = step(step(step(step(next, w[4]), w[5]), w[6]), w[7])
		if next&stateMask >= closed {
			break // the loop below finds at which byte
		}
		state = next
	}
	for ; i < len(data); i++ {
		state = step(state, data[i]) & stateMask
		if state == closed {
			return i + 1, true
		}
		if state == broken {
			break
		}
	}
	return i, false
}
