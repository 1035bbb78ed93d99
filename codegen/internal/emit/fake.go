package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// fake returns the Fake type and the method that makes a client of it.
func fake(pkg *model.Package) []jen.Code {
	var tools, resources, prompts, stubs []jen.Code
	for _, t := range pkg.Tools {
		tools = append(tools, fakeField(&t.Method, jen.Id(t.ResultName)))
		stubs = append(stubs, typed("ToolStub").Call(jen.Id(t.Constant), text(t.Name), jen.Id("&f."+t.Name), outputFunc(t)))
	}
	stub := func(function, group string, m *model.Method) jen.Code {
		return typed(function).Call(text(m.ID), text(group+m.Name), jen.Id("&f."+group+m.Name))
	}
	for _, m := range pkg.Resources {
		resources = append(resources, fakeField(m, rt("ResourceResult")))
		if m.Params == nil {
			stubs = append(stubs, stub("ResourceStub", "Resources.", m))
		} else {
			stubs = append(stubs, stub("TemplateStub", "Resources.", m))
		}
	}
	for _, m := range pkg.Prompts {
		prompts = append(prompts, fakeField(m, rt("PromptResult")))
		stubs = append(stubs, stub("PromptStub", "Prompts.", m))
	}
	tools = append(tools, jen.Line().Id("Resources FakeResources"), jen.Id("Prompts FakePrompts"))
	return []jen.Code{
		doc("A Fake stands in for the server in tests. Set the functions that a test needs; calling any other fails and names it.",
			"A function may return a result with Output set, or use [FakeText], [FakeJSON] or [FakeError].").
			Type().Id("Fake").Struct(tools...),
		doc("FakeResources holds the resources of a [Fake].").Type().Id("FakeResources").Struct(resources...),
		doc("FakePrompts holds the prompts of a [Fake].").Type().Id("FakePrompts").Struct(prompts...),
		doc("Client returns a client that calls f. Arguments and results pass through JSON, as with a real server.").
			Func().Id("(f *Fake) Client() *Client").Block(jen.Return(jen.Id("New").Call(typed("NewFake").Add(multiline(stubs...))))),
	}
}

func fakeField(m *model.Method, result jen.Code) jen.Code {
	params := []jen.Code{contextParam()}
	if m.Params != nil {
		params = append(params, paramsParam(m))
	}
	return jen.Id(m.Name).Func().Params(params...).Add(returns(result))
}
