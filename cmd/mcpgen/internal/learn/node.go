package learn

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonpointer"
)

// object is a decoded JSON object: a part of a reply, or of a schema.
type object = map[string]any

func decode(data []byte, v any) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	return dec.Decode(v)
}

// A node is the schema of one position in a reply.
type node struct {
	types  []string // sorted; none while only null was seen
	format string
	items  *node
	record *record // describes the objects here; several nodes may share it
	depth  int

	// The rest comes from the file, and is written back as it was.
	ref      string // a reference within one tool's schema
	target   *node  // where ref leads, if anywhere
	defs     map[string]*node
	verbatim any    // a whole schema of a form that inference never writes
	keywords object // those that inference does not read
}

// A record describes objects.
type record struct {
	members map[string]*node
	extra   *node // the values under keys that are data
	// always lists the members that every sample had, other than as null. It is nil if nobody
	// counted: in a schema that a person wrote, or a version 1 file.
	always []string
	unseen bool // it has yet to take in its first objects
	depth  int

	name     string // set if the record stands under the file's $defs
	keywords object // those that inference does not read
	uses     []use
}

func newRecord(depth int) *record {
	return &record{members: map[string]*node{}, keywords: object{}, depth: depth, unseen: true}
}

// isOpen reports whether r takes other keys, with values of any kind.
func (r *record) isOpen() bool { return r.keywords["additionalProperties"] == true }

func (n *node) has(kind string) bool { return slices.Contains(n.types, kind) }

// resolved returns the node that n's references lead to, or nil if inference must leave it alone.
func (n *node) resolved() *node {
	for range maxDepth {
		if n == nil || n.verbatim != nil {
			return nil
		}
		if n.ref == "" {
			return n
		}
		n = n.target
	}
	return nil
}

// innermost returns the record of the objects at n, or in the arrays at n.
func (n *node) innermost() *record {
	for range maxDepth {
		n = n.resolved()
		if n == nil {
			return nil
		}
		if n.record != nil {
			return n.record
		}
		n = n.items
	}
	return nil
}

const (
	alwaysKeyword = "x-always"
	defsPrefix    = "#/$defs/"
)

// handKeywords give a schema a form that inference never writes, so such a schema is the user's.
var handKeywords = []string{"anyOf", "oneOf", "allOf", "enum", "const", "prefixItems", "patternProperties"}

func isHandWritten(schema object) bool {
	return schema == nil || slices.ContainsFunc(handKeywords, func(keyword string) bool {
		_, has := schema[keyword]
		return has
	})
}

// A parser turns one decoded schema into nodes.
type parser struct {
	records map[string]*record // by the reference that leads to each
	nodes   map[string]*node   // by pointer
	local   object             // the schema's own $defs, which hide the file's
}

func parseSchema(schema any, records map[string]*record) *node {
	root, _ := schema.(object)
	p := parser{records: records, nodes: map[string]*node{}}
	p.local, _ = root["$defs"].(object)
	n := p.node(schema, "#", 0)
	for _, each := range p.nodes {
		if pointer, err := url.PathUnescape(each.ref); err == nil {
			each.target = p.nodes[pointer]
		}
	}
	return n
}

// take removes a keyword from a schema, if its value is a T.
func take[T any](schema object, keyword string) (T, bool) {
	value, ok := schema[keyword].(T)
	if ok {
		delete(schema, keyword)
	}
	return value, ok
}

func (p *parser) node(value any, pointer string, depth int) *node {
	schema, _ := value.(object)
	if union := p.recordOrOther(schema, pointer, depth); union != nil {
		return union
	}
	n := &node{depth: depth}
	p.nodes[pointer] = n
	if isHandWritten(schema) {
		n.verbatim = &value
		return n
	}
	n.keywords = maps.Clone(schema)
	n.defs = p.named(n.keywords, "$defs", pointer, depth)
	n.record = p.sharedRecord(schema)
	if n.record != nil {
		delete(n.keywords, "$ref")
		n.types = []string{"object"}
		return n
	}
	n.ref, _ = take[string](n.keywords, "$ref")
	if n.ref != "" {
		return n
	}
	n.types = takeNames(n.keywords, "type")
	n.format, _ = take[string](n.keywords, "format")
	if items, ok := take[object](n.keywords, "items"); ok {
		n.items = p.node(items, pointer+"/items", depth+1)
	}
	r := &record{depth: depth, always: takeNames(n.keywords, alwaysKeyword)}
	r.members = p.named(n.keywords, "properties", pointer, depth+1)
	if extra, ok := take[object](n.keywords, "additionalProperties"); ok {
		r.extra = p.node(extra, pointer+"/additionalProperties", depth+1)
	}
	if n.has("object") || len(r.members) > 0 || r.extra != nil {
		n.record, r.keywords = r, object{}
		// These speak of the objects, so they go with the record if it comes to be shared.
		for _, keyword := range []string{"required", "additionalProperties"} {
			if value, has := take[any](n.keywords, keyword); has {
				r.keywords[keyword] = value
			}
		}
	}
	return n
}

