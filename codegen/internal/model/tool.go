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
)

// NewTool models a tool. Learned is the schema of its output from outputs.json, if any.
func NewTool(definition runtime.Tool, learned json.RawMessage, choices Choices) (*Tool, []Remark) {
	t := &Tool{Definition: definitionText(definition), Method: Method{ID: definition.Name, Label: definition.Name, Doc: toolDoc(definition)}}
	in := newBuilder(t.ID, inputPointer, definition.InputSchema, choices)
	t.Params = in.params()
	if in.doc.Blank() {
		in.problems = append(in.problems, schema.Problem{Message: "it says nothing of the arguments, not even that they are an object", Instead: "they go in Extra"})
	}
	return t, append(in.remarks(), t.modelOutput(definition.OutputSchema, learned, choices)...)
}

func (t *Tool) modelOutput(served, learned json.RawMessage, choices Choices) []Remark {
	declared := newBuilder(t.ID, "/outputSchema", served, choices)
	isDeclared := len(served) > 0 && string(served) != "null"
	root, isWrapped := declared.doc.Wrapped()
	if isWrapped {
		t.OutputMember = "result"
	} else {
		root = declared.doc.Root()
	}
	member, isLoneString := declared.doc.LoneString()
	bound, isBound := choices.OutputType(t.ID)
	if isLoneString && (isBound || learned != nil) {
		t.OutputMember, t.OutputQuoted = member, !isBound || bound != GoType{Name: "string"}
	}
	if isLoneString && !t.OutputQuoted {
		t.OutputText = member
	}
	t.OutputUndeclared = !isDeclared
	switch {
	case isBound:
		t.Output = bound.model()
		return nil
	case learned != nil && (!isDeclared || isLoneString):
		b := newBuilder(t.ID, "outputs.json#", learned, choices)
		t.Output = b.output(b.doc.Root())
		return b.remarks()
	case !isDeclared:
		return nil
	}
	t.Output = declared.output(root)
	remarks := declared.remarks()
	if learned != nil {
		remarks = append(remarks, Remark{
			Notice:  true,
			Message: "the server declares its output, so the learned schema is not used. You can delete it from outputs.json.",
		})
	}
	return remarks
}

// params models a root that must be a struct or a union of objects.
func (b *builder) params() *Decl {
	root := b.doc.Root()
	shape := *root.Shape()
	shape.Forms = slices.DeleteFunc(slices.Clone(shape.Forms), func(f *schema.Form) bool { return f.Kind != schema.Object })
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
		t.Decl.AllowExtra()
	}
	t.Decl.Root, t.Decl.Def, t.Decl.Doc = true, "", Doc{}
	return t.Decl
}

func (b *builder) output(root schema.Schema) *Type {
	t := b.typeOf(root, place{path: b.owner, described: true})
	b.finish(t)
	if t.Kind == Named && t.Decl.Def == "" && !t.Nullable {
		t.Decl.Root = true
	}
	return t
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
		remarks = append(remarks, Remark{Pointer: b.pointer + p.Pointer, Message: message})
	}
	return remarks
}

func (b *builder) source() string {
	if strings.HasPrefix(b.pointer, "/") {
		return "on the server"
	}
	return "there"
}

// definitionText spells a tool one way, however the server spaced and escaped it. Icons are bulk that no program needs.
func definitionText(t runtime.Tool) string {
	t.Icons = nil
	text, err := jsonfile.Encode(t)
	if err != nil { // a schema that is not JSON, which has its own warning
		text, _ = jsonfile.Encode(runtime.Tool{Name: t.Name, Title: t.Title, Description: t.Description})
	}
	var line bytes.Buffer
	_ = json.Compact(&line, text)
	return line.String()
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
