// Package reply finds the JSON in a tool's result. It is the one reader behind ToolResult.Decode,
// typed calls, fakes and "mcpgen learn", which therefore agree on every reply.
//
// Reading has three steps. [Reply.find] looks through the structured content, or else the blocks,
// for one value or a run of rows; text.go does so for one text. [reader.open] then takes off the
// wrappers for which the target has no place. Last, failure.go turns away what is really a failure.
// For example, with a slice as the target:
//
//	{"result": "Rows:\n{\"id\":1}\n{\"id\":2}"}   the structured content
//	Rows:⏎{"id":1}⏎{"id":2}                      its lone string, as a slice has no member "result"
//	[{"id":1},{"id":2}]                           the two rows after the label, which the target gets
//
// Whatever could be a part of the value and cannot be read is an error. So are two readings.
package reply

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// A Reply is a tool's result.
type Reply struct {
	// Structured is the structured content, or nil.
	Structured []byte
	// Content is nil if the result has none, which differs from an empty list of blocks.
	Content Content
	// Wrapper names the lone member in which the tool is declared to put its output, if any.
	Wrapper string
	// Failed says that the result is known to report a failure, whose details are what is wanted.
	Failed bool
}

// Content is a result's list of blocks. Unescaping a text is costly, so it waits until Block is called.
type Content interface {
	Len() int
	Block(i int) Block
}

// A Block is one member of a result's content.
type Block struct {
	// Type is the protocol's name for the kind of block.
	Type string
	// Text is that of a text block or of an embedded resource. It is empty for any other block.
	Text []byte
}

// Text is content that is one block of text.
type Text []byte

// Len implements [Content].
func (Text) Len() int { return 1 }

// Block implements [Content].
func (t Text) Block(int) Block { return Block{Type: textType, Text: t} }

// A Reader reads a reply by rules of its own. ToolResult.Decode hands one the whole reply.
type Reader interface{ Read(Reply) error }

// A Target takes the JSON of a reply.
type Target interface {
	// Type is that of the variable which Store fills.
	Type() reflect.Type
	// Origin says where that type comes from.
	Origin() Origin
	// Store decodes data into the variable. It must check the syntax, and may be called again after a failure.
	Store(data []byte) error
	// Fit tells how well data would decode.
	Fit(data []byte) Fit
}

// A WatchfulTarget can tell whether the last Store found a field for every member of the value and
// of its items. Its variable may hold parts of a reply that is then refused.
type WatchfulTarget interface {
	Target
	KeptEveryMember() bool
}

// An Origin says how much a target's type tells of the reply.
type Origin int

const (
	// Chosen is the type given to Decode, which may name only the members that its user cares about.
	Chosen Origin = iota
	// Declared is the server's own schema.
	Declared
	// Learned is a learned or bound type: it describes the whole of a successful reply.
	Learned
)

// A Fit grades a reading of some JSON. More is better.
type Fit int

// The grades.
const (
	Misfit Fit = iota
	DropsMembers
	Whole
)

// Read stores the reply's JSON in the target. The error is an [*Error], or one from Store.
func (r Reply) Read(target Target) error {
	return r.readWith(&reader{target: target, origin: target.Origin(), shape: shapeOf(target.Type())})
}

func (r Reply) readWith(rd *reader) error {
	rd.failed, rd.wrapper = r.Failed, r.Wrapper
	if r.hasStructured(rd.origin) {
		return rd.deliver(finding{values: [][]byte{bytes.TrimSpace(r.Structured)}})
	}
	blocks := r.blocks()
	if value := loneComposite(blocks); value != nil {
		// Nearly every reply is this. The target checks the syntax as it decodes, which saves a pass.
		err := rd.deliver(finding{values: [][]byte{value}, inText: true})
		if err == nil || jsonscan.Valid(value) {
			return err
		}
	}
	found, err := r.find(blocks)
	if err != nil {
		return err
	}
	return rd.deliver(found)
}

// loneComposite returns the text of the only block, if that starts like an object or an array.
func loneComposite(blocks []Block) []byte {
	if len(blocks) != 1 {
		return nil
	}
	text := bytes.TrimSpace(blocks[0].Text)
	if !isComposite(text) {
		return nil
	}
	return text
}

