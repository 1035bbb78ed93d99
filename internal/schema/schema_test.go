package schema_test

import (
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgen/mcpgen/internal/schema"
)

func parse(t *testing.T, text string) *schema.Document {
	t.Helper()
	doc, err := schema.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// describe writes a shape in a short notation.
func describe(s schema.Schema) string {
	shape := s.Shape()
	if shape.Open {
		return "any"
	}
	var parts []string
	for _, f := range shape.Forms {
		var inner []string
		for _, v := range f.Enum {
			inner = append(inner, v.Literal)
		}
		for _, m := range f.Members {
			inner = append(inner, m.Name+map[bool]string{true: ":", false: "?:"}[m.Required]+describe(m.Schema))
		}
		for _, position := range f.Tuple {
			inner = append(inner, describe(position))
		}
		for _, rest := range []*schema.Schema{f.Extra, f.Items} {
			if rest != nil {
				inner = append(inner, "..."+describe(*rest))
			}
		}
		parts = append(parts, strings.TrimSuffix(f.Def+f.Kind.String()+"("+strings.Join(inner, " ")+")", "()"))
	}
	if shape.Nullable {
		parts = append(parts, "null")
	}
	return strings.Join(parts, "|")
}

func TestShape(t *testing.T) {
	for _, c := range []struct{ schema, want string }{
		{``, "any"},
		{`false`, ""},
		{`{"minLength": 1}`, "any"},
		{`{"type": ["integer", "number", "null"]}`, "number|null"},
		{`{"allOf": [{"type": "number"}, {"type": ["integer", "string"]}]}`, "integer"},
		{`{"type": "string", "enum": ["a", 1, "a", null]}`, `string("a")`},
		{`{"enum": [1, 2.0, 3], "allOf": [{"enum": [2, 3e0, 4]}]}`, "integer(2 3)"},
		{`{"anyOf": [{"type": "string"}, {}]}`, "any"},
		{`{"type": "string", "oneOf": [{"format": "uri"}, {"format": "email"}]}`, "string"},
		{`{"$ref": "#"}`, "any"},
		{`{"properties": [], "additionalProperties": false}`, "object"},
		{`{"type": "object", "required": ["a"], "additionalProperties": {"type": "integer"}}`, "object(a:integer ...integer)"},
		{`{"patternProperties": {"(?=a)": {"type": "string"}}, "additionalProperties": {"type": "boolean"}}`, "object(...string|boolean)"},
		{`{"prefixItems": [{"type": "string"}, false, {}]}`, "array(string)"},
		{`{"properties": {"o": {"properties": {"a": {"type": "string"}}}}, "then": {"properties": {"o": {"properties": {"b": {"type": "integer"}}}}}}`,
			"object(o?:object(a?:string b?:integer))"},
		{`{"$ref": "#/definitions/A", "nullable": true, "definitions": {"A": {"enum": ["a"]}}}`, `Astring("a")|null`},
		{`{"$ref": "#/$defs/Cat", "$defs": {
			"Pet": {"properties": {"name": {"type": "string"}}, "oneOf": [{"$ref": "#/$defs/Cat"}, {"$ref": "#/$defs/Dog"}]},
			"Cat": {"allOf": [{"$ref": "#/$defs/Pet"}, {"properties": {"lives": {"type": "integer"}}}]},
			"Dog": {"allOf": [{"$ref": "#/$defs/Pet"}, {"properties": {"breed": {"type": "string"}}}]}}}`, "Catobject(lives?:integer name?:string)"},
		{`{"properties": {"a": {"$id": "inner.json", "$ref": "#/$defs/T", "$defs": {"T": {"type": "boolean"}}}, "b": {"$ref": "#old"}},
			"$defs": {"T": {"id": "#old", "type": "string"}}}`, "object(a?:boolean b?:string)"},
	} {
		doc := parse(t, c.schema)
		if got := describe(doc.Root()); got != c.want || doc.Problems != nil {
			t.Errorf("%s: got %s, want %s; problems: %v", c.schema, got, c.want, doc.Problems)
		}
	}
}

func TestJSONValidatesLikeTheServedSchema(t *testing.T) {
	for _, c := range []struct{ schema, valid, invalid string }{
		{`{"properties": {"n": {"type": "int", "required": true}}}`, `{"n": 1}`, `{}`},
		{`{"minimum": 0, "exclusiveMinimum": true}`, `1`, `0`},
		{`{"maximum": "1000", "minimum": "none", "multipleOf": ""}`, `1000`, `1001`},
		{`{"maxLength": "2"}`, `"ab"`, `"abc"`},
		{`{"type": "string", "nullable": true}`, `null`, `1`},
		{`{"items": [{"type": "string"}, {"$ref": "#/items/0"}], "additionalItems": false}`, `["a", "b"]`, `["a", 1]`},
		{`{"type": "array", "items": {"$ref": "#"}}`, `[[]]`, `[[1]]`},
		{`{"dependencies": {"a": ["b"]}}`, `{"a": 1, "b": 1}`, `{"a": 1}`},
		{`{"oneOf": [{"type": "integer"}, {"type": "number"}]}`, `1.5`, `1`},
		{`{"oneOf": [{"type": "string", "pattern": "^(?=a)"}, {"const": "b"}], "not": {"$ref": "other.json"}}`, `"b"`, `1`},
	} {
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("urn:schema", parse(t, c.schema).JSON()); err != nil {
			t.Fatal(err)
		}
		compiled, err := compiler.Compile("urn:schema")
		if err != nil {
			t.Fatalf("%s: %v", c.schema, err)
		}
		for text, want := range map[string]bool{c.valid: true, c.invalid: false} {
			value, _ := jsonschema.UnmarshalJSON(strings.NewReader(text))
			if err := compiled.Validate(value); (err == nil) != want {
				t.Errorf("%s on %s: got %v", c.schema, text, err)
			}
		}
	}
}
