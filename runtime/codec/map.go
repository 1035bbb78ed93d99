package codec

import (
	"cmp"
	"errors"
	"reflect"
	"regexp"
	"slices"
)

func (d *decoder) readMap(p *plan, v reflect.Value) bool {
	v.SetZero()
	if d.readNull() {
		return true
	}
	if d.Peek() != '{' {
		return d.mismatch("an object")
	}
	if p.elem.kind == anyKind {
		v.Set(reflect.ValueOf(d.readAnyObject()))
		return true
	}
	v.Set(reflect.MakeMap(p.typ))
	d.descend()
	for ok := d.Open('}'); ok; ok = d.More('}') {
		d.readEntry(p, v, d.keep(d.Key()))
	}
	d.ascend()
	return true
}

// readEntry stores the next value under key in the map v, which may be nil.
func (d *decoder) readEntry(p *plan, v reflect.Value, key string) {
	value := reflect.New(p.elem.typ).Elem()
	if p.describes(key) {
		n := len(d.problems)
		d.read(p.elem, value)
		d.locate(n, key)
	} else {
		_, fits := d.try(p.elem, value)
		if !fits {
			d.drop()
			return
		}
	}
	if v.IsNil() {
		v.Set(reflect.MakeMap(p.typ))
	}
	v.SetMapIndex(reflect.ValueOf(key), value)
}

// describes reports whether the type of a map's values holds under key.
func (p *plan) describes(key string) bool {
	if p.patterns == nil {
		return true
	}
	return slices.ContainsFunc(p.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(key) })
}

// compilePatterns leaves out the patterns that Go cannot read, such as those with a lookahead.
func compilePatterns(patterns []string) []*regexp.Regexp {
	if patterns == nil {
		return nil
	}
	compiled := []*regexp.Regexp{}
	for _, pattern := range patterns {
		if re, err := regexp.Compile(pattern); err == nil {
			compiled = append(compiled, re)
		}
	}
	return compiled
}

//nolint:staticcheck // Extra is the name of a field
var errRepeatedMember = errors.New("Extra repeats a declared member; set its field instead")

// writeEntries adds the map v, sorted by key, to an open object that has the declared members.
func (e *encoder) writeEntries(p *plan, v reflect.Value, declared map[string]*member) {
	if v.Len() == 0 {
		return
	}
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
	for _, key := range keys {
		if e.err != nil {
			return
		}
		name := key.String()
		if declared[name] != nil {
			e.fail(errRepeatedMember)
		}
		e.writeKey(name)
		e.write(p.elem, v.MapIndex(key))
		e.locate(name)
	}
}
