package wire

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// A Message is an incoming JSON-RPC message. Its parts are sub-slices of the text it was split from,
// except that the small parts of a large result are copies.
type Message struct {
	// Versioned says that the message has the "jsonrpc" member, which a JSON log line lacks.
	Versioned                 bool
	ID, Method, Params, Error Value
	HasResult                 bool
	Result                    Result
}

// A Result is the result of a request, split so that no reader scans it a second time to find its part.
type Result struct {
	// Object holds every member but "content".
	Object
	// Content holds the blocks of a tool's result. It is nil if "content" is absent or null,
	// and empty but not nil if it is an empty list.
	Content []Object
}

var (
	errTrailingText = errors.New("text follows the message")
	errResultKind   = errors.New("the result is not an object")
	errContentKind  = errors.New("the result's content is not a list of blocks")
)

// Split checks the syntax of one message and finds its parts, in a single scan.
// With an error it returns the parts found so far, so that the request can be told.
func Split(data []byte) (Message, error) {
	var m Message
	s := jsonscan.Scanner{Data: data}
	if hasMoreParts(data, maxParts) {
		_ = m.read(&s, false) // only to learn whose it is
		return m, ErrTooManyParts
	}
	err := m.read(&s, true)
	if err == nil && s.End() != nil {
		err = errTrailingText
	}
	if err != nil && m.ID == nil && m.HasResult {
		m.ID = trailingID(data)
	}
	return m, err
}

var idAtEnd = regexp.MustCompile(`"id"\s*:\s*"?(\d+)"?\s*(?:,\s*"jsonrpc"\s*:\s*"2.0"\s*)?}\s*$`)

// trailingID finds an id that stands after a result too broken to scan past.
func trailingID(data []byte) Value {
	const tailSize = 80
	match := idAtEnd.FindSubmatch(data[max(0, len(data)-tailSize):])
	if match == nil {
		return nil
	}
	return match[1]
}

// Batch reports whether data is a batch and, if so, hands its messages to visit until that returns false.
func Batch(data []byte, visit func(Value) bool) bool {
	s := jsonscan.Scanner{Data: data}
	if s.Peek() != '[' || !jsonscan.Valid(data) {
		return false
	}
	for ok := s.Open(']'); ok; ok = s.More(']') {
		if !visit(s.Raw()) {
			break
		}
	}
	return true
}

// read goes on past a result of the wrong shape, since the id may follow it.
func (m *Message) read(s *jsonscan.Scanner, splitResult bool) error {
	if s.Peek() != '{' {
		s.Fail()
		return s.Err
	}
	var wrongShape error
	for ok := s.Open('}'); ok; ok = s.More('}') {
		switch string(s.Key()) {
		case "jsonrpc":
			m.Versioned = s.Raw() != nil
		case "id":
			m.ID = s.Raw()
		case "method":
			m.Method = s.Raw()
		case "params":
			m.Params = s.Raw()
		case "error":
			m.Error = s.Raw()
		case "result":
			m.HasResult = true
			if splitResult {
				wrongShape = m.Result.read(s)
			} else {
				s.Raw()
			}
		default:
			s.Raw()
		}
	}
	if s.Err != nil {
		return s.Err
	}
	return wrongShape
}

// List splits the list of objects called key, as [Value.List] does.
func (r Result) List(key string) ([]Object, error) {
	objects, err := r.Get(key).List()
	if err != nil {
		return nil, fmt.Errorf("the server's %q is not a list of objects: %w", key, err)
	}
	return objects, nil
}

// SplitResult splits a result that arrived inside another message.
func SplitResult(v Value) (Result, error) {
	var r Result
	err := r.read(&jsonscan.Scanner{Data: v})
	return r, err
}

// read returns an error for a result of the wrong shape. A fault in its syntax is left in the scanner.
func (r *Result) read(s *jsonscan.Scanner) error {
	if s.Peek() != '{' {
		if s.Literal("null") {
			return nil
		}
		s.Raw()
		return errResultKind
	}
	var wrongShape error
	for ok := s.Open('}'); ok; ok = s.More('}') {
		key := s.Key()
		if string(key) == "content" && s.Peek() != 'n' {
			var err error
			r.Content, err = splitList(s)
			if err != nil {
				wrongShape = fmt.Errorf("%w: %w", errContentKind, err)
			}
			continue
		}
		if r.Object == nil {
			r.Object = make(Object, 0, 3)
		}
		value := s.Raw()
		if isSmallPart(len(value), s.Data) {
			value = bytes.Clone(value)
		}
		r.Object = append(r.Object, Member{key, value})
	}
	return wrongShape
}
