package emit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
	"github.com/mcpgen/mcpgen/internal/plaintext"
)

// declaration returns a type with its constants or constructors.
func declaration(d *model.Decl, opening string) []jen.Code {
	parts := paragraphs(opening, d.Doc)
	var decls []jen.Code
	switch {
	case d.Same != nil:
		parts = append(parts, differences(d))
		decls = append(decls, doc(parts...).Type().Id(d.Name).Op("=").Id(d.Same.Name))
	case d.Underlying != nil:
		decls = append(decls, doc(parts...).Type().Id(d.Name).Add(goType(d.Underlying)))
	default:
		decls = append(decls, doc(append(parts, remarks(d))...).Type().Id(d.Name).Struct(fields(d)...))
	}
	if d.Kind == model.Enum {
		decls = append(decls, enum(d)...)
	}
	if d.Kind == model.Union {
		for _, f := range d.Fields {
			decls = append(decls, constructor(d, f))
		}
	}
	return decls
}

const asLearned = "as learned from the server's replies."

// origin says where a type that is not a method's own comes from.
func origin(d *model.Decl, m *model.Method) string {
	var what string
	switch {
	case d.Def != "" && d.Learned:
		what = "a record"
	case d.Def != "":
		what = fmt.Sprintf("the server's %s definition", quote(d.Def))
	case d.Shared:
		what = "a shape that several tools use"
	case d.Parent == nil:
		what = fmt.Sprintf("part of the output of [Client.%s]", m.Name)
	case d.Via == nil:
		what = fmt.Sprintf("an element of [%s]", d.Parent.Name)
	case d.Via.Type.Elem != nil:
		what = fmt.Sprintf("an element of [%s.%s]", d.Parent.Name, d.Via.Name)
	case d.Parent.Kind == model.Union:
		what = fmt.Sprintf("a variant of [%s]", d.Parent.Name)
	default:
		what = fmt.Sprintf("the type of [%s.%s]", d.Parent.Name, d.Via.Name)
	}
	sentence := d.Name + " is " + what + "."
	if d.Learned {
		sentence = d.Name + " is " + what + ", " + asLearned
	}
	if d.Shared {
		sentence += " Each place has an alias of it, which still fits if the server changes that place alone."
	}
	return sentence
}

// quote is a server's name in a comment.
func quote(name string) string { return strconv.Quote(plaintext.Excerpt(name, 200)) }

// remarks says what the fields of a struct do not show.
func remarks(d *model.Decl) string {
	switch {
	case d.Kind == model.Union:
		return "Exactly one of its fields is set."
	case d.Kind == model.Tuple:
		return "In JSON it is an array."
	case slices.ContainsFunc(d.Fields, func(f *model.Field) bool { return f.Presence == model.Expected }):
		return "A field that a reply leaves out is zero."
	case d.Consts == nil:
		return ""
	}
	members := make([]string, len(d.Consts))
	for i, c := range d.Consts {
		members[i] = quote(c.Key) + ": " + plaintext.Excerpt(c.Literal, 200)
	}
	return "Its JSON always has " + strings.Join(members, ", ") + "."
}

// differences lists what an alias's place says of its fields where the shared type says otherwise.
func differences(d *model.Decl) string {
	shared := map[string]string{}
	summary := func(f *model.Field) string { return plaintext.Line(f.Doc.Text + " " + strings.Join(f.Doc.Notes, " ")) }
	for _, f := range d.Same.Fields {
		shared[f.Name] = summary(f)
	}
	var list strings.Builder
	for _, f := range d.Fields {
		if own := summary(f); own != "" && own != shared[f.Name] {
			list.WriteString("\n- " + f.Name + ": " + own)
		}
	}
	if list.Len() == 0 {
		return ""
	}
	return "Here its fields mean:" + list.String()
}

func fields(d *model.Decl) []jen.Code {
	var list []jen.Code
	for _, f := range d.AllFields() {
		about, tag := f.Doc, ""
		switch {
		case d.Kind != model.Struct:
		case f == d.Extra:
			tag = "-"
		case !fitsTag(f.Key):
			about.Notes = append([]string{"In JSON it is " + strconv.Quote(f.Key) + "."}, about.Notes...)
		case f.Presence != model.Required && f.Presence != model.Expected:
			tag = f.Key + ",omitzero"
		case f.Key == "-":
			tag = "-,"
		default:
			tag = f.Key
		}
		field := memberDoc(about).Id(f.Name).Add(fieldType(f))
		if tag != "" {
			field.Tag(map[string]string{"json": tag})
		}
		list = append(list, field)
	}
	if d.Kind == model.Union && !d.Closed {
		list = append(list, doc("Raw holds a value that fits no variant.").Id("Raw").Qual(jsonPath, "RawMessage"))
	}
	return list
}

// fitsTag reports whether encoding/json can read name from a struct tag.
func fitsTag(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}

func enum(d *model.Decl) []jen.Code {
	var decls, constants, names []jen.Code
	width := 0
	for _, v := range d.Values {
		width += len(v.Name) + len(", ")
	}
	for i, v := range d.Values {
		literal := jen.Op(v.Literal) // a number, with the digits that the schema gave it
		if s, ok := v.Value.(string); ok {
			literal = text(s)
		}
		constants = append(constants, memberDoc(v.Doc).Id(v.Name).Id(d.Name).Op("=").Add(literal))
		if name := jen.Id(v.Name); i > 0 && width > commentWidth {
			names = append(names, jen.Line().Add(name))
		} else {
			names = append(names, name)
		}
	}
	var body []jen.Code
	if constants != nil {
		decls = append(decls, doc("The values of ["+d.Name+"].").Const().Defs(constants...))
		body = append(body, jen.Switch(jen.Id("v")).Block(jen.Case(names...).Block(jen.Return(jen.True()))))
	}
	if d.Same == nil {
		decls = append(decls, doc("Known reports whether the server's schema listed v.").
			Func().Params(jen.Id("v").Id(d.Name)).Id("Known").Params().Bool().
			Block(append(body, jen.Return(jen.False()))...))
	}
	return decls
}

func constructor(d *model.Decl, f *model.Field) jen.Code {
	var body []jen.Code
	value := jen.Op("&").Id("v")
	if f.Type.Nilable() {
		value = jen.Id("v")
		empty := jen.Id("v").Op("=").Add(goType(f.Type)).Values()
		body = append(body, jen.If(jen.Id("v").Op("==").Nil()).Block(empty))
	}
	body = append(body, jen.Return(jen.Id(d.Name).Values(keyed(f.Name, value))))
	return doc(fmt.Sprintf("%s returns the %s variant of [%s].", f.Constructor, f.Name, d.Name)).
		Func().Id(f.Constructor).Params(jen.Id("v").Add(goType(f.Type))).Id(d.Name).Block(body...)
}
