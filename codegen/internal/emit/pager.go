package emit

import (
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// pager returns the iterator over all of a tool's pages.
func pager(t *model.Tool) jen.Code {
	p := t.Pager
	cursor := baseType(p.Argument.Type)
	page := typed("Page").Types(goType(p.Item), cursor)
	fetch := jen.Func().Params(jen.Id("cursor").Add(cursor)).Params(jen.Id("page").Add(page), jen.Err().Error()).
		Block(fetchPage(t)...)

	walk := "FollowCursor"
	if p.Next == nil && p.ByItems {
		walk = "CountItems"
	} else if p.Next == nil {
		walk = "CountPages"
	}
	body := append(firstCursor(p), jen.Return(typed(walk).Call(jen.Id("first"), fetch)))
	comment := fmt.Sprintf("%s yields the items of every page of %s, from the page that params asks for. "+
		"If it cannot reach the last page, it ends with an error.", p.Name, link(t))
	return doc(comment).Add(clientMethod(p.Name, t)).
		Qual("iter", "Seq2").Types(goType(p.Item), jen.Error()).Block(body...)
}

func pageArgument(p *model.Pager) *jen.Statement { return jen.Id("params").Dot(p.Argument.Name) }

// firstCursor declares first: what the caller asks for, or else where the server starts.
func firstCursor(p *model.Pager) []jen.Code {
	declare := jen.Var().Id("first").Add(baseType(p.Argument.Type))
	if p.First != 0 {
		declare.Op("=").Op(strconv.FormatInt(p.First, 10))
	}
	assign := func(value jen.Code) jen.Code { return jen.Id("first").Op("=").Add(value) }
	switch {
	case p.Argument.Presence == model.ThreeState:
		get := jen.List(jen.Id("given"), jen.Id("ok")).Op(":=").Add(pageArgument(p)).Dot("Get").Call()
		return []jen.Code{declare, jen.If(get, jen.Id("ok")).Block(assign(jen.Id("given")))}
	case isPointer(held(p.Argument)):
		given := jen.Op("*").Add(pageArgument(p))
		return []jen.Code{declare, jen.If(pageArgument(p).Op("!=").Nil()).Block(assign(given))}
	case p.First != 0:
		return []jen.Code{declare, jen.If(pageArgument(p).Op("!=").Lit(0)).Block(assign(pageArgument(p)))}
	}
	return []jen.Code{jen.Id("first").Op(":=").Add(pageArgument(p))}
}

// fetchPage is the body of the function that gets the page at a cursor.
func fetchPage(t *model.Tool) []jen.Code {
	p := t.Pager
	setArgument := pageArgument(p).Op("=").Add(fieldValue(p.Argument, jen.Id("cursor")))
	canBeUnset := p.Argument.Presence == model.ThreeState || isPointer(held(p.Argument))
	if p.Next != nil && canBeUnset { // the first call goes without
		setArgument = jen.If(jen.Id("cursor").Op("!=").Id("first")).Block(setArgument)
	}
	set := func(field string, value jen.Code) jen.Code { return jen.Id("page").Dot(field).Op("=").Add(value) }
	call := jen.Id("c").Dot(t.Name).Call(passContext(), jen.Id("params"), passOptions())
	body := []jen.Code{
		jen.Id("params").Op(":=").Id("params"),
		setArgument,
		jen.List(jen.Id("res"), jen.Err()).Op(":=").Add(call),
		jen.If(jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Id("page"), jen.Err())),
		reach(t.Output, p.Items, func(value jen.Code) jen.Code { return set("Items", value) }),
	}
	if p.More != nil {
		body = append(body, reach(t.Output, p.More, func(value jen.Code) jen.Code {
			if p.More[len(p.More)-1].Type.Kind != model.Bool {
				value = jen.Bool().Parens(value)
			}
			return set("More", jen.New(value))
		}))
	}
	if p.Next != nil {
		body = append(body, reach(t.Output, p.Next, func(value jen.Code) jen.Code { return setNext(p, value) }))
	}
	return append(body, jen.Return(jen.Id("page"), jen.Err()))
}

// setNext sets the cursor of the following page, as the type of the argument.
func setNext(p *model.Pager, value jen.Code) jen.Code {
	from, to := p.Next[len(p.Next)-1].Type, p.Argument.Type
	next := jen.Id("page").Dot("Next")
	switch {
	case from.Kind == to.Kind && from.Go == to.Go:
		return next.Op("=").Add(value)
	case p.Numeric:
		return jen.List(next, jen.Err()).Op("=").Add(typed("ConvertCursor").Types(baseType(to))).Call(value)
	}
	return next.Op("=").Add(baseType(to)).Parens(value)
}

// reach uses the value at a path in the output, unless a pointer on the way is nil.
func reach(t *model.Type, path []*model.Field, use func(value jen.Code) jen.Code) jen.Code {
	value := jen.Id("res").Dot("Output")
	var present *jen.Statement
	checkPointer := func() {
		if !isPointer(t) {
			return
		}
		if present == nil {
			present = jen.Add(value).Op("!=").Nil()
		} else {
			present.Op("&&").Add(value).Op("!=").Nil()
		}
	}
	checkPointer()
	for _, f := range path {
		value, t = jen.Add(value).Dot(f.Name), held(f)
		checkPointer()
	}
	if isPointer(t) {
		value = jen.Op("*").Add(value)
	}
	if present == nil {
		return use(value)
	}
	return jen.If(present).Block(use(value))
}
