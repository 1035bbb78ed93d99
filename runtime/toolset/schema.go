package toolset

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// An acceptedSchema is a tool's input schema in a spelling that every provider accepts.
type acceptedSchema struct {
	json json.RawMessage
	// aliases gives the server's name for each property that had to be renamed.
	aliases map[string]string
}

const unreadableSchema = `{"description":"The server's schema for these arguments cannot be read."}`

// accept respells a served schema. A provider fails a whole request over one schema that it refuses.
//
// A schema that is valid 2020-12 keeps its text, and with it the order of its properties. Any other
// is first repaired as the generator would read it. The providers' own rules then apply to both:
// {"properties":{"$top":{"type":"array"}}} gains "type":"object" at its root, "items":{} for its
// array, and a legal name for "$top".
func accept(served json.RawMessage) acceptedSchema {
	aliases := map[string]string{}
	text := rewrite(asDraft2020(served), func(node wire.Object) wire.Object {
		node = without(node, "$schema", "nullable", "x-mcp-header")
		return withLegalNames(withItems(withPlainType(node)), aliases)
	})
	root := withoutRootRules(withRootInlined(text.Object()))
	root = withMember(root, "type", wire.String("object"))
	if root.Get("properties") == nil {
		root = withMember(root, "properties", wire.Value("{}"))
	}
	return acceptedSchema{json: json.RawMessage(root.JSON()), aliases: aliases}
}

// asDraft2020 returns a valid schema of the current draft whose references all resolve.
func asDraft2020(served []byte) wire.Value {
	served = validUnicode(served)
	document, err := schema.Parse(served)
	if err != nil {
		return wire.Value(unreadableSchema)
	}
	text := wire.Parse(served)
	if len(document.Problems) == 0 && !needsRepair(text) {
		return text
	}
	repaired, _ := json.Marshal(document.JSON()) // it is decoded JSON
	definitions := wire.Value(repaired).At("$defs")
	if definitions == nil {
		return repaired
	}
	// Beside definitions, the document puts the real root in an allOf.
	root := elements(wire.Value(repaired).At("allOf"))[0]
	return root.Object().With("$defs", definitions).JSON()
}

var metaschema = sync.OnceValue(func() *jsonschema.Schema {
	return jsonschema.NewCompiler().MustCompile(jsonschema.Draft2020.String()) // built into the library
})

// olderKeywords pass the metaschema, but mean nothing in 2020-12.
var olderKeywords = []string{"additionalItems", "dependencies", "nullable", "$recursiveRef"}

func needsRepair(text wire.Value) bool {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil || metaschema().Validate(value) != nil {
		return true
	}
	var older, refersToProperty bool
	aliases := map[string]string{}
	rewrite(text, func(node wire.Object) wire.Object {
		older = older || slices.ContainsFunc(olderKeywords, func(key string) bool { return node.Get(key) != nil })
		refersToProperty = refersToProperty || strings.Contains(node.Get("$ref").Text(), "/properties/")
		return withLegalNames(node, aliases)
	})
	// Renaming a property would break a reference through it. Repairing moves every target to $defs.
	mayBreakReference := refersToProperty && len(aliases) > 0
	return older || mayBreakReference
}

// escape matches one escape in JSON text: a surrogate pair, half of one, or any other. It captures all but the half.
var escape = regexp.MustCompile(`(?i)(\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..|(\\.)`)

// validUnicode drops what is not a character, which a provider's JSON parser refuses.
func validUnicode(text []byte) []byte {
	return escape.ReplaceAll(bytes.ToValidUTF8(text, nil), []byte("$1$2"))
}

var (
	holdsSchemas = []string{
		"items", "prefixItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties",
		"propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else",
	}
	holdsNamedSchemas = []string{"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
)

// rewrite passes each schema object within a schema, or a list of them, through change, innermost first.
func rewrite(text wire.Value, change func(wire.Object) wire.Object) wire.Value {
	if text.Kind() == '[' {
		list := elements(text)
		for i := range list {
			list[i] = rewrite(list[i], change)
		}
		return array(list)
	}
	if text.Kind() != '{' {
		return text
	}
	node := text.Object()
	for i, member := range node {
		switch keyword := string(member.Key); {
		case slices.Contains(holdsSchemas, keyword):
			node[i].Value = rewrite(member.Value, change)
		case slices.Contains(holdsNamedSchemas, keyword):
			named := member.Value.Object()
			for j := range named {
				named[j].Value = rewrite(named[j].Value, change)
			}
			node[i].Value = named.JSON()
		}
	}
	return change(node).JSON()
}

// withPlainType writes a list of one type as that type.
func withPlainType(node wire.Object) wire.Object {
	if types := elements(node.Get("type")); len(types) == 1 {
		return withMember(node, "type", types[0])
	}
	return node
}

// withItems gives an array the "items" that OpenAI demands.
func withItems(node wire.Object) wire.Object {
	if node.Get("items") == nil && bytes.Contains(node.Get("type"), []byte(`"array"`)) {
		return node.With("items", wire.Value("{}"))
	}
	return node
}

// withNote adds a sentence to a schema's description.
func withNote(node wire.Object, note string) wire.Object {
	description := strings.TrimSpace(node.Get("description").Text() + " " + note)
	return withMember(node, "description", wire.String(description))
}

func elements(list wire.Value) []wire.Value {
	if list.Kind() != '[' {
		return nil
	}
	var raws []json.RawMessage
	_ = json.Unmarshal(list, &raws) // its syntax has been checked
	values := make([]wire.Value, len(raws))
	for i, raw := range raws {
		values[i] = wire.Value(raw)
	}
	return values
}

func array(values []wire.Value) wire.Value {
	text := wire.Value("[")
	for i, v := range values {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, v...)
	}
	return append(text, ']')
}

// withMember gives a member a value, in its place if it has one.
func withMember(o wire.Object, key string, value wire.Value) wire.Object {
	for i, member := range slices.Backward(o) {
		if string(member.Key) == key {
			o[i].Value = value
			return o
		}
	}
	return o.With(key, value)
}

func without(o wire.Object, keys ...string) wire.Object {
	return slices.DeleteFunc(o, func(m wire.Member) bool { return slices.Contains(keys, string(m.Key)) })
}
