package schema

import (
	"cmp"
	"encoding/json"
	"slices"
)

// A kindSet has a bit for each Kind, and one for null. The Number bit stands
// for numbers with a fraction, so that sets intersect as types do.
type kindSet uint8

const (
	nullKind kindSet = 1 << (Object + 1)
	anyKind          = nullKind<<1 - 1
)

func (k Kind) set() kindSet { return 1 << k }

// accepts returns the kinds of value that a form of kind k takes.
func (k Kind) accepts() kindSet {
	if k == Number {
		return Number.set() | Integer.set()
	}
	return k.set()
}

var kindsOfType = map[any]kindSet{
	"string": String.set(), "boolean": Boolean.set(), "integer": Integer.set(), "number": Number.accepts(),
	"array": Array.set(), "object": Object.set(), "null": nullKind,
}

func kindOfValue(value any) kindSet {
	switch value := value.(type) {
	case string:
		return String.set()
	case bool:
		return Boolean.set()
	case json.Number:
		if isInteger(canonicalNumber(value)) {
			return Integer.set()
		}
		return Number.set()
	case []any:
		return Array.set()
	case map[string]any:
		return Object.set()
	}
	return nullKind
}

// merge turns alternatives into forms, joining scalars of one kind. It returns
// nil if that is too much work.
func (d *Document) merge(found []alternative) *Shape {
	shape := &Shape{}
	var scalars [Array]scalar
	var composites []*Form
	listed := map[*Form]bool{}
	for i, a := range found {
		if i > 0 && d.exhausted() {
			return nil
		}
		values, hasValues := a.values()
		kinds := a.kinds(values, hasValues)
		if kinds == anyKind {
			return &Shape{Open: true}
		}
		for _, n := range a.atoms {
			shape.Discriminator = cmp.Or(shape.Discriminator, n.discriminator())
		}
		shape.Nullable = shape.Nullable || kinds&nullKind != 0
		for kind := String; kind <= Object; kind++ {
			coveredByNumber := kind == Integer && kinds&Number.set() != 0
			if kinds&kind.set() == 0 || coveredByNumber {
				continue
			}
			own := slices.DeleteFunc(slices.Clone(values), func(v EnumValue) bool {
				return kindOfValue(v.Value)&kind.accepts() == 0
			})
			if hasValues && len(own) == 0 {
				continue
			}
			switch {
			case kind == Number && needIntegers(own):
				scalars[Integer].join(Integer, a, own)
			case kind < Array:
				scalars[kind].join(kind, a, own)
			default:
				form := d.composite(kind, a, own)
				if !listed[form] {
					listed[form] = true
					composites = append(composites, form)
				}
			}
		}
	}
	for _, s := range scalars {
		if s.form != nil {
			shape.Forms = append(shape.Forms, s.form)
		}
	}
	slices.SortStableFunc(composites, func(a, b *Form) int { return cmp.Compare(a.Kind, b.Kind) })
	shape.Forms = append(shape.Forms, composites...)
	return shape
}

// needIntegers reports whether values are all integers, and too large for a float64.
func needIntegers(values []EnumValue) bool {
	return slices.ContainsFunc(values, func(v EnumValue) bool { return Rounds(v.Literal) }) &&
		!slices.ContainsFunc(values, func(v EnumValue) bool { return kindOfValue(v.Value) != Integer.set() })
}

// kinds returns the kinds of value that a allows.
func (a alternative) kinds(values []EnumValue, hasValues bool) kindSet {
	declared, implied := anyKind, kindSet(0)
	for _, n := range a.atoms {
		if n.never {
			return 0
		}
		if types := n.values("type"); types != nil {
			var own kindSet
			for _, t := range types {
				own |= kindsOfType[t]
			}
			declared &= own
		}
		if n.has(objectKeywords...) {
			implied |= Object.set()
		}
		if n.has(arrayKeywords...) {
			implied |= Array.set()
		}
	}
	switch {
	case declared != anyKind:
		return declared
	case hasValues:
		var kinds kindSet
		for _, v := range values {
			kinds |= kindOfValue(v.Value)
		}
		return kinds
	case implied != 0:
		return implied
	}
	return anyKind
}

// values returns what every enum and const of a allows, if it has any.
func (a alternative) values() (values []EnumValue, limited bool) {
	for _, n := range a.atoms {
		if !n.has(valueKeywords...) {
			continue
		}
		own := n.values("enum")
		if value, ok := n.Keywords["const"]; ok {
			own = []any{value}
		}
		allowed := make(map[string]bool, len(own))
		for _, value := range own {
			v := EnumValue{Value: value, Literal: Literal(value)}
			if !limited && !allowed[v.Literal] {
				values = append(values, v)
			}
			allowed[v.Literal] = true
		}
		values = slices.DeleteFunc(values, func(v EnumValue) bool { return !allowed[v.Literal] })
		limited = true
		if len(values) == 1 && len(own) == 1 && len(a.atoms) > 1 {
			values[0].Doc = cmp.Or(n.Text("description"), n.Text("title"))
		}
	}
	return values, limited
}

func (a alternative) with(keywords ...string) []*Node {
	return slices.DeleteFunc(slices.Clone(a.atoms), func(n *Node) bool { return !n.has(keywords...) })
}

// def names the innermost definition that brought in every atom with one of the keywords.
func (a alternative) def(keywords ...string) string {
	first, last := -1, -1
	for i, n := range a.atoms {
		if n.has(keywords...) {
			last = i
			if first < 0 {
				first = i
			}
		}
	}
	for _, s := range a.spans {
		if s.from <= first && last < s.to {
			return s.def
		}
	}
	return ""
}

// format returns the format that changes the Go type of a value of the given kind, or "".
func (a alternative) format(kind Kind) string {
	for _, n := range a.atoms {
		format := n.Text("format")
		isBase64 := n.Text("contentEncoding") == Base64 || format == "byte" || format == Base64
		switch {
		case kind == String && isBase64:
			return Base64
		case kind == String && format == DateTime:
			return DateTime
		case (kind == Integer || kind == Number) && format == Uint64:
			return Uint64
		}
	}
	return ""
}

// isConst counts an enum of one boolean too, since no enum type would show its value.
func (a alternative) isConst(values []EnumValue) bool {
	return len(values) == 1 && (len(a.with("const")) > 0 || kindOfValue(values[0].Value) == Boolean.set())
}

// A scalar gathers the alternatives of one scalar kind.
type scalar struct {
	form   *Form
	open   bool
	listed map[string]bool
}

func (s *scalar) join(kind Kind, a alternative, values []EnumValue) {
	own := Form{Kind: kind, Label: a.label, Const: a.isConst(values)}
	if len(values) > 0 {
		own.Def = a.def(valueKeywords...)
	} else {
		s.open = true
		own.Format = a.format(kind)
	}
	if s.form == nil {
		s.form, s.listed = &own, map[string]bool{}
	}
	f := s.form
	f.Nodes = append(f.Nodes, a.atoms...)
	for _, v := range values {
		if !s.listed[v.Literal] {
			s.listed[v.Literal] = true
			f.Enum = append(f.Enum, v)
		}
	}
	f.Suggested = s.open && f.Enum != nil
	f.Const = f.Const && own.Const && len(f.Enum) == 1
	keepIfSame(&f.Def, own.Def)
	keepIfSame(&f.Label, own.Label)
	keepIfSame(&f.Format, own.Format)
}

func keepIfSame(kept *string, other string) {
	if *kept != other {
		*kept = ""
	}
}
