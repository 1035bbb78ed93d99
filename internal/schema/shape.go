package schema

import (
	"slices"
	"strings"
)

// A Schema is what holds for one value: all of several nodes. Its zero value is not usable.
type Schema struct {
	doc   *Document
	nodes []*Node
}

func (d *Document) schemaOf(nodes ...*Node) Schema { return Schema{doc: d, nodes: nodes} }

// A Shape is a schema with references followed, allOf merged, and unions
// flattened. Equal schemas of one document share a Shape, so a walk can detect
// recursion by comparing pointers.
type Shape struct {
	// Forms lists the values allowed besides null. There is at most one form
	// of each scalar kind.
	Forms []*Form
	// Nullable says that null is allowed.
	Nullable bool
	// Open says that any value is allowed, or that a Problem leaves the shape
	// unknown. There are then no Forms.
	Open bool
	// Def names the definition that the whole shape comes from, if any.
	Def string
	// Discriminator names the member that is declared to tell the forms apart, if any.
	Discriminator string
	// NonNull is the shape that this one merely adds null to, or else itself.
	NonNull *Shape
}

// A Kind is a type of JSON value.
type Kind int

// The kinds, in the order of a shape's forms.
const (
	String Kind = iota
	Boolean
	Integer
	Number
	Array
	Object
)

// String returns the kind's name in JSON Schema.
func (k Kind) String() string {
	return [...]string{"string", "boolean", "integer", "number", "array", "object"}[k]
}

// The formats that change a value's Go type.
const (
	DateTime = "date-time"
	Base64   = "base64"
	Uint64   = "uint64"
)

// A Form is one kind of value that a shape allows.
type Form struct {
	Kind Kind
	// Def names the definition that the whole form comes from, if any.
	Def string
	// Label names the form among the branches of a union: a definition or a title, if any.
	Label string
	// Nodes are those that the form was merged from.
	Nodes []*Node

	// Enum lists the values named by enum or const, without repeats.
	Enum []EnumValue
	// Suggested says that values outside Enum are allowed too.
	Suggested bool
	// Const says that the one value in Enum comes from const, or is a boolean.
	Const bool
	// Format is [DateTime] or [Base64] for a string, [Uint64] for a number, or "".
	Format string

	// Members are an object's, sorted by name.
	Members []Member
	// Extra describes an object's other members. It is nil unless they are
	// declared, or the object has no properties and is not closed.
	Extra *Schema
	// Patterns, if not nil, limits Extra to the names that match one.
	Patterns []string
	// NoProperties says that Extra only stands in for an empty "properties".
	NoProperties bool

	// Tuple describes an array's first positions, of which MinItems are required.
	Tuple    []Schema
	MinItems int
	// Items describes the other items. It is nil for a tuple that does not describe them.
	Items *Schema
}

// An EnumValue is one value of an enum.
type EnumValue struct {
	// Value is decoded JSON, and Literal its text.
	Value   any
	Literal string
	// Doc is the description or title of a branch that has this value alone.
	Doc string
}

// A Member is a property of an object.
type Member struct {
	Name     string
	Schema   Schema
	Required bool
	// Undescribed marks a member that only "required" names.
	Undescribed bool
}

// Member returns the member of an object that has the given name.
func (f *Form) Member(name string) (Member, bool) {
	i, found := slices.BinarySearchFunc(f.Members, name, func(m Member, name string) int {
		return strings.Compare(m.Name, name)
	})
	if !found {
		return Member{}, false
	}
	return f.Members[i], true
}

// Only returns the shape's form if it has just one, or else nil.
func (s *Shape) Only() *Form {
	if len(s.Forms) != 1 {
		return nil
	}
	return s.Forms[0]
}

// Never reports whether no value is allowed.
func (s *Shape) Never() bool { return !s.Open && !s.Nullable && len(s.Forms) == 0 }

