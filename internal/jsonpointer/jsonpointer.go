// Package jsonpointer spells the steps of a JSON pointer, as RFC 6901 says.
package jsonpointer

import "strings"

var (
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
	unescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Escape returns the step that leads to the member called name.
func Escape(name string) string { return escaper.Replace(name) }

// Unescape returns the name of the member that step leads to.
func Unescape(step string) string { return unescaper.Replace(step) }
