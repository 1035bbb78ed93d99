package reply

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// A shape is what the reader needs to know of a Go type.
type shape struct {
	kind kind
	// names holds a record's members in lower case, since encoding/json matches them in any case.
	names map[string]bool
	// spellings is set for a generated record, which matches its members in no other case.
	spellings map[string]bool
	// hasExtra says that a record keeps the members that it does not name.
	hasExtra bool
	// needsMembers says that a record is never written as an empty object.
	needsMembers bool
	// isUnion says that a record stands for several forms, of which others may be lists.
	isUnion  bool
	itemType reflect.Type
	// unmarshaler is the type of a record that decodes itself, or nil.
	unmarshaler reflect.Type
}

type kind int

const (
	scalar     kind = iota // a number or a boolean
	text                   // a string
	record                 // a struct
	dictionary             // a map
	list                   // a slice or an array
	anything               // an interface
	opaque                 // a type that decodes itself in a way that its fields do not show
	raw                    // json.RawMessage, which takes the JSON as it was found
)

// A place is where a type would put an object's member.
type place int

const (
	noPlace place = iota
	anyKey
	ownField
)

var shapes sync.Map // reflect.Type to *shape

func shapeOf(t reflect.Type) *shape {
	if known, ok := shapes.Load(t); ok {
		return known.(*shape)
	}
	s := describe(pointee(t))
	shapes.Store(t, s)
	return s
}

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer && t.Elem() != t {
		t = t.Elem()
	}
	return t
}

func describe(t reflect.Type) *shape {
	decodesItself := reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
	isText := reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	isBytes := t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return &shape{kind: raw}
	case t.Kind() == reflect.String, isBytes, isText && !decodesItself:
		return &shape{kind: text}
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return &shape{kind: list, itemType: t.Elem()}
	case t.Kind() == reflect.Map:
		return &shape{kind: dictionary}
	case t.Kind() == reflect.Interface:
		return &shape{kind: anything}
	case t.Kind() != reflect.Struct:
		return &shape{kind: scalar}
	case decodesItself && !hasTags(t):
		return describeUnion(t)
	}
	s := &shape{kind: record, names: map[string]bool{}}
	if decodesItself {
		s.unmarshaler = t
		s.spellings = map[string]bool{}
	}
	s.addFields(t, decodesItself)
	return s
}

func hasTags(t reflect.Type) bool {
	for field := range t.Fields() {
		if field.Tag.Get("json") != "" {
			return true
		}
	}
	return false
}

func (s *shape) addFields(t reflect.Type, decodesItself bool) {
	for _, field := range reflect.VisibleFields(t) {
		tag := field.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		switch {
		case !field.IsExported():
		case tag == "-":
			isExtra := decodesItself && field.Type.Kind() == reflect.Map
			s.hasExtra = s.hasExtra || isExtra
		default:
			s.names[strings.ToLower(cmp.Or(name, field.Name))] = true
			if name == "" {
				s.spellings = nil // generated fields all have tags
			} else if s.spellings != nil {
				s.spellings[name] = true
			}
			isOptional := strings.Contains(options, "omit") || field.Type.Kind() == reflect.Pointer
			s.needsMembers = s.needsMembers || !isOptional
		}
	}
}

// describeUnion reads a generated union, which has an untagged field for each variant, as one record
// with the members of them all. Any other type that decodes itself is opaque: its fields only hint at its members.
func describeUnion(t reflect.Type) *shape {
	s := &shape{kind: record, names: map[string]bool{}, isUnion: true}
	for field := range t.Fields() {
		variant := pointee(field.Type)
		switch {
		case !field.IsExported():
		case variant.Kind() == reflect.Map:
			s.hasExtra = true
		case field.Type.Kind() == reflect.Pointer && variant.Kind() == reflect.Struct && hasTags(variant):
			s.addFields(variant, true)
		}
	}
	if len(s.names) == 0 {
		s.kind = opaque
		s.addFields(t, true)
	}
	return s
}

func (s *shape) item() *shape { return shapeOf(s.itemType) }

func (s *shape) has(member string) bool {
	if s.spellings != nil {
		return s.spellings[member]
	}
	return s.names[member] || s.names[strings.ToLower(member)]
}

// refusesNull reports whether null would pass for the zero value in a variable of type t, which has this shape.
func (s *shape) refusesNull(t reflect.Type) bool {
	canBeNil := t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice
	isPlainRecord := s.kind == record && !s.isUnion
	return !canBeNil && (isPlainRecord || s.kind == scalar || s.kind == text)
}

func (s *shape) takesList() bool {
	return s.isUnion || s.kind == list || s.kind == anything || s.kind == opaque || s.kind == raw
}

func (s *shape) takesObject() bool {
	return s.kind == record || s.kind == dictionary || s.kind == anything || s.kind == opaque
}

// placeFor tells where a member of an object would go. For a list, the object is one of its items.
func (s *shape) placeFor(name string) place {
	if s.kind == list {
		s = s.item()
	}
	switch {
	case s.has(name):
		return ownField
	case s.hasExtra, s.kind == dictionary, s.kind == anything, s.kind == raw:
		return anyKey
	}
	return noPlace
}

// fillsItself reports whether a record's own UnmarshalJSON finds something in value, whatever its tags say.
func (s *shape) fillsItself(value []byte) bool {
	if s.unmarshaler == nil {
		return false
	}
	trial := reflect.New(s.unmarshaler)
	err := json.Unmarshal(value, trial.Interface())
	return err == nil && !trial.Elem().IsZero()
}

// isForeign reports whether value is an object that has none of a record's members.
func (s *shape) isForeign(value []byte) bool {
	if len(s.names) == 0 || s.hasExtra || s.kind == opaque || value[0] != '{' {
		return false
	}
	scanner := jsonscan.Scanner{Data: value}
	if !scanner.Open('}') {
		return s.needsMembers
	}
	// The first name usually settles it, before any value has to be skipped.
	for ok := true; ok; ok = scanner.More('}') {
		if s.has(string(scanner.Key())) {
			return false
		}
		scanner.Raw()
	}
	return true
}
