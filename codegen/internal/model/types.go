package model

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// maxDepth bounds nesting that references build without a definition's name to restart from.
const maxDepth = 2 * schema.MaxDepth

func (b *builder) typeOf(s schema.Schema, at place) *Type {
	at.depth++
	if at.depth > maxDepth {
		b.problem(s, "its references nest past the limit of %d levels", maxDepth)
		return &Type{}
	}
	shape := s.Shape()
	at.doc = typeDoc(s.Nodes(), at.described)
	var t *Type
	switch {
	case shape.Open || shape.Never():
		return &Type{}
	case len(shape.Forms) == 0:
		t = &Type{Kind: Null}
	case len(shape.Forms) == 1:
		t = b.formType(shape.Forms[0], cmp.Or(shape.Forms[0].Def, shape.Def), at)
	default:
		t = b.union(shape, at)
	}
	t.Nullable = shape.Nullable
	return t
}

var scalarKinds = map[schema.Kind]Kind{
	schema.String: String, schema.Boolean: Bool, schema.Integer: Int, schema.Number: Float,
}

func (b *builder) formType(f *schema.Form, def string, at place) *Type {
	switch {
	case f.Kind == schema.Object && (f.Members != nil || f.Extra == nil):
		return b.declare(f, Struct, def, at, func(d *Decl, at place) { b.fillStruct(d, f, at) })
	case f.Kind == schema.Array && f.Tuple != nil:
		return b.declare(f, Tuple, def, at, func(d *Decl, at place) { b.fillTuple(d, f, at) })
	case f.Kind == schema.Object || f.Kind == schema.Array:
		return b.container(f, def, at)
	case f.Enum != nil && f.Kind != schema.Boolean:
		return b.declare(f, Enum, def, at, func(d *Decl, _ place) { fillEnum(d, f) })
	case f.Format == schema.DateTime:
		return &Type{Kind: DateTime}
	case f.Format == schema.Base64:
		return &Type{Kind: Bytes}
	case f.Format == schema.Uint64:
		return &Type{Kind: Uint}
	}
	return &Type{Kind: scalarKinds[f.Kind]}
}

// container models a slice or map, which is named only if it contains itself.
func (b *builder) container(f *schema.Form, def string, at place) *Type {
	d, underWay := b.building[f]
	if underWay {
		if d == nil {
			d = b.newDecl(Defined, def, &at)
			b.building[f] = d
		}
		return &Type{Kind: Named, Decl: d}
	}
	b.building[f] = nil
	t := b.contents(f, at)
	d = b.building[f]
	if d == nil {
		delete(b.building, f)
		return t
	}
	d.Underlying = t
	return &Type{Kind: Named, Decl: d}
}

// contents returns the slice of an array's Items, or the map of an object's Extra.
func (b *builder) contents(f *schema.Form, at place) *Type {
	at.described = true
	if f.Kind == schema.Array {
		return &Type{Kind: Slice, Elem: b.typeOf(*f.Items, at)}
	}
	return &Type{Kind: Map, Elem: b.typeOf(*f.Extra, at), Patterns: f.Patterns}
}

func (b *builder) fillTuple(d *Decl, form *schema.Form, at place) {
	for i, s := range form.Tuple {
		key, inner := strconv.Itoa(i), at
		inner.path += "." + key
		f := &Field{Key: key, Type: b.typeOf(s, inner), Rename: b.choices.FieldName(inner.path)}
		if title := text(s.Nodes(), "title"); title != "" {
			f.Labels = []string{title}
		}
		f.Labels = append(f.Labels, "Item"+key)
		// A null position is not an absent one, since later positions may follow.
		if i >= form.MinItems {
			f.Presence = Optional
			if f.Type.Nullable || f.Type.Kind == Any {
				f.Presence, f.Type.Nullable = ThreeState, false
			}
		}
		b.annotate(f, s.Nodes())
		d.Fields = append(d.Fields, f)
	}
	if form.Items != nil {
		at.path += ".*"
		doc := Doc{Text: "The items after those above."}
		d.Extra = &Field{Labels: []string{"Rest"}, Type: b.contents(form, at), Doc: doc}
	}
}

func fillEnum(d *Decl, f *schema.Form) {
	d.Underlying = &Type{Kind: scalarKinds[f.Kind]}
	seen := map[float64]bool{}
	for _, v := range f.Enum {
		// A constant must fit its type, and differ from the others as that type.
		if number := json.Number(v.Literal); f.Kind == schema.Integer {
			if _, err := number.Int64(); err != nil {
				continue
			}
		} else if f.Kind == schema.Number {
			value, err := number.Float64()
			if err != nil || seen[value] || schema.Rounds(v.Literal) {
				continue
			}
			seen[value] = true
		}
		d.Values = append(d.Values, &Value{Value: v.Value, Literal: v.Literal, Doc: Doc{Text: v.Doc}})
	}
	d.Suggested = f.Suggested
	if d.Suggested {
		d.Doc.Notes = append(d.Doc.Notes, "The server accepts other values too.")
	}
}
