package codegen

import (
	"go/types"

	"github.com/mcpgen/mcpgen/codegen/internal/lock"
	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// Config says what to generate. Only Package is required.
type Config struct {
	// Package is the name of the generated package.
	Package string
	// TrimPrefix is dropped from the start of tool names before they become Go names.
	TrimPrefix string
	// TrimPrefixWhere names that setting in errors, as [Pattern.Where] does.
	TrimPrefixWhere string
	// Include keeps only the tools that match a pattern; empty keeps all.
	Include []Pattern
	// Exclude then drops the tools that match a pattern.
	Exclude []Pattern
	// ReadOnly then drops the tools that the server does not mark as read-only.
	ReadOnly bool
	// Fake adds the typed Fake.
	Fake bool

	Renames        []Rename
	Bindings       []Binding
	OutputBindings []Binding
	Paginate       []Pagination
	Selectors      []Selector

	// BoundTypes holds what Go says of the types of bindings, each without its prefix.
	// Only a [Pagination] needs it, to find its paths and its argument in them.
	BoundTypes map[GoType]types.Type
}

// A Pattern is a glob in the syntax of [path.Match], except that a slash is an
// ordinary character. One that matches nothing is an error.
type Pattern struct {
	Glob string
	// Where names the setting in errors, such as "--include" or "mcpgen.yaml:12".
	Where string
}

// A Rename chooses a Go name. Target is one of:
//
//	TOOL               the tool's method, and so its types
//	TOOL:VALUE         an operation's method, and so its types
//	TOOL.MEMBER...     a field, by its path in the tool's input or output
//	DEF.MEMBER...      a field of a $defs entry
//	type:PATH          the type of the field at either kind of path, or of DEF itself
//	prompt:NAME        a prompt's method
//	resource:NAME      the method of a resource or resource template
//
// Paths pass through arrays, maps and unions without naming them. One into the
// output of an operation starts with TOOL:VALUE.
type Rename struct {
	Target string
	Name   string
	Where  string
}

// A Binding gives members, or whole outputs, a Go type of the user's choice.
// Where several match, the first wins.
type Binding struct {
	// Glob matches a member's path, as in [Rename], or for an output binding
	// a tool's name or an operation's key.
	Glob string
	// Type is in the syntax of [ParseGoType].
	Type  string
	Where string
}

// A Pagination gives a tool an iterator over all its pages.
type Pagination struct {
	// Tool is a tool's name or an operation's key.
	Tool string
	// Argument is the input member that takes the cursor or page number.
	Argument string
	// Next is the dotted path, in the output, of the next page's Argument. If
	// it is empty, Argument is a number that counts up until a page is empty.
	Next string
	// Items is the dotted path of the array to iterate over; empty for the output itself.
	Items string
	// More is the optional path of a boolean that is false on the last page.
	More string
	// First is the number of the first page or item. It is needed if the schema does not say.
	First *int64
	Where string
}

// A GoType is the type of a [Binding]: Prefix is any run of "*", "[]" and
// "map[string]"; ImportPath is empty for a predeclared type, or one that the
// user declares in the generated package; Name is the type's own.
type GoType = model.GoType

// ParseGoType reads a type such as "int64", "[]time.Time" or "*example.com/shop/money.Amount".
func ParseGoType(text string) (GoType, error) { return model.ParseGoType(text) }

// Flags are the settings that the lock remembers, so that a later run needs
// only the folder: Package, TrimPrefix, Include, Exclude, ReadOnly and Fake.
type Flags = lock.Flags

// LockFile is the name of the lock among the generated files.
const LockFile = lock.FileName

// ReadFlags returns the settings of the run that wrote a lock.
func ReadFlags(lockFile []byte) (Flags, error) {
	l, err := lock.Parse(lockFile)
	if err != nil {
		return Flags{}, err
	}
	return l.Flags, nil
}
