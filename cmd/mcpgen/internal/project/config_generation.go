package project

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/mcpgen/mcpgen/codegen"
)

// generationFields reads the keys of mcpgen.yaml that shape the generated code.
func (r *reader) generationFields(g *codegen.Config) fields {
	return fields{
		"package":     r.textInto(&g.Package),
		"trim_prefix": r.textInto(&g.TrimPrefix),
		"include":     func(n *yaml.Node) { g.Include = r.patterns(n) },
		"exclude":     func(n *yaml.Node) { g.Exclude = r.patterns(n) },
		"fake":        func(n *yaml.Node) { g.Fake = r.boolean(n) },
		"read_only":   func(n *yaml.Node) { g.ReadOnly = r.boolean(n) },
		"operations":  func(n *yaml.Node) { g.Selectors = r.selectors(n) },
		"rename":      func(n *yaml.Node) { g.Renames = r.renames(n) },
		"bind":        func(n *yaml.Node) { g.Bindings = r.bindings(n) },
		"bind_output": func(n *yaml.Node) { g.OutputBindings = r.bindings(n) },
		"paginate":    func(n *yaml.Node) { g.Paginate = r.paginations(n) },
	}
}

func (r *reader) patterns(n *yaml.Node) []codegen.Pattern {
	var patterns []codegen.Pattern
	for _, item := range r.items(n) {
		patterns = append(patterns, codegen.Pattern{Glob: r.text(item), Where: r.where(item)})
	}
	return patterns
}

func (r *reader) renames(n *yaml.Node) []codegen.Rename {
	var renames []codegen.Rename
	for key, value := range r.pairs(n) {
		renames = append(renames, codegen.Rename{Target: key.Value, Name: r.text(value), Where: r.where(key)})
	}
	return renames
}

func (r *reader) bindings(n *yaml.Node) []codegen.Binding {
	var bindings []codegen.Binding
	for key, value := range r.pairs(n) {
		bindings = append(bindings, codegen.Binding{Glob: key.Value, Type: r.text(value), Where: r.where(key)})
	}
	return bindings
}

// selectors reads "operations": true or false for all tools, or for each pattern an argument's name or false.
func (r *reader) selectors(n *yaml.Node) []codegen.Selector {
	if resolved(n).Kind == yaml.ScalarNode {
		if r.boolean(n) {
			return nil
		}
		return []codegen.Selector{{Glob: "*", Where: r.where(n)}}
	}
	var selectors []codegen.Selector
	for key, value := range r.pairs(n) {
		selector := codegen.Selector{Glob: key.Value, Argument: r.text(value), Where: r.where(key)}
		var on bool
		isSwitch := resolved(value).Style == 0 && value.Decode(&on) == nil // false, off and no, unless quoted
		if isNull(value) || on {
			r.failf(value, "want the name of the argument that picks the operation here, or false")
		}
		if isSwitch {
			selector.Argument = ""
		}
		selectors = append(selectors, selector)
	}
	return selectors
}

func (r *reader) count(n *yaml.Node) int64 {
	count, err := strconv.ParseInt(r.text(n), 10, 32)
	if err != nil || count < 0 {
		r.failf(n, "want a whole number here, such as 0 or 1")
	}
	return count
}

func (r *reader) paginations(n *yaml.Node) []codegen.Pagination {
	var paginations []codegen.Pagination
	for key, value := range r.pairs(n) {
		p := codegen.Pagination{Tool: key.Value, Where: r.where(key)}
		r.object(value, fields{
			"argument": r.textInto(&p.Argument),
			"next":     r.textInto(&p.Next),
			"items":    r.textInto(&p.Items),
			"more":     r.textInto(&p.More),
			"first":    func(n *yaml.Node) { p.First = new(r.count(n)) },
		})
		paginations = append(paginations, p)
	}
	return paginations
}
