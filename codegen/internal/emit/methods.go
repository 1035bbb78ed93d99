package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

func contextParam() *jen.Statement { return jen.Id("ctx").Qual("context", "Context") }
func optionsParam() *jen.Statement { return jen.Id("opts").Op("...").Add(rt("CallOption")) }

func paramsParam(m *model.Method) *jen.Statement { return jen.Id("params").Id(m.Params.Name) }

func returns(result jen.Code) *jen.Statement { return jen.Params(jen.Op("*").Add(result), jen.Error()) }

// These are the arguments that a method passes on.
func passContext() *jen.Statement { return jen.Id("ctx") }
func passCaller() *jen.Statement  { return jen.Id("c").Dot("caller") }
func passOptions() *jen.Statement { return jen.Id("opts").Op("...") }

// clientMethod starts a method of Client that takes the parameters of t.
func clientMethod(name string, t *model.Tool) *jen.Statement {
	return jen.Func().Params(jen.Id("c").Op("*").Id("Client")).Id(name).
		Params(contextParam(), paramsParam(&t.Method), optionsParam())
}

func link(t *model.Tool) string { return "[Client." + t.Name + "]" }

// toolUnits returns a tool's parameters, result and method as one unit, then a unit for each other
// type, then the units of its operations.
func toolUnits(t *model.Tool) []unit {
	own := typeUnit(t.Params, t.Params.Name+" holds the arguments of "+link(t)+".", true)
	own.add(resultUnit(t))
	own.add(methodUnit(t))
	units := append([]unit{own}, typeUnits(t)...)
	if t.Operations != nil {
		units = append(units, operationParamsUnit(t))
	}
	for _, op := range t.Operations {
		units = append(units, operationUnit(op))
		units = append(units, typeUnits(op)...)
	}
	return units
}

func typeUnits(t *model.Tool) []unit {
	var units []unit
	for _, d := range t.Decls {
		switch {
		case d.Former:
			units = append(units, typeUnit(d, fmt.Sprintf("%s is an earlier name of [%s].", d.Name, d.Same.Name), false))
		case !d.Root:
			units = append(units, typeUnit(d, origin(d, &t.Method), false))
		}
	}
	return units
}

func resultUnit(t *model.Tool) unit {
	u := unit{
		api:   []part{func() []jen.Code { return []jen.Code{resultType(t)} }},
		codec: []part{func() []jen.Code { return toolCodecs(t) }},
	}
	if t.Output == nil {
		return u
	}
	opening := outputOpening(t)
	if d := t.Output.Decl; d != nil && d.Root {
		u.add(typeUnit(d, opening, false))
	} else {
		u.add(apiUnit(0, func() jen.Code { return alias(opening, t.OutputName, goType(t.Output)) }))
	}
	return u
}

func resultOpening(t *model.Tool) string { return t.ResultName + " is the reply to " + link(t) + "." }

func outputOpening(t *model.Tool) string {
	if t.OutputLearned {
		return t.OutputName + " is the result of " + link(t) + ", " + asLearned
	}
	return t.OutputName + " is the structured result of " + link(t) + "."
}

func alias(comment, name string, target jen.Code) jen.Code {
	return doc(comment).Type().Id(name).Op("=").Add(target)
}

func resultType(t *model.Tool) jen.Code {
	fields := []jen.Code{rt("ToolResult")}
	if t.Output != nil {
		output := doc("Output is the tool's structured result.").Id("Output").Id(t.OutputName)
		fields = append(fields, output.Tag(map[string]string{"json": "output"}))
	}
	return doc(resultOpening(t)).Type().Id(t.ResultName).Struct(fields...)
}

// methodUnit returns the method of a tool or operation, and its iterator.
func methodUnit(t *model.Tool) unit {
	u := apiUnit(methodLines+docLines(t.Doc), func() jen.Code {
		opening, call := toolOpening(t), typedCall(t, t.Constant, jen.Id("params"))
		if t.Of != nil {
			opening, call = operationOpening(t), operationCall(t)
		}
		return doc(paragraphs(opening, t.Doc)...).
			Add(clientMethod(t.Name, t)).Add(returns(jen.Id(t.ResultName))).Block(jen.Return(call))
	})
	if t.Pager != nil {
		u.add(apiUnit(0, func() jen.Code { return pager(t) }))
	}
	return u
}

func toolOpening(t *model.Tool) string {
	opening := fmt.Sprintf("%s calls the %s tool.", t.Name, quote(t.ID))
	if t.Operations != nil {
		opening += fmt.Sprintf(" Each value of %s also has a method of its own, such as %s.",
			t.Selector.Name, link(t.Operations[0]))
	}
	return opening
}

func typedCall(t *model.Tool, constant string, params jen.Code) jen.Code {
	empty := jen.New(jen.Id(t.ResultName))
	return typed("Call").Call(
		passContext(), passCaller(), jen.Id(constant), params, empty, outputFunc(t), passOptions())
}

func outputFunc(t *model.Tool) jen.Code {
	if t.Output == nil {
		return jen.Nil()
	}
	return jen.Parens(jen.Op("*").Id(t.ResultName)).Dot("output")
}

// definitions returns the constants that name the tools, and the list of their definitions.
func definitions(tools []*model.Tool) []jen.Code {
	var decls, constants, list []jen.Code
	for _, t := range tools {
		constants = append(constants, jen.Id(t.Constant).Op("=").Add(text(t.ID)))
		list = append(list, jen.Id(definitionName(t)))
	}
	if constants != nil {
		decls = append(decls, doc("The server's names for its tools.").Const().Defs(constants...))
	}
	all := jen.Index().String().Add(oneALine(list...))
	return append(decls, jen.Func().Id("toolDefinitions").Params().Index().String().Block(jen.Return(all)))
}

// oneALine is the body of a composite literal, with each element on its own line.
func oneALine(elements ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, elements...)
}

// keyed is an element of a composite literal.
func keyed(field string, value jen.Code) jen.Code { return jen.Id(field).Op(":").Add(value) }
