// Package schema reads the JSON Schemas that servers send, of any draft from 3
// to 2020-12 and with their usual mistakes.
//
// [Parse] repairs a schema and resolves its local references. [Document.JSON]
// gives the result as valid 2020-12, and [Schema.Shape] gives the forms that a
// value can take, which is all that decides its Go type.
package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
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
	// Repaired says that the node has a type after all, from a guess at what was meant.
	Repaired bool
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
	if served == nil {
		served = true
	}
	d := &Document{shapes: map[string]*Shape{}, forms: map[string]*Form{}, synthetic: map[string]*Node{}}
	p := newParser(d, served)
	d.root = p.node(p.unnest(served))
	p.resolveRefs()
	d.loosened = d.loosened || len(d.Problems) > 0
	if p.tooDeep {
		return nil, ErrTooDeep
	}
	return d, nil
}

// Root returns the whole schema.
func (d *Document) Root() Schema { return d.schemaOf(d.root) }

// Wrapped returns the inner schema of an output that only wraps its real value
// in a member "result", as FastMCP does for anything but an object.
func (d *Document) Wrapped() (Schema, bool) {
	member, ok := d.loneMember()
	flagged := d.root.Keywords["x-fastmcp-wrap-result"] == true
	if !ok || member.Name != "result" || !flagged && !strings.HasSuffix(d.root.Text("title"), "Output") {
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
	forms := member.Schema.Shape().Forms
	return member.Name, len(forms) == 1 && forms[0].Kind == String && forms[0].Enum == nil && forms[0].Format == ""
}

func (d *Document) loneMember() (Member, bool) {
	forms := d.Root().Shape().Forms
	if len(forms) != 1 || len(forms[0].Members) != 1 || forms[0].Extra != nil {
		return Member{}, false
	}
	return forms[0].Members[0], true
}

// JSON returns the repaired schema as draft 2020-12, in the Go form of decoded
// JSON. Every reference in it resolves, and every pattern compiles. It
// accepts all that the served schema does, and more if that had defects.
func (d *Document) JSON() any {
	e := exporter{defs: map[string]any{}, loosened: d.loosened}
	root := e.node(d.root)
	if len(e.defs) == 0 {
		return root
	}
	return map[string]any{"$defs": e.defs, "allOf": []any{root}}
}

type exporter struct {
	defs     map[string]any
	loosened bool
}

func (e exporter) node(n *Node) any {
	if !n.referenced {
		return e.body(n)
	}
	name := strconv.Itoa(n.id)
	if _, started := e.defs[name]; !started {
		e.defs[name] = nil
		e.defs[name] = e.body(n)
	}
	return map[string]any{"$ref": "#/$defs/" + name}
}

func (e exporter) body(n *Node) any {
	if n.never {
		return false
	}
	out := map[string]any{}
	maps.Copy(out, n.Keywords)
	for keyword, value := range n.Keywords {
		switch value := value.(type) {
		case *Node:
			out[keyword] = e.node(value)
		case []*Node:
			list := make([]any, len(value))
			for i, child := range value {
				list[i] = e.node(child)
			}
			out[keyword] = list
		case map[string]*Node:
			named := make(map[string]any, len(value))
			for name, child := range value {
				named[name] = e.node(child)
			}
			out[keyword] = named
		}
	}
	if n.ref != nil {
		out["$ref"] = e.node(n.ref).(map[string]any)["$ref"]
	}
	if n.otherPatterns != nil {
		// The members that such a pattern allows would count as additional.
		delete(out, "additionalProperties")
	}
	if e.loosened {
		dropNegations(out)
	}
	return out
}

// dropNegations removes the keywords under which a subschema that accepts too
// much would make the whole reject a valid value.
func dropNegations(schema map[string]any) {
	if branches, ok := schema["oneOf"]; ok {
		parts, _ := schema["allOf"].([]any)
		schema["allOf"] = append(parts, map[string]any{"anyOf": branches})
	}
	for _, keyword := range []string{"oneOf", "not", "if", "then", "else", "maxContains", "unevaluatedProperties", "unevaluatedItems"} {
		delete(schema, keyword)
	}
}

func (d *Document) report(pointer, format string, args ...any) {
	d.Problems = append(d.Problems, Problem{Pointer: pointer, Message: fmt.Sprintf(format, args...)})
}

// Literal returns a decoded JSON value as compact text, with one spelling for each number.
func Literal(value any) string {
	if n, ok := value.(json.Number); ok {
		return string(canonicalNumber(n))
	}
	text, _ := codec.Append(nil, value) // decoded JSON always encodes
	return string(text)
}

// canonicalNumber leaves integers as they are, since a float64 may not hold them.
func canonicalNumber(n json.Number) json.Number {
	if isInteger(n) {
		if n == "-0" {
			return "0"
		}
		return n
	}
	f, err := n.Float64()
	if err != nil {
		return n
	}
	if f == 0 {
		return "0"
	}
	text, _ := codec.Append(nil, f)
	return json.Number(text)
}

func isInteger(n json.Number) bool { return !strings.ContainsAny(string(n), ".eE") }
