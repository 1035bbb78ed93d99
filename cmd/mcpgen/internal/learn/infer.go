// Package learn infers JSON Schemas from the replies of tools that declare
// none, and reads and writes the file that holds them.
//
// A schema records shapes alone. No value is copied into it, and neither is a
// key that may be data, such as an id, a date, an address or a user name.
package learn

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// maxDepth is how deep a reply is described; what lies deeper stays untyped.
const maxDepth = 32

// Sample is one call of a tool.
type Sample struct {
	// Args holds the call's arguments, if any. A key of the reply that repeats
	// one of their values is taken for data.
	Args json.RawMessage
	// Reply is the JSON that the tool returned.
	Reply json.RawMessage
}

// Infer returns a schema that describes the samples. It widens earlier, which
// may be nil, and keeps what the user wrote there. The words of names, which
// are identifiers that the server has published, count as member names.
func Infer(earlier json.RawMessage, samples []Sample, names []string) (json.RawMessage, error) {
	in := inference{root: object{}, keys: newKeyJudge(names)}
	if earlier != nil {
		if err := decode(earlier, &in.root); err != nil || in.root == nil {
			return nil, errors.New("the saved schema is not a JSON object; correct or delete it")
		}
	}
	replies := make([]any, len(samples))
	for i, sample := range samples {
		var args any
		if err := decode(sample.Reply, &replies[i]); err != nil {
			return nil, fmt.Errorf("reply %d is not JSON: %w", i+1, err)
		}
		if sample.Args != nil {
			if err := decode(sample.Args, &args); err != nil {
				return nil, fmt.Errorf("the arguments of call %d are not JSON: %w", i+1, err)
			}
		}
		in.keys.noteValues(args)
		in.keys.noteValues(replies[i])
	}
	in.widen(place{schema: in.root, pointer: "#"}, replies)
	return json.Marshal(in.root)
}

// object is a decoded JSON object: a part of a reply, or a schema.
type object = map[string]any

func decode(data []byte, v any) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	return dec.Decode(v)
}

type inference struct {
	root object
	keys *keyJudge
}

// place is a position in the schema. Its schema is nil where the user wrote
// something other than an object, such as true.
type place struct {
	schema  object
	pointer string
	member  string // the nearest member name above
	depth   int
}

var (
	escapeToken   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapeToken = strings.NewReplacer("~1", "/", "~0", "~")
)

// child returns the place under a keyword or name, creating it if need be.
func (p place) child(token string) place {
	if _, exists := p.schema[token]; !exists && p.schema != nil {
		p.schema[token] = object{}
	}
	p.schema, _ = p.schema[token].(object)
	p.pointer += "/" + url.PathEscape(escapeToken.Replace(token))
	return p
}

// follow returns the place that p's references lead to.
func (in *inference) follow(p place) place {
	for range maxDepth {
		ref, isRef := p.schema["$ref"].(string)
		if !isRef {
			return p
		}
		pointer, err := url.PathUnescape(ref)
		tokens := strings.Split(pointer, "/")
		if err != nil || tokens[0] != "#" {
			break
		}
		p.schema, p.pointer = in.root, ref
		for _, token := range tokens[1:] {
			p.schema, _ = p.schema[unescapeToken.Replace(token)].(object)
		}
	}
	return place{}
}

// handWritten reports whether a schema has a form that inference never gives
// it. Such a schema is the user's, and stays as it is.
func handWritten(schema object) bool {
	return schema == nil || slices.ContainsFunc(
		[]string{"anyOf", "oneOf", "allOf", "enum", "const", "prefixItems", "patternProperties"},
		func(keyword string) bool { _, has := schema[keyword]; return has },
	)
}

// widen makes the schema at p describe values, which are all that the samples
// hold at that position.
func (in *inference) widen(p place, values []any) {
	if _, isRef := p.schema["$ref"]; !isRef {
		p.depth++
	}
	if p = in.follow(p); handWritten(p.schema) || p.depth > maxDepth {
		return
	}
	widenType(p, values)

	var objects []object
	var items []any
	for _, value := range values {
		switch value := value.(type) {
		case object:
			objects = append(objects, value)
		case []any:
			items = append(items, value...)
		}
	}
	if len(items) > 0 {
		in.widen(p.child("items"), items)
	}
	in.widenMembers(p, membersOf(objects))
}

func (in *inference) widenMembers(p place, members map[string][]any) {
	data := in.keys.dataKeys(p, members)
	var entries []any
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if data[key] {
			entries = append(entries, members[key]...)
			continue
		}
		member := p.child("properties").child(key)
		member.member = key
		// Every member is optional, so null is one more way to be absent.
		values := slices.DeleteFunc(slices.Clone(members[key]), func(v any) bool { return v == nil })
		if recurs(key, members) {
			referBack(member, p, values)
		}
		in.widen(member, values)
	}
	if len(entries) > 0 {
		in.widen(p.child("additionalProperties"), entries)
	}
}

// membersOf gathers the values that objects hold under each key.
func membersOf(objects []object) map[string][]any {
	members := map[string][]any{}
	for _, o := range objects {
		for key, value := range o {
			members[key] = append(members[key], value)
		}
	}
	return members
}

func widenType(p place, values []any) {
	types := map[string]bool{}
	for _, name := range typesOf(p.schema) {
		types[name] = true
	}
	fractional := len(types) == 0 && measures(p.member)
	for _, value := range values {
		name := kindOf(value)
		if n, isNumber := value.(json.Number); isNumber && !fractional {
			if _, err := n.Int64(); err == nil {
				name = "integer"
			}
		}
		types[name] = true
	}
	if types["number"] {
		delete(types, "integer")
	}
	switch names := slices.Sorted(maps.Keys(types)); {
	case len(names) > 1:
		list := make([]any, len(names))
		for i, name := range names {
			list[i] = name
		}
		p.schema["type"] = list
	case len(names) == 1 && names[0] != "null": // null alone says nothing yet
		p.schema["type"] = names[0]
	}
}

func typesOf(schema object) []string {
	list, isList := schema["type"].([]any)
	if !isList {
		list = []any{schema["type"]}
	}
	var names []string
	for _, entry := range list {
		if name, isName := entry.(string); isName {
			names = append(names, name)
		}
	}
	return names
}

func kindOf(value any) string {
	switch value.(type) {
	case object:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	default:
		return "null"
	}
}
