package model

import (
	"errors"
	"fmt"
	"go/types"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Pages is the user's account of how a tool pages. All but Argument may be empty.
type Pages struct {
	Argument, Next, Items, More string
	First                       *int64
}

// A Pager walks the pages of a tool. Each path leads from the tool's output through its fields.
type Pager struct {
	Argument *Field
	Items    []*Field
	Item     *Type
	// Next is nil if Argument counts up: by the items seen if ByItems, else by one.
	Next    []*Field
	ByItems bool
	// Numeric says that Argument is a number. It starts at First, unless the caller sets it.
	Numeric bool
	First   int64
	More    []*Field

	Name string // set by naming
}

// Paginate gives t a Pager. Bound describes the user's own types, for the paths that lead into them.
func (t *Tool) Paginate(pages Pages, bound map[GoType]types.Type) error {
	if t.Output == nil {
		return errors.New("it has no typed output; run mcpgen learn on it first")
	}
	params := t.Params
	if t.Of != nil {
		params = t.Of.OperationParams()
	}
	i := slices.IndexFunc(params.Fields, func(f *Field) bool { return f.Key == pages.Argument })
	if i < 0 || params.Kind != Struct {
		return fmt.Errorf("argument %q is not one of its arguments%s", pages.Argument, listKeys(params.Fields))
	}
	p := &Pager{Argument: params.Fields[i]}
	known := goTypes(bound)
	cursor := known.scalarKind(p.Argument.Type)
	if cursor != String && cursor != Int {
		return fmt.Errorf("argument %q is neither a string nor a number", pages.Argument)
	}
	if err := p.findPaths(t.Output, pages, known); err != nil {
		return err
	}
	if cursor == String && pages.Next == "" {
		return fmt.Errorf("argument %q is a string, so it cannot count pages; say in next where its value comes from",
			pages.Argument)
	}
	if cursor == String && pages.First != nil {
		return fmt.Errorf("argument %q is a string, so it has no first number; remove first", pages.Argument)
	}
	t.Pager = p
	if cursor == Int {
		return p.findStart(pages)
	}
	return nil
}

func (p *Pager) findPaths(output *Type, pages Pages, known goTypes) error {
	var end *Type
	var err error
	p.Items, end, err = known.follow(output, pages.Items)
	if err != nil {
		return fmt.Errorf("items: %w", err)
	}
	p.Item = known.element(end)
	if p.Item == nil {
		return fmt.Errorf("items %q is not an array of a type that the client can name", pages.Items)
	}

	p.More, end, err = known.follow(output, pages.More)
	if err != nil {
		return fmt.Errorf("more: %w", err)
	}
	if pages.More != "" && known.scalarKind(end) != Bool {
		return fmt.Errorf("more %q is not a boolean", pages.More)
	}

	p.Next, end, err = known.follow(output, pages.Next)
	if err != nil {
		return fmt.Errorf("next: %w", err)
	}
	if pages.Next != "" && known.scalarKind(end) != known.scalarKind(p.Argument.Type) {
		return fmt.Errorf("next %q and argument %q are not both strings or both numbers; bind one of them",
			pages.Next, pages.Argument)
	}
	p.Numeric = known.scalarKind(p.Argument.Type) == Int
	return nil
}

var (
	// An argument counts items if its name says so, unless it ends like start_page.
	itemsName = regexp.MustCompile(`(?i)offset|skip|start|from`)
	pageName  = regexp.MustCompile(`(?i)pages?(.?(no|num|number|index))?$`)
	// These say how many items to pass over, which is none at first.
	offsetName = regexp.MustCompile(`(?i)offset|skip`)
)

// findStart works out how a numeric argument counts.
func (p *Pager) findStart(pages Pages) error {
	p.ByItems = itemsName.MatchString(pages.Argument) && !pageName.MatchString(pages.Argument)
	if pages.First != nil {
		p.First = *pages.First
		return nil
	}
	first, declared := declaredStart(p.Argument)
	p.First = first
	isOffset := p.ByItems && offsetName.MatchString(pages.Argument)
	if declared || isOffset || pages.Next != "" {
		return nil
	}
	return fmt.Errorf(`the schema does not say whether %q counts from 0 or from 1; add "first: 0" or "first: 1"`,
		pages.Argument)
}

// declaredStart returns an argument's default, or else the least value that it allows.
func declaredStart(argument *Field) (first int64, ok bool) {
	if first, err := strconv.ParseInt(argument.Default, 10, 64); err == nil && first >= 0 {
		return first, true
	}
	least := argument.least
	if least == nil || *least < 0 || *least > math.MaxInt32 {
		return 0, false
	}
	return int64(*least), true
}

// follow returns the fields along a dotted path, and the type at its end.
func (known goTypes) follow(t *Type, path string) ([]*Field, *Type, error) {
	var fields []*Field
	for path != "" {
		members := known.fields(t)
		if members == nil {
			return nil, nil, fmt.Errorf("%q is looked for in something that is not an object with known members", path)
		}
		i := slices.IndexFunc(members, func(f *Field) bool { return startsPath(f, path) })
		if i < 0 {
			return nil, nil, fmt.Errorf("there is no member %q%s", path, listKeys(members))
		}
		f := members[i]
		fields = append(fields, f)
		t = f.Type
		path = strings.TrimPrefix(path[len(f.Key):], ".")
	}
	return fields, t, nil
}

// startsPath reports whether a field is a path's first step. A key may itself hold dots.
func startsPath(f *Field, path string) bool {
	if len(path) < len(f.Key) {
		return false
	}
	step, rest := path[:len(f.Key)], path[len(f.Key):]
	matches := step == f.Key || (f.anyCase && strings.EqualFold(step, f.Key))
	return matches && (rest == "" || rest[0] == '.')
}

func listKeys(fields []*Field) string {
	if len(fields) == 0 {
		return ""
	}
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = strconv.Quote(f.Key)
	}
	return "; there are " + strings.Join(keys, ", ")
}
