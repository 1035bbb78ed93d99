// Package codegen turns a server's catalogue into the source of a typed Go
// client. It touches neither disk nor network, and the same input always gives
// the same bytes.
//
// This package is unstable: it serves the mcpgen command, and its API may change in any release.
package codegen

import (
	"encoding/json"
	"fmt"

	"github.com/mcpgen/mcpgen/codegen/internal/emit"
	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/introspect"
)

// Header is the first line of every generated Go file.
const Header = emit.Header

// IsFileName reports whether [Generate] can give a Go file this name.
func IsFileName(name string) bool { return emit.FileNames.MatchString(name) }

// Input is everything that generation depends on.
type Input struct {
	Catalog *introspect.Catalog
	Config  Config
	// Flags are stored in the new lock, for [ReadFlags].
	Flags Flags
	// Lock is the lock of the previous run, or nil.
	Lock []byte
	// Outputs holds learned output schemas, by a tool's name or an [Operation]'s key.
	Outputs map[string]json.RawMessage
}

// Output is a generated package.
type Output struct {
	// Files holds the Go files and the lock, sorted by name.
	Files       []File
	Diagnostics []Diagnostic
	// Tools lists the tools that the filters kept, sorted by name.
	Tools []Tool
	// Methods says what the client's methods call: one for each tool, operation, resource, template and prompt.
	Methods []Method
	// These count the methods generated for each.
	Resources, ResourceTemplates, Prompts int
}

// A File is one file of the package.
type File struct {
	Name    string
	Content []byte
}

// A Tool says what was generated for one tool or operation.
type Tool struct {
	// Name is the server's name for the tool, or the operation's key.
	Name string
	// Method, Params and Result are its Go names.
	Method, Params, Result string
	// Output is the name of its output type, or "" if its result has no Output field.
	Output string
	// Typed says that the output has a type which tells more than "an object" or "a string".
	Typed bool
	// Learned says that the type comes from [Input.Outputs].
	Learned bool
	// Operations are a tool's, in the order of its selector's values.
	Operations []Tool
}

// A Method is one method of the generated package.
type Method struct {
	// Kind is "tool", "prompt", "resource" or "template".
	Kind string
	// Name is the name of the tool or prompt, or the URI or template.
	Name string
	// Operation is the value of the tool's selector, for the method of an operation.
	Operation string
	// Go is the receiver's type and the method, such as "Client.IssueRead".
	Go string
}

// A Diagnostic is something that the user should know but that did not stop generation.
type Diagnostic struct {
	// Notice marks information; anything else is a warning about a defect.
	Notice bool
	// Kind is "tool", "prompt", "resource" or "resource template", and Name says which.
	Kind, Name string
	// Pointer is a JSON pointer into the tool, such as "/inputSchema/properties/tag", or "".
	Pointer string
	// Message says what is wrong and what to do.
	Message string
}

// String returns one line that is safe for a terminal, beginning with "warning:" or "notice:".
func (d Diagnostic) String() string {
	level, where := "warning", ""
	if d.Notice {
		level = "notice"
	}
	if d.Pointer != "" {
		where = d.Pointer + ": "
	}
	return plaintext.Line(fmt.Sprintf("%s: %s %q: %s%s", level, d.Kind, d.Name, where, d.Message))
}
