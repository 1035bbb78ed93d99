// Package expand replaces ${NAME}, ${NAME:-default} and ${env:NAME} in configuration text.
// A dollar sign in any other position is ordinary text, and a value is never expanded again.
package expand

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/plaintext"
)

var reference = regexp.MustCompile(`\$\{[^{}]+\}`)

// An Expander expands any number of strings, so that one error can name every missing variable.
// The zero value reads the process's environment.
type Expander struct {
	// Lookup finds a variable. It gets the text between the braces without "env:" and the default,
	// so it may also serve names such as "workspaceFolder" or "input:key". Nil means os.LookupEnv.
	Lookup func(name string) (string, bool)

	missing []string
}

// Expand returns s with its references replaced. A default applies when the variable is unset or
// empty. A variable that is unset and has no default is reported by [Expander.Err].
func (e *Expander) Expand(s string) string {
	lookup := e.Lookup
	if lookup == nil {
		lookup = os.LookupEnv
	}
	return reference.ReplaceAllStringFunc(s, func(ref string) string {
		name, fallback, hasFallback := strings.Cut(ref[len("${"):len(ref)-len("}")], ":-")
		name = strings.TrimPrefix(name, "env:")
		value, ok := lookup(name)
		if value == "" && hasFallback {
			return fallback
		}
		if !ok && !slices.Contains(e.missing, name) {
			e.missing = append(e.missing, name)
		}
		return value
	})
}

// Err returns a [*MissingEnvError] that names the variables missed so far, or nil.
func (e *Expander) Err() error {
	if len(e.missing) == 0 {
		return nil
	}
	return &MissingEnvError{Names: slices.Sorted(slices.Values(e.missing))}
}

// Literal returns what is left of s without its references.
func Literal(s string) string {
	return reference.ReplaceAllString(s, "")
}

// A MissingEnvError lists the environment variables that a setting refers to and that are not set.
type MissingEnvError struct {
	Names []string
}

func (e *MissingEnvError) Error() string {
	names := plaintext.Line(strings.Join(e.Names, ", "))
	if len(e.Names) == 1 {
		return fmt.Sprintf("environment variable %s is not set; set it, or give a default as in ${%[1]s:-value}", names)
	}
	return fmt.Sprintf("environment variables %s are not set; set them, or give defaults as in ${NAME:-value}", names)
}
