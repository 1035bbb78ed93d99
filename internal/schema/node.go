package schema

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Node is one schema object, respelled as 2020-12.
type Node struct {
	// Pointer is the node's JSON pointer in the schema as it was served.
	Pointer string
	// Def is the node's name under $defs or definitions, if a person gave it one there.
	Def string
	// Keywords holds decoded JSON, except that subschemas are *Node, []*Node or
	// map[string]*Node. "type" is always a list. References are not in it.
	Keywords map[string]any

	id            int
	ref           *Node
	referenced    bool
	never         bool    // the schema false
	otherPatterns []*Node // patternProperties whose patterns do not compile
}

// anonymous matches the names that schema libraries make up for shared parts.
var anonymous = regexp.MustCompile(`^(__schema|def-?)?\d+$`)

func (n *Node) define(name string) {
	if !anonymous.MatchString(name) {
		n.Def = name
	}
}

// Text returns a keyword's string, or "".
func (n *Node) Text(keyword string) string {
	text, _ := n.Keywords[keyword].(string)
	return text
}

func (n *Node) one(keyword string) *Node {
	child, _ := n.Keywords[keyword].(*Node)
	return child
}

func (n *Node) list(keyword string) []*Node {
	children, _ := n.Keywords[keyword].([]*Node)
	return children
}

func (n *Node) named(keyword string) map[string]*Node {
	children, _ := n.Keywords[keyword].(map[string]*Node)
	return children
}

func (n *Node) values(keyword string) []any {
	values, _ := n.Keywords[keyword].([]any)
	return values
}

func (n *Node) has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool {
		_, ok := n.Keywords[keyword]
		return ok
	})
}

// The keywords that bear on a Go type, by what they describe.
var (
	objectKeywords      = []string{"properties", "additionalProperties", "patternProperties", "unevaluatedProperties"}
	conditionalKeywords = []string{"if", "then", "else", "dependentSchemas"}
	arrayKeywords       = []string{"items", "prefixItems", "unevaluatedItems"}
	valueKeywords       = []string{"enum", "const"}
	unionKeywords       = []string{"oneOf", "anyOf"}

	memberKeywords   = slices.Concat(objectKeywords, conditionalKeywords, []string{"required"})
	positionKeywords = slices.Concat(arrayKeywords, []string{"minItems"})
	scalarKeywords   = []string{"type", "format", "contentEncoding"}
	ownKeywords      = slices.Concat(memberKeywords, positionKeywords, valueKeywords, scalarKeywords)
)

// constrains reports whether n's own keywords bear on a type.
func (n *Node) constrains() bool { return n.never || n.has(ownKeywords...) }

// delegates reports whether n brings in other schemas for the same value.
func (n *Node) delegates() bool { return n.ref != nil || n.has("allOf", "oneOf", "anyOf") }

// discriminator returns the member that OpenAPI's keyword of that name points out, or "".
func (n *Node) discriminator() string {
	discriminator, _ := n.Keywords["discriminator"].(map[string]any)
	name, _ := discriminator["propertyName"].(string)
	return name
}

// onlyNull reports whether n plainly allows null and nothing else.
func (n *Node) onlyNull() bool {
	if value, ok := n.Keywords["const"]; ok {
		return value == nil
	}
	if values := n.values("enum"); len(values) == 1 {
		return values[0] == nil
	}
	return n.hasOnlyType("null")
}

func (n *Node) hasOnlyType(name string) bool {
	types := n.values("type")
	return len(types) == 1 && types[0] == name
}

// standsFor returns the one schema that n passes a value on to, null aside.
func (n *Node) standsFor() (inner *Node, orNull bool) {
	var inners []*Node
	if n.ref != nil {
		inners = append(inners, n.ref)
	}
	inners = append(inners, n.list("allOf")...)
	unions := 0
	for _, keyword := range unionKeywords {
		if n.has(keyword) {
			unions++
		}
		for _, branch := range n.list(keyword) {
			if branch.onlyNull() {
				orNull = true
			} else if !branch.never {
				inners = append(inners, branch)
			}
			if len(inners) > 1 {
				return nil, false
			}
		}
	}
	// Beside another union, a reference or an allOf, a union's null may not be allowed after all.
	isCombined := unions > 1 || (unions == 1 && (n.ref != nil || n.has("allOf")))
	if len(inners) != 1 || isCombined {
		return nil, false
	}
	return inners[0], orNull
}

// key identifies a set of nodes.
func key(nodes []*Node) string {
	if len(nodes) == 1 {
		return strconv.Itoa(nodes[0].id)
	}
	ids := make([]string, len(nodes))
	for i, n := range nodes {
		ids[i] = strconv.Itoa(n.id)
	}
	slices.Sort(ids)
	return strings.Join(slices.Compact(ids), ",")
}

func (d *Document) newNode(pointer string, keywords map[string]any) *Node {
	d.nodes++
	return &Node{Pointer: pointer, Keywords: keywords, id: d.nodes}
}

// combine returns a node with one keyword over others. The same request gives
// the same node, so that recursive schemas stay finite.
func (d *Document) combine(keyword string, nodes []*Node) *Node {
	if keyword == "anyOf" && len(nodes) == 1 {
		return nodes[0]
	}
	var value any = nodes
	if keyword == "then" {
		value = d.combine("anyOf", nodes)
	}
	return d.synthesize(keyword+key(nodes), nodes[0].Pointer, map[string]any{keyword: value})
}

// synthesize returns the node with an id that is not in the served schema, making it if it is new.
func (d *Document) synthesize(id, pointer string, keywords map[string]any) *Node {
	if d.synthetic[id] == nil {
		d.synthetic[id] = &Node{Pointer: pointer, Keywords: keywords, id: -len(d.synthetic) - 1}
	}
	return d.synthetic[id]
}
