// Package uritemplate expands and matches RFC 6570 templates whose values are strings and
// lists. It accepts the variable names that servers use, such as "user-id".
package uritemplate

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Template is a parsed URI template.
type Template struct {
	literals    []string // one more than expressions
	expressions [][]Variable
}

// A Variable is one use of a variable.
type Variable struct {
	Name string
	// List marks an exploded variable, such as {/path*}.
	List bool
	// Optional marks a query, parameter or fragment, which a URI is whole without.
	Optional bool

	operator operator
	prefix   int
}

type operator struct {
	first, separator string
	named            bool
	ifEmpty          string
	reserved         bool
}

// operators is the table in appendix A of the RFC.
var operators = map[string]operator{
	"":  {separator: ","},
	"+": {separator: ",", reserved: true},
	"#": {first: "#", separator: ",", reserved: true},
	".": {first: ".", separator: "."},
	"/": {first: "/", separator: "/"},
	";": {first: ";", separator: ";", named: true},
	"?": {first: "?", separator: "&", named: true, ifEmpty: "="},
	"&": {first: "&", separator: "&", named: true, ifEmpty: "="},
}

// Parse reads a template.
func Parse(text string) (*Template, error) {
	t := &Template{}
	for {
		literal, rest, found := strings.Cut(text, "{")
		t.literals = append(t.literals, literal)
		if !found {
			return t, nil
		}
		body, after, closed := strings.Cut(rest, "}")
		if !closed {
			return nil, fmt.Errorf("%q is never closed", "{"+rest)
		}
		variables, err := parseExpression(body)
		if err != nil {
			return nil, err
		}
		t.expressions = append(t.expressions, variables)
		text = after
	}
}

var variableSyntax = regexp.MustCompile(`^\s*([\pL\pN_%$][\pL\pN_%$.-]*)(?:(\*)|:([1-9]\d{0,3}))?\s*$`)

func parseExpression(body string) ([]Variable, error) {
	symbol := body[:min(1, len(body))]
	op, ok := operators[symbol]
	if !ok {
		symbol, op = "", operators[""]
	}
	var variables []Variable
	for spec := range strings.SplitSeq(body[len(symbol):], ",") {
		parts := variableSyntax.FindStringSubmatch(spec)
		if parts == nil {
			return nil, fmt.Errorf("%q is not an RFC 6570 expression", "{"+body+"}")
		}
		prefix, _ := strconv.Atoi(parts[3])
		variables = append(variables, Variable{
			Name: parts[1], List: parts[2] != "", Optional: op.named || symbol == "#", operator: op, prefix: prefix,
		})
	}
	return variables, nil
}

// Variables returns each use of a variable, in order.
func (t *Template) Variables() []Variable { return slices.Concat(t.expressions...) }

// Expand returns the URI for values, where a string is a list of one. A
// variable with no values is undefined.
func (t *Template) Expand(values map[string][]string) string {
	var uri strings.Builder
	for i, variables := range t.expressions {
		uri.WriteString(t.literals[i])
		lead := variables[0].operator.first
		for _, v := range variables {
			for j, value := range values[v.Name] {
				if j > 0 && !v.List {
					uri.WriteString("," + v.escape(value))
					continue
				}
				uri.WriteString(lead + v.expand(value))
				lead = v.operator.separator
			}
		}
	}
	return uri.String() + t.literals[len(t.expressions)]
}

func (v Variable) expand(value string) string {
	switch {
	case !v.operator.named:
		return v.escape(value)
	case value == "":
		return v.Name + v.operator.ifEmpty
	}
	return v.Name + "=" + v.escape(value)
}

const (
	unreserved = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"
	reserved   = ":/?#[]@!$&'()*+,;="
)

var startsWithEscape = regexp.MustCompile(`^%[[:xdigit:]]{2}`)

func (v Variable) escape(value string) string {
	if runes := []rune(value); v.prefix > 0 && len(runes) > v.prefix {
		value = string(runes[:v.prefix])
	}
	var escaped strings.Builder
	for i, b := range []byte(value) {
		keep := strings.IndexByte(unreserved, b) >= 0
		if !keep && v.operator.reserved {
			keep = strings.IndexByte(reserved, b) >= 0 || startsWithEscape.MatchString(value[i:])
		}
		if keep {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}
