package jsonscan

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// PlainPrefix returns how many bytes of text are ASCII that a JSON string holds without an escape.
func PlainPrefix(text []byte) int {
	i := 0
	for ; len(text)-i >= wordSize; i += wordSize {
		w := load(text, i)
		if stop := special(w) | w&tops; stop != 0 {
			return i + first(stop)
		}
	}
	for i < len(text) && isPlain(text[i]) {
		i++
	}
	return i
}

func isPlain(b byte) bool { return b >= ' ' && b < utf8.RuneSelf && b != '"' && b != '\\' }

// Text reads the string whose quote [Scanner.Peek] has returned. The result is a part of the input
// if the string is plain ASCII, and otherwise of *buffer, which it overwrites. As in encoding/json,
// U+FFFD stands for a byte that is not UTF-8 and for half a surrogate pair.
func (s *Scanner) Text(buffer *[]byte) []byte {
	rest := s.Data[s.Pos+1:]
	if n := PlainPrefix(rest); byteAt(rest, n) == '"' {
		s.Pos += n + len(`""`)
		return rest[:n]
	}
	*buffer = AppendText((*buffer)[:0], s.Raw())
	return *buffer
}

func skipString(data []byte, i int) (int, bool) {
	for i++; len(data)-i >= wordSize; i += wordSize {
		if stop := special(load(data, i)); stop != 0 {
			i += first(stop)
			if data[i] == '"' {
				return i + 1, true
			}
			break
		}
	}
	return skipEscaped(data, i)
}

// skipEscaped skips the rest of a string that has escapes, or that ends near the end of the input.
func skipEscaped(data []byte, i int) (int, bool) {
	for {
		i = skipCommonEscapes(data, i)
		switch b := byteAt(data, i); {
		case b == '"':
			return i + 1, true
		case b < ' ':
			return i, false
		case b != '\\':
			i++
		case unescaped[byteAt(data, i+1)] != 0:
			i += len(`\n`)
		case hexEscape(data, i) >= 0:
			i += len(`\u0000`)
		default:
			return i, false
		}
	}
}

// skipCommonEscapes passes over text whose only escapes are \" and \n, and stops at the first byte
// that needs a closer look. JSON inside a string has such an escape every few bytes, so this takes
// no branch for them.
func skipCommonEscapes(data []byte, i int) int {
	for ; len(data)-i > wordSize; i += wordSize {
		w, next := load(data, i), load(data, i+1)
		backslashes := equal(w, '\\')
		otherEscapes := backslashes &^ (equal(next, '"') | equal(next, 'n'))
		bareQuotes := equal(w, '"') &^ (backslashes << 8)
		controls := (w - ones*' ') &^ w & tops
		if stop := otherEscapes | bareQuotes | controls; stop != 0 {
			return i + first(stop)
		}
		i += int(backslashes >> 63) // an escape that starts in the last byte has been checked whole
	}
	return i
}

// unescaped maps the letter after a backslash to the byte that they stand for.
var unescaped = [256]byte{
	'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t',
}

// hexEscape returns the code unit of the \uXXXX at data[i], or -1 if there is none.
func hexEscape(data []byte, i int) rune {
	if len(data)-i < len(`\u0000`) || data[i] != '\\' || data[i+1] != 'u' {
		return -1
	}
	var unit rune
	for _, b := range data[i+2 : i+6] {
		switch lower := b | 0x20; {
		case '0' <= b && b <= '9':
			unit = unit<<4 | rune(b-'0')
		case 'a' <= lower && lower <= 'f':
			unit = unit<<4 | rune(lower-'a'+10)
		default:
			return -1
		}
	}
	return unit
}

// AppendText appends to dst the text of a JSON string whose syntax has been checked, as
// [Scanner.Text] gives it. For any other kind of value it appends nothing.
func AppendText(dst, quoted []byte) []byte {
	if len(quoted) < len(`""`) || quoted[0] != '"' {
		return dst
	}
	body := quoted[1 : len(quoted)-1]
	start := len(dst)
	dst = slices.Grow(dst, len(body))
	text := dst[start : start+len(body)]
	text = text[:unescape(text, body)]
	if !utf8.Valid(text) {
		return append(dst, string(bytes.Runes(text))...)
	}
	return dst[:start+len(text)]
}

// unescape writes the text of a string's body to out, which is as long, and returns its length.
func unescape(out, body []byte) int {
	i, n := 0, 0
	for i < len(body) {
		// Copy a whole word, but keep only what comes before its first backslash.
		if len(body)-i >= wordSize {
			w := load(body, i)
			binary.LittleEndian.PutUint64(out[n:n+wordSize], w)
			backslashes := equal(w, '\\')
			if backslashes == 0 {
				i, n = i+wordSize, n+wordSize
				continue
			}
			i, n = i+first(backslashes), n+first(backslashes)
		} else if body[i] != '\\' {
			out[n] = body[i]
			i, n = i+1, n+1
			continue
		}
		if b := unescaped[byteAt(body, i+1)]; b != 0 {
			out[n] = b
			i, n = i+len(`\n`), n+1
			continue
		}
		r, size := escapedRune(body, i)
		i, n = i+size, n+utf8.EncodeRune(out[n:], r)
	}
	return n
}

// escapedRune reads the \uXXXX at body[i], and the next one too if they are a surrogate pair.
func escapedRune(body []byte, i int) (r rune, size int) {
	size = len(`\u0000`)
	r = hexEscape(body, i)
	if r < 0 {
		return '\\', 1 // only in text that was not checked
	}
	if !utf16.IsSurrogate(r) {
		return r, size
	}
	r = utf16.DecodeRune(r, hexEscape(body, i+size))
	if r == utf8.RuneError {
		return r, size
	}
	return r, 2 * size
}
