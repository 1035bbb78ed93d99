package codec

import "reflect"

// An Output says where a tool's typed output sits in its structured content.
type Output struct {
	// Slot receives the output.
	Slot Slot
	// Member, if set, is the lone member that wraps the output.
	Member string
	// Quoted means that the member is a string, and the output is the JSON inside it.
	Quoted bool
}

// Decode reads structured content into the output.
func (o Output) Decode(structured []byte) error {
	if !o.Quoted {
		err := decode(structured, o.wrap(o.Slot))
		// Structured content had to be an object, so some servers wrap
		// other values although their schema shows them bare.
		if wrapped := (Output{Member: "result"}); err != nil && o.Member == "" && !o.isObject() && wrapped.wraps(structured) {
			return decode(structured, wrapped.wrap(o.Slot))
		}
		return err
	}
	var inner string
	if err := decode(structured, o.wrap(Value(&inner, String))); err != nil {
		return err
	}
	return decode([]byte(inner), Output{}.wrap(o.Slot))
}

// DecodeText reads the output from a result that has no structured content:
// text is all its text, and found the JSON in that text, if any. A server that
// wraps its output may write the text with or without the wrapper.
func (o Output) DecodeText(text string, found []byte) error {
	if o.Member != "" && o.wraps(found) {
		return o.Decode(found)
	}
	if p, ok := o.Slot.target.(*string); ok && o.Member != "" && !o.Quoted {
		*p = text
		return nil
	}
	if found == nil {
		return &DecodeError{Problems: []Problem{{Message: "it has neither structured content nor JSON in its text"}}}
	}
	return decode(found, Output{}.wrap(o.Slot))
}

// wraps reports whether data is an object with the wrapping member alone.
func (o Output) wraps(data []byte) bool {
	c := Coder{decoding: true, data: data}
	if c.peek() != '{' || !c.open('}') || string(c.readKey()) != o.Member || o.Quoted && c.peek() != '"' {
		return false
	}
	c.readRaw()
	return c.peek() == '}'
}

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

// IsZero reports whether the output holds its type's zero value.
func (o Output) IsZero() bool { return reflect.ValueOf(o.Slot.target).Elem().IsZero() }

func (o Output) isObject() bool {
	kind := reflect.TypeOf(o.Slot.target).Elem().Kind()
	return kind == reflect.Struct || kind == reflect.Map
}

func (o Output) wrap(s Slot) func(*Coder) {
	return func(c *Coder) {
		if o.Member == "" {
			c.Value(s)
		} else {
			c.Object(Required(o.Member, s))
		}
	}
}
