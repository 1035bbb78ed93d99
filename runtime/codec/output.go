package codec

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/mcpgen/mcpgen/internal/wrapper"
)

// An Output says where a tool's typed output sits in its result.
type Output struct {
	// Slot receives the output.
	Slot Slot
	// Member, if set, is the lone member of the structured content that wraps the output.
	Member string
	// Quoted means that the member is a string, and the output is the JSON inside it.
	Quoted bool
	// TextMember, if set, is the lone string member of the structured content,
	// which the result's text stands in for.
	TextMember string
	// Undeclared means that the server gives no schema, so the output may or
	// may not come inside a lone member.
	Undeclared bool
}

// Decode reads structured content into the output.
func (o Output) Decode(structured []byte) error {
	if o.Member == "" {
		return o.decodeBare(structured)
	}
	if !o.Quoted {
		return decode(structured, o.wrap(o.Slot))
	}
	var inner string
	if err := decode(structured, o.wrap(Value(&inner, String))); err != nil {
		return err
	}
	return decodeSlot([]byte(inner), o.Slot)
}

// decodeBare also looks inside the wrappers that servers add unannounced: a
// lone "result", since structured content had to be an object, or a lone string.
func (o Output) decodeBare(data []byte) error {
	kind := o.value().Kind()
	if !o.Undeclared && (kind == reflect.Struct || kind == reflect.Map || kind == reflect.Interface) {
		return decodeSlot(data, o.Slot)
	}
	lone, ok := wrapper.Lone(data)
	if !ok {
		return decodeSlot(data, o.Slot)
	}
	c := Coder{decoding: true, data: data}
	// A type of the user's own reports no dropped members, but stays zero.
	if _, fits := c.try(o.Slot); fits && !reflect.Indirect(o.value()).IsZero() {
		return decodeSlot(data, o.Slot)
	}
	o.value().SetZero()
	if inner := lone.Quoted(); inner != nil {
		data = inner
	} else if lone.Name == wrapper.Result {
		data = lone.Value
	}
	return decodeSlot(data, o.Slot)
}

// DecodeText reads the output from a result that has no structured content:
// text returns all its text, and found is the JSON in that text, if any. A
// server that wraps its output may write the text with or without the wrapper.
func (o Output) DecodeText(text func() string, found []byte) error {
	if o.isWrapped(found) {
		return o.Decode(found)
	}
	if o.TextMember != "" {
		structured, _ := Append(nil, map[string]any{o.TextMember: text()}) // a string always encodes
		return o.Decode(structured)
	}
	if p, ok := o.Slot.target.(*string); ok && o.Undeclared {
		*p = text()
		return nil
	}
	// Some servers write a list as one text block for each item, so a list of
	// one or none does not look like a list.
	isList := o.value().Kind() == reflect.Slice
	switch {
	case found == nil && isList && text() == "":
		return nil
	case found == nil:
		return &DecodeError{Problems: []Problem{{Message: "it has neither structured content nor JSON in its text"}}}
	}
	err := o.decodeBare(found)
	if err != nil && isList && found[0] != '[' {
		c := Coder{decoding: true, data: slices.Concat([]byte("["), found, []byte("]"))}
		if f, fits := c.try(o.Slot); fits && len(f.dropped) == 0 {
			return nil
		}
		return o.decodeBare(found)
	}
	return err
}

// isWrapped reports whether data has the wrapper that the output's schema declares.
func (o Output) isWrapped(data []byte) bool {
	name := cmp.Or(o.Member, o.TextMember)
	if name == "" {
		return false
	}
	lone, ok := wrapper.Lone(data)
	wantsString := o.Quoted || o.TextMember != ""
	return ok && lone.Name == name && (lone.IsString() || !wantsString)
}

func (o Output) value() reflect.Value { return reflect.ValueOf(o.Slot.target).Elem() }

// Encode returns the structured content that holds the output.
func (o Output) Encode() ([]byte, error) {
	if !o.Quoted {
		return Encode(o.wrap(o.Slot))
	}
	inner, err := Encode(Output{}.wrap(o.Slot))
	if err != nil {
		return nil, err
	}
	return Encode(o.wrap(Value(new(string(inner)), String)))
}

// Reset sets the output to its type's zero value.
func (o Output) Reset() { o.value().SetZero() }

// IsZero reports whether the output holds its type's zero value.
func (o Output) IsZero() bool { return o.value().IsZero() }

func (o Output) wrap(s Slot) func(*Coder) {
	return func(c *Coder) {
		if o.Member == "" {
			c.Value(s)
		} else {
			c.Object(Required(o.Member, s))
		}
	}
}

func decodeSlot(data []byte, s Slot) error {
	return decode(data, func(c *Coder) { c.Value(s) })
}
