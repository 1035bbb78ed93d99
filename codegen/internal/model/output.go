package model

import (
	"encoding/json"

	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/runtime"
)

// A Declared is what a server says of a tool's output.
type Declared struct {
	doc     *schema.Document
	present bool
	// root is the schema of the output itself, inside the lone member called wrapper if there is one.
	root    schema.Schema
	wrapper string
	// text names the output's only member, if that is a plain string.
	text   string
	isText bool

	tagged map[string]*schema.Form // the variant for each value of the selector, once asked for
}

// ReadOutput reads a tool's output schema.
func ReadOutput(tool runtime.Tool) *Declared {
	d := &Declared{doc: parse(tool.OutputSchema, outputPointer)}
	d.present = len(tool.OutputSchema) > 0 && string(tool.OutputSchema) != "null"
	d.root = d.doc.Root()
	if inner, ok := d.doc.Wrapped(); ok {
		d.root, d.wrapper = inner, "result"
	}
	d.text, d.isText = d.doc.LoneString()
	return d
}

// Vague reports whether the schema tells nothing that a program could use: there is none, or it says
// only "a string", "an object" or "an array of objects". A learned schema then takes its place.
func (d *Declared) Vague() bool {
	if !d.present || d.isText {
		return true
	}
	shape := d.root.Shape()
	if form := shape.Only(); form != nil && form.Items != nil && form.Tuple == nil {
		shape = form.Items.Shape()
	}
	form := shape.Only()
	if form == nil {
		return shape.Open
	}
	return len(form.Members) == 0 && isOpenObject(form)
}

// isOpenObject reports whether a form is an object that is declared to take any other member.
func isOpenObject(f *schema.Form) bool { return f.Extra != nil && f.Extra.Shape().Open }

// modelOutput types a tool's output: by the user's binding, or else by the declared schema, or
// else by the learned one.
func (t *Tool) modelOutput(declared *Declared, choices Choices) []Remark {
	if bound, ok := choices.OutputType(t.ID); ok {
		t.useBound(declared, bound)
		return nil
	}
	learned := choices.Learned(t.ID)
	if learned != nil && declared.Vague() {
		return t.useLearned(declared, learned, choices)
	}
	remarks := t.useDeclared(declared, choices)
	if learned != nil {
		remarks = append(remarks, t.notice(learnedIsUnused))
	}
	return remarks
}

const learnedIsUnused = "the server declares its output, so the learned schema is not used. " +
	"You can delete it from outputs.json."

func (t *Tool) notice(message string) Remark {
	return Remark{Notice: true, Subject: t.ID, Message: message}
}

// locateOutput says where the output is in a result. With holdsJSON, a lone string is not the output
// but holds it.
func (t *Tool) locateOutput(declared *Declared, holdsJSON bool) {
	t.OutputMember = declared.wrapper
	switch {
	case declared.isText && holdsJSON:
		t.OutputMember, t.OutputQuoted = declared.text, true
	case declared.isText:
		t.OutputText = declared.text
	}
}

func (t *Tool) useBound(declared *Declared, bound GoType) {
	t.Output, t.OutputUndeclared = bound.model(), true
	t.locateOutput(declared, bound != GoType{Name: "string"})
	if declared.isText {
		t.OutputMember = declared.text
	}
}

func (t *Tool) useLearned(declared *Declared, learned json.RawMessage, choices Choices) []Remark {
	b := newBuilder(t.ID, learnedPointer, parse(learned, learnedPointer), choices)
	t.Output = b.output(b.typeOf(b.doc.Root(), b.outputPlace()))
	t.OutputUndeclared, t.OutputLearned = true, true
	t.locateOutput(declared, true)
	return b.remarks()
}

func (t *Tool) useDeclared(declared *Declared, choices Choices) []Remark {
	if !declared.present {
		return nil
	}
	b := newBuilder(t.ID, outputPointer, declared.doc, choices)
	t.Output = b.output(b.typeOf(declared.root, b.outputPlace()))
	t.OutputVague = declared.Vague()
	t.locateOutput(declared, false)
	return b.remarks()
}

// useVariant makes one variant of a tool's declared output the whole output of an operation.
func (t *Tool) useVariant(declared *Declared, variant *schema.Form, choices Choices) {
	b := newBuilder(t.ID, outputPointer, declared.doc, choices)
	t.Output = b.output(b.formType(variant, variant.Def, b.outputPlace()))
	fixTags(t.Output)
	t.locateOutput(declared, false)
}

func (b *builder) outputPlace() place { return place{path: b.owner, described: true} }

// output finishes the type of a whole output.
func (b *builder) output(t *Type) *Type {
	b.finish(t)
	if t.Kind == Named && t.Decl.Def == "" && !t.Nullable {
		t.Decl.Root = true
	}
	return t
}
