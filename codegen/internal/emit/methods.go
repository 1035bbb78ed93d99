package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

func contextParam() *jen.Statement { return jen.Id("ctx").Qual("context", "Context") }
func optionsParam() *jen.Statement { return jen.Id("opts").Op("...").Add(rt("CallOption")) }
func paramsParam(m *model.Method) *jen.Statement {
	return jen.Id("params " + m.Params.Name)
}

func returns(result jen.Code) *jen.Statement { return jen.Params(jen.Op("*").Add(result), jen.Error()) }

// toolUnits returns a tool's parameters, result and method as one unit, then a unit for each other type.
func toolUnits(t *model.Tool) []unit {
	link := "[Client." + t.Name + "]"
	own := typeUnit(t.Params, t.Params.Name+" holds the arguments of "+link+".", true)
	result := []jen.Code{rt("ToolResult")}
	if t.Output != nil {
		result = append(result, doc("Output is the tool's structured result.").Id("Output").Id(t.OutputName).Tag(map[string]string{"json": "output"}))
	}
	own.api = append(own.api, doc(t.ResultName+" is the reply to "+link+".").Type().Id(t.ResultName).Struct(result...))
	if t.Output != nil {
		opening := t.OutputName + " is the structured result of " + link + "."
		if d := t.Output.Decl; d != nil && d.Root {
			own.add(typeUnit(d, opening, false))
		} else {
			own.api = append(own.api, doc(opening).Type().Id(t.OutputName).Op("=").Add(goType(t.Output)))
		}
	}
	empty := jen.New(jen.Id(t.ResultName))
	own.api = append(own.api, doc(paragraphs(fmt.Sprintf("%s calls the %s tool.", t.Name, quote(t.ID)), t.Doc)...).
		Func().Id("(c *Client) "+t.Name).Params(contextParam(), paramsParam(&t.Method), optionsParam()).Add(returns(jen.Id(t.ResultName))).
		Block(jen.Return(typed("Call").Call(jen.Id("ctx, c.caller"), jen.Id(t.Constant), jen.Id("params"), empty, outputFunc(t), jen.Id("opts...")))))
	if t.Pager != nil {
		own.api = append(own.api, pager(t))
	}
	own.codec = append(toolCodecs(t), own.codec...)
	own.lines += methodLines + docLines(t.Doc)
	units := []unit{own}
	for _, d := range t.Decls {
		if !d.Root {
			units = append(units, typeUnit(d, origin(d, &t.Method), false))
		}
	}
	return units
}

func outputFunc(t *model.Tool) jen.Code {
	if t.Output == nil {
		return jen.Nil()
	}
	return jen.Id("(*" + t.ResultName + ").output")
}

func resourceUnit(m *model.Method) unit {
	if m.Params != nil {
		opening := fmt.Sprintf("%s reads a resource by the template %s.", m.Name, quote(m.ID))
		return argumentsUnit(m, "ResourceClient", opening, "ReadTemplate", "ResourceResult", "Template")
	}
	method := doc(paragraphs(fmt.Sprintf("%s reads the resource %s.", m.Name, quote(m.ID)), m.Doc)...).
		Func().Id("(c ResourceClient) "+m.Name).Params(contextParam(), optionsParam()).Add(returns(rt("ResourceResult"))).
		Block(jen.Return(jen.Id("c.caller.ReadResource").Call(jen.Id("ctx"), text(m.ID), jen.Id("opts..."))))
	return unit{api: []jen.Code{method}, lines: methodLines + docLines(m.Doc)}
}

func promptUnit(m *model.Method) unit {
	return argumentsUnit(m, "PromptClient", fmt.Sprintf("%s gets the %s prompt.", m.Name, quote(m.ID)), "CallPrompt", "PromptResult", "Prompt")
}

// argumentsUnit is the method of a prompt or template, with its parameters and
// completions. The last three names are the runtime's.
func argumentsUnit(m *model.Method, client, opening, function, result, requestField string) unit {
	link := "[" + client + "." + m.Name + "]"
	u := typeUnit(m.Params, m.Params.Name+" holds the arguments of "+link+".", true)
	u.api = append(u.api, doc(paragraphs(opening, m.Doc)...).
		Func().Id("(c "+client+") "+m.Name).Params(contextParam(), paramsParam(m), optionsParam()).Add(returns(rt(result))).
		Block(jen.Return(typed(function).Call(jen.Id("ctx, c.caller"), text(m.ID), jen.Id("params, opts...")))))
	for i, f := range m.Params.Fields {
		name := m.Completers[i]
		request := rt("CompleteRequest").Values(jen.Id(requestField+":").Add(text(m.ID)), jen.Id("Argument:").Add(text(f.Key)), jen.Id("Value: prefix"))
		u.api = append(u.api, doc(fmt.Sprintf("%s suggests values of %s for %s, given what has been typed of it and the other arguments so far.", name, f.Name, link)).
			Func().Id("(c "+client+") "+name).Params(contextParam(), jen.Id("prefix string"), paramsParam(m), optionsParam()).Add(returns(rt("Completion"))).
			Block(jen.Id("req :=").Add(request), jen.Return(typed("CompleteArgument").Id("(ctx, c.caller, req, params, opts...)"))))
	}
	u.lines += methodLines*(1+len(m.Completers)) + docLines(m.Doc)
	return u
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
	return append(decls, jen.Func().Id("toolDefinitions() []string").Block(
		jen.Return(jen.Id("[]string").Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, list...))))
}
