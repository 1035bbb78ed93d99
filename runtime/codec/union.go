package codec

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// readUnion sets exactly one field of v: the variant that choose picks, or else Raw. A union that
// was learned from replies has no Raw, so there a value for which none is picked is a problem.
func (d *decoder) readUnion(p *plan, v reflect.Value) bool {
	v.SetZero()
	if d.Peek() == 'n' {
		return d.mismatch("a value of " + p.typ.Name())
	}
	key := choiceKey{p, d.Pos}
	variant, chosenBefore := d.trial.choices[key]
	if !chosenBefore {
		var decoded bool
		variant, decoded = d.choose(p, v)
		d.trial.rememberChoice(key, variant)
		if decoded {
			return true
		}
	}
	raw := p.rest
	switch {
	case d.Err != nil:
		return false
	case variant != nil:
		return d.read(variant.plan, v.Field(variant.field))
	case raw == nil:
		return d.mismatch("one of the forms of " + p.typ.Name())
	}
	d.sawUndeclared = true
	v.Field(raw.field).SetBytes(bytes.Clone(d.Raw()))
	d.doubt()
	return true
}

// choose picks the variant of the union p for the value at the cursor, or nil for none. A variant
// that wins at once is left decoded in v. Otherwise choose consumes nothing.
//
// A variant with a tag is a candidate only if the value has that tag; one without is always a
// candidate. Each candidate in turn decodes the value on trial, and is out at its first problem,
// such as a missing required member. A trial that succeeds gives a [fit]: what the variant doubted
// and what it dropped. Then:
//
//  1. A candidate with no doubts wins at once if it keeps the whole value, or if its tag rules out
//     every other variant.
//  2. Otherwise the best fit wins, unless the value is split between variants: see [ranking].
//  3. If no candidate fits, the one whose tag the value has is still chosen, so that the caller
//     hears what is wrong with it.
//
// With the variants Circle {radius required, color} and Label {text required, color}:
//
//	{"radius":1,"color":"red"}  Circle: it keeps the whole value, so Label is not tried.
//	{"text":"a","font":"x"}     Label: Circle lacks its radius, and no variant keeps font.
//	{"radius":1,"text":"a"}     None: Circle drops the text, and Label drops the radius.
//	{"color":"red"}             None: each lacks a required member.
func (d *decoder) choose(p *plan, v reflect.Value) (variant *member, decoded bool) {
	start := d.Pos
	tags := tagReader{object: d.Data[start:]}
	var tagged *member // the first variant whose tag the value has
	var ranked ranking
	for _, candidate := range p.members {
		isCandidate, hasItsTag := tags.match(candidate)
		if !isCandidate {
			continue
		}
		if hasItsTag && tagged == nil {
			tagged = candidate
		}
		field := v.Field(candidate.field)
		f, fits := d.try(candidate.plan, field)
		if d.Err != nil {
			return nil, false
		}
		if !fits {
			field.SetZero()
			continue
		}
		// A map keeps the nulls that a struct writes back as absent. So that it does not win
		// by those alone, it is charged with as many as the best variant before it.
		if candidate.plan.kind == mapKind {
			f.nulls += ranked.bestFit.nulls
		}
		winsAtOnce := f.keepsAll() || (candidate == tagged && !p.hasRival(candidate))
		if winsAtOnce && len(f.doubts) == 0 {
			d.trial.addLosses(f)
			return candidate, true
		}
		ranked.add(candidate, f)
		d.Pos = start
		field.SetZero()
	}
	switch {
	case ranked.best == nil:
		return tagged, false
	case ranked.isSplit():
		return nil, false
	}
	return ranked.best, false
}

// A ranking compares the variants that can decode one value. The best has the fewest doubts, then
// the fewest dropped values, then the fewest lost nulls, and then comes first.
type ranking struct {
	best    *member
	bestFit fit
	fits    []fit
}

func (r *ranking) add(variant *member, f fit) {
	r.fits = append(r.fits, f)
	if r.best == nil || f.better(r.bestFit) {
		r.best, r.bestFit = variant, f
	}
}

// isSplit reports whether the best variant drops a value that another keeps. Any choice would
// then lose data that the schema describes.
func (r *ranking) isSplit() bool {
	return slices.ContainsFunc(r.fits, r.bestFit.dropsValueKeptBy)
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

// match reports whether a variant is a candidate for the object, and whether the object has its tag.
func (r *tagReader) match(variant *member) (isCandidate, hasItsTag bool) {
	if variant.tagValue == "" {
		return true, false
	}
	if !r.looked || r.name != variant.tag {
		r.looked, r.name, r.value = true, variant.tag, firstMember(r.object, variant.tag)
	}
	if sameJSON(r.value, variant.tagValue) {
		return true, true
	}
	hasNoTag := r.value == nil || string(r.value) == "null"
	return variant.tagImplied && hasNoTag, false
}

// firstMember is like [jsonscan.Member], but stops at the first match. A tag mostly comes first,
// and the rest of the object then need not be scanned.
func firstMember(data []byte, name string) []byte {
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
	if !variant.tagImplied || e.err != nil || firstMember(e.out[start:], variant.tag) != nil {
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
