package codegen

import (
	"cmp"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// summarise says what was generated.
func (out *Output) summarise(pkg *model.Package) {
	out.Tools = each(pkg.Tools, summariseTool)
	out.Methods = listMethods(pkg)
}

func summariseTool(t *model.Tool) Tool {
	tool := Tool{Name: t.ID, Method: t.Name, Params: t.Params.Name, Result: t.ResultName, Learned: t.OutputLearned}
	if t.Output != nil {
		tool.Output, tool.Typed = t.OutputName, !t.OutputVague
	}
	for _, op := range t.Operations {
		tool.Operations = append(tool.Operations, summariseTool(op))
	}
	return tool
}

func listMethods(pkg *model.Package) []Method {
	var methods []Method
	for _, t := range pkg.Callables() {
		tool := cmp.Or(t.Of, t)
		methods = append(methods, Method{Kind: "tool", Name: tool.ID, Operation: t.Value, Go: "Client." + t.Name})
	}
	for _, m := range pkg.Resources {
		kind := "resource"
		if m.Params != nil {
			kind = "template"
		}
		methods = append(methods, Method{Kind: kind, Name: m.ID, Go: "ResourceClient." + m.Name})
	}
	for _, m := range pkg.Prompts {
		methods = append(methods, Method{Kind: "prompt", Name: m.ID, Go: "PromptClient." + m.Name})
	}
	return methods
}
