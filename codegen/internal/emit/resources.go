package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// A feature is prompts or resource templates, whose methods have one shape.
type feature struct {
	client string
	// opening is the format of a comment's first sentence, given the Go name and the server's.
	opening string
	// These are the runtime's names: the function, its result, and the field of a CompleteRequest.
	function, result, requestField string
}

var (
	templateFeature = feature{
		client: "ResourceClient", opening: "%s reads a resource by the template %s.",
		function: "ReadTemplate", result: "ResourceResult", requestField: "Template",
	}
	promptFeature = feature{
		client: "PromptClient", opening: "%s gets the %s prompt.",
		function: "CallPrompt", result: "PromptResult", requestField: "Prompt",
	}
)

func resourceUnit(m *model.Method) unit {
	if m.Params != nil {
		return templateFeature.unit(m)
	}
	return apiUnit(methodLines+docLines(m.Doc), func() jen.Code {
		opening := fmt.Sprintf("%s reads the resource %s.", m.Name, quote(m.ID))
		return doc(paragraphs(opening, m.Doc)...).
			Add(templateFeature.method(m.Name)).Params(contextParam(), optionsParam()).
			Add(returns(rt("ResourceResult"))).
			Block(jen.Return(passCaller().Dot("ReadResource").Call(passContext(), text(m.ID), passOptions())))
	})
}

func (f feature) method(name string) *jen.Statement {
	return jen.Func().Params(jen.Id("c").Id(f.client)).Id(name)
}

func (f feature) link(m *model.Method) string { return "[" + f.client + "." + m.Name + "]" }

// unit returns the method of a prompt or template, with its parameters and completions.
func (f feature) unit(m *model.Method) unit {
	u := typeUnit(m.Params, m.Params.Name+" holds the arguments of "+f.link(m)+".", true)
	u.add(apiUnit(methodLines+docLines(m.Doc), func() jen.Code {
		call := typed(f.function).Call(passContext(), passCaller(), text(m.ID), jen.Id("params"), passOptions())
		return doc(paragraphs(fmt.Sprintf(f.opening, m.Name, quote(m.ID)), m.Doc)...).
			Add(f.method(m.Name)).Params(contextParam(), paramsParam(m), optionsParam()).Add(returns(rt(f.result))).
			Block(jen.Return(call))
	}))
	for i, argument := range m.Params.Fields {
		u.add(apiUnit(methodLines, func() jen.Code { return f.completer(m, m.Completers[i], argument) }))
	}
	return u
}

func (f feature) completer(m *model.Method, name string, argument *model.Field) jen.Code {
	request := rt("CompleteRequest").Values(
		keyed(f.requestField, text(m.ID)), keyed("Argument", text(argument.Key)), keyed("Value", jen.Id("prefix")))
	call := typed("CompleteArgument").Call(passContext(), passCaller(), jen.Id("req"), jen.Id("params"), passOptions())
	comment := fmt.Sprintf("%s suggests values of %s for %s, given what has been typed of it and the other "+
		"arguments so far.", name, argument.Name, f.link(m))
	return doc(comment).Add(f.method(name)).
		Params(contextParam(), jen.Id("prefix").String(), paramsParam(m), optionsParam()).
		Add(returns(rt("Completion"))).
		Block(jen.Id("req").Op(":=").Add(request), jen.Return(call))
}
