package model

import (
	"encoding/json"
	"fmt"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// A builder models one schema. The bodies of declared types wait in a queue,
// so that recursion needs no care and the shallowest place comes first.
type builder struct {
	doc      *schema.Document
	owner    string // the tool or operation, where paths begin
	pointer  string // of the schema in the tool
	input    bool
	learned  bool
	choices  Choices
	problems []schema.Problem

	queue    []func()
	decls    []*Decl
	first    map[any]*Decl // by *schema.Form or *schema.Shape
	atPath   map[sourceAt]*Decl
	copied   int
	building map[*schema.Form]*Decl // slices and maps under way; set if they contain themselves
}

type sourceAt struct {
	source any
	path   string
}

// A place is where a type is used.
type place struct {
	path      string
	depth     int
	enclosing *ancestor
	doc       Doc
	variant   bool // the path is the enclosing union's too
	described bool // the type takes the description, as no field does
}

type ancestor struct {
	source any
	decl   *Decl
	outer  *ancestor
}

// A reference to something that is not a definition is modelled again at each
// place, as if written out there, so that names and settings go by place. Past
// these limits the places share one type.
const (
	maxCopied    = 5000 // members, values and variants
	maxCopyDepth = 16
)

// Where each kind of schema is, for remarks.
const (
	inputPointer   = "/inputSchema"
	outputPointer  = "/outputSchema"
	learnedPointer = "outputs.json#"
)

// parse reads a schema. One that cannot be read allows anything, and has that as its problem.
func parse(raw json.RawMessage, pointer string) *schema.Document {
	doc, err := schema.Parse(raw)
	if err != nil {
		doc, _ = schema.Parse(nil)
		doc.Problems = []schema.Problem{{Message: err.Error()}}
	}
	doc.Direct(pointer == inputPointer)
	return doc
}

func newBuilder(owner, pointer string, doc *schema.Document, choices Choices) *builder {
	return &builder{
		doc: doc, owner: owner, pointer: pointer, choices: choices,
		input: pointer == inputPointer, learned: pointer == learnedPointer,
		first: map[any]*Decl{}, atPath: map[sourceAt]*Decl{}, building: map[*schema.Form]*Decl{},
	}
}

func (b *builder) problem(s schema.Schema, format string, args ...any) {
	b.problems = append(b.problems, schema.Problem{Pointer: s.Pointer(), Message: fmt.Sprintf(format, args...)})
}

// declare returns the named type for a form or shape. Fill runs later, if the type is new.
func (b *builder) declare(source any, kind DeclKind, def string, at place, fill func(*Decl, place)) *Type {
	d := b.existing(source, def, at)
	if d == nil {
		d = b.newDecl(kind, def, &at)
		if b.first[source] == nil {
			b.first[source] = d
		}
		b.atPath[sourceAt{source, at.path}] = d
		inside := place{path: at.path, depth: at.depth, enclosing: &ancestor{source, d, at.enclosing}}
		b.queue = append(b.queue, func() { fill(d, inside) })
	}
	return &Type{Kind: Named, Decl: d}
}

// newDecl moves at to a definition's own path.
func (b *builder) newDecl(kind DeclKind, def string, at *place) *Decl {
	d := &Decl{Kind: kind, Def: def, Doc: at.doc, tool: b.owner, input: b.input, Learned: b.learned}
	d.Closed = b.learned && kind == Union
	if !at.variant && at.path != b.owner {
		d.Rename = b.choices.TypeName(at.path)
	}
	if def != "" {
		at.path, at.depth, at.enclosing = def, 0, nil
		if own := b.choices.TypeName(def); own.Name != "" {
			d.Rename = own
		}
	}
	b.decls = append(b.decls, d)
	return d
}

func (b *builder) existing(source any, def string, at place) *Decl {
	first := b.first[source]
	if first == nil || def != "" {
		return first
	}
	for a := at.enclosing; a != nil; a = a.outer {
		if a.source == source {
			return a.decl
		}
	}
	if d := b.atPath[sourceAt{source, at.path}]; d != nil {
		return d
	}
	b.copied += 1 + width(source)
	isParams := b.input && first == b.decls[0]
	if isParams || b.copied > maxCopied || at.depth > maxCopyDepth {
		return first
	}
	return nil
}

func width(source any) int {
	if f, ok := source.(*schema.Form); ok {
		return len(f.Members) + len(f.Enum) + len(f.Tuple)
	}
	return len(source.(*schema.Shape).Forms)
}

// finish builds everything that root needs, and simplifies it.
func (b *builder) finish(root *Type) {
	for len(b.queue) > 0 {
		fill := b.queue[0]
		b.queue = b.queue[1:]
		fill()
	}
	simplifyUnions(root, b.decls)
	boundSizes(b.decls)
}
