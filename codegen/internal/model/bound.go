package model

import (
	"cmp"
	"go/types"
	"reflect"
	"strings"
)

// goTypes holds what Go says of the user's bound types, by their names without a prefix.
// It lets a pager look inside them as it does inside generated types.
type goTypes map[GoType]types.Type

// underlying returns the structure of a bound type, or nil if t is not bound or not known.
func (known goTypes) underlying(t *Type) types.Type {
	if t.Kind != Bound {
		return nil
	}
	if source := cmp.Or(t.source, known[t.Go]); source != nil {
		return source.Underlying()
	}
	if name, ok := types.Universe.Lookup(t.Go.Name).(*types.TypeName); ok && t.Go.ImportPath == "" {
		return name.Type()
	}
	return nil
}

// scalarKind returns String, Bool, Int for any number, or else Any.
func (known goTypes) scalarKind(t *Type) Kind {
	var info types.BasicInfo
	if basic, ok := known.underlying(t).(*types.Basic); ok {
		info = basic.Info()
	}
	switch {
	case t.Kind == String, t.Kind == DateTime, info&types.IsString != 0:
		return String
	case t.Kind == Int, t.Kind == Uint, t.Kind == Float, info&(types.IsInteger|types.IsFloat) != 0:
		return Int
	case t.Kind == Bool, info&types.IsBoolean != 0:
		return Bool
	}
	return Any
}

// element returns the type of a slice's items, or nil if t is no slice or that type has no name.
func (known goTypes) element(t *Type) *Type {
	element := t.Elem
	if slice, ok := known.underlying(t).(*types.Slice); ok {
		element = known.model(slice.Elem())
	} else if t.Kind != Slice {
		return nil
	}
	if leaf := element.Leaf(); leaf.Kind == Bound && leaf.Go.Name == "" {
		return nil
	}
	return element
}

// fields returns the fields of a generated or a bound struct, or nil.
func (known goTypes) fields(t *Type) []*Field {
	if t.declares(Struct) {
		return t.Decl.Fields
	}
	object, ok := known.underlying(t).(*types.Struct)
	if !ok {
		return nil
	}
	var own, promoted []*Field
	for i := range object.NumFields() {
		field := object.Field(i)
		key, _, _ := strings.Cut(reflect.StructTag(object.Tag(i)).Get("json"), ",")
		f := &Field{Key: cmp.Or(key, field.Name()), Name: field.Name(), Type: known.model(field.Type()), anyCase: true}
		switch {
		case field.Embedded() && key == "" && !f.Type.Nullable:
			promoted = append(promoted, known.fields(f.Type)...)
		case field.Exported() && key != "-":
			own = append(own, f)
		}
	}
	return append(own, promoted...)
}

// model returns the model's view of a Go type. One that the client cannot name is Bound with no name.
func (known goTypes) model(source types.Type) *Type {
	t := &Type{Kind: Bound, source: source}
	switch source := types.Unalias(source).(type) {
	case *types.Pointer:
		if inner := known.model(source.Elem()); !inner.Nullable && !inner.Nilable() {
			inner.Nullable = true
			return inner
		}
	case *types.Slice:
		return &Type{Kind: Slice, Elem: known.model(source.Elem())}
	case *types.Map:
		if source.Key() == types.Typ[types.String] {
			return &Type{Kind: Map, Elem: known.model(source.Elem())}
		}
	case *types.Basic:
		return GoType{Name: source.Name()}.model()
	case *types.Interface:
		if source.Empty() {
			return &Type{Kind: Any}
		}
	case *types.Named:
		t.Go = known.nameOf(source)
	}
	return t
}

// nameOf returns how the client writes a named type, or nothing if it cannot.
func (known goTypes) nameOf(named *types.Named) GoType {
	name := named.Obj()
	if named.TypeArgs() != nil || name.Pkg() == nil {
		return GoType{}
	}
	for bound, source := range known {
		sibling, isNamed := source.(interface{ Obj() *types.TypeName })
		if bound.ImportPath == "" && isNamed && sibling.Obj().Pkg() == name.Pkg() {
			return GoType{Name: name.Name()} // it is in the client's own package
		}
	}
	if !name.Exported() {
		return GoType{}
	}
	return GoType{ImportPath: name.Pkg().Path(), Name: name.Name()}
}
