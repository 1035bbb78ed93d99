package project

import (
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

func (r *reader) paginations(n *yaml.Node) []codegen.Pagination {
	var paginations []codegen.Pagination
	for key, value := range r.pairs(n) {
		p := codegen.Pagination{Tool: key.Value, Where: r.where(key)}
		r.object(value, fields{
			"argument": r.textInto(&p.Argument),
			"next":     r.textInto(&p.Next),
			"items":    r.textInto(&p.Items),
			"more":     r.textInto(&p.More),
		})
		paginations = append(paginations, p)
	}
	return paginations
}
