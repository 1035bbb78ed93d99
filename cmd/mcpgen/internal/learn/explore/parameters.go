package explore

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// A parameter is one argument of a tool, or a member of an argument that is a required object.
type parameter struct {
	name     string
	within   []string // the objects that lead to it
	required bool
	// kinds lists the JSON types that it takes, or that its items take if isList is set.
	kinds  []schema.Kind
	isList bool
	enum   []any
	// offered holds the values that its schema names: const, default, examples and enum.
	offered          []any
	minimum, maximum json.Number
	description      []string // the words, in the singular
}

func parametersOf(tool runtime.Tool) []parameter {
	doc, err := schema.Parse(tool.InputSchema)
	if err != nil {
		return nil
	}
	doc.Direct(true)
	return membersOf(doc.Root(), nil)
}

func membersOf(s schema.Schema, within []string) []parameter {
	const maxNesting = 4
	forms := s.Shape().Forms
	i := slices.IndexFunc(forms, func(f *schema.Form) bool { return f.Kind == schema.Object })
	if i < 0 || len(within) > maxNesting {
		return nil
	}
	var parameters []parameter
	for _, member := range forms[i].Members {
		p := newParameter(member, within)
		parameters = append(parameters, p)
		if p.required && p.isObject() {
			parameters = append(parameters, membersOf(member.Schema, append(slices.Clip(within), p.name))...)
		}
	}
	return parameters
}

func newParameter(member schema.Member, within []string) parameter {
	p := parameter{name: member.Name, within: within, required: member.Required}
	forms := member.Schema.Shape().Forms
	if len(forms) == 1 && forms[0].Kind == schema.Array {
		p.isList = true
		items := forms[0].Items
		forms = nil
		if items != nil {
			forms = items.Shape().Forms
		}
	}
	for _, form := range forms {
		p.kinds = append(p.kinds, form.Kind)
		for _, value := range form.Enum {
			p.enum = append(p.enum, value.Value)
		}
	}

	for _, keyword := range []string{"default", "example"} {
		if value, _ := member.Schema.Keyword(keyword); value != nil {
			p.offered = append(p.offered, value)
		}
	}
	examples, _ := member.Schema.Keyword("examples")
	list, _ := examples.([]any)
	p.offered = append(p.offered, list...)
	for _, value := range p.enum {
		p.offered = append(p.offered, p.wrap(value))
	}

	minimum, _ := member.Schema.Keyword("minimum")
	p.minimum, _ = minimum.(json.Number)
	maximum, _ := member.Schema.Keyword("maximum")
	p.maximum, _ = maximum.(json.Number)
	description, _ := member.Schema.Keyword("description")
	text, _ := description.(string)
	p.description = words.Stems(text)
	return p
}

func (p parameter) takes(kind schema.Kind) bool {
	return len(p.kinds) == 0 || slices.Contains(p.kinds, kind)
}

func (p parameter) takesNumber() bool { return p.takes(schema.Integer) || p.takes(schema.Number) }

func (p parameter) isObject() bool {
	return !p.isList && slices.Equal(p.kinds, []schema.Kind{schema.Object})
}

func (p parameter) wrap(value any) any {
	if p.isList {
		return []any{value}
	}
	return value
}

// parse returns the value that a text stands for, if the parameter takes one.
func (p parameter) parse(text string) (any, bool) {
	var value any
	if err := codec.Unmarshal([]byte(text), &value); err != nil {
		value = text
	}
	fits := false
	switch value.(type) {
	case json.Number:
		fits = p.takesNumber()
	case bool:
		fits = p.takes(schema.Boolean)
	case map[string]any:
		fits = p.takes(schema.Object)
	case []any:
		if p.isList || p.takes(schema.Array) {
			return value, true
		}
	}
	if !fits {
		value, fits = text, p.takes(schema.String)
	}
	inEnum := len(p.enum) == 0 || slices.ContainsFunc(p.enum, func(e any) bool { return textOf(e) == textOf(value) })
	return p.wrap(value), fits && inEnum
}

// neutral returns a value that any server takes for a required flag, page or limit.
func (p parameter) neutral() (any, bool) {
	name := words.Split(p.name)
	switch {
	case p.isList:
		return nil, false
	case p.isObject():
		return map[string]any{}, true
	case slices.Equal(p.kinds, []schema.Kind{schema.Boolean}):
		return false, true
	case !p.takesNumber():
		return nil, false
	case sizeWords.HasAny(name):
		least, _ := p.minimum.Int64()
		size := max(least, 10)
		if most, err := p.maximum.Int64(); err == nil {
			size = min(size, most)
		}
		return json.Number(strconv.FormatInt(size, 10)), true
	case !isPageNumber(p.name) && !isOffset(p.name):
		return nil, false
	case p.minimum != "":
		return p.minimum, true
	case isOffset(p.name):
		return json.Number("0"), true
	default:
		return json.Number("1"), true
	}
}

var sizeWords = words.NewSet("limit size count max per top first")

// textOf spells a decoded value, one way for equal values.
func textOf(value any) string {
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}
