package codec

import (
	"encoding/json"
	"errors"
	"reflect"
	"sync"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
	"github.com/mcpgen/mcpgen/internal/reply"
)

// An Output says where a tool's typed output sits in its result.
type Output struct {
	// Slot receives the output.
	Slot Slot
	// Member, if set, is the member of the structured content that wraps the output.
	Member string
	// Quoted means that the member is a string, and the output is the JSON inside it.
	Quoted bool
	// TextMember, if set, is the lone string member of the structured content,
	// which the result's text stands in for.
	TextMember string
	// Undeclared means that the type was learned or bound, and not declared by the server.
	Undeclared bool

	// sawUndeclared is that of the last decoder.
	sawUndeclared bool
}

// IsLearned reports whether the type, or the JSON in its quoted member, goes beyond what the server declares.
func (o *Output) IsLearned() bool { return o.Undeclared || o.Quoted }

// loneText is content that can unescape its only block, if that is text, into memory of ours.
type loneText interface {
	AppendLoneText(dst []byte) ([]byte, bool)
}

// texts holds buffers for that. A decoded value keeps no part of its input, so they can be reused,
// which saves a third of a call's garbage.
var texts = sync.Pool{New: func() any { return new([]byte) }}

// Read decodes a reply into the output. It is called by ToolResult.Decode.
func (o *Output) Read(r reply.Reply) error {
	content, ok := r.Content.(loneText)
	if !ok || hasStructured(r) {
		return o.read(r)
	}
	buffer := texts.Get().(*[]byte)
	if text, ok := content.AppendLoneText((*buffer)[:0]); ok {
		*buffer, r.Content = text, reply.Text(text)
	}
	err := o.read(r)
	if err == nil { // an error may quote the text
		texts.Put(buffer)
	}
	return err
}

func hasStructured(r reply.Reply) bool {
	return len(r.Structured) > 0 && string(r.Structured) != "null"
}

func (o *Output) read(r reply.Reply) error {
	r.Wrapper = o.Member
	_, isString := o.Slot.target.(*string)
	switch {
	case hasStructured(r) && o.Member != "":
		return o.readMember(r)
	case hasStructured(r):
		return r.Read((*outputTarget)(o))
	case o.TextMember != "", isString && o.Undeclared:
		return o.readText(r)
	}
	return r.Read((*outputTarget)(o))
}

// readMember reads structured content that wraps the output, as its schema declares.
func (o *Output) readMember(r reply.Reply) error {
	value := jsonscan.Member(r.Structured, o.Member)
	switch {
	case value == nil && o.IsLearned():
		return r.Read((*outputTarget)(o))
	case value == nil:
		return under(o.Member, &DecodeError{Problems: []Problem{{Message: "required, but missing"}}})
	case o.Quoted && value[0] == '"':
		return reply.Reply{Content: reply.Text(jsonscan.AppendText(nil, value))}.Read((*outputTarget)(o))
	case o.IsLearned():
		return reply.Reply{Structured: value}.Read((*outputTarget)(o))
	}
	return under(o.Member, decodeSlot(value, o.Slot))
}

// under puts the problems of a DecodeError under a member.
func under(member string, err error) error {
	if departure, ok := errors.AsType[*DecodeError](err); ok {
		prependStep(departure.Problems, member)
	}
	return err
}

// readText fills an output that is only a string, from a result that has no structured content.
// A server that wraps the string may write its text with or without the wrapper.
func (o *Output) readText(r reply.Reply) error {
	text, err := r.Text()
	if err != nil {
		return err
	}
	if target, isString := o.Slot.target.(*string); isString && o.TextMember == "" {
		*target = string(text)
		return nil
	}
	if wrapped := reply.LoneMember(text, o.TextMember); wrapped != nil && wrapped[0] == '"' {
		return o.Read(reply.Reply{Structured: text})
	}
	structured, _ := Append(nil, map[string]any{o.TextMember: string(text)}) // a string always encodes
	return o.Read(reply.Reply{Structured: structured})
}

// An outputTarget is an Output as the reader of replies sees it.
type outputTarget Output

func (t *outputTarget) Type() reflect.Type { return t.Slot.value().Type() }

func (t *outputTarget) Origin() reply.Origin {
	if (*Output)(t).IsLearned() {
		return reply.Learned
	}
	return reply.Declared
}

func (t *outputTarget) Store(data []byte) error {
	t.Slot.value().SetZero()
	d := newDecoder(data)
	d.read(t.Slot.plan, t.Slot.value())
	t.sawUndeclared = d.sawUndeclared
	return d.finish()
}

func (t *outputTarget) KeptEveryMember() bool { return !t.sawUndeclared }

func (t *outputTarget) Fit(data []byte) reply.Fit {
	defer t.Slot.value().SetZero()
	d := newDecoder(data)
	f, fits := d.try(t.Slot.plan, t.Slot.value())
	err := d.finish()
	// A type of the user's own reports no dropped members, but stays zero.
	decoded := reflect.Indirect(t.Slot.value())
	switch {
	case !fits, err != nil:
		return reply.Misfit
	case len(f.dropped) > 0, !decoded.IsValid(), decoded.IsZero():
		return reply.DropsMembers
	}
	return reply.Whole
}

// Reset sets the output to its type's zero value.
func (o *Output) Reset() { o.Slot.value().SetZero() }

// IsZero reports whether the output holds its type's zero value.
func (o *Output) IsZero() bool { return o.Slot.value().IsZero() }

// Encode returns the structured content that holds the output.
func (o *Output) Encode() ([]byte, error) {
	data, err := encodeSlot(o.Slot)
	if err != nil || o.Member == "" {
		return data, err
	}
	var value any = json.RawMessage(data)
	if o.Quoted {
		value = string(data)
	}
	return Append(nil, map[string]any{o.Member: value})
}
