package jsonscan

import (
	"encoding/binary"
	"math/bits"
)

// Text is read eight bytes at a time, as one word whose lowest byte comes first. A mask has the top
// bit set in the first byte of the word that passes some test. It may mark later bytes by mistake,
// so only the first mark counts.
//
// Subtracting 1 from each byte sets the top bit of a byte that was 0, and XOR turns the byte that
// is looked for into 0. To find the backslash, 5c, in `ab\n`:
//
//	the word        61 62 5c 6e
//	XOR 5c          3d 3e 00 32
//	minus 01        3c 3d ff 30
//	the top bits    00 00 80 00
const (
	wordSize = 8
	ones     = 0x0101010101010101
	topBits  = 0x8080808080808080
)

func loadWord(data []byte, i int) uint64 { return binary.LittleEndian.Uint64(data[i : i+wordSize]) }

// markSpecial marks the first quote, backslash or control character in w.
func markSpecial(w uint64) uint64 {
	// Flipping the bit 0x02 makes a quote, 0x22, the byte next above the control characters.
	quoteOrControl := (w ^ ones*0x02) - ones*(' '+1)
	backslash := (w ^ ones*'\\') - ones
	return (quoteOrControl | backslash) & (topBits &^ w)
}

// firstMarked returns the position of the first marked byte, or 8 if there is none.
func firstMarked(mask uint64) int { return bits.TrailingZeros64(mask) >> 3 }
