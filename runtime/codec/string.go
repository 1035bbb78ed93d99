package codec

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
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

// special flags, in its top bit, the first of eight bytes that is not plain.
func special(w uint64) uint64 {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	return (w | (w - ones*' ') | ((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones)) & tops
}

// plain reports whether b stands for itself in a JSON string.
func plain(b byte) bool {
	return b >= ' ' && b < utf8.RuneSelf && b != '"' && b != '\\'
}

// skipPlain returns the index of the first byte from i on that is not plain.
func skipPlain(data []byte, i int) int {
	for ; i+8 <= len(data); i += 8 {
		if m := special(binary.LittleEndian.Uint64(data[i:])); m != 0 {
			return i + bits.TrailingZeros64(m)/8
		}
	}
	for i < len(data) && plain(data[i]) {
		i++
	}
	return i
}

// readText reads the string that starts at the cursor. The result is valid
// until the next one is read.
func (c *Coder) readText() []byte {
	start := c.pos + 1
	end := skipPlain(c.data, start)
	if end < len(c.data) && c.data[end] == '"' {
		c.pos = end + 1
		return c.data[start:end]
	}
	return c.readEscaped(start, end)
}

func (c *Coder) readEscaped(start, i int) []byte {
	data, text := c.data, append(c.scratch[:0], c.data[start:i]...)
	for i < len(data) && data[i] >= ' ' {
		var r rune
		var size int
		switch data[i] {
		case '"':
			c.pos, c.scratch = i+1, text
			return text
		case '\\':
			r, size = unescape(data[i:])
		default:
			r, size = utf8.DecodeRune(data[i:])
		}
		if size == 0 {
			break
		}
		start = i + size
		i = skipPlain(data, start)
		text = append(utf8.AppendRune(text, r), data[start:i]...)
	}
	c.pos = i
	c.syntaxError()
	return nil
}

// The characters with a short escape, and the letter of each.
const (
	escapable     = "\"\\\n\r\t\b\f/"
	escapeLetters = `"\nrtbf/`
)

// unescape reads the escape that begins s. Its size is 0 if it is malformed.
func unescape(s []byte) (r rune, size int) {
	if len(s) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(escapeLetters, s[1]); i >= 0 {
		return rune(escapable[i]), 2
	}
	r, ok := codeUnit(s)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	low, _ := codeUnit(s[6:])
	if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
		return r, 12
	}
	return r, 6
}

func codeUnit(s []byte) (rune, bool) {
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(s[2:6]), 16, 16)
	return rune(n), err == nil
}

var errNotUTF8 = errors.New("the string is not valid UTF-8, which JSON cannot carry")

func (c *Coder) writeString(s string) {
	const hex = "0123456789abcdef"
	out, start := append(c.out, '"'), 0
	for i := 0; i < len(s); {
		if i+8 <= len(s) && special(binary.LittleEndian.Uint64([]byte(s[i:i+8]))) == 0 {
			i += 8
			continue
		}
		if plain(s[i]) {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		// Some readers split lines at U+2028 and U+2029.
		if size > 1 && r != '\u2028' && r != '\u2029' {
			i += size
			continue
		}
		if r == utf8.RuneError && c.strict {
			c.fail(errNotUTF8)
			return
		}
		out = append(out, s[start:i]...)
		if e := strings.IndexByte(escapable, s[i]); e >= 0 {
			out = append(out, '\\', escapeLetters[e])
		} else {
			out = append(out, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		}
		i += size
		start = i
	}
	c.out = append(append(out, s[start:]...), '"')
}
