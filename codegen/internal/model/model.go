// Package model decides the Go type of everything in a catalogue. What it
// builds has no Go names yet, and holds all that the emitters need.
package model

import (
	"encoding/json"
	"go/types"
	"slices"
)

// A Package is a client to be generated.
type Package struct {
	Name   string
	Server string // what the server calls itself
	// Instructions are the server's own words on how to use it.
	Instructions string
	// ProtocolVersion is the revision that the tools' outputs are described for, if that matters.
	ProtocolVersion string
	Fake            bool
	Tools           []*Tool
	Resources       []*Method
	Prompts         []*Method
}

// Callables returns each tool followed by its operations.
func (p *Package) Callables() []*Tool {
	var all []*Tool
	for _, t := range p.Tools {
		all = append(all, t)
		all = append(all, t.Operations...)
	}
	return all
}

// A Method is the part that tools, resources and prompts have in common.
type Method struct {
	// ID is the server's name for a tool or prompt, an operation's key, or a resource's URI or template.
	ID string
	// Label is what the Go name is made from, unless there is a Rename.
	Label  string
	Rename Choice
	Doc    Doc
	// Params is nil for a resource that is not a template.
	Params *Decl

	// Set by naming:
	Name string
	// Completers holds the completion method for each of the fields of Params.
	Completers []string
	// Decls lists the types to declare with the method, Params first.
	Decls []*Decl
}

// A Tool is one tool with its types, or one operation of a tool.
type Tool struct {
	Method
	// Definition is the server's description of the tool, as one line of JSON. An operation has none.
	Definition string
	// Output is nil if the tool has no typed output.
	Output *Type
	// OutputMember is the lone member that wraps the output, if any, and
	// OutputQuoted says that it is a string with the output's JSON inside.
	OutputMember string
	OutputQuoted bool
	// OutputText is the output's only member, if that is a string that holds no known JSON.
	OutputText string
	// OutputUndeclared says that the type was learned or bound, so the server has not promised it.
	OutputUndeclared bool
	// OutputLearned says that the type was learned.
	OutputLearned bool
	// OutputVague says that the declared type tells no more than "an object" or "a string".
	OutputVague bool
	Pager       *Pager

	// Selector is the argument whose value picks one of Operations.
	Selector   *Field
	Operations []*Tool
	// Of is the tool that an operation belongs to, and Value the selector's value for it.
	Of    *Tool
	Value string
	// SharesResult says that an operation has no output of its own, and returns its tool's result.
	SharesResult bool

	// Set by naming:
	Constant, ResultName, OutputName string
	// OperationParamsName names the arguments without the selector.
	OperationParamsName string
}

// A Choice is a name that the user chose, if Name is set.
type Choice struct{ Name, Where string }

// A Doc is the matter of a comment. Both parts may hold a server's text.
type Doc struct {
	Text  string
	Notes []string // sentences
	// Deprecated says that the server marks the subject so.
	Deprecated bool
}

// A Kind is a sort of Go type.
type Kind int

// The kinds of [Type].
const (
	Any Kind = iota
	Null
	String
	Bool
	Int
	Uint
	Float
	DateTime
	Bytes
	Slice
	Map
	Named
	Bound
)

// A Type is one use of a Go type.
type Type struct {
	Kind Kind
	// Nullable makes nil stand for null, through a pointer unless the type is Nilable.
	Nullable bool
	Elem     *Type    // of a Slice or Map
	Patterns []string // if not nil, Elem holds only for a Map's keys that match one
	Decl     *Decl    // of a Named type
	Go       GoType   // of a Bound type

	source types.Type // what Go says of a Bound type, if a pager has looked inside it
}

// Nilable reports whether t has a nil without being a pointer.
func (t *Type) Nilable() bool {
	switch t.Kind {
	case Any, Bytes, Slice, Map:
		return true
	default:
		return t.declares(Defined)
	}
}

// declares reports whether t is a named type of the given kind.
func (t *Type) declares(kind DeclKind) bool { return t.Kind == Named && t.Decl.Kind == kind }

// Leaf returns what t holds under any slices and maps.
func (t *Type) Leaf() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// A DeclKind is a sort of declared type.
type DeclKind int

