// Package templates holds the text of the generated files whose shape no schema drives.
//
// This package is unstable: it serves the generator, and its API may change in any release.
package templates

import (
	_ "embed"
	"io"
	"text/template"
)

var (
	//go:embed client.go.tmpl
	clientText string
	//go:embed fake.go.tmpl
	fakeText string
)

// Data fills in a template. Nothing in it is escaped, so it must be valid Go where it goes.
type Data struct {
	// Package is the package's name.
	Package string
	// Doc is the package's comment, as comment lines.
	Doc string
	// Resources and Prompts say whether the server has any.
	Resources, Prompts bool
	// ProtocolVersion, if set, is a Go string literal: the revision that Connect asks for.
	ProtocolVersion string
}

// Client writes the package comment, the Client type and its fixed methods.
func Client(w io.Writer, data Data) error { return execute(w, clientText, data) }

// Fake writes the helpers that build a fake's results.
func Fake(w io.Writer, data Data) error { return execute(w, fakeText, data) }

func execute(w io.Writer, text string, data Data) error {
	t, err := template.New("").Parse(text)
	if err != nil {
		return err
	}
	return t.Execute(w, data)
}
