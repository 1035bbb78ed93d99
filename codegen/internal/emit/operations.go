package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// operationParamsUnit returns the arguments that a tool's operations share, and the method
// that adds the selector to them. So interceptors see the tool's own parameters, whichever method was called.
func operationParamsUnit(t *model.Tool) unit {
	d := t.OperationParams()
	opening := fmt.Sprintf("%s holds the arguments of the operations of %s: all but %s. "+
		"The server's schema does not say which of them each operation reads.", d.Name, link(t), quote(t.Selector.Key))
	u := typeUnit(d, opening, true)
	u.codec = append(u.codec, func() []jen.Code {
		fields := []jen.Code{keyed(t.Selector.Name, fieldValue(t.Selector, jen.Id("selector")))}
		for _, f := range d.AllFields() {
			fields = append(fields, keyed(f.Name, jen.Id("v").Dot(f.Name)))
		}
		return []jen.Code{
			jen.Func().Params(jen.Id("v").Id(d.Name)).Id("with").
				Params(jen.Id("selector").Add(baseType(t.Selector.Type))).Id(t.Params.Name).
				Block(jen.Return(jen.Id(t.Params.Name).Add(oneALine(fields...)))),
		}
	})
	return u
}

// fieldValue returns a variable in the form in which a field holds it.
func fieldValue(f *model.Field, variable jen.Code) jen.Code {
	switch {
	case f.Presence == model.ThreeState:
		return rt("Some").Call(variable)
	case isPointer(held(f)):
		return jen.Op("&").Add(variable)
	}
	return variable
}

func operationUnit(op *model.Tool) unit {
	const aliasLines = 3
	u := apiUnit(aliasLines, func() jen.Code {
		comment := op.Params.Name + " holds the arguments of " + link(op) + "."
		return alias(comment, op.Params.Name, jen.Id(op.Of.OperationParamsName))
	})
	if op.SharesResult {
		u.add(apiUnit(0, func() jen.Code { return alias(resultOpening(op), op.ResultName, jen.Id(op.Of.ResultName)) }))
	} else {
		u.add(resultUnit(op))
	}
	if op.SharesResult && op.Output != nil {
		u.add(apiUnit(0, func() jen.Code { return alias(outputOpening(op), op.OutputName, jen.Id(op.Of.OutputName)) }))
	}
	u.add(methodUnit(op))
	return u
}

func operationOpening(op *model.Tool) string {
	return fmt.Sprintf("%s calls %s with %s set to %s.", op.Name, link(op.Of), op.Of.Selector.Name, quote(op.Value))
}

func operationCall(op *model.Tool) jen.Code {
	params := jen.Id("params").Dot("with").Call(text(op.Value))
	if op.SharesResult {
		return jen.Id("c").Dot(op.Of.Name).Call(passContext(), params, passOptions())
	}
	return typedCall(op, op.Of.Constant, params)
}
