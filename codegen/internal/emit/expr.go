package emit

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

const (
	runtimePath = "github.com/mcpgen/mcpgen/runtime"
	codecPath   = runtimePath + "/codec"
	typedPath   = runtimePath + "/typed"
	jsonPath    = "encoding/json"
)

func rt(name string) *jen.Statement    { return jen.Qual(runtimePath, name) }
func typed(name string) *jen.Statement { return jen.Qual(typedPath, name) }
func codec(name string) *jen.Statement { return jen.Qual(codecPath, name) }

// text is a string literal, raw if that spares it escapes.
func text(s string) *jen.Statement {
	if strings.ContainsAny(s, `"\`) && strconv.CanBackquote(s) && !strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return jen.Id("`" + s + "`")
	}
	return jen.Id(strconv.Quote(s))
}

// multiline is a call's arguments, one a line.
func multiline(args ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: len(args) > 1}, args...)
}

// scalars holds the Go type and the codec function of each simple kind.
var scalars = map[model.Kind]struct{ goType, code string }{
	model.Any: {"any", "Any"}, model.Null: {"struct{}", "Null"}, model.Bytes: {"[]byte", "Base64"},
	model.String: {"string", "String"}, model.Bool: {"bool", "Bool"}, model.Int: {"int64", "Int"}, model.Float: {"float64", "Float"},
	model.DateTime: {"", "Time"},
}

func isPointer(t *model.Type) bool { return t.Nullable && !t.Nilable() }

func goType(t *model.Type) *jen.Statement {
	if isPointer(t) {
		return jen.Op("*").Add(baseType(t))
	}
	return baseType(t)
}

// baseType is t without the pointer that makes it nullable.
func baseType(t *model.Type) *jen.Statement {
	switch t.Kind {
	case model.Slice:
		return jen.Index().Add(goType(t.Elem))
	case model.Map:
		return jen.Map(jen.String()).Add(goType(t.Elem))
	case model.Named:
		return jen.Id(t.Decl.Name)
	case model.DateTime:
		return rt("DateTime")
	case model.Bound:
		if t.Go.ImportPath == "" {
			return jen.Id(t.Go.Name)
		}
		return jen.Qual(t.Go.ImportPath, t.Go.Name)
	default:
		return jen.Id(scalars[t.Kind].goType)
	}
}

// held returns the type of a field's variable, unless it is three-state.
func held(f *model.Field) *model.Type {
	t := *f.Type
	t.Nullable = t.Nullable || f.Presence == model.Optional && !t.Nilable()
	return &t
}

func fieldType(f *model.Field) *jen.Statement {
	if f.Presence == model.ThreeState {
		return rt("Nullable").Index(goType(f.Type))
	}
	return goType(held(f))
}

// fieldSlot is the codec.Slot of a field of v.
func fieldSlot(f *model.Field) *jen.Statement {
	target := jen.Id("&v." + f.Name)
	if f.Presence == model.ThreeState {
		return codec("ThreeState").Call(target, coder(f.Type))
	}
	return slot(held(f), target)
}

// slot is the codec.Slot of the variable of type t that target points to.
func slot(t *model.Type, target jen.Code) *jen.Statement {
	var s *jen.Statement
	switch {
	case isPointer(t):
		base := *t
		base.Nullable = false
		return codec("Pointer").Call(target, coder(&base))
	case t.Kind == model.Any:
		return codec("Free").Call(target)
	case t.Kind == model.Bytes:
		s = codec("Bytes").Call(target)
	case t.Kind == model.Slice:
		s = codec("Slice").Call(target, coder(t.Elem))
	case t.Kind == model.Map:
		s = codec("Map").Call(target, entryCoder(t))
	case t.Nilable():
		s = jen.Parens(target).Dot("slot").Call()
	default:
		return codec("Value").Call(target, coder(t))
	}
	if t.Nullable {
		return codec("OrNull").Call(s)
	}
	return s
}

// coder is the function that codes a value of type t.
func coder(t *model.Type) *jen.Statement {
	switch {
	case t.Kind == model.Any:
		return codec("Any")
	case t.Nullable || t.Elem != nil:
		return coderLiteral(t, jen.Id("c").Dot("Value").Call(slot(t, jen.Id("v"))))
	case t.Kind == model.Named:
		return jen.Id("(*" + t.Decl.Name + ").code")
	case t.Kind == model.Bound:
		return codec("JSON").Index(baseType(t))
	}
	return codec(scalars[t.Kind].code)
}

func entryCoder(m *model.Type) *jen.Statement {
	if m.Patterns == nil || m.Elem.Kind == model.Any {
		return coder(m.Elem)
	}
	args := []jen.Code{slot(m.Elem, jen.Id("v"))}
	for _, pattern := range m.Patterns {
		args = append(args, text(pattern))
	}
	return coderLiteral(m.Elem, jen.Id("c").Dot("Patterned").Call(args...))
}

func coderLiteral(t *model.Type, body jen.Code) *jen.Statement {
	return jen.Func().Params(jen.Id("v").Op("*").Add(goType(t)), coderParam()).Add(oneLine(body))
}

func coderParam() *jen.Statement { return jen.Id("c").Op("*").Add(codec("Coder")) }

// oneLine is a function body that gofmt keeps beside its signature, if it fits.
func oneLine(statement jen.Code) *jen.Statement { return jen.Values(statement) }
