package codec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Variant is one form that a union can take.
type Variant struct {
	name          string
	slot          Slot
	tag, tagValue string
	implied       bool
}

// Untagged is a variant that is recognised by its shape. The name is its field's.
func Untagged(name string, s Slot) Variant { return Variant{name: name, slot: s} }

// Tagged is a variant that applies only to objects whose member tag holds the given JSON.
func Tagged(name string, s Slot, tag, value string) Variant {
	return Variant{name: name, slot: s, tag: tag, tagValue: value}
}

// Implied is like [Tagged], for a variant whose tag is an optional member. It
// also applies to objects with no tag, and the tag is written even if unset.
func Implied(name string, s Slot, tag, value string) Variant {
	return Variant{name: name, slot: s, tag: tag, tagValue: value, implied: true}
}

type unionAt struct {
	name string
	pos  int
}

const noVariant = -1

// Union codes a value that is exactly one of the variants, or else raw.
// Decoding chooses by tag, then by which variant keeps the most of the value.
// What fits no variant, or is split between several, goes to raw.
func (c *Coder) Union(name string, raw *json.RawMessage, variants ...Variant) {
	closed := raw == nil
	if closed {
		raw = new(json.RawMessage)
	}
	if !c.decoding {
		c.writeUnion(name, *raw, variants)
		return
	}
	*raw = nil
	for _, v := range variants {
		if !v.slot.unset {
			c.clear(v.slot)
		}
	}
	if c.peek() == 'n' {
		c.mismatch("a value of " + name)
		return
	}
	at := unionAt{name, c.pos}
	choice, known := c.trial.choices[at]
	if !known {
		var decoded bool
		choice, decoded = c.choose(variants)
		if c.trial.active {
			if c.trial.choices == nil {
				c.trial.choices = map[unionAt]int{}
			}
			c.trial.choices[at] = choice
		}
		if decoded {
			return
		}
	}
	if choice == noVariant && closed {
		c.mismatch("a value of " + name)
	} else if choice == noVariant {
		*raw = bytes.Clone(c.readRaw())
		c.doubt()
	} else if !c.halted {
		c.Value(variants[choice].slot)
	}
}

// choose picks a variant. A perfect fit is left decoded; otherwise nothing is consumed.
func (c *Coder) choose(variants []Variant) (choice int, decoded bool) {
	start := c.pos
	choice, byTag := noVariant, noVariant
	var fits []fit
	var best fit
	var tag string
	var tagValue []byte
	for i := 0; i < len(variants) && !c.halted; i++ {
		v := &variants[i]
		if v.tagValue != "" {
			if tagValue == nil || v.tag != tag {
				tag, tagValue = v.tag, c.lookAhead(v.tag)
			}
			matches := sameJSON(tagValue, v.tagValue)
			if isAbsent := len(tagValue) == 0 || tagValue[0] == 'n'; !matches && (!v.implied || !isAbsent) {
				continue
			}
			if matches && byTag == noVariant {
				byTag = i
			}
		}
		f, ok := c.try(v.slot)
		// A map keeps every null, but that makes it no better than a struct that describes them.
		if _, isMap := v.slot.shape.(entries); isMap && choice != noVariant {
			f.nulls += best.nulls
		}
		if ok && f.doubts == nil && (len(f.dropped)+f.nulls == 0 || i == byTag && !rivalled(variants, i)) {
			if c.trial.active {
				c.trial.dropped, c.trial.nulls = append(c.trial.dropped, f.dropped...), c.trial.nulls+f.nulls
			}
			return i, true
		}
		c.pos = start
		c.clear(v.slot)
		if !ok {
			continue
		}
		fits = append(fits, f)
		if choice == noVariant || f.better(best) {
			choice, best = i, f
		}
	}
	if choice == noVariant {
		return byTag, false
	}
	if slices.ContainsFunc(fits, best.losesTo) {
		return noVariant, false
	}
	return choice, false
}

// rivalled reports whether another variant could apply where the tag of variants[i] does.
func rivalled(variants []Variant, i int) bool {
	for j := range variants {
		if j != i && (variants[j].tag != variants[i].tag || variants[j].tagValue == variants[i].tagValue) {
			return true
		}
	}
	return false
}

var null = []byte("null")

// clear makes the pointer, slice or map in s nil.
func (c *Coder) clear(s Slot) { c.within(null, s) }

// lookAhead returns a member of the object at the cursor, or no bytes, without consuming it.
func (c *Coder) lookAhead(name string) []byte {
	start, depth, value := c.pos, c.depth, []byte{}
	for ok := c.peek() == '{' && c.open('}'); ok; ok = c.more('}') {
		if string(c.readKey()) == name {
			value = c.readRaw()
			break
		}
		c.readRaw()
	}
	c.pos, c.depth = start, depth
	return value
}

func (c *Coder) writeUnion(name string, raw json.RawMessage, variants []Variant) {
	set, last := 0, noVariant
	for i := range variants {
		if !variants[i].slot.unset {
			set, last = set+1, i
		}
	}
	switch {
	case set == 1 && raw == nil:
		c.writeVariant(&variants[last])
	case set == 0 && raw != nil:
		c.writeRaw(raw)
	default:
		c.fail(fmt.Errorf("%s needs exactly one variant set, but has %s", name, setVariants(raw, variants)))
	}
}

func (c *Coder) writeVariant(v *Variant) {
	start := len(c.out)
	if c.Value(v.slot); !v.implied || c.halted {
		return
	}
	if c.data, c.pos = c.out[start:], 0; len(c.lookAhead(v.tag)) == 0 {
		c.out = c.out[:len(c.out)-len("}")]
		c.writeKey(v.tag)
		c.out = append(append(c.out, v.tagValue...), '}')
	}
}

func setVariants(raw json.RawMessage, variants []Variant) string {
	var names []string
	for _, v := range variants {
		if !v.slot.unset {
			names = append(names, v.name)
		}
	}
	if raw != nil {
		names = append(names, "Raw")
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, " and ")
}
