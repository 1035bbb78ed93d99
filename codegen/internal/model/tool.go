package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// NewTool models a tool, and an operation for each value of its selector.
func NewTool(definition runtime.Tool, selector Selector, choices Choices) (*Tool, []Remark) {
	t := &Tool{
		Method:     Method{ID: definition.Name, Label: definition.Name, Doc: toolDoc(definition)},
		Definition: definitionText(definition),
	}
	in := newBuilder(t.ID, inputPointer, parse(definition.InputSchema, inputPointer), choices)
	t.Params = in.params()
	if in.doc.Blank() {
		in.problems = append(in.problems, schema.Problem{
			Message: "it says nothing of the arguments, not even that they are an object",
			Instead: "they go in Extra",
		})
	}
	declared := ReadOutput(definition)
	remarks := in.remarks()
	remarks = append(remarks, t.modelOutput(declared, choices)...)
	remarks = append(remarks, t.addOperations(selector, declared, choices)...)
	return t, remarks
}

// params models a root that must be a struct or a union of objects.
func (b *builder) params() *Decl {
	root := b.doc.Root()
	shape := *root.Shape()
	shape.Forms = objectForms(&shape)
	at := place{path: b.owner}
	t := &Type{Kind: Map}
	switch len(shape.Forms) {
	case 0:
		if !shape.Open {
			b.problem(root, "arguments are always an object, which this schema does not allow")
		}
	case 1:
		form := *shape.Forms[0]
		if form.NoProperties {
			form.Extra = nil
		}
		t = b.declare(shape.Forms[0], Struct, "", at, func(d *Decl, at place) { b.fillStruct(d, &form, at) })
	default:
		t = b.union(&shape, at)
	}
	b.finish(t)
	if t.Kind != Named || t.Decl.Kind == Defined {
		t = &Type{Kind: Named, Decl: &Decl{}}
		t.Decl.allowExtra()
	}
	t.Decl.Root, t.Decl.Def, t.Decl.Doc = true, "", Doc{}
	return t.Decl
}

func objectForms(shape *schema.Shape) []*schema.Form {
	return slices.DeleteFunc(slices.Clone(shape.Forms), func(f *schema.Form) bool { return f.Kind != schema.Object })
}

func (b *builder) remarks() []Remark {
	problems := slices.Concat(b.doc.Problems, b.problems)
	slices.SortFunc(problems, func(a, b schema.Problem) int {
		return cmp.Or(cmp.Compare(a.Pointer, b.Pointer), cmp.Compare(a.Message, b.Message))
	})
	var remarks []Remark
	for _, p := range slices.Compact(problems) {
		message := fmt.Sprintf("%s; using any. Correct it %s, or bind a type in mcpgen.yaml.", p.Message, b.source())
		if p.Instead != "" {
			message = fmt.Sprintf("%s; %s. Correct it %s.", p.Message, p.Instead, b.source())
		}
		remarks = append(remarks, Remark{Subject: b.owner, Pointer: b.pointer + p.Pointer, Message: message})
	}
	return remarks
}

func (b *builder) source() string {
	if b.learned {
		return "there"
	}
	return "on the server"
}

// definitionText spells a tool one way, however the server spaced, escaped and ordered its JSON.
func definitionText(t runtime.Tool) string {
	t.Icons = nil // bulk that no program needs
	t.InputSchema = sortKeys(t.InputSchema)
	t.OutputSchema = sortKeys(t.OutputSchema)
	t.Meta = sortKeys(t.Meta)
	text, err := jsonfile.Encode(t)
	if err != nil { // a schema that is not JSON, which has its own warning
		text, _ = jsonfile.Encode(runtime.Tool{Name: t.Name, Title: t.Title, Description: t.Description})
	}
	var line bytes.Buffer
	_ = json.Compact(&line, text)
	return line.String()
}

// sortKeys returns raw with the members of each object in order of name. It leaves other text as it is.
func sortKeys(raw json.RawMessage) json.RawMessage {
	var value any
	if codec.Unmarshal(raw, &value) != nil {
		return raw
	}
	return json.RawMessage(schema.Literal(value))
}

func toolDoc(t runtime.Tool) Doc {
	doc := Doc{Text: cmp.Or(t.Description, t.Title)}
	hints := t.Annotations
	if hints == nil {
		return doc
	}
	doc.Text = cmp.Or(doc.Text, hints.Title)
	var marks []string
	switch {
	case t.ReadOnly():
		marks = append(marks, "read-only")
	case hints.DestructiveHint != nil && *hints.DestructiveHint:
		marks = append(marks, "destructive")
	case hints.DestructiveHint != nil:
		marks = append(marks, "not destructive")
	}
	if !t.ReadOnly() && hints.IdempotentHint != nil && *hints.IdempotentHint {
		marks = append(marks, "idempotent")
	}
	if marks != nil {
		doc.Notes = []string{"The server marks this tool as " + strings.Join(marks, " and ") + "."}
	}
	return doc
}
