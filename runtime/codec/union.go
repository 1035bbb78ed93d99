package codec

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// readUnion sets exactly one field of v: the variant that choose picks, or else Raw.
func (d *decoder) readUnion(p *plan, v reflect.Value) bool {
	v.SetZero()
	if d.Peek() == 'n' {
		return d.mismatch("a value of " + p.typ.Name())
	}
	at := unionAt{p, d.Pos}
	variant, chosenBefore := d.trial.choices[at]
	if !chosenBefore {
		var decoded bool
		variant, decoded = d.choose(p, v)
		d.remember(at, variant)
		if decoded {
			return true
		}
	}
	switch {
	case d.Err != nil:
		return false
	case variant != nil:
		return d.read(variant.plan, v.Field(variant.field))
	case p.rest == nil:
		return d.mismatch("one of the forms of " + p.typ.Name())
	}
	d.strayed = true
	v.Field(p.rest.field).SetBytes(bytes.Clone(d.Raw()))
	d.doubt()
	return true
}

// remember keeps a choice made during an outer union's trial, since the value may be read again.
func (d *decoder) remember(at unionAt, variant *member) {
	if !d.trial.active {
		return
	}
	if d.trial.choices == nil {
		d.trial.choices = map[unionAt]*member{}
	}
	d.trial.choices[at] = variant
}

// choose picks the variant of the union p for the value at the cursor, or nil for none. It leaves
// a perfect fit decoded in v; otherwise it consumes nothing.
//
// A variant with a tag is a candidate only if the value has that tag; one without is always a
// candidate. Each candidate in turn decodes the value on trial, and is out at its first problem,
// such as a missing required member. A trial that succeeds gives a [fit]: what the variant doubted
// and what it dropped. The first perfect fit wins at once. Otherwise the best fit wins: the fewest
// doubts, then the fewest dropped values, then the earliest. But if that one drops a value which
// another fit keeps, the value is split between variants and none is chosen, since any choice would
// lose data that the schema describes. If no candidate fits, the one that the tag names is still
// chosen, so that the caller hears what is wrong with it.
//
// With the variants Circle {radius required, color} and Label {text required, color}:
//
//	{"radius":1,"color":"red"}  Circle: it fits perfectly, so Label is not tried.
//	{"text":"a","font":"x"}     Label: Circle lacks its radius, and no variant keeps font.
//	{"radius":1,"text":"a"}     None: Circle drops the text, and Label drops the radius.
//	{"color":"red"}             None: each lacks a required member.
func (d *decoder) choose(p *plan, v reflect.Value) (variant *member, decoded bool) {
	var (
		start   = d.Pos
		tags    = tagReader{object: d.Data[start:]}
		named   *member // the first variant that the value's tag names
		best    *member
		bestFit fit
		allFits []fit
	)
	for _, candidate := range p.members {
		applies, isNamed := tags.check(candidate)
		if !applies {
			continue
		}
		if isNamed && named == nil {
			named = candidate
		}
		field := v.Field(candidate.field)
		f, fits := d.try(candidate.plan, field)
		if d.Err != nil {
			return nil, false
		}
		// A map keeps every null, but that makes it no better than a struct that describes them.
		if candidate.plan.kind == mapKind {
			f.nulls += bestFit.nulls
		}
		if fits && len(f.doubts) == 0 {
			keepsAll := len(f.dropped) == 0 && f.nulls == 0
			isOnlyCandidate := candidate == named && !p.hasRival(candidate)
			if keepsAll || isOnlyCandidate {
				d.inherit(f)
				return candidate, true
			}
		}
		d.Pos = start
		field.SetZero()
		if !fits {
			continue
		}
		allFits = append(allFits, f)
		if best == nil || f.better(bestFit) {
			best, bestFit = candidate, f
		}
	}
	if best == nil {
		return named, false
	}
	if slices.ContainsFunc(allFits, bestFit.losesTo) {
		return nil, false
	}
	return best, false
}

// inherit counts what a chosen variant lost against the outer variant on trial, if there is one.
func (d *decoder) inherit(f fit) {
	if d.trial.active {
		d.trial.dropped = append(d.trial.dropped, f.dropped...)
		d.trial.nulls += f.nulls
	}
}

// hasRival reports whether another variant could apply where the tag of variant does.
func (p *plan) hasRival(variant *member) bool {
	for _, other := range p.members {
		excluded := other.tag == variant.tag && other.tagValue != variant.tagValue
		if other != variant && !excluded {
			return true
		}
	}
	return false
}

// A tagReader looks ahead for the tags of an object. Variants mostly share one, so it keeps the last.
type tagReader struct {
	object []byte
	looked bool
	name   string
	value  []byte
}

// check reports whether a variant applies to the object, and whether that is because its tag names it.
func (r *tagReader) check(variant *member) (applies, isNamed bool) {
	if variant.tagValue == "" {
		return true, false
	}
	if !r.looked || r.name != variant.tag {
		r.looked, r.name, r.value = true, variant.tag, memberOf(r.object, variant.tag)
	}
	if sameJSON(r.value, variant.tagValue) {
		return true, true
	}
	hasNoTag := r.value == nil || string(r.value) == "null"
	return variant.implied && hasNoTag, false
}

// memberOf returns a member of the object that data starts with, or nil.
func memberOf(data []byte, name string) []byte {
	for key, value := range jsonscan.Members(data) {
		if string(key) == name {
			return value
		}
	}
	return nil
}

func (e *encoder) writeUnion(p *plan, v reflect.Value) {
	set := make([]*member, 0, 2)
	for _, variant := range p.members {
		if !v.Field(variant.field).IsZero() {
			set = append(set, variant)
		}
	}
	if p.rest != nil && !v.Field(p.rest.field).IsZero() {
		set = append(set, p.rest)
	}
	switch {
	case len(set) != 1:
		e.fail(fmt.Errorf("%s needs exactly one variant set, but has %s", p.typ.Name(), joinNames(set)))
	case set[0] == p.rest:
		e.writeRaw(v.Field(p.rest.field).Bytes())
	default:
		e.writeVariant(set[0], v)
	}
}

// writeVariant adds an implied tag if the variant's own field for it was unset.
func (e *encoder) writeVariant(variant *member, v reflect.Value) {
	start := len(e.out)
	e.write(variant.plan, v.Field(variant.field))
	if !variant.implied || e.err != nil || memberOf(e.out[start:], variant.tag) != nil {
		return
	}
	e.out = e.out[:len(e.out)-len("}")]
	e.writeKey(variant.tag)
	e.out = append(e.out, variant.tagValue...)
	e.out = append(e.out, '}')
}

func joinNames(variants []*member) string {
	if len(variants) == 0 {
		return "none"
	}
	var names []string
	for _, variant := range variants {
		names = append(names, variant.name)
	}
	return strings.Join(names, " and ")
}
