package codec

import (
	"reflect"
	"slices"
)

// A Description says what the fields and json tags of a generated type do not.
//
// With nothing said, a struct is an object. A member is required unless its tag
// has omitzero, and the map with the tag "-" takes the members that are not
// declared. A named string or number is an enum.
//
// Fields are named as in Go. A path is a field's name followed by "[]" for each
// step into a slice or map; in a type that is itself one, it starts empty.
type Description struct {
	kind      kind // of a struct that is not an object
	arguments bool
	suggested bool
	constants []*member
	variants  []string
	places    map[string]*place
}

// A place is what a description says of one path.
type place struct {
	name          *string
	role          role
	defaultValue  string
	tag, tagValue string
	tagImplied    bool
	orNull        bool
	numbers       bool
	patterns      []string
}

func (d *Description) at(path string) *place {
	if d.places == nil {
		d.places = map[string]*place{}
	}
	if d.places[path] == nil {
		d.places[path] = new(place)
	}
	return d.places[path]
}

// Arguments marks the parameters of a call. [Append] refuses them if a required enum is left at "".
func (d *Description) Arguments() { d.arguments = true }

// Suggested marks an enum whose schema also allows other values.
func (d *Description) Suggested() { d.suggested = true }

// Const adds a required member that has no field and always holds the given JSON.
func (d *Description) Const(name, value string) {
	d.constants = append(d.constants, &member{name: name, role: constant, literal: value})
}

// Name gives the member's name of a field, where a tag cannot hold it.
func (d *Description) Name(field, name string) { d.at(field).name = &name }

// Optional marks a field without a tag that is left out when unset.
func (d *Description) Optional(field string) { d.at(field).role = optional }

// Expected marks fields that are always written, and are zero when missing or null.
func (d *Description) Expected(fields ...string) {
	for _, field := range fields {
		d.at(field).role = expected
	}
}

// Default gives the JSON that a required field takes when it is missing.
func (d *Description) Default(field, value string) { d.at(field).defaultValue = value }

// OrNull writes the nil slice or map at path as null instead of empty.
func (d *Description) OrNull(path string) { d.at(path).orNull = true }

// Numbers makes the []uint8 at path an array of numbers instead of a base64 string.
func (d *Description) Numbers(path string) { d.at(path).numbers = true }

// Patterns says that the type of the values in the map at path holds only for keys that match one
// of the patterns. Under any other key, a value that does not fit is ignored.
func (d *Description) Patterns(path string, patterns ...string) {
	d.at(path).patterns = append([]string{}, patterns...)
}

// Tuple makes the struct an array, with a position for each field. Items past the last are
// ignored unless there is a [Description.Rest].
func (d *Description) Tuple() { d.kind = tupleKind }

// Rest names the slice that takes a tuple's further items.
func (d *Description) Rest(field string) { d.at(field).role = rest }

// Union makes the struct exactly one of the given fields, which are tried in that order. One more
// field, a [json.RawMessage], takes a value that fits none; without it such a value is a problem.
func (d *Description) Union(fields ...string) {
	d.kind, d.variants = unionKind, slices.Clone(fields)
}

// Tag makes a variant apply only to objects whose member tag holds the given JSON.
func (d *Description) Tag(field, tag, value string) {
	at := d.at(field)
	at.tag, at.tagValue = tag, value
}

// ImpliedTag is like [Description.Tag], for a variant whose tag is an optional member. It
// also applies to objects with no tag, and the tag is written even if unset.
func (d *Description) ImpliedTag(field, tag, value string) {
	d.Tag(field, tag, value)
	d.at(field).tagImplied = true
}

// describers holds a function for each generated package. It is guarded by building.
var describers []func(v any, d *Description) bool

// Register tells the codec how the types of a generated package describe themselves: each has the
// one method of the interface I. That method is unexported, to stay out of the package's
// documentation, so the codec could not find it alone. Register returns a value so that it can
// run before the package's init functions.
func Register[I any](describe func(I, *Description)) struct{} {
	building.Lock()
	defer building.Unlock()
	describers = append(describers, func(v any, d *Description) bool {
		described, ok := v.(I)
		if ok {
			describe(described, d)
		}
		return ok
	})
	plans.Clear() // one may have been made while this package's types passed for the user's own
	return struct{}{}
}

// descriptionOf returns nil unless t is a generated type.
func descriptionOf(t reflect.Type) *Description {
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Anonymous {
				return nil // a type of the user's inherits the method of a generated one that it embeds
			}
		}
	}
	pointer := reflect.Zero(reflect.PointerTo(t)).Interface()
	d := new(Description)
	for _, describe := range describers {
		if describe(pointer, d) {
			return d
		}
	}
	return nil
}