// A reader brings what was found into the form that its target wants.
type reader struct {
	target Target
	origin Origin
	shape  *shape
	// sampling says that no type is known yet.
	sampling bool
	// These are the reply's.
	failed  bool
	wrapper string
	// rows counts the rows that were joined into a list.
	rows int
}

// maxWrappers keeps a value that is nothing but wrappers from taking quadratic time.
const maxWrappers = 8

func (rd *reader) deliver(found finding) error {
	if target, ok := rd.target.(WatchfulTarget); ok && rd.isPlain(found) {
		return rd.storeThenCheck(target, found.values[0])
	}
	for range maxWrappers {
		if err := rd.checkProse(found); err != nil {
			return err
		}
		if len(found.values) != 1 {
			return rd.storeRows(found)
		}
		if err := rd.checkFailure(found.values[0]); err != nil {
			return err
		}
		inner, err := rd.open(found)
		if err != nil {
			return err
		}
		if inner == nil {
			return rd.storeValue(found)
		}
		found = *inner
	}
	return &Error{Kind: Unreadable, Reason: fmt.Sprintf("its JSON lies within more than %d wrappers", maxWrappers)}
}

// isPlain reports whether what was found is surely the value itself: no wrapper, row or prose.
func (rd *reader) isPlain(found finding) bool {
	if len(found.values) != 1 || found.prose != nil || found.stray != nil {
		return false
	}
	value := found.values[0]
	if value[0] == '[' {
		return rd.shape.kind == list && rd.shape.item().kind != list
	}
	isClosedRecord := rd.shape.kind == record && !rd.shape.hasExtra
	if value[0] != '{' || !isClosedRecord || isEmptyValue(value) {
		return false
	}
	_, mayBeWrapper := loneMember(value)
	return !mayBeWrapper
}

// storeThenCheck spares most replies the search for a failure, which can only be in a member that
// the target has no field for.
func (rd *reader) storeThenCheck(target WatchfulTarget, value []byte) error {
	err := target.Store(value)
	if err == nil && target.KeptEveryMember() {
		return nil
	}
	return cmp.Or(rd.checkFailure(value), rd.checkMembers(value), err)
}

func (rd *reader) storeValue(found finding) error {
	value := found.values[0]
	if found.inText && rd.isRow(value) {
		return rd.storeRows(found)
	}
	if err := rd.checkMembers(value); err != nil {
		return err
	}
	return rd.target.Store(value)
}

// isRow reports whether value is the only row of a list, and not the list itself.
func (rd *reader) isRow(value []byte) bool {
	switch {
	case rd.shape.kind != list, isNull(value):
		return false
	case value[0] == '[':
		return rd.shape.item().kind == list && rd.target.Fit(value) == Misfit && rd.target.Fit(join(value)) != Misfit
	}
	return jsonscan.Valid(value)
}

func (rd *reader) storeRows(found finding) error {
	rd.rows = len(found.values)
	switch {
	case rd.rows == 0 && rd.shape.kind != list:
		return &Error{Kind: Empty, Reason: "it has no content"}
	case found.stray != nil:
		reason := "beside its rows is " + found.stray.what + ", which may be a row that cannot be read"
		return &Error{Kind: Unreadable, Reason: reason, words: found.stray.text}
	case !rd.shape.takesList():
		reason := fmt.Sprintf("it holds %d JSON values where one is wanted; decode it into a slice", rd.rows)
		return &Error{Kind: Unreadable, Reason: reason}
	}
	for i, row := range found.values {
		found.values[i] = rd.openRow(row)
		if err := rd.checkRow(found.values[i]); err != nil {
			return err
		}
	}
	return rd.target.Store(join(found.values...))
}

// join returns the array of the rows.
func join(rows ...[]byte) []byte {
	size := len("[]")
	for _, row := range rows {
		size += len(row) + len(",")
	}
	array := append(make([]byte, 0, size), '[')
	for i, row := range rows {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, row...)
	}
	return append(array, ']')
}

func isComposite(value []byte) bool { return len(value) > 0 && (value[0] == '{' || value[0] == '[') }

func isNull(value []byte) bool { return string(value) == "null" }

// isProse reports whether err says that a text has no JSON.
func isProse(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Kind == Prose
}
