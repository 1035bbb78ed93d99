package codec

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A plan says how to code one Go type at one place. Plans form a graph with the shape of the types.
type plan struct {
	kind kind
	typ  reflect.Type
	// elem is the plan of what a pointer, slice, map or [Nullable] holds, or of what orNullKind wraps.
	elem *plan

	generated bool
	arguments bool // see [Description.Arguments]
	enum      bool
	suggested bool // see [Description.Suggested]

	// empty is a slice with no items, which is not nil.
	empty reflect.Value
	// patterns, if not nil, are the keys of a map for which elem holds.
	patterns []*regexp.Regexp

	// members are an object's members sorted by name, a tuple's positions or a union's variants.
	members []*member
	// rest is an object's Extra, a tuple's Rest or a union's Raw, if it has one.
	rest *member
	index
}

type kind uint8

const (
	objectKind kind = iota
	tupleKind
	unionKind
	stringKind
	boolKind
	intKind
	uintKind
	floatKind
	nullKind
	bytesKind
	anyKind
	sliceKind
	mapKind
	pointerKind
	nullableKind
	orNullKind  // a slice or map whose nil is written as null
	foreignKind // a type of the user's own, which encoding/json codes
)

var (
	plans    sync.Map // of reflect.Type to its finished *plan
	building sync.Mutex
)

func planFor(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan)
	}
	p := build(func(b *builder) *plan { return b.place(t, "", new(Description)) })
	plans.Store(t, p)
	return p
}

// A builder holds the plans of named types until all are finished, since they may refer to each other.
type builder struct{ named map[reflect.Type]*plan }

func build(root func(*builder) *plan) *plan {
	building.Lock()
	defer building.Unlock()
	b := builder{named: map[reflect.Type]*plan{}}
	p := root(&b)
	for t, finished := range b.named {
		plans.Store(t, finished)
	}
	return p
}

// place returns the plan of the type t at a path in the type that d describes.
func (b *builder) place(t reflect.Type, path string, d *Description) *plan {
	p := &plan{typ: t}
	switch {
	case t.Kind() == reflect.Pointer && t.Name() == "":
		p.kind, p.elem = pointerKind, b.place(t.Elem(), path, d)
		return p
	case isNullable(t):
		p.kind, p.elem = nullableKind, b.place(t.Field(0).Type, path, d)
		return p
	case t.PkgPath() == "" || t == reflect.TypeFor[DateTime]():
		b.fill(p, path, d)
	default:
		p = b.namedPlan(t)
	}
	if d.at(path).orNull {
		return &plan{kind: orNullKind, typ: t, elem: p}
	}
	return p
}

func (b *builder) namedPlan(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan)
	}
	if p, ok := b.named[t]; ok {
		return p
	}
	p := &plan{kind: foreignKind, typ: t}
	b.named[t] = p
	d := descriptionOf(t)
	if d == nil {
		return p
	}
	p.generated, p.arguments = true, d.arguments
	if t.Kind() == reflect.Struct {
		b.fillStruct(p, d)
		return p
	}
	b.fill(p, "", d)
	p.enum, p.suggested = t.Implements(reflect.TypeFor[enum]()), d.suggested
	return p
}

// fill plans a type by its kind alone.
func (b *builder) fill(p *plan, path string, d *Description) {
	t := p.typ
	switch {
	case t == reflect.TypeFor[struct{}]():
		p.kind = nullKind
	case t == reflect.TypeFor[[]byte]() && !d.at(path).numbers:
		p.kind = bytesKind
	case t.Kind() == reflect.Slice:
		p.kind, p.elem, p.empty = sliceKind, b.place(t.Elem(), path+"[]", d), reflect.MakeSlice(t, 0, 0)
	case t.Kind() == reflect.Map && t.Key() == reflect.TypeFor[string]():
		p.kind, p.elem = mapKind, b.place(t.Elem(), path+"[]", d)
		p.patterns = compilePatterns(d.at(path).patterns)
	default:
		p.kind = scalarKind(t)
	}
}

// scalarKind returns foreignKind for a type that holds other types.
func scalarKind(t reflect.Type) kind {
	switch t.Kind() {
	case reflect.String:
		return stringKind
	case reflect.Bool:
		return boolKind
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return intKind
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return uintKind
	case reflect.Float64:
		return floatKind
	}
	if t == reflect.TypeFor[any]() {
		return anyKind
	}
	return foreignKind
}

func (b *builder) fillStruct(p *plan, d *Description) {
	p.kind = d.kind
	for field := range p.typ.Fields() {
		m := b.member(field, d)
		isRaw := d.kind == unionKind && !slices.Contains(d.variants, field.Name)
		if m.role == rest || isRaw {
			p.rest = m
		} else {
			p.members = append(p.members, m)
		}
	}
	switch d.kind {
	case objectKind:
		p.members = append(p.members, d.constants...)
		slices.SortFunc(p.members, func(a, b *member) int { return cmp.Compare(a.name, b.name) })
		p.buildIndex(p.members)
	case unionKind:
		slices.SortFunc(p.members, func(a, b *member) int {
			return cmp.Compare(slices.Index(d.variants, a.name), slices.Index(d.variants, b.name))
		})
	}
}

func (b *builder) member(field reflect.StructField, d *Description) *member {
	at := d.at(field.Name)
	tag := field.Tag.Get("json")
	name, options, _ := strings.Cut(tag, ",")
	m := &member{
		name: cmp.Or(name, field.Name), role: at.role, literal: at.defaultValue,
		field: field.Index[0], plan: b.place(field.Type, field.Name, d),
		tag: at.tag, tagValue: at.tagValue, tagImplied: at.tagImplied,
	}
	if at.name != nil {
		m.name = *at.name
	}
	if tag == "-" {
		m.role = rest
	} else if options == "omitzero" {
		m.role = optional
	}
	return m
}

// writesNull reports whether a null that p reads is written back as null.
func (p *plan) writesNull() bool {
	return p.kind == pointerKind || p.kind == anyKind || p.kind == nullableKind || p.kind == orNullKind
}

func (p *plan) isPlainString() bool { return p.kind == stringKind && !p.enum }
