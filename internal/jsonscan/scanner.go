// Package jsonscan reads JSON text in place. It accepts exactly what encoding/json accepts and
// gives the same strings, but hands out parts of its input instead of copies.
package jsonscan

import (
	"bytes"
	"fmt"
	"iter"
)

// MaxDepth is encoding/json's limit on nesting.
const MaxDepth = 10_000

// A Scanner is a cursor in JSON text. It checks the syntax of all that it passes over.
// At the first fault it sets Err, and its methods return zero values from then on.
//
//	for ok := s.Open('}'); ok; ok = s.More('}') {
//		key, value := s.Key(), s.Raw()
//	}
type Scanner struct {
	Data []byte
	Pos  int
	Err  error
}

// A SyntaxError says where text stops being JSON.
type SyntaxError struct {
	// Offset counts the bytes before the fault.
	Offset int
	cause  string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("invalid JSON at byte %d: %s", e.Offset, e.cause)
}

// Valid reports whether data is exactly one JSON value.
func Valid(data []byte) bool {
	s := Scanner{Data: data}
	s.Raw()
	return s.End() == nil
}

// Skip checks the value that starts at or after pos, and returns where it ends.
func Skip(data []byte, pos int) (end int, err error) {
	s := Scanner{Data: data, Pos: pos}
	s.Raw()
	return s.Pos, s.Err
}

// Members yields the members of the object that data starts with, up to any fault in its syntax.
// Any other value has none.
func Members(data []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		s := Scanner{Data: data}
		if s.Peek() != '{' {
			return
		}
		for ok := s.Open('}'); ok; ok = s.More('}') {
			name, value := s.Key(), s.Raw()
			if s.Err != nil || !yield(name, value) {
				return
			}
		}
	}
}

// Member returns the value of the last member called name in the object that data starts with, or nil.
func Member(data []byte, name string) (value []byte) {
	for key, v := range Members(data) {
		if string(key) == name {
			value = v
		}
	}
	return value
}

// SkipSpace returns the position of the first byte from pos on that is not white space.
func SkipSpace(data []byte, pos int) int {
	if pos < len(data) && data[pos] > ' ' {
		return pos
	}
	return skipSpaceRun(data, pos)
}

// Peek skips white space and returns the next byte, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; s.Pos < len(s.Data); s.Pos++ {
		if b := s.Data[s.Pos]; !isSpace[b] {
			return b
		}
	}
	return 0
}

var isSpace = [256]bool{' ': true, '\t': true, '\r': true, '\n': true}

// End checks that only white space is left, and returns Err.
func (s *Scanner) End() error {
	if SkipSpace(s.Data, s.Pos) < len(s.Data) {
		s.Peek()
		s.Fail()
	}
	return s.Err
}

// Literal consumes text, such as null, if it stands at the cursor.
func (s *Scanner) Literal(text string) bool {
	if !hasLiteral(s.Data, s.Pos, text) {
		return false
	}
	s.Pos += len(text)
	return true
}

// MarkAndLiteral consumes a punctuation mark and then text, if both stand at the cursor.
func (s *Scanner) MarkAndLiteral(mark byte, text string) bool {
	end := s.Pos + 1 + len(text)
	if end > len(s.Data) || s.Data[s.Pos] != mark || string(s.Data[s.Pos+1:end]) != text {
		return false
	}
	s.Pos = end
	return true
}

// Open enters the object or array whose first byte [Scanner.Peek] has returned, and reports
// whether it has a first entry. End is its closing byte. Like More, it leaves the cursor at the entry.
func (s *Scanner) Open(end byte) bool {
	s.Pos = SkipSpace(s.Data, s.Pos+1)
	if byteAt(s.Data, s.Pos) == end {
		s.Pos++
		return false
	}
	return s.Err == nil
}

// More reports whether another entry follows, and otherwise leaves the object or array.
func (s *Scanner) More(end byte) bool {
	if byteAt(s.Data, s.Pos) == ',' && byteAt(s.Data, s.Pos+1) > ' ' {
		s.Pos++
		return s.Err == nil
	}
	switch s.Peek() {
	case ',':
		s.Pos = SkipSpace(s.Data, s.Pos+1)
		return s.Err == nil
	case end:
		s.Pos++
	default:
		s.Fail()
	}
	return false
}

// Key reads a member's name and its colon. The name is a part of the input unless it has escapes.
func (s *Scanner) Key() []byte {
	if s.Peek() != '"' {
		s.Fail()
		return nil
	}
	var buffer []byte
	key := s.Text(&buffer)
	if s.Peek() != ':' {
		s.Fail()
		return nil
	}
	s.Pos++
	return key
}

// Raw checks the next value and returns its bytes.
func (s *Scanner) Raw() []byte {
	if s.Err != nil {
		return nil
	}
	start := SkipSpace(s.Data, s.Pos)
	end, ok := skipValue(s.Data, start, 0)
	s.Pos = end
	if !ok {
		s.Fail()
		return nil
	}
	return s.Data[start:end]
}

// Fail reports the text at the cursor as unexpected, unless there is an earlier fault.
func (s *Scanner) Fail() {
	if s.Err == nil {
		s.Err = &SyntaxError{Offset: s.Pos, cause: causeAt(s.Data, s.Pos)}
	}
}

// causeAt quotes at most one character, since the text may be a secret.
func causeAt(data []byte, pos int) string {
	rest := data[min(pos, len(data)):]
	switch {
	case len(rest) == 0:
		return "unexpected end"
	case bytes.HasPrefix(rest, []byte("NaN")):
		return "JSON has no NaN"
	case bytes.HasPrefix(rest, []byte("Infinity")):
		return "JSON has no Infinity"
	case rest[0] == '[' || rest[0] == '{':
		return fmt.Sprintf("unexpected %q, or more than %d levels of nesting", rest[0], MaxDepth)
	}
	return fmt.Sprintf("unexpected %q", rest[:1])
}
