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
	isUnprintable := func(r rune) bool { return !strconv.IsPrint(r) }
	canBeRaw := strconv.CanBackquote(s) && !strings.ContainsFunc(s, isUnprintable)
	if canBeRaw && strings.ContainsAny(s, `"\`) {
		return jen.Op("`" + s + "`") // jennifer has no node for a raw string
	}
	return jen.Lit(s)
}

// multiline is a call's arguments, one a line.
func multiline(args ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: len(args) > 1}, args...)
}

// scalars holds the Go type of each simple kind.
var scalars = map[model.Kind]func() *jen.Statement{
	model.Any:      jen.Any,
	model.Null:     func() *jen.Statement { return jen.Struct() },
	model.Bytes:    func() *jen.Statement { return jen.Index().Byte() },
	model.String:   jen.String,
	model.Bool:     jen.Bool,
	model.Int:      jen.Int64,
	model.Uint:     jen.Uint64,
	model.Float:    jen.Float64,
	model.DateTime: func() *jen.Statement { return rt("DateTime") },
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
	case model.Bound:
		if t.Go.ImportPath == "" {
			return jen.Id(t.Go.Name)
		}
		return jen.Qual(t.Go.ImportPath, t.Go.Name)
	default:
		return scalars[t.Kind]()
	}
}

// held returns the type of a field's variable, unless it is three-state.
func held(f *model.Field) *model.Type {
	t := *f.Type
	if f.Presence == model.Optional && !t.Nilable() {
		t.Nullable = true
	}
	return &t
}

func fieldType(f *model.Field) *jen.Statement {
	if f.Presence == model.ThreeState {
		return rt("Nullable").Index(goType(f.Type))
	}
	return goType(held(f))
}

// slot is the codec.Slot of the variable of type t that target points to.
func slot(t *model.Type, target jen.Code) *jen.Statement {
	s := codec("SlotOf").Call(target)
	if statements := describeType(t, ""); statements != nil {
		s.Dot("With").Call(jen.Func().Params(descriptionParam(statements)).Block(statements...))
	}
	return s
}

// oneLine is a function body that gofmt keeps beside its signature, if it fits.
func oneLine(statement jen.Code) *jen.Statement { return jen.Values(statement) }
