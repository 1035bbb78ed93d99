package codec

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"sync"
)

// imitate reads data into a plain type of the user's own, about three times as fast as encoding/json
// and with the same result. It gives up wherever the two could differ: on a variable that already
// holds something, on a type that imitator refuses, on a repeated member, and on a value that does
// not fit. Then it returns errMisfit, and encoding/json does the work and words the error.
// After any error v is as it was.
func imitate(data []byte, v reflect.Value) error {
	p := imitationOf(v.Type())
	if p == nil || p.kind == foreignKind || !v.IsZero() {
		return errMisfit
	}
	d := newDecoder(data)
	d.imitating = true
	d.read(p, v)
	err := d.finish()
	if err != nil {
		v.SetZero()
	}
	return err
}

var imitations sync.Map // of reflect.Type to *plan, which is nil for a type that is not plain

func imitationOf(t reflect.Type) *plan {
	if p, ok := imitations.Load(t); ok {
		return p.(*plan)
	}
	im := imitator{plans: map[reflect.Type]*plan{}}
	p := im.plan(t)
	if im.refused {
		p = nil
	}
	imitations.Store(t, p)
	return p
}

// An imitator plans types by the rules of encoding/json. It refuses those to which its rarer rules
// apply, such as embedded structs, the "string" option, and maps with other keys than strings.
type imitator struct {
	plans   map[reflect.Type]*plan
	refused bool
}

func (im *imitator) plan(t reflect.Type) *plan {
	if p, ok := im.plans[t]; ok {
		return p
	}
	p := &plan{typ: t, kind: scalarKind(t)}
	im.plans[t] = p
	switch {
	case t.Name() != "" && reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		p.kind = foreignKind
	case hasOwnRules(t):
		im.refused = true
	case t.Kind() == reflect.Struct:
		p.kind = objectKind
		im.fillStruct(p)
	case t.Kind() == reflect.Pointer && t.Name() == "":
		p.kind, p.elem = pointerKind, im.plan(t.Elem())
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		p.kind, p.elem, p.empty = sliceKind, im.plan(t.Elem()), reflect.MakeSlice(t, 0, 0)
	case t.Kind() == reflect.Map && t.Key() == reflect.TypeFor[string]():
		p.kind, p.elem = mapKind, im.plan(t.Elem())
	case p.kind == foreignKind:
		im.refused = true
	}
	return p
}

// hasOwnRules reports whether encoding/json reads t otherwise than by its kind.
func hasOwnRules(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	_, hasNewerMethod := pointer.MethodByName("UnmarshalJSONFrom") // from Go 1.27 on
	isText := pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	return hasNewerMethod || isText || t == reflect.TypeFor[json.Number]()
}

var plainTag = regexp.MustCompile(`^([\w$@.-]*)(?:,omitempty|,omitzero)*$`)

func (im *imitator) fillStruct(p *plan) {
	for field := range p.typ.Fields() {
		tag := field.Tag.Get("json")
		parts := plainTag.FindStringSubmatch(tag)
		if field.Anonymous || parts == nil {
			im.refused = true
			return
		}
		if tag == "-" || !field.IsExported() {
			continue
		}
		name := cmp.Or(parts[1], field.Name)
		if p.inAnyCase([]byte(name)) != nil {
			im.refused = true
			return
		}
		m := &member{name: name, role: expected, field: field.Index[0], plan: im.plan(field.Type)}
		if m.plan.kind == foreignKind {
			m.role = optional // its UnmarshalJSON is given null too
		}
		p.members = append(p.members, m)
	}
	p.buildIndex(p.members)
}

// inAnyCase returns the member of that name as encoding/json matches it, or nil.
func (p *plan) inAnyCase(name []byte) *member {
	i := slices.IndexFunc(p.members, func(m *member) bool { return bytes.EqualFold(name, []byte(m.name)) })
	if i < 0 {
		return nil
	}
	return p.members[i]
}
