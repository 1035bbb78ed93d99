package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/mcpgen/mcpgen/internal/jsonpointer"
	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/runtime"
)

// An Error reports arguments or a result that depart from their schema.
type Error struct {
	Tool string
	// Result is nil if the arguments were at fault, and the call was not sent.
	Result *runtime.ToolResult
	// Violations are sorted by path.
	Violations []Violation
}

// A Violation is one broken rule.
type Violation struct {
	// Path is the JSON pointer of the value, such as "/items/0/id", or "" for the whole.
	Path string
	// Rule is the schema's keyword, such as "maximum" or "required".
	Rule string
	// Message says what the rule wants. It quotes no string value, which may be a secret.
	Message string
}

// String returns the violation as one line that is safe for a terminal.
func (v Violation) String() string {
	text := v.Message + " (" + v.Rule + ")"
	if v.Path != "" {
		text = v.Path + ": " + text
	}
	return plaintext.Line(text)
}

func (e *Error) Error() string {
	const shown = 10
	var lines []string
	for _, v := range e.Violations[:min(len(e.Violations), shown)] {
		lines = append(lines, v.String())
	}
	if more := len(e.Violations) - shown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	if e.Result != nil {
		return fmt.Sprintf("tool %q ran, but its result departs from its schema: %s", e.Tool, strings.Join(lines, "; "))
	}
	return fmt.Sprintf("invalid arguments for tool %q: %s", e.Tool, strings.Join(lines, "; "))
}

const maxMessage = 400

var english = message.NewPrinter(language.English)

func violationsOf(err *jsonschema.ValidationError) []Violation {
	found := appendViolations(nil, err)
	slices.SortFunc(found, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(found)
}

func appendViolations(found []Violation, err *jsonschema.ValidationError) []Violation {
	v := Violation{Path: pointer(err.InstanceLocation), Rule: "not"}
	if keywords := err.ErrorKind.KeywordPath(); len(keywords) > 0 {
		v.Rule = keywords[0]
	}
	switch k := err.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range err.Causes {
			found = appendViolations(found, cause)
		}
		return found
	case *kind.AnyOf, *kind.OneOf:
		if len(err.Causes) > 0 {
			return append(found, nearestVariant(v, err.Causes)...)
		}
		v.Message = "fits more than one variant"
	case *kind.Required:
		return appendMembers(found, v, k.Missing, "is missing")
	case *kind.AdditionalProperties:
		return appendMembers(found, v, k.Properties, "is not a known member")
	case *kind.RefCycle: // the schema's fault, not the value's
		return found
	case *kind.Pattern:
		v.Message = "does not match " + k.Want
	case *kind.FalseSchema, *kind.Not:
		v.Message = "is not allowed"
	default:
		v.Message = strings.TrimPrefix(k.LocalizedString(english), v.Rule+": ")
	}
	v.Message = plaintext.Excerpt(v.Message, maxMessage)
	return append(found, v)
}

// appendMembers adds a violation for each of the named members of an object.
func appendMembers(found []Violation, object Violation, names []string, text string) []Violation {
	for _, name := range names {
		path := object.Path + "/" + jsonpointer.Escape(name)
		found = append(found, Violation{Path: path, Rule: object.Rule, Message: text})
	}
	return found
}

// nearestVariant reports the faults of the one variant that has the value's type and tag, or else
// says briefly why each variant fails. For {"kind":"a","n":"x"}, it passes over the variant whose
// "kind" is "b", and reports only that variant "a" wants an integer at /n.
func nearestVariant(union Violation, variants []*jsonschema.ValidationError) []Violation {
	var near [][]Violation
	var reasons []string
	for _, variant := range variants {
		faults := violationsOf(variant)
		if len(faults) == 0 {
			return nil
		}
		i := slices.IndexFunc(faults, func(v Violation) bool {
			depth := strings.Count(strings.TrimPrefix(v.Path, union.Path), "/")
			wrongType := v.Rule == "type" && depth == 0
			wrongTag := v.Rule == "const" && depth <= 1
			return wrongType || wrongTag
		})
		if i < 0 {
			near = append(near, faults)
		}
		reason := faults[max(i, 0)]
		reasons = append(reasons, strings.TrimSpace(strings.TrimPrefix(reason.Path, union.Path)+" "+reason.Message))
	}
	if len(near) == 1 {
		return near[0]
	}
	union.Message = plaintext.Excerpt("fits no variant: "+strings.Join(slices.Compact(reasons), ", or "), maxMessage)
	return []Violation{union}
}

func pointer(tokens []string) string {
	var b strings.Builder
	for _, token := range tokens {
		b.WriteString("/" + jsonpointer.Escape(token))
	}
	return b.String()
}
