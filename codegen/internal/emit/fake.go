package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// fake returns the Fake type and the method that makes a client of it.
func fake(pkg *model.Package) []jen.Code {
	var fields, groups, stubs []jen.Code
	for _, t := range pkg.Callables() {
		fields = append(fields, fakeField(&t.Method, jen.Id(t.ResultName)))
	}
	for _, t := range pkg.Tools {
		stubs = append(stubs, toolStub(t))
	}
	comment := []string{
		"A Fake stands in for the server in tests. " +
			"Set the functions that a test needs; calling any other fails and names it.",
		"A function may return a result with Output set, or use [FakeText], [FakeJSON] or [FakeError].",
	}
	if len(fields) > len(pkg.Tools) {
		comment = append(comment, "An operation whose function is not set is answered by the function of its tool.")
	}

	var resources, prompts []jen.Code
	for _, m := range pkg.Resources {
		resources = append(resources, fakeField(m, rt("ResourceResult")))
		if m.Params == nil {
			stubs = append(stubs, groupStub("ResourceStub", "Resources", m))
		} else {
			stubs = append(stubs, groupStub("TemplateStub", "Resources", m))
		}
	}
	for _, m := range pkg.Prompts {
		prompts = append(prompts, fakeField(m, rt("PromptResult")))
		stubs = append(stubs, groupStub("PromptStub", "Prompts", m))
	}
	if resources != nil {
		fields = append(fields, jen.Line().Id("Resources").Id("FakeResources"))
		groups = append(groups,
			doc("FakeResources holds the resources of a [Fake].").Type().Id("FakeResources").Struct(resources...))
	}
	if prompts != nil {
		fields = append(fields, jen.Line().Id("Prompts").Id("FakePrompts"))
		groups = append(groups,
			doc("FakePrompts holds the prompts of a [Fake].").Type().Id("FakePrompts").Struct(prompts...))
	}

	const about = "Client returns a client that calls f. " +
		"Arguments and results pass through JSON, as with a real server."
	client := doc(about).
		Func().Params(jen.Id("f").Op("*").Id("Fake")).Id("Client").Params().Op("*").Id("Client").
		Block(jen.Return(jen.Id("New").Call(typed("NewFake").Add(multiline(stubs...)))))
	decls := append([]jen.Code{doc(comment...).Type().Id("Fake").Struct(fields...)}, groups...)
	return append(decls, client)
}

func toolStub(t *model.Tool) jen.Code {
	stub := func(own *model.Tool) *jen.Statement {
		function := jen.Op("&").Id("f").Dot(own.Name)
		return typed("ToolStub").Call(jen.Id(t.Constant), text(own.Name), function, outputFunc(own))
	}
	if t.Operations == nil {
		return stub(t)
	}
	var operations []jen.Code
	for _, op := range t.Operations {
		operations = append(operations, text(op.Value).Op(":").Add(stub(op)))
	}
	byValue := jen.Map(jen.String()).Add(typed("Stub")).Add(oneALine(operations...))
	return stub(t).Dot("WithOperations").Call(text(t.Selector.Key), byValue)
}

func groupStub(function, group string, m *model.Method) jen.Code {
	return typed(function).Call(text(m.ID), text(group+"."+m.Name), jen.Op("&").Id("f").Dot(group).Dot(m.Name))
}

func fakeField(m *model.Method, result jen.Code) jen.Code {
	params := []jen.Code{contextParam()}
	if m.Params != nil {
		params = append(params, paramsParam(m))
	}
	return jen.Id(m.Name).Func().Params(params...).Add(returns(result))
}
