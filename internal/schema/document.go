// Package schema reads the JSON Schemas that servers send, of any draft from 3
// to 2020-12 and with their usual mistakes.
//
// [Parse] repairs a schema and resolves its local references. [Document.JSON]
// gives the result as valid 2020-12, and [Schema.Shape] gives the forms that a
// value can take, which is all that decides its Go type.
package schema

import (
	"fmt"
	"strings"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// MaxDepth is how deeply schemas may nest.
const MaxDepth = 128

// ErrTooDeep reports a schema past [MaxDepth].
var ErrTooDeep = fmt.Errorf("the schema is nested past the limit of %d levels", MaxDepth)

// A Document is one parsed schema. It is not safe for concurrent use.
type Document struct {
	// Problems lists what had to be ignored. [Schema.Shape] may add to it.
	Problems []Problem

	root      *Node
	loosened  bool // a constraint had to be ignored
	blank     bool
	exempt    string // the keyword that excuses a member from "required"
	nodes     int
	steps     int // spent on shapes so far
	shapes    map[string]*Shape
	forms     map[string]*Form
	synthetic map[string]*Node
}

// A Problem is a defect of a schema, which usually costs one node its type.
type Problem struct {
	// Pointer is the JSON pointer of the node in the schema as it was served.
	Pointer string
	// Message says what is wrong, with the server's text quoted.
	Message string
	// Instead says what is done about it, if the node has a type after all.
	Instead string
}

// Parse reads a schema. No bytes, or null, allow anything. It fails only on
// JSON that is malformed or too deep; other defects become [Document.Problems].
func Parse(raw []byte) (*Document, error) {
	var served any
	if len(raw) > 0 {
		if err := codec.Unmarshal(raw, &served); err != nil {
			return nil, err
		}
	}
	_, isObject := served.(map[string]any)
	if served == nil {
		served = true
	}
	d := &Document{shapes: map[string]*Shape{}, forms: map[string]*Form{}, synthetic: map[string]*Node{}}
	p := newParser(d, served)
	d.root = p.node(p.unnest(served))
	p.resolveRefs()
	d.loosened = d.loosened || len(d.Problems) > 0
	d.blank = isObject && d.Problems == nil && !d.root.constrains() && !d.root.delegates()
	if p.tooDeep {
		return nil, ErrTooDeep
	}
	return d, nil
}

// Direct says whether the schema is of what a client sends or receives, before
// any shape is worked out. As in OpenAPI, an input then need not have a readOnly
// member, nor an output a writeOnly one, though "required" lists them.
func (d *Document) Direct(input bool) {
	d.exempt = "writeOnly"
	if input {
		d.exempt = "readOnly"
	}
}

// Blank reports whether a schema was served, but has no keyword that bears on a type.
func (d *Document) Blank() bool { return d.blank }

// Root returns the whole schema.
func (d *Document) Root() Schema { return d.schemaOf(d.root) }

// Wrapped returns the inner schema of an output that only wraps its real value
// in a member "result", as FastMCP does for anything but an object.
func (d *Document) Wrapped() (Schema, bool) {
	member, ok := d.loneMember()
	marked := d.root.Keywords["x-fastmcp-wrap-result"] == true || strings.HasSuffix(d.root.Text("title"), "Output")
	if !ok || member.Name != "result" || !marked {
		return Schema{}, false
	}
	return member.Schema, true
}

// LoneString returns the name of an output's only member, if that is a plain
// string. Such an output says nothing, and the string often holds JSON.
func (d *Document) LoneString() (name string, ok bool) {
	member, ok := d.loneMember()
	if !ok {
		return "", false
	}
	form := member.Schema.Shape().Only()
	isPlainString := form != nil && form.Kind == String && form.Enum == nil && form.Format == ""
	return member.Name, isPlainString
}

func (d *Document) loneMember() (Member, bool) {
	form := d.Root().Shape().Only()
	if form == nil || len(form.Members) != 1 || form.Extra != nil {
		return Member{}, false
	}
	return form.Members[0], true
}

// reportRepair notes a defect that costs no type.
func (d *Document) reportRepair(pointer, message string) {
	const instead = "reading it as what it seems to mean"
	d.Problems = append(d.Problems, Problem{Pointer: pointer, Message: message, Instead: instead})
}

func (d *Document) report(pointer, format string, args ...any) {
	d.Problems = append(d.Problems, Problem{Pointer: pointer, Message: fmt.Sprintf(format, args...)})
}
