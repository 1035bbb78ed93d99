package schema

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// typeNames maps what servers write to the types of JSON Schema.
var typeNames = map[string]string{
	"string": "string", "str": "string", "text": "string",
	"integer": "integer", "int": "integer", "int32": "integer", "int64": "integer", "long": "integer",
	"number": "number", "float": "number", "double": "number", "float32": "number", "float64": "number",
	"boolean": "boolean", "bool": "boolean",
	"object": "object", "dict": "object", "map": "object",
	"array": "array", "list": "array",
	"null": "null", "none": "null",
}

func (p *parser) types(n *Node, value any) {
	written, isList := value.([]any)
	if !isList {
		written = []any{value}
	}
	var types []any
	for _, w := range written {
		name, _ := w.(string)
		if w == nil {
			name = "null"
		}
		known, ok := typeNames[strings.ToLower(name)]
		if name == "any" {
			root, _ := p.served.(map[string]any)
			if !strings.Contains(Literal(root["$schema"]), "draft-03") {
				p.reportRepair(n.Pointer, `"any" has not been a type since draft 3`)
			}
			return
		}
		if !ok {
			p.report(n.Pointer, "%.60s is not a type", Literal(w))
			return
		}
		types = append(types, known)
	}
	if len(types) > 0 {
		n.Keywords["type"] = distinctStrings(types)
	}
}

// unnest returns the real root of a schema that was put, whole, where its properties belong.
func (p *parser) unnest(served any) (any, location) {
	root, _ := served.(map[string]any)
	inner, _ := root["properties"].(map[string]any)
	if _, ok := inner["properties"].(map[string]any); !ok || inner["type"] != "object" {
		return served, location{}
	}
	p.reportRepair("/properties", "this is a whole schema, not a list of properties")
	return inner, location{pointer: "/properties"}
}

// plainKeyword returns the value of a keyword that holds no schema, if it can be used.
func plainKeyword(keyword string, value any) (any, bool) {
	text, isText := value.(string)
	number, isNumber := numberIn(value)
	_, isBool := value.(bool)
	list, isList := value.([]any)
	switch keyword {
	case "$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary",
		"$comment", "contentSchema":
		return nil, false
	case "title", "description", "format", "contentEncoding", "contentMediaType":
		return value, isText
	case "pattern":
		return value, isText && compiles(text)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return number, isNumber
	case "multipleOf":
		f, _ := number.Float64()
		return number, f > 0
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
		"minContains", "maxContains":
		number = canonicalNumber(number)
		count, err := number.Int64()
		return number, isNumber && err == nil && count >= 0
	case "uniqueItems", "deprecated", "readOnly", "writeOnly":
		return value, isBool
	case "examples":
		return value, isList
	case "required":
		return distinctStrings(list), len(list) > 0
	}
	return value, true
}

// numberIn returns a number, also one that is written as text, as in "maximum": "1000".
func numberIn(value any) (json.Number, bool) {
	number, isNumber := value.(json.Number)
	if text, isText := value.(string); isText {
		isNumber = json.Unmarshal([]byte(Literal(text)), &number) == nil
	}
	return number, isNumber
}

func distinctStrings(list []any) []any {
	distinct, seen := []any{}, map[string]bool{}
	for _, value := range list {
		if text, ok := value.(string); ok && !seen[text] {
			seen[text] = true
			distinct = append(distinct, text)
		}
	}
	return distinct
}

// respell applies the repairs that involve several keywords.
func (p *parser) respell(n *Node, served map[string]any) {
	requireFlagged(n, served)
	for bound, exclusive := range map[string]string{"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"} {
		if served[exclusive] == true && n.has(bound) { // draft 4
			n.Keywords[exclusive] = n.Keywords[bound]
			delete(n.Keywords, bound)
		}
	}
	patterns := n.named("patternProperties")
	for _, pattern := range slices.Sorted(maps.Keys(patterns)) {
		if !compiles(pattern) {
			n.otherPatterns = append(n.otherPatterns, patterns[pattern])
			delete(patterns, pattern)
			p.loosened = true
		}
	}
	if allowsAnything(served["not"]) { // as Zod writes undefined
		n.never = true
	}
	if (served["nullable"] == true || served["x-nullable"] == true) && !n.onlyNull() {
		p.allowNull(n)
	}
}

// allowsAnything reports whether a served schema is true, or has nothing but annotations.
func allowsAnything(served any) bool {
	keywords, isObject := served.(map[string]any)
	if !isObject {
		return served == true
	}
	for keyword := range keywords {
		if !slices.Contains(annotationKeywords, keyword) {
			return false
		}
	}
	return true
}

// requireFlagged moves draft 3's "required": true from the properties to their object.
func requireFlagged(n *Node, served map[string]any) {
	properties, _ := served["properties"].(map[string]any)
	var flagged []string
	for name, value := range properties {
		if property, _ := value.(map[string]any); property["required"] == true {
			flagged = append(flagged, name)
		}
	}
	if flagged == nil {
		return
	}
	required := n.values("required")
	for _, name := range slices.Sorted(slices.Values(flagged)) {
		required = append(required, name)
	}
	n.Keywords["required"] = distinctStrings(required)
}

var annotationKeywords = []string{"title", "description", "default", "deprecated", "examples"}

// allowNull turns OpenAPI's nullable into a union of the rest of n with null.
func (p *parser) allowNull(n *Node) {
	inner := p.newNode(n.Pointer, n.Keywords)
	inner.otherPatterns = n.otherPatterns
	null := p.newNode(n.Pointer, map[string]any{"type": []any{"null"}})
	n.Keywords, n.otherPatterns = map[string]any{"anyOf": []*Node{inner, null}}, nil
	for _, keyword := range annotationKeywords {
		if value, ok := inner.Keywords[keyword]; ok {
			n.Keywords[keyword] = value
		}
	}
	p.moved[n] = inner
}
