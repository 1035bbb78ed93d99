package wire

import (
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-faster/jx"
)

// A Message is an incoming JSON-RPC message. Its parts are sub-slices of the text it was split from.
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
	// Content holds the blocks of a tool's result.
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
	d := jx.DecodeBytes(data)
	if hasMoreParts(data, maxParts) {
		_ = m.read(d, false) // only to learn whose it is
		return m, ErrTooManyParts
	}
	err := m.read(d, true)
	if err == nil && !atEnd(d) {
		err = errTrailingText
	}
	if err != nil && m.ID == nil && m.HasResult {
		if match := trailingID.FindSubmatch(data[max(0, len(data)-80):]); match != nil {
			m.ID = match[1]
		}
	}
	return m, innermost(err)
}

// trailingID finds an id that stands after a result too broken to scan past.
var trailingID = regexp.MustCompile(`"id"\s*:\s*"?(\d+)"?\s*(?:,\s*"jsonrpc"\s*:\s*"2.0"\s*)?}\s*$`)

// Batch reports whether data is a batch and, if so, hands its messages to visit until that returns false.
func Batch(data []byte, visit func(Value) bool) bool {
	d := jx.DecodeBytes(data)
	if d.Next() != jx.Array || Parse(data) == nil {
		return false
	}
	for items, _ := d.ArrIter(); items.Next(); { // the syntax has been checked
		if raw, _ := d.Raw(); !visit(Value(raw)) {
			break
		}
	}
	return true
}

func atEnd(d *jx.Decoder) bool {
	return d.Next() == jx.Invalid && errors.Is(d.Skip(), io.EOF)
}

// innermost drops the decoder's wrapping, which has a layer for each level of nesting.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

func (m *Message) read(d *jx.Decoder, splitResult bool) error {
	members, err := d.ObjIter()
	if err != nil {
		return err
	}
	for members.Next() {
		isResult := string(members.Key()) == "result"
		if m.HasResult = m.HasResult || isResult; isResult && splitResult {
			if err := m.Result.read(d); err != nil {
				return err
			}
			continue
		}
		raw, err := d.Raw()
		if err != nil {
			return err
		}
		switch string(members.Key()) {
		case "jsonrpc":
			m.Versioned = true
		case "id":
			m.ID = Value(raw)
		case "method":
			m.Method = Value(raw)
		case "params":
			m.Params = Value(raw)
		case "error":
			m.Error = Value(raw)
		}
	}
	return members.Err()
}

// List splits the list of objects called key. An absent or null one is empty.
func (r Result) List(key string) ([]Object, error) {
	list := r.Get(key)
	if list.Present() && list.Kind() != '[' {
		return nil, fmt.Errorf("the server's %q is not a list", key)
	}
	return list.Objects(), nil
}

// SplitResult splits a result that arrived inside another message.
func SplitResult(v Value) (Result, error) {
	var r Result
	err := r.read(jx.DecodeBytes(v))
	return r, err
}

func (r *Result) read(d *jx.Decoder) error {
	if kind := d.Next(); kind == jx.Null {
		return d.Null()
	} else if kind != jx.Object {
		return errResultKind
	}
	members, err := d.ObjIter()
	if err != nil {
		return err
	}
	for members.Next() {
		if string(members.Key()) == "content" && d.Next() != jx.Null {
			if d.Next() != jx.Array {
				return errContentKind
			}
			if r.Content, err = splitObjects(d); err != nil {
				return err
			}
			continue
		}
		raw, err := d.Raw()
		if err != nil {
			return err
		}
		if r.Object == nil {
			r.Object = make(Object, 0, 3)
		}
		r.Object = append(r.Object, Member{members.Key(), Value(raw)})
	}
	return members.Err()
}
