package schema

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"github.com/mcpgen/mcpgen/internal/jsonpointer"
)

// A parser turns decoded JSON into nodes, leaving the JSON as it was.
type parser struct {
	*Document
	served    any
	tooDeep   bool
	byPointer map[string]*Node
	byURL     map[string]string // the pointer of each $id and anchor
	dynamic   map[string]int    // how often each dynamic anchor is declared
	refs      []reference
	moved     map[*Node]*Node // where the keywords of a node marked nullable went
}

type location struct {
	pointer string
	depth   int
	base    *url.URL // nil outside any $id
}

func newParser(d *Document, served any) *parser {
	return &parser{
		Document: d, served: served,
		byPointer: map[string]*Node{}, byURL: map[string]string{"": ""},
		dynamic: map[string]int{}, moved: map[*Node]*Node{},
	}
}

func (l location) under(steps ...string) location {
	for _, step := range steps {
		l.pointer += "/" + jsonpointer.Escape(step)
	}
	l.depth++
	return l
}

func (p *parser) node(value any, at location) *Node {
	if n := p.byPointer[at.pointer]; n != nil {
		return n
	}
	n := p.newNode(at.pointer, nil)
	p.byPointer[at.pointer] = n
	if at.depth > MaxDepth {
		p.tooDeep = true
		return n
	}
	switch value := value.(type) {
	case bool:
		n.never = !value
	case map[string]any:
		at = p.identify(value, at)
		n.Keywords = make(map[string]any, len(value))
		for _, keyword := range slices.Sorted(maps.Keys(value)) {
			p.keyword(n, keyword, value, at)
		}
		p.respell(n, value)
	default:
		p.report(n.Pointer, "a schema must be an object, but this is %.60s", Literal(value))
	}
	return n
}

func (p *parser) keyword(n *Node, keyword string, object map[string]any, at location) {
	value := object[keyword]
	list, isList := value.([]any)
	named, isNamed := value.(map[string]any)
	if value == nil && keyword != "const" && keyword != "default" {
		return // how many serialisers write a keyword that is not set
	}
	switch keyword {
	case "$ref", "$dynamicRef", "$recursiveRef":
		p.refs = append(p.refs, reference{from: n, keyword: keyword, value: value, base: at.base})
	case "$defs", "definitions":
		for name, def := range p.children(named, keyword, at) {
			def.define(name)
		}
	case "type":
		p.types(n, value)
	case "allOf", "anyOf", "oneOf", "prefixItems":
		if !isList {
			p.report(n.Pointer, "%s must be an array", keyword)
		} else if len(list) > 0 {
			n.Keywords[keyword] = p.sequence(list, keyword, at)
		}
	case "items":
		if !isList {
			n.Keywords[keyword] = p.node(value, at.under(keyword))
		} else if len(list) > 0 {
			n.Keywords["prefixItems"] = p.sequence(list, keyword, at)
		}
	case "additionalItems":
		if tuple, _ := object["items"].([]any); len(tuple) > 0 {
			n.Keywords["items"] = p.node(value, at.under(keyword))
		}
	case "additionalProperties", "unevaluatedProperties", "unevaluatedItems", "propertyNames", "contains",
		"not", "if", "then", "else":
		n.Keywords[keyword] = p.node(value, at.under(keyword))
	case "properties", "patternProperties", "dependentSchemas":
		// PHP writes an empty object as [].
		isEmptyList := isList && len(list) == 0
		if isNamed || isEmptyList {
			n.Keywords[keyword] = p.children(named, keyword, at)
		} else {
			p.report(n.Pointer, "%s must be an object", keyword)
		}
	case "dependencies", "dependentRequired":
		p.dependencies(n, named, keyword, at)
	case "enum":
		if !isList {
			p.report(n.Pointer, "enum must be an array")
		} else {
			n.Keywords[keyword] = list
		}
	default:
		if repaired, ok := plainKeyword(keyword, value); ok {
			n.Keywords[keyword] = repaired
		} else if keyword == "pattern" {
			p.loosened = true
		}
	}
}

func (p *parser) sequence(list []any, keyword string, at location) []*Node {
	nodes := make([]*Node, len(list))
	for i, value := range list {
		nodes[i] = p.node(value, at.under(keyword, strconv.Itoa(i)))
	}
	return nodes
}

func (p *parser) children(named map[string]any, keyword string, at location) map[string]*Node {
	nodes := make(map[string]*Node, len(named))
	for _, name := range slices.Sorted(maps.Keys(named)) {
		nodes[name] = p.node(named[name], at.under(keyword, name))
	}
	return nodes
}

// dependencies splits the older keyword into its two successors.
func (p *parser) dependencies(n *Node, named map[string]any, keyword string, at location) {
	required, schemas := map[string]any{}, map[string]any{}
	for name, value := range named {
		switch value := value.(type) {
		case []any:
			required[name] = distinctStrings(value)
		case string:
			required[name] = []any{value}
		default:
			schemas[name] = value
		}
	}
	if len(required) > 0 {
		n.Keywords["dependentRequired"] = required
	}
	if len(schemas) > 0 {
		n.Keywords["dependentSchemas"] = p.children(schemas, keyword, at)
	}
}

func compiles(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil
}
