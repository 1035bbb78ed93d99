package jsonscan

import (
	"encoding/binary"
	"math/bits"
)

// Strings are read eight bytes at a time, as one word whose lowest byte comes first. A mask has the
// top bit set in each byte of the word that passes some test. In `a\"b\nc"`:
//
//	word                a  \  "  b  \  n  c  "
//	equal(w, '"')       .  .  x  .  .  .  .  x
//	equal(w, '\\')      .  x  .  .  x  .  .  .
//	the same, << 8      .  .  x  .  .  x  .  .   the bytes that a backslash escapes
const (
	wordSize = 8
	ones     = 0x0101010101010101
	tops     = 0x8080808080808080
	lows     = 0x7f7f7f7f7f7f7f7f
)

func load(data []byte, i int) uint64 { return binary.LittleEndian.Uint64(data[i : i+wordSize]) }

// equal marks the bytes of w that are b, which is ASCII.
func equal(w uint64, b byte) uint64 {
	// Adding 0x7f carries into the top bit of each byte whose low bits differ from b.
	differs := (w&lows ^ ones*uint64(b)) + lows
	return ^(differs | w) & tops
}

// special marks the first quote, backslash or control character in w. It is cheaper than equal,
// since it may also mark bytes after that one.
func special(w uint64) uint64 {
	return ((w - ones*' ') | ((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones)) &^ w & tops
}

// first returns the position of the first marked byte, or 8 if there is none.
func first(mask uint64) int { return bits.TrailingZeros64(mask) / 8 }
