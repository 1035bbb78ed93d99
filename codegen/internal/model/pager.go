package model

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Pager walks the pages of a tool. Each path leads from the tool's output through its fields.
type Pager struct {
	Argument *Field
	Items    []*Field
	Item     *Type
	// Next is nil if Argument counts up: by the items seen if ByItems, else by
	// one. It counts from First, unless the caller sets it.
	Next    []*Field
	ByItems bool
	First   int
	More    []*Field

	Name string // set by naming
}

// An argument counts items if its name says so, unless it ends like start_page.
var (
	offsetName = regexp.MustCompile(`(?i)offset|skip|start|from`)
	pageName   = regexp.MustCompile(`(?i)pages?(.?(no|num|number|index))?$`)
)

// Paginate gives t a Pager. Next and more may be empty, and so may items for the output itself.
func (t *Tool) Paginate(argument, next, items, more string) error {
	if t.Output == nil {
		return errors.New("it has no typed output; run mcpgen learn on it first")
	}
	path, _, err := follow(&Type{Kind: Named, Decl: t.Params}, argument)
	if err != nil || len(path) != 1 {
		return fmt.Errorf("argument %q is not one of its arguments%s", argument, listMembers(t.Params))
	}
	p := &Pager{Argument: path[0]}
	cursor := cursorKind(p.Argument.Type)
	if cursor == Any {
		return fmt.Errorf("argument %q is neither a string nor a number", argument)
	}
	var end *Type
	if p.Items, end, err = follow(t.Output, items); err != nil {
		return fmt.Errorf("items: %w", err)
	} else if end.Kind != Slice {
		return fmt.Errorf("items %q is not an array", items)
	}
	p.Item = end.Elem
	if p.More, end, err = follow(t.Output, more); err != nil {
		return fmt.Errorf("more: %w", err)
	} else if more != "" && end.Kind != Bool {
		return fmt.Errorf("more %q is not a boolean", more)
	}
	if p.Next, end, err = follow(t.Output, next); err != nil {
		return fmt.Errorf("next: %w", err)
	} else if next != "" && cursorKind(end) != cursor {
		return fmt.Errorf("next %q and argument %q are not both strings or both numbers; bind one of them", next, argument)
	} else if next == "" && cursor == String {
		return fmt.Errorf("argument %q is a string, so it cannot count pages; say in next where its value comes from", argument)
	}
	p.ByItems = offsetName.MatchString(argument) && !pageName.MatchString(argument)
	p.First = firstCount(p.Argument)
	t.Pager = p
	return nil
}

// firstCount returns where the server starts to count. If the schema does not
// say, that is 0: to ask for page 1 twice costs a call, but to skip it loses items.
func firstCount(argument *Field) int {
	if first, err := strconv.Atoi(argument.Default); err == nil {
		return first
	}
	limits := parseLimits(argument.nodes)
	if above := exclusive(limits.ExclusiveMinimum); above != nil && *above == 0 || limits.Minimum != nil && *limits.Minimum == 1 {
		return 1
	}
	return 0
}

// cursorKind returns String, Int for any number, or else Any.
func cursorKind(t *Type) Kind {
	switch t.Kind {
	case String, DateTime:
		return String
	case Int, Float:
		return Int
	default:
		return Any
	}
}

// follow returns the fields along a dotted path, and the type at its end.
func follow(t *Type, path string) ([]*Field, *Type, error) {
	var fields []*Field
	for path != "" {
		if t.Kind != Named || t.Decl.Kind != Struct {
			return nil, nil, fmt.Errorf("%q is looked for in something that is not an object with known members", path)
		}
		i := slices.IndexFunc(t.Decl.Fields, func(f *Field) bool { return path == f.Key || strings.HasPrefix(path, f.Key+".") })
		if i < 0 {
			return nil, nil, fmt.Errorf("there is no member %q%s", path, listMembers(t.Decl))
		}
		f := t.Decl.Fields[i]
		fields, t, path = append(fields, f), f.Type, strings.TrimPrefix(path[len(f.Key):], ".")
	}
	return fields, t, nil
}

func listMembers(d *Decl) string {
	if d.Kind != Struct || len(d.Fields) == 0 {
		return ""
	}
	names := make([]string, len(d.Fields))
	for i, f := range d.Fields {
		names[i] = strconv.Quote(f.Key)
	}
	return "; there are " + strings.Join(names, ", ")
}
