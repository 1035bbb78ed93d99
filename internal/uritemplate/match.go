package uritemplate

import (
	"net/url"
	"regexp"
	"strings"
)

// Match returns the values for which the template expands to uri, and reports whether there are any.
// Query and path parameters may come in any order.
//
// It builds a regular expression with a group for each positional variable, and one for all the
// parameters of a named expression. So users/{id}{?page,size} becomes, in outline,
//
//	^users/(VALUE)?((?:[?&](?:page|size)(?:=VALUE)?)*)$
func (t *Template) Match(uri string) (map[string][]string, bool) {
	var pattern strings.Builder
	var groups []Variable
	for i, variables := range t.expressions {
		pattern.WriteString(regexp.QuoteMeta(t.literals[i]))
		if variables[0].operator.named {
			pattern.WriteString(parametersPattern(variables))
			groups = append(groups, variables[0])
			continue
		}
		lead := variables[0].operator.first
		for _, v := range variables {
			pattern.WriteString("(?:" + regexp.QuoteMeta(lead) + "(" + v.valuesPattern() + "))?")
			lead = v.operator.separator
		}
		groups = append(groups, variables...)
	}
	pattern.WriteString(regexp.QuoteMeta(t.literals[len(t.expressions)]))
	expression, err := regexp.Compile("^" + pattern.String() + "$")
	if err != nil { // a literal is not UTF-8
		return nil, false
	}
	found := expression.FindStringSubmatch(uri)
	if found == nil {
		return nil, false
	}
	values := map[string][]string{}
	for i, v := range groups {
		v.collect(found[i+1], values)
	}
	return values, true
}

// valuesPattern matches as little as it can, so that what follows in the template gets its share.
func (v Variable) valuesPattern() string {
	allowed := unreserved + ","
	if v.operator.reserved {
		allowed += reserved
	}
	if v.List && !v.operator.named {
		allowed += v.operator.separator
	}
	class := strings.ReplaceAll(regexp.QuoteMeta(allowed), "-", `\-`)
	return "(?:[" + class + "]|%[[:xdigit:]]{2})*?"
}

func parametersPattern(variables []Variable) string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = regexp.QuoteMeta(v.Name)
	}
	op := variables[0].operator
	lead := "[" + op.first + op.separator + "]"
	return "((?:" + lead + "(?:" + strings.Join(names, "|") + ")(?:=" + variables[0].valuesPattern() + ")?)*)"
}

// collect adds to values what v's group matched.
func (v Variable) collect(text string, values map[string][]string) {
	add := func(name string, items ...string) {
		for _, item := range items {
			item, _ = url.PathUnescape(item) // the pattern admits no bad escape
			values[name] = append(values[name], item)
		}
	}
	switch {
	case text == "":
	case v.operator.named:
		for parameter := range strings.SplitSeq(text[1:], v.operator.separator) {
			name, value, _ := strings.Cut(parameter, "=")
			add(name, strings.Split(value, ",")...)
		}
	case v.List:
		add(v.Name, strings.Split(text, v.operator.separator)...)
	case v.operator.reserved: // here a comma may be part of the value
		add(v.Name, text)
	default:
		add(v.Name, strings.Split(text, ",")...)
	}
}