// Const returns the JSON of the only value allowed, if const or the null type says so.
func (s *Shape) Const() (literal string, ok bool) {
	switch {
	case !s.Open && s.Nullable && len(s.Forms) == 0:
		return "null", true
	case !s.Nullable && len(s.Forms) == 1 && s.Forms[0].Const:
		return s.Forms[0].Enum[0].Literal, true
	}
	return "", false
}

// OnlyValue returns the JSON of the only value allowed, be it by const or by enum.
func (s *Shape) OnlyValue() (literal string, ok bool) {
	if len(s.Forms) == 1 && len(s.Forms[0].Enum) == 1 && !s.Nullable && !s.Forms[0].Suggested {
		return s.Forms[0].Enum[0].Literal, true
	}
	return s.Const()
}

// AllowsKindOf reports whether some form has the JSON type of a decoded value.
func (s *Shape) AllowsKindOf(value any) bool {
	if s.Open || (s.Nullable && value == nil) {
		return true
	}
	kind := kindOfValue(value)
	return slices.ContainsFunc(s.Forms, func(f *Form) bool { return f.Kind.accepts()&kind != 0 })
}

// Pointer returns where the schema is in its document.
func (s Schema) Pointer() string {
	if len(s.nodes) == 0 {
		return ""
	}
	return s.nodes[0].Pointer
}

// Nodes returns the nodes that hold for every value but null, outermost first.
// It serves to find annotations and limits, and stops after the nearest few.
func (s Schema) Nodes() []*Node {
	const nearest = 16
	nodes := slices.Clip(s.nodes)
	for i := 0; i < len(nodes) && len(nodes) < nearest; i++ {
		inners := nodes[i].list("allOf")
		if inner, _ := nodes[i].standsFor(); inner != nil {
			inners = []*Node{inner}
		} else if nodes[i].ref != nil {
			inners = append([]*Node{nodes[i].ref}, inners...)
		}
		for _, inner := range inners[:min(len(inners), nearest)] {
			if !slices.Contains(nodes, inner) {
				nodes = append(nodes, inner)
			}
		}
	}
	return nodes
}

// Keyword returns the value of a keyword in the first of [Schema.Nodes] that has it.
func (s Schema) Keyword(keyword string) (any, bool) {
	for _, n := range s.Nodes() {
		if value, ok := n.Keywords[keyword]; ok {
			return value, true
		}
	}
	return nil, false
}

// Cases returns s narrowed to each branch of its own unions in turn. That tells more than
// [Schema.Shape], which makes one form of branches that only say which members go together.
func (s Schema) Cases() []Schema {
	var cases []Schema
	for _, n := range s.Nodes() {
		for _, branch := range slices.Concat(n.list("oneOf"), n.list("anyOf")) {
			cases = append(cases, s.doc.schemaOf(append(slices.Clip(s.nodes), branch)...))
		}
	}
	return cases
}

// Shape works out the forms that a value can take.
func (s Schema) Shape() *Shape {
	nodes := s.nodes
	if len(nodes) > 1 {
		nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return !n.constrains() && !n.delegates() })
	}
	id := key(nodes)
	shape, known := s.doc.shapes[id]
	if known && shape != nil {
		return shape
	}
	s.doc.shapes[id] = nil // under way: if a node wraps itself, it is expanded instead
	if len(nodes) == 1 && !known {
		shape = s.doc.passedOn(nodes[0])
	}
	if shape == nil {
		shape = s.doc.expand(nodes)
		shape.NonNull = shape
	}
	s.doc.shapes[id] = shape
	return shape
}

// passedOn returns the shape of a node that only wraps another, or nil.
func (d *Document) passedOn(n *Node) *Shape {
	inner, orNull := n.standsFor()
	if inner == nil || n.constrains() {
		return nil
	}
	shape := d.schemaOf(inner).Shape()
	if shape.Def == "" && inner != n.ref && inner.ref == nil {
		shape.NonNull.Def, shape.Def = n.Def, n.Def
	}
	if !orNull || shape.Nullable || shape.Open {
		return shape
	}
	nullable := *shape
	nullable.Nullable = true
	return &nullable
}
