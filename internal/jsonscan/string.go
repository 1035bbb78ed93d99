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
	for ; i+wordSize <= len(text); i += wordSize {
		w := loadWord(text, i)
		if stop := markSpecial(w) | w&topBits; stop != 0 {
			return i + firstMarked(stop)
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
	plain := PlainPrefix(rest)
	if byteAt(rest, plain) == '"' {
		s.Pos += plain + len(`""`)
		return rest[:plain]
	}
	s.Pos += len(`"`) + plain
	*buffer = s.appendRest(append((*buffer)[:0], rest[:plain]...))
	return *buffer
}

// PlainText reads the string at the cursor if it is plain ASCII. Otherwise it returns nil and stays
// where it is, as it also may near the end of the input.
func (s *Scanner) PlainText() []byte {
	data, start := s.Data, s.Pos+1
	if byteAt(data, s.Pos) != '"' {
		return nil
	}
	for i := start; i+wordSize <= len(data); i += wordSize {
		w := loadWord(data, i)
		if stop := markSpecial(w) | w&topBits; stop != 0 {
			end := i + firstMarked(stop)
			if data[end] != '"' {
				break
			}
			s.Pos = end + 1
			return data[start:end]
		}
	}
	return nil
}

// AppendText appends to dst the text of a JSON string, as [Scanner.Text] gives it.
// For any other kind of value it appends nothing.
func AppendText(dst, quoted []byte) []byte {
	if byteAt(quoted, 0) != '"' {
		return dst
	}
	s := Scanner{Data: quoted, Pos: 1}
	return s.appendRest(slices.Grow(dst, len(quoted)))
}

// appendRest appends the text from the cursor to the end of its string, and checks it on the way.
func (s *Scanner) appendRest(dst []byte) []byte {
	start := len(dst)
	for s.Err == nil {
		s.Pos, dst = unescapeWords(s.Data, s.Pos, dst)
		switch b := byteAt(s.Data, s.Pos); {
		case b == '"':
			s.Pos++
			if !utf8.Valid(dst[start:]) {
				return append(dst[:start], string(bytes.Runes(dst[start:]))...)
			}
			return dst
		case b == '\\':
			dst = s.appendEscape(dst)
		case b >= ' ':
			s.Pos++
			dst = append(dst, b)
		default:
			s.Fail()
		}
	}
	return dst[:start]
}

// unescapeWords does the bulk of appendRest's work, from data[i] on, and returns how far it came. It
// stops at anything but text and short escapes, and near the end of data or of dst's capacity.
// It calls nothing, so that its variables stay in registers.
func unescapeWords(data []byte, i int, dst []byte) (int, []byte) {
	const window = 2 * wordSize
	out, n := dst[:cap(dst)], len(dst)
	// The text is never longer than its source, so this one limit serves for both.
	limit := min(len(data), i+len(out)-n) - window
	for i <= limit {
		from, to := (*[window]byte)(data[i:i+window]), (*[window]byte)(out[n:n+window])
		// Copy a whole word, but keep only what comes before its first special byte.
		w := binary.LittleEndian.Uint64(from[:])
		binary.LittleEndian.PutUint64(to[:], w)
		stop := markSpecial(w)
		if stop == 0 {
			i, n = i+wordSize, n+wordSize
			continue
		}
		k := firstMarked(stop)
		b := unescaped[from[k+1]]
		if from[k] != '\\' || b == 0 {
			return i + k, out[:n+k]
		}
		to[k] = b
		// JSON inside a string is full of \":\" and \\r\\n, where the next escape needs no search.
		between, second := from[k+2], unescaped[from[k+4]]
		if from[k+3] == '\\' && second != 0 && isPlain(between) {
			to[k+1], to[k+2] = between, second
			i, n = i+k+len(`\":\"`), n+k+len(`":"`)
			continue
		}
		i, n = i+k+len(`\n`), n+k+1
	}
	return i, out[:n]
}

// unescaped maps the letter after a backslash to the byte that they stand for.
var unescaped = [256]byte{
	'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t',
}

// appendEscape reads the escape at the cursor, and the next one too if they are a surrogate pair.
func (s *Scanner) appendEscape(dst []byte) []byte {
	if b := unescaped[byteAt(s.Data, s.Pos+1)]; b != 0 {
		s.Pos += len(`\n`)
		return append(dst, b)
	}
	r := hexEscape(s.Data, s.Pos)
	if r < 0 {
		s.Fail()
		return dst
	}
	s.Pos += len(`\u0000`)
	if utf16.IsSurrogate(r) {
		r = utf16.DecodeRune(r, hexEscape(s.Data, s.Pos))
		if r != utf8.RuneError {
			s.Pos += len(`\u0000`)
		}
	}
	return utf8.AppendRune(dst, r)
}

// hexEscape returns the code unit of the \uXXXX at data[i], or -1 if there is none.
func hexEscape(data []byte, i int) rune {
	if len(data)-i < len(`\u0000`) || !hasLiteral(data, i, `\u`) {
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
