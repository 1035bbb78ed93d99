package model

import (
	"cmp"
	"slices"

	"github.com/mcpgen/mcpgen/internal/uritemplate"
	"github.com/mcpgen/mcpgen/runtime"
)

// NewResource models a resource with a fixed URI.
func NewResource(r runtime.Resource) *Method {
	m := &Method{ID: r.URI, Label: cmp.Or(r.Name, r.Title, r.URI), Doc: Doc{Text: cmp.Or(r.Description, r.Title)}}
	if r.MIMEType != "" {
		m.Doc.Notes = []string{"Its media type is " + r.MIMEType + "."}
	}
	return m
}

// NewResourceTemplate models a resource template. It fails if that cannot be parsed.
func NewResourceTemplate(r runtime.ResourceTemplate) (*Method, error) {
	template, err := uritemplate.Parse(r.URITemplate)
	if err != nil {
		return nil, err
	}
	m := NewResource(runtime.Resource{
		URI: r.URITemplate, Name: r.Name, Title: r.Title, Description: r.Description, MIMEType: r.MIMEType,
	})
	var args arguments
	for _, v := range template.Variables() {
		f := args.add(v.Name, !v.Optional, "")
		if v.List {
			f.Type = &Type{Kind: Slice, Elem: &Type{Kind: String}}
		}
	}
	m.Params = args.decl()
	return m, nil
}

// NewPrompt models a prompt.
func NewPrompt(p runtime.Prompt) *Method {
	var args arguments
	for _, a := range p.Arguments {
		args.add(a.Name, a.Required, cmp.Or(a.Description, a.Title))
	}
	return &Method{ID: p.Name, Label: p.Name, Doc: Doc{Text: cmp.Or(p.Description, p.Title)}, Params: args.decl()}
}

// arguments gathers string arguments, where a name may be given twice.
type arguments struct {
	fields []*Field
	byName map[string]*Field
}

func (a *arguments) add(name string, required bool, doc string) *Field {
	if a.byName == nil {
		a.byName = map[string]*Field{}
	}
	f := a.byName[name]
	if f == nil {
		f = &Field{Key: name, Labels: []string{name}, Type: &Type{Kind: String}, Presence: Optional}
		f.Doc.Text = doc
		a.fields = append(a.fields, f)
		a.byName[name] = f
	}
	if required {
		f.Presence = Required
	}
	return f
}

func (a *arguments) decl() *Decl { return &Decl{Root: true, Fields: slices.Clip(a.fields)} }
