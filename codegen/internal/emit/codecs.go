package emit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// codecs returns the methods that turn a type into JSON and back.
func codecs(d *model.Decl, isParams bool) []jen.Code {
	if d.Same != nil {
		return nil
	}
	byValue, byPointer := jen.Id("v "+d.Name), jen.Id("v *"+d.Name)
	methods := []jen.Code{jen.Func().Params(byPointer).Id("code").Params(coderParam()).Block(codeBody(d)...)}
	if d.Kind == model.Defined {
		methods = append(methods, jen.Func().Params(byPointer).Id("slot").Params().Add(codec("Slot")).Block(jen.Return(slot(d.Underlying, jen.Id("v")))))
	}
	if d.Kind == model.Enum && d.Underlying.Kind == model.String {
		return methods // encoding/json does the same by itself
	}
	methods = append(methods,
		jen.Comment("// MarshalJSON implements json.Marshaler.").Line().
			Func().Params(byValue).Id("MarshalJSON() ([]byte, error)").Add(oneLine(jen.Return(codec("Encode").Id("(v.code)")))),
		jen.Comment("// UnmarshalJSON implements json.Unmarshaler.").Line().
			Func().Params(byPointer).Id("UnmarshalJSON(data []byte) error").Add(oneLine(jen.Return(codec("Decode").Id("(data, v.code)")))),
	)
	if isParams {
		methods = append(methods, jen.Comment("// EncodeJSON implements [codec.Encoder].").Line().
			Func().Params(byValue).Id("EncodeJSON").Params(coderParam()).Add(oneLine(jen.Id("v.code(c)"))))
	}
	return methods
}

func codeBody(d *model.Decl) []jen.Code {
	switch d.Kind {
	case model.Struct:
		return []jen.Code{jen.Id("c.Object").Add(multiline(members(d)...))}
	case model.Tuple:
		return []jen.Code{jen.Id("c.Tuple").Add(multiline(positions(d)...))}
	case model.Union:
		return []jen.Code{jen.Id("c.Union").Add(multiline(variants(d)...))}
	case model.Enum:
		return []jen.Code{
			coder(d.Underlying).Call(jen.Parens(jen.Op("*").Add(goType(d.Underlying))).Id("(v)"), jen.Id("c")),
			jen.Id("c.Enum(v)"),
		}
	default:
		return []jen.Code{jen.Id("c.Value(v.slot())")}
	}
}

// members lists an object's members in the order of their names, as the codec requires.
func members(d *model.Decl) []jen.Code {
	type member struct {
		key  string
		code jen.Code
	}
	var sorted []member
	for _, c := range d.Consts {
		sorted = append(sorted, member{c.Key, codec("Const").Call(text(c.Key), text(c.Literal))})
	}
	for _, f := range d.Fields {
		sorted = append(sorted, member{f.Key, fieldMember(f.Key, f)})
	}
	slices.SortFunc(sorted, func(a, b member) int { return cmp.Compare(a.key, b.key) })
	list := make([]jen.Code, len(sorted))
	for i, m := range sorted {
		list[i] = m.code
	}
	if d.Extra != nil {
		list = append(list, codec("Extra").Call(fieldSlot(d.Extra)))
	}
	return list
}

func fieldMember(name string, f *model.Field) jen.Code {
	switch {
	case f.Presence != model.Required:
		return codec("Optional").Call(text(name), fieldSlot(f))
	case f.Default != "":
		return codec("Defaulted").Call(text(name), fieldSlot(f), text(f.Default))
	}
	return codec("Required").Call(text(name), fieldSlot(f))
}

func positions(d *model.Decl) []jen.Code {
	var list []jen.Code
	for _, f := range d.Fields {
		list = append(list, fieldMember(f.Name, f))
	}
	if d.Extra != nil {
		list = append(list, codec("Rest").Call(jen.Id("&v."+d.Extra.Name), coder(d.Extra.Type.Elem)))
	}
	return list
}

// variants lists maps last: of two variants that fit, the codec takes the first, and a map fits almost anything.
func variants(d *model.Decl) []jen.Code {
	list := []jen.Code{jen.List(text(d.Name), jen.Id("&v.Raw"))}
	isMap := func(f *model.Field) bool { return f.Type.Kind == model.Map }
	isOther := func(f *model.Field) bool { return !isMap(f) }
	for _, f := range append(slices.DeleteFunc(slices.Clone(d.Fields), isMap), slices.DeleteFunc(slices.Clone(d.Fields), isOther)...) {
		list = append(list, variant(f))
	}
	return list
}

func variant(f *model.Field) jen.Code {
	function := "Tagged"
	switch {
	case f.Tag.Literal == "":
		return codec("Untagged").Call(text(f.Name), fieldSlot(f))
	case f.TagImplied:
		function = "Implied"
	}
	return codec(function).Call(text(f.Name), fieldSlot(f), text(f.Tag.Key), text(f.Tag.Literal))
}

// toolCodecs returns a tool's definition, and the method that finds the output in its result.
func toolCodecs(t *model.Tool) []jen.Code {
	// In JSON a backtick can only be inside a string, where it may be escaped.
	decls := []jen.Code{jen.Const().Id(definitionName(t)).Op("=").Add(text(strings.ReplaceAll(t.Definition, "`", `\u0060`)))}
	if t.Output == nil {
		return decls
	}
	settings := []jen.Code{jen.Id("Slot:").Add(slot(t.Output, jen.Id("&r.Output")))}
	if t.OutputMember != "" {
		settings = append(settings, jen.Id("Member:").Add(text(t.OutputMember)))
	}
	if t.OutputQuoted {
		settings = append(settings, jen.Id("Quoted: true"))
	}
	if t.OutputText != "" {
		settings = append(settings, jen.Id("TextMember:").Add(text(t.OutputText)))
	}
	if t.OutputUndeclared {
		settings = append(settings, jen.Id("Undeclared: true"))
	}
	return append(decls, jen.Func().Params(jen.Id("r *"+t.ResultName)).Id("output()").Add(codec("Output")).
		Block(jen.Return(codec("Output").Values(settings...))))
}

func definitionName(t *model.Tool) string { return "definitionOf" + t.Name }
