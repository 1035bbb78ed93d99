package codec

import "github.com/go-faster/jx"

// peek skips white space and returns the next byte, or 0 at the end.
func (c *Coder) peek() byte {
	for ; c.pos < len(c.data); c.pos++ {
		if b := c.data[c.pos]; b > ' ' || b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			return b
		}
	}
	return 0
}

func (c *Coder) readWord(word string) bool {
	if rest := c.data[c.pos:]; len(rest) < len(word) || string(rest[:len(word)]) != word {
		return false
	}
	c.pos += len(word)
	return true
}

// readNull consumes the next value if it is null.
func (c *Coder) readNull() bool {
	return c.peek() == 'n' && c.readWord("null")
}

// readRaw checks the next value's syntax and returns its bytes.
func (c *Coder) readRaw() []byte {
	if c.peek(); c.halted {
		return nil
	}
	var d jx.Decoder
	d.ResetBytes(c.data[c.pos:])
	raw, err := d.Raw()
	if err != nil {
		c.syntaxError()
		return nil
	}
	c.pos += len(raw)
	return raw
}

// open enters an object or array, and reports whether it has a first entry.
// The caller has seen the opening byte.
func (c *Coder) open(end byte) bool {
	c.pos++
	if c.peek() == end {
		c.pos++
		return false
	}
	c.descend()
	return !c.halted
}

// more reports whether another entry follows, and otherwise leaves the object or array.
func (c *Coder) more(end byte) bool {
	if c.halted {
		return false
	}
	switch c.peek() {
	case ',':
		c.pos++
		return true
	case end:
		c.pos++
		c.depth--
		c.rejected = 0
	default:
		c.syntaxError()
	}
	return false
}

// readKey returns a member's name, valid until the next string is read.
func (c *Coder) readKey() []byte {
	if c.peek() != '"' {
		c.syntaxError()
		return nil
	}
	key := c.readText()
	if c.peek() != ':' {
		c.syntaxError()
		return nil
	}
	c.pos++
	return key
}

// within runs code on other JSON, such as a schema's default.
func (c *Coder) within(data []byte, s Slot) {
	outer, pos, trial := c.data, c.pos, c.trial
	c.data, c.pos, c.rejected, c.trial.choices = data, 0, 0, nil
	c.Value(s)
	c.data, c.pos, c.rejected, c.trial = outer, pos, 0, trial
}