func (p *parser) named(schema object, keyword, pointer string, depth int) map[string]*node {
	nodes := map[string]*node{}
	schemas, _ := take[object](schema, keyword)
	for name, value := range schemas {
		nodes[name] = p.node(value, pointer+"/"+keyword+"/"+jsonpointer.Escape(name), depth)
	}
	return nodes
}

// sharedRecord returns the record under the file's $defs that a schema refers to, or nil.
func (p *parser) sharedRecord(schema object) *record {
	ref, _ := schema["$ref"].(string)
	if p.local[strings.TrimPrefix(ref, defsPrefix)] != nil {
		return nil
	}
	return p.records[ref]
}

// recordOrOther reads the one union that inference writes: a shared record, or another JSON type.
func (p *parser) recordOrOther(schema object, pointer string, depth int) *node {
	branches, _ := schema["anyOf"].([]any)
	if len(schema) != 1 || len(branches) != 2 {
		return nil
	}
	first, _ := branches[0].(object)
	shared := p.sharedRecord(first)
	other := p.node(branches[1], pointer+"/anyOf/1", depth)
	if shared == nil || len(other.types) == 0 || other.record != nil {
		return nil
	}
	other.record = shared
	other.addType("object")
	return other
}

// takeNames removes a keyword that holds a name or a list of names. It returns them sorted, and
// nil only if the keyword is not there.
func takeNames(schema object, keyword string) []string {
	if name, ok := take[string](schema, keyword); ok {
		return []string{name}
	}
	list, ok := take[[]any](schema, keyword)
	if !ok {
		return nil
	}
	names := []string{}
	for _, entry := range list {
		if name, isName := entry.(string); isName {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (n *node) addType(kind string) {
	if i, found := slices.BinarySearch(n.types, kind); !found {
		n.types = slices.Insert(n.types, i, kind)
	}
}

// schema returns n as decoded JSON.
func (n *node) schema() any {
	if n.verbatim != nil {
		return n.verbatim
	}
	schema := object{}
	maps.Copy(schema, n.keywords)
	putNodes(schema, "$defs", n.defs)
	if n.ref != "" {
		schema["$ref"] = n.ref
	}
	if n.format != "" {
		schema["format"] = n.format
	}
	if n.items != nil {
		schema["items"] = n.items.schema()
	}
	if n.record == nil || n.record.name == "" {
		putTypes(schema, n.types)
		n.record.put(schema)
		return schema
	}
	ref := defsPrefix + n.record.name
	if len(n.types) == 1 {
		schema["$ref"] = ref
		return schema
	}
	putTypes(schema, slices.DeleteFunc(slices.Clone(n.types), func(kind string) bool { return kind == "object" }))
	return object{"anyOf": []any{object{"$ref": ref}, schema}}
}

// put adds the record's keywords to a schema.
func (r *record) put(schema object) {
	if r == nil {
		return
	}
	maps.Copy(schema, r.keywords)
	putNodes(schema, "properties", r.members)
	if r.extra != nil {
		schema["additionalProperties"] = r.extra.schema()
	}
	if r.always != nil && len(r.members) > 0 {
		schema[alwaysKeyword] = r.always
	}
}

func putTypes(schema object, types []string) {
	if len(types) == 1 {
		schema["type"] = types[0]
	} else if len(types) > 1 {
		schema["type"] = types
	}
}

func putNodes(schema object, keyword string, nodes map[string]*node) {
	if len(nodes) == 0 {
		return
	}
	schemas := object{}
	for name, n := range nodes {
		schemas[name] = n.schema()
	}
	schema[keyword] = schemas
}
