package emit

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// codecs returns the methods that turn a type into JSON and back. The codec reads the type's fields
// and tags itself, so these stay small however large the type is, and compile quickly.
func codecs(d *model.Decl, isParams bool) []jen.Code {
	if d.Same != nil {
		return nil
	}
	statements := description(d)
	if isParams {
		statements = append([]jen.Code{say("Arguments")}, statements...)
	}
	describe := jen.Func().Params(jen.Op("*").Id(d.Name)).Id("describe").Params(descriptionParam(statements))
	if len(statements) == 1 {
		describe.Add(oneLine(statements[0]))
	} else {
		describe.Block(statements...)
	}
	if d.Kind == model.Enum && d.Underlying.Kind == model.String {
		return []jen.Code{jen.Line().Add(describe)} // encoding/json does the same by itself
	}
	// These have no comments, which would only lengthen the package's documentation.
	marshal := jen.Func().Params(jen.Id("v").Id(d.Name)).Id("MarshalJSON").Params().
		Params(jen.Index().Byte(), jen.Error()).
		Add(oneLine(jen.Return(codec("Encode").Call(jen.Op("&").Id("v")))))
	unmarshal := jen.Func().Params(jen.Id("v").Op("*").Id(d.Name)).Id("UnmarshalJSON").
		Params(jen.Id("data").Index().Byte()).Error().
		Add(oneLine(jen.Return(codec("Decode").Call(jen.Id("data"), jen.Id("v")))))
	return []jen.Code{jen.Line().Add(describe), marshal, unmarshal}
}

// descriptionParam is the parameter of a function with the given statements.
func descriptionParam(statements []jen.Code) *jen.Statement {
	if len(statements) == 0 {
		return jen.Op("*").Add(codec("Description"))
	}
	return jen.Id("d").Op("*").Add(codec("Description"))
}

// say calls a method of the codec.Description d.
func say(method string, args ...string) *jen.Statement {
	literals := make([]jen.Code, len(args))
	for i, arg := range args {
		literals[i] = text(arg)
	}
	return jen.Id("d").Dot(method).Call(literals...)
}

// description returns the statements that tell the codec what a type's declaration does not.
func description(d *model.Decl) []jen.Code {
	var statements []jen.Code
	switch d.Kind {
	case model.Struct:
		statements = describeObject(d)
	case model.Tuple:
		statements = describeTuple(d)
	case model.Union:
		statements = describeUnion(d)
	case model.Defined:
		statements = describeType(d.Underlying, "")
	case model.Enum:
		if d.Suggested {
			statements = append(statements, say("Suggested"))
		}
	}
	for _, f := range d.AllFields() {
		if f.Presence == model.Required && f.Default != "" {
			statements = append(statements, say("Default", f.Name, f.Default))
		}
		t := *f.Type
		// An optional nil is left out, and an empty Extra adds nothing, so neither is ever written as null.
		if f.Presence == model.Optional || f == d.Extra {
			t.Nullable = false
		}
		statements = append(statements, describeType(&t, f.Name)...)
	}
	return statements
}

func describeObject(d *model.Decl) []jen.Code {
	const namesPerLine = 6
	var statements []jen.Code
	for _, c := range d.Consts {
		statements = append(statements, say("Const", c.Key, c.Literal))
	}
	var expected []string
	for _, f := range d.Fields {
		if f.Presence == model.Expected {
			expected = append(expected, f.Name)
		}
		if fitsTag(f.Key) {
			continue
		}
		statements = append(statements, say("Name", f.Name, f.Key))
		if isOmittedWhenUnset(f) {
			statements = append(statements, say("Optional", f.Name))
		}
	}
	for names := range slices.Chunk(expected, namesPerLine) {
		statements = append(statements, say("Expected", names...))
	}
	return statements
}

func isOmittedWhenUnset(f *model.Field) bool {
	return f.Presence == model.Optional || f.Presence == model.ThreeState
}

func describeTuple(d *model.Decl) []jen.Code {
	statements := []jen.Code{say("Tuple")}
	for _, f := range d.Fields {
		if isOmittedWhenUnset(f) {
			statements = append(statements, say("Optional", f.Name))
		}
	}
	if d.Extra != nil {
		statements = append(statements, say("Rest", d.Extra.Name))
	}
	return statements
}

// describeUnion lists maps last: of two variants that fit, the codec takes the first, and a map fits almost anything.
func describeUnion(d *model.Decl) []jen.Code {
	var others, maps []string
	var tags []jen.Code
	for _, f := range d.Fields {
		if f.Type.Kind == model.Map {
			maps = append(maps, f.Name)
		} else {
			others = append(others, f.Name)
		}
		switch {
		case f.Tag.Literal == "":
		case f.TagImplied:
			tags = append(tags, say("ImpliedTag", f.Name, f.Tag.Key, f.Tag.Literal))
		default:
			tags = append(tags, say("Tag", f.Name, f.Tag.Key, f.Tag.Literal))
		}
	}
	return append([]jen.Code{say("Union", slices.Concat(others, maps)...)}, tags...)
}

// describeType says what the Go type of t does not show, at path and in each slice and map below it.
func describeType(t *model.Type, path string) []jen.Code {
	var statements []jen.Code
	if t.Nullable && t.Nilable() && t.Kind != model.Any {
		statements = append(statements, say("OrNull", path))
	}
	if t.Kind == model.Slice && t.Elem.Go == (model.GoType{Name: "uint8"}) {
		statements = append(statements, say("Numbers", path))
	}
	if t.Patterns != nil && t.Elem.Kind != model.Any {
		statements = append(statements, say("Patterns", append([]string{path}, t.Patterns...)...))
	}
	if t.Elem != nil {
		statements = append(statements, describeType(t.Elem, path+"[]")...)
	}
	return statements
}

// toolCodecs returns a tool's definition, and the method that finds the output in its result.
// An operation has no definition of its own.
func toolCodecs(t *model.Tool) []jen.Code {
	var decls []jen.Code
	if t.Definition != "" {
		// In JSON a backtick can only be inside a string, where it may be escaped.
		definition := strings.ReplaceAll(t.Definition, "`", `\u0060`)
		decls = append(decls, jen.Line().Const().Id(definitionName(t)).Op("=").Add(text(definition)))
	}
	if t.Output == nil {
		return decls
	}
	var settings []jen.Code
	set := func(field string, value jen.Code) { settings = append(settings, jen.Id(field).Op(":").Add(value)) }
	set("Slot", slot(t.Output, jen.Op("&").Id("r").Dot("Output")))
	if t.OutputMember != "" {
		set("Member", text(t.OutputMember))
	}
	if t.OutputQuoted {
		set("Quoted", jen.True())
	}
	if t.OutputText != "" {
		set("TextMember", text(t.OutputText))
	}
	if t.OutputUndeclared {
		set("Undeclared", jen.True())
	}
	output := jen.Line().Func().Params(jen.Id("r").Op("*").Id(t.ResultName)).Id("output").Params().Add(codec("Output")).
		Block(jen.Return(codec("Output").Values(settings...)))
	return append(decls, output)
}

func definitionName(t *model.Tool) string { return "definitionOf" + t.Name }
