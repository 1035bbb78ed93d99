package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// Strings up to maxShared bytes are cut from blocks of arenaSize, so keeping
// one alive keeps at most a block.
const (
	arenaSize = 4096
	maxShared = 256
)

// String codes a JSON string. Text that is not UTF-8 cannot be sent.
func String(p *string, c *Coder) {
	switch {
	case !c.decoding:
		c.writeString(*p)
	case c.peek() == '"':
		*p = c.keep(c.readText())
	default:
		c.mismatch("a string")
	}
}

// keep copies text out of the input.
func (c *Coder) keep(text []byte) string {
	if len(text) == 0 || len(text) > maxShared {
		return string(text)
	}
	if c.arena.Cap()-c.arena.Len() < len(text) {
		c.arena = strings.Builder{}
		c.arena.Grow(min(arenaSize, len(text)+len(c.data)-c.pos))
	}
	start := c.arena.Len()
	c.arena.Write(text)
	return c.arena.String()[start:]
}

// plainPrefix returns how many bytes of text stand for themselves in a JSON string: ASCII that
// needs no escape. Most strings are all plain, and checking eight bytes at a time halves the
// cost of a typed call's codec. Every other string goes to jx.
func plainPrefix(text []byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(text); i += 8 {
		w := binary.LittleEndian.Uint64(text[i:])
		if special := (w | (w - ones*' ') | ((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones)) & tops; special != 0 {
			return i + bits.TrailingZeros64(special)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] < utf8.RuneSelf && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// readText reads the string that starts at the cursor. The result is valid
// until the next one is read.
func (c *Coder) readText() []byte {
	rest := c.data[c.pos+1:]
	if n := plainPrefix(rest); n < len(rest) && rest[n] == '"' {
		c.pos += n + 2
		return rest[:n]
	}
	raw := c.readRaw()
	c.scratch, _ = jx.DecodeBytes(raw).StrAppend(slices.Grow(c.scratch[:0], len(raw))) // readRaw reports bad syntax
	if !utf8.Valid(c.scratch) {
		return []byte(string(bytes.Runes(c.scratch)))
	}
	return c.scratch
}

var errNotUTF8 = errors.New("the string is not valid UTF-8, which JSON cannot carry")

func (c *Coder) writeString(s string) {
	start := len(c.out)
	if c.out = append(append(append(c.out, '"'), s...), '"'); plainPrefix(c.out[start+1:]) == len(s) {
		return
	}
	valid := utf8.ValidString(s)
	if !valid && c.strict {
		c.fail(errNotUTF8)
		return
	}
	w := jx.Writer{Buf: c.out[:start]}
	// StrEscape also replaces bad bytes, and escapes the characters at which some readers split lines.
	if !valid || strings.Contains(s, "\u2028") || strings.Contains(s, "\u2029") {
		w.StrEscape(s)
	} else {
		w.Str(s)
	}
	c.out = w.Buf
}
