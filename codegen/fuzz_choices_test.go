package codegen_test

import "encoding/json"

// choices is a fuzzer's input, read as decisions. Once it is used up, every decision is the first.
type choices []byte

type jsonObject = map[string]any

func (c *choices) below(n int) int {
	if len(*c) == 0 {
		return 0
	}
	b := (*c)[0]
	*c = (*c)[1:]
	return int(b) % n
}

func oneOf[T any](c *choices, options ...T) T { return options[c.below(len(options))] }

func several[T any](c *choices, most int, one func() T) []T {
	list := make([]T, c.below(most+1))
	for i := range list {
		list[i] = one()
	}
	return list
}

// text is mostly a name that collides with another, with Go, or with the generated API.
func (c *choices) text() string {
	if c.below(8) == 7 {
		return string(several(c, 12, func() byte { return byte(c.below(256)) }))
	}
	return oneOf(c, "a", "b", "a", "b", "kind", "A", "a_b", "a-b", "aB", "id", "_id", "ID", "items", "item", "result",
		"", "_", "-", "*", "1", "-1", "名前", "ß", "ǅ", "é", "😀", "a,b", "a/b", "a~b", "`", `"`, `\`,
		"type", "func", "string", "nil", "init", "runtime", "context", "ctx",
		"close", "client", "new", "connect", "fake", "session", "verify", "resources", "prompts", "tools", "tool_a",
		"raw", "extra", "rest", "known", "output", "text", "MarshalJSON", "UnmarshalJSON", "a_params", "a_result", "a_output", "new_a", "a_all",
		"x\n//go:generate echo", "\n+build ignore\n", "*/ func init() {} /*", "a\rb\x00\x1b[2J\ufeff\u2028\u202e",
		"# Heading\n\n - item\n\tcode\n\n[link]: x", "Deprecated: ``quoted''", "%s{{.}}")
}

func (c *choices) value() any {
	if c.below(2) == 0 {
		return c.text()
	}
	return json.RawMessage(oneOf(c, "null", "true", "false", "0", "1", "1.0", "-1", "-0", "1.5", "1e3", "1e999",
		"9223372036854775808", "[]", `[1,"a"]`, "{}", `{"a":null}`))
}

func (c *choices) typeName() string {
	return oneOf(c, "object", "string", "array", "integer", "number", "boolean", "null", "int", "any")
}

func (c *choices) members(depth int) jsonObject {
	members := jsonObject{}
	for range c.below(5) {
		members[c.text()] = c.schema(depth)
	}
	return members
}

func (c *choices) schema(depth int) any {
	if depth == 0 {
		return jsonObject{"type": c.typeName()}
	}
	if c.below(16) == 15 {
		return c.value()
	}
	s := jsonObject{}
	for range 1 + c.below(3) {
		c.addKeyword(s, depth-1)
	}
	return s
}

func (c *choices) addKeyword(s jsonObject, depth int) {
	sub := func() any { return c.schema(depth) }
	switch c.below(16) {
	case 0, 1:
		s["type"] = c.typeName()
	case 2:
		s["type"] = several(c, 3, c.typeName)
	case 3, 4:
		s["properties"], s["required"] = c.members(depth), several(c, 3, c.text)
	case 5:
		s["properties"], s["required"] = jsonObject{"kind": jsonObject{"const": c.value()}, c.text(): sub()}, []string{"kind"}
	case 6, 7:
		s[oneOf(c, "anyOf", "oneOf", "allOf", "anyOf", "prefixItems", "items")] = several(c, 4, sub)
	case 8:
		s[oneOf(c, "items", "additionalProperties", "items", "additionalItems", "then", "else", "if", "not", "unevaluatedProperties")] = sub()
	case 9:
		s["enum"] = several(c, 5, c.value)
	case 10, 11:
		s["$ref"] = oneOf(c, "#/$defs/", "#/properties/", "#/$defs/", "#/definitions/", "#", "other.json#/") + c.text()
	case 12:
		s["$ref"] = oneOf(c, "#", "#/properties/a/items", "#/properties/a/anyOf/0", "#/allOf/0")
	case 13:
		s[oneOf(c, "description", "title", "default", "const", "default", "$anchor", "$id", "pattern", "minItems", "maxItems", "required", "type")] = c.value()
	case 14:
		s[oneOf(c, "patternProperties", "definitions", "dependentSchemas")] = c.members(depth)
	default:
		keyword := oneOf(c, "nullable", "format", "contentEncoding", "deprecated", "discriminator", "x-fastmcp-wrap-result", "additionalProperties")
		s[keyword] = jsonObject{
			"format": oneOf(c, "date-time", "byte"), "contentEncoding": "base64", "discriminator": jsonObject{"propertyName": "kind"},
			"nullable": true, "deprecated": true, "x-fastmcp-wrap-result": true, "additionalProperties": c.below(2) == 0,
		}[keyword]
	}
}

func (c *choices) root() jsonObject {
	s := jsonObject{"type": "object", "properties": c.members(3), "required": several(c, 2, c.text), "$defs": c.members(2)}
	for range c.below(3) {
		c.addKeyword(s, 2)
	}
	return s
}

func (c *choices) tool() jsonObject {
	tool := c.entry()
	tool["inputSchema"] = c.root()
	if output := c.below(4); output > 0 {
		tool["outputSchema"] = c.root()
	} else if c.below(2) == 1 {
		tool["outputSchema"] = c.schema(3)
	}
	return tool
}

func (c *choices) entry() jsonObject {
	return jsonObject{"name": c.text(), oneOf(c, "description", "title"): c.text()}
}

func (c *choices) entries(key string, value func() any) []jsonObject {
	return several(c, 2, func() jsonObject {
		entry := c.entry()
		entry[key] = value()
		return entry
	})
}

func (c *choices) catalog() jsonObject {
	variable := func() string {
		return "{" + oneOf(c, "", "+", "?", "/", "#") + c.text() + oneOf(c, "", "*", ":3", ",b") + "}"
	}
	return jsonObject{
		"serverInfo":        jsonObject{"name": c.text(), "version": c.text()},
		"resources":         c.entries("uri", func() any { return "x://" + c.text() }),
		"resourceTemplates": c.entries("uriTemplate", func() any { return "x://" + variable() + variable() }),
		"prompts":           c.entries("arguments", func() any { return c.entries("required", func() any { return c.below(2) == 0 }) }),
		"tools":             append(several(c, 2, c.tool), c.tool()),
	}
}
