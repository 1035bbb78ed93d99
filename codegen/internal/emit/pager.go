package emit

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// pager returns the iterator over all of a tool's pages.
func pager(t *model.Tool) jen.Code {
	p := t.Pager
	cursor := baseType(p.Argument.Type)
	page := typed("Page").Types(goType(p.Item), cursor)
	argument := "params." + p.Argument.Name

	start, assign := []jen.Code{jen.Id("first := " + argument)}, jen.Id(argument+" = cursor")
	declareFirst := jen.Var().Id("first").Add(cursor)
	if p.Next == nil && p.First != 0 {
		declareFirst.Id("= " + strconv.Itoa(p.First))
	}
	switch {
	case p.Argument.Presence == model.ThreeState:
		start = []jen.Code{declareFirst, jen.If(jen.Id("given, ok := " + argument + ".Get(); ok")).Block(jen.Id("first = given"))}
		assign = jen.Id(argument + " =").Add(rt("Some")).Id("(cursor)")
	case isPointer(held(p.Argument)):
		start = []jen.Code{declareFirst, jen.If(jen.Id(argument + " != nil")).Block(jen.Id("first = *" + argument))}
		assign = jen.Id(argument + " = &cursor")
	}

	fetch := []jen.Code{
		jen.Id("params := params"),
		jen.If(jen.Id("cursor != first")).Block(assign),
		jen.Id("res, err := c." + t.Name + "(ctx, params, opts...)"),
		jen.If(jen.Id("res == nil")).Block(jen.Return(jen.Id("page, err"))),
		reach(t.Output, p.Items, func(value string) jen.Code { return jen.Id("page.Items = " + value) }),
		next(t, cursor),
	}
	if p.More != nil {
		fetch = append(fetch, reach(t.Output, p.More, func(value string) jen.Code {
			return jen.If(jen.Id("!" + value)).Block(jen.Return(jen.Add(page).Values(jen.Id("Items: page.Items")), jen.Err()))
		}))
	}
	fetch = append(fetch, jen.Return(jen.Id("page, err")))

	return doc(fmt.Sprintf("%s yields the items of every page of [Client.%s], from the page that params asks for. It ends after an error.", p.Name, t.Name)).
		Func().Id("(c *Client) "+p.Name).Params(contextParam(), paramsParam(&t.Method), optionsParam()).
		Qual("iter", "Seq2").Types(goType(p.Item), jen.Error()).
		Block(append(start, jen.Return(typed("Paginate").Call(jen.Id("first"),
			jen.Func().Params(jen.Id("cursor").Add(cursor)).Params(jen.Id("page").Add(page), jen.Err().Error()).Block(fetch...))))...)
}

// next sets the cursor of the following page.
func next(t *model.Tool, cursor jen.Code) jen.Code {
	p := t.Pager
	if p.Next != nil {
		return reach(t.Output, p.Next, func(value string) jen.Code {
			if p.Next[len(p.Next)-1].Type.Kind == p.Argument.Type.Kind {
				return jen.Id("page.Next = " + value)
			}
			return jen.Id("page.Next =").Add(cursor).Parens(jen.Id(value))
		})
	}
	step := jen.Lit(1)
	if p.ByItems {
		step = jen.Add(cursor).Id("(len(page.Items))")
	}
	return jen.If(jen.Id("len(page.Items) > 0")).Block(jen.Id("page.Next, page.Counted = cursor +").Add(step).Id(", true"))
}

// reach uses the value at a path in the output, unless a pointer on the way is nil.
func reach(t *model.Type, path []*model.Field, use func(value string) jen.Code) jen.Code {
	value := "res.Output"
	var checks []string
	for i := 0; ; i++ {
		if isPointer(t) {
			checks = append(checks, value+" != nil")
		}
		if i == len(path) {
			break
		}
		value, t = value+"."+path[i].Name, held(path[i])
	}
	if isPointer(t) {
		value = "*" + value
	}
	if checks == nil {
		return use(value)
	}
	return jen.If(jen.Id(strings.Join(checks, " && "))).Block(use(value))
}
