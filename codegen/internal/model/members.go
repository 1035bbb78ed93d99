package model

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// fillStruct gives a struct its fields: those that are always there, then the optional ones.
func (b *builder) fillStruct(d *Decl, f *schema.Form, at place) {
	always := b.alwaysSeen(f)
	var optional []*Field
	for _, m := range f.Members {
		if literal, ok := m.Schema.Shape().Const(); ok && m.Required {
			d.Consts = append(d.Consts, Const{m.Name, literal})
			continue
		}
		if m.Undescribed && m.Required && len(f.Nodes) == 1 && f.Extra == nil {
			b.problems = append(b.problems, schema.Problem{
				Pointer: f.Nodes[0].Pointer + "/required",
				Message: strconv.Quote(m.Name) + " is required but not described",
			})
		}
		field := b.member(m, f, always[m.Name], at)
		if field.Presence == Required || field.Presence == Expected {
			d.Fields = append(d.Fields, field)
		} else {
			optional = append(optional, field)
		}
	}
	d.Fields = append(d.Fields, optional...)
	if f.Extra != nil {
		at.path += ".*"
		d.Extra = extraField(b.contents(f, at))
	}
}

// alwaysSeen returns the members of a learned object that every sample had.
func (b *builder) alwaysSeen(f *schema.Form) map[any]bool {
	if !b.learned {
		return nil
	}
	value, _ := keyword(f.Nodes, "x-always")
	names, _ := value.([]any)
	always := map[any]bool{}
	for _, name := range names {
		if _, isText := name.(string); isText {
			always[name] = true
		}
	}
	return always
}

// allowExtra gives a struct a free-form Extra, if it has none.
func (d *Decl) allowExtra() {
	if d.Kind == Struct && d.Extra == nil {
		d.Extra = extraField(&Type{Kind: Map, Elem: &Type{}})
	}
}

func extraField(t *Type) *Field {
	return &Field{Labels: []string{"Extra"}, Type: t, Doc: Doc{Text: "The members that have no field of their own."}}
}

func (b *builder) member(m schema.Member, object *schema.Form, always bool, at place) *Field {
	at.path += "." + m.Name
	f := &Field{Key: m.Name, Labels: []string{m.Name}, Rename: b.choices.FieldName(at.path)}
	nodes := m.Schema.Nodes()
	f.Type = b.memberType(m, object, at)
	if value, ok := keyword(nodes, "default"); ok {
		f.Default = schema.Literal(value)
		// Many libraries write "default": null to mean that there is none.
		if value != nil && !m.Schema.Shape().AllowsKindOf(value) {
			b.problems = append(b.problems, schema.Problem{
				Pointer: m.Schema.Pointer(),
				Message: fmt.Sprintf("its default, %.40s, is not of its type", f.Default),
				Instead: "going by the type",
			})
		}
	}
	switch {
	case m.Required:
		f.Presence = Required
	case always && !f.Type.Nullable:
		f.Presence = Expected
	case b.input && nullHasMeaning(f, nodes):
		f.Presence, f.Type.Nullable = ThreeState, false
	default:
		f.Presence, f.Type.Nullable = Optional, false
	}
	b.annotate(f, nodes)
	return f
}

func (b *builder) memberType(m schema.Member, object *schema.Form, at place) *Type {
	if bound, ok := b.choices.MemberType(at.path); ok {
		t := bound.model()
		t.Nullable = t.Nullable || m.Schema.Shape().Nullable
		return t
	}
	t := b.typeOf(m.Schema, at)
	// A learned "number" comes from samples, which tell more than a name does.
	if leaf := t.Leaf(); leaf.Kind == Float && !b.learned && isWhole(m, object) {
		leaf.Kind = Int
	}
	return t
}

// nullHasMeaning reports whether sending null for an optional argument may differ from leaving it out.
func nullHasMeaning(f *Field, nodes []*schema.Node) bool {
	if !f.Type.Nullable || f.Default == "null" {
		return false
	}
	// Go servers write every slice as ["null", "array"], and read null as absent.
	value, _ := keyword(nodes, "type")
	types, _ := value.([]any)
	isGoSlice := f.Type.Kind == Slice && slices.Contains(types, "null")
	return !isGoSlice
}