// The kinds of [Decl].
const (
	Struct DeclKind = iota
	Tuple
	Union
	Enum
	// Defined is a slice or map that needs a name because it contains itself.
	Defined
)

// A Decl is a named type at one place in a schema.
type Decl struct {
	Kind DeclKind
	// Def is the name of the definition that it comes from, if any.
	Def string
	// Root marks a method's parameters or output, which share their type with nothing.
	Root   bool
	Rename Choice
	Doc    Doc

	// Fields are a Struct's members, a Tuple's positions or a Union's variants.
	Fields []*Field
	// Consts are the members of a Struct that are written for the caller.
	Consts []Const
	// Extra is a Struct's map of other members, or a Tuple's slice of other items.
	Extra *Field
	// Underlying is the type of an Enum or Defined.
	Underlying *Type
	Values     []*Value
	// Suggested says that the schema allows values beyond Values.
	Suggested bool
	// Closed marks a Union that has no Raw: a value that fits no variant is an error.
	Closed bool
	// Learned says that the type was inferred from replies, not declared by the server.
	Learned bool

	tool  string // whose schema it is from
	input bool

	// Set by naming:
	Name string
	// Same is the type that this one is an alias of, or nil.
	Same *Decl
	// Shared marks a name that belongs to no one place, for a struct that several tools use.
	Shared bool
	// Former marks an alias that keeps a name from before the type moved into a definition.
	Former bool
	// Parent and Via are the type and field through which an inline type is first reached.
	Parent *Decl
	Via    *Field
}

// Presence says whether a field has to be there.
type Presence int

// The ways in which a [Field] can be present.
const (
	Required Presence = iota
	Optional
	// ThreeState keeps null apart from absent. The field's Type is that of the value.
	ThreeState
	// Expected is a learned member that every sample had. It is a plain value, and zero if absent or null.
	Expected
)

// A Field is a member, position or variant.
type Field struct {
	// Key is a member's name in JSON. For a position or variant, it identifies it in the lock.
	Key string
	// Labels are what the Go name is made from, best first.
	Labels   []string
	Rename   Choice
	Doc      Doc
	Type     *Type
	Presence Presence
	// Default is the JSON that the schema gives as default, if any.
	Default string
	// Tag is the constant member that selects a variant, if any.
	Tag Const
	// TagImplied says that the variant's struct has the tag as an optional field.
	TagImplied bool

	implied []Const  // the optional members of a variant that could be its tag
	least   *float64 // the least whole number that the schema allows, if it says
	anyCase bool     // it is of a bound struct, so its key matches in any letter case

	// Set by naming:
	Name string
	// Constructor is the function that makes a union from a variant.
	Constructor string
}

// A Const is a member with one possible value.
type Const struct{ Key, Literal string }

// A Value is one value of an enum.
type Value struct {
	// Value is a string or a json.Number, and Literal its JSON.
	Value   any
	Literal string
	Doc     Doc

	Name string // set by naming
}

// AllFields returns the fields of d followed by its Extra.
func (d *Decl) AllFields() []*Field {
	if d.Extra == nil {
		return d.Fields
	}
	return append(slices.Clip(d.Fields), d.Extra)
}

// Types returns the types that d is made of.
func (d *Decl) Types() []*Type {
	if d.Underlying != nil {
		return []*Type{d.Underlying}
	}
	types := make([]*Type, 0, len(d.Fields)+1)
	for _, f := range d.AllFields() {
		types = append(types, f.Type)
	}
	return types
}

// Choices are the user's settings. A path is a tool's or definition's name
// followed by member names, joined by dots.
type Choices interface {
	FieldName(path string) Choice
	TypeName(path string) Choice
	MemberType(path string) (GoType, bool)
	// OutputType and Learned take a tool's name or an operation's key.
	OutputType(key string) (GoType, bool)
	Learned(key string) json.RawMessage
}

// A Remark is a warning or notice about one tool or operation.
type Remark struct {
	Notice bool
	// Subject is the tool's name or the operation's key.
	Subject          string
	Pointer, Message string
}
