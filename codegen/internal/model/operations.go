package model

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/runtime"
)

// A Selector is the argument that picks what a tool does. The zero value stands for none.
type Selector struct {
	Name   string
	Values []string
}

// OperationKey returns the name of an operation in the settings and among learned outputs.
func OperationKey(tool, value string) string { return tool + ":" + value }

// FindSelector returns a tool's argument of the given name, if it is an enum of strings. With no name,
// it looks for a required one that is named as selectors usually are.
func FindSelector(tool runtime.Tool, name string) Selector {
	forms := objectForms(parse(tool.InputSchema, inputPointer).Root().Shape())
	if len(forms) != 1 {
		return Selector{}
	}
	candidates := []string{"method", "action", "operation"}
	if name != "" {
		candidates = []string{name}
	}
	for _, candidate := range candidates {
		m, found := forms[0].Member(candidate)
		if !found {
			continue
		}
		_, isConst := m.Schema.Shape().Const() // it has no field: there is nothing to pick
		values := stringValues(m.Schema)
		if len(values) > 0 && !isConst && (m.Required || name != "") {
			return Selector{Name: candidate, Values: values}
		}
	}
	return Selector{}
}

// stringValues returns the values of an enum of strings, or nil for any other schema.
func stringValues(s schema.Schema) []string {
	form := s.Shape().Only()
	if form == nil || form.Kind != schema.String {
		return nil
	}
	var values []string
	for _, v := range form.Enum {
		values = append(values, v.Value.(string))
	}
	return values
}

func (t *Tool) addOperations(selector Selector, declared *Declared, choices Choices) []Remark {
	i := slices.IndexFunc(t.Params.Fields, func(f *Field) bool { return f.Key == selector.Name })
	if len(selector.Values) == 0 || i < 0 {
		return nil
	}
	field := t.Params.Fields[i]
	if field.Type.Kind != String && !field.Type.declares(Enum) {
		return []Remark{t.notice(fmt.Sprintf(
			"%q is bound to a type of yours, so its values get no methods. Drop the binding to have them.", field.Key,
		))}
	}
	t.Selector = field
	descriptions := t.describeValues()
	var remarks []Remark
	for _, value := range selector.Values {
		op := &Tool{Of: t, Value: value}
		op.ID = OperationKey(t.ID, value)
		op.Doc = Doc{Text: descriptions[value], Notes: t.Doc.Notes}
		op.Params = &Decl{Root: true}
		own := operationChoices{Choices: choices, op: op}
		remarks = append(remarks, op.modelOperationOutput(declared, own)...)
		t.Operations = append(t.Operations, op)
	}
	return remarks
}

// listedValue matches a line such as "2. get_comments - Get the comments."
var listedValue = regexp.MustCompile(`(?m)^[^\pL\n]*(\pL[\w.-]*)[^\w\s:]*(?::| [-–—]) +(\S.*)`)

// describeValues returns what the server says of each of the selector's values, in the schema or in a list.
func (t *Tool) describeValues() map[string]string {
	descriptions := map[string]string{}
	for _, match := range listedValue.FindAllStringSubmatch(t.Selector.Doc.Text+"\n"+t.Doc.Text, -1) {
		descriptions[match[1]] = cmp.Or(descriptions[match[1]], match[2])
	}
	if enum := t.Selector.Type.Decl; enum != nil {
		for _, v := range enum.Values {
			if v.Doc.Text != "" {
				descriptions[v.Value.(string)] = v.Doc.Text
			}
		}
	}
	return descriptions
}

// modelOperationOutput gives an operation the most specific output that is known: the user's binding,
// the declared variant that its tag or a sample picks, its learned schema, or else its tool's output.
func (t *Tool) modelOperationOutput(declared *Declared, choices Choices) []Remark {
	if bound, ok := choices.OutputType(t.ID); ok {
		t.useBound(declared, bound)
		return nil
	}
	selector, learned := t.Of.Selector.Key, choices.Learned(t.ID)
	variant := declared.taggedVariant(selector, t.Value)
	var remarks []Remark
	switch {
	case learned == nil:
	case !declared.Learnable(selector, t.Value):
		remarks = append(remarks, t.notice(learnedIsUnused))
	case declared.isUnion():
		variant = declared.sampledVariant(parse(learned, learnedPointer).Root())
		if variant == nil {
			remarks = append(remarks, t.notice("its samples do not pick one variant of the declared output, "+
				"so it returns the whole union. Learn it from a reply that is not empty."))
		}
	default:
		return t.useLearned(declared, learned, choices)
	}
	switch {
	case variant != nil:
		t.useVariant(declared, variant, choices)
	case t.Of.OutputLearned: // from the replies of other operations, perhaps
		t.useDeclared(declared, choices)
	default:
		t.SharesResult = true
		t.Output, t.OutputVague = t.Of.Output, t.Of.OutputVague
	}
	return remarks
}

// Learnable reports whether a learned schema would tell more of an operation's output than d does.
// An open object may be only the envelope that all of a tool's operations share.
func (d *Declared) Learnable(selector, value string) bool {
	if d.taggedVariant(selector, value) != nil {
		return false
	}
	form := d.root.Shape().Only()
	isEnvelope := form != nil && isOpenObject(form)
	return isEnvelope || d.Vague() || d.isUnion()
}

// OperationParams returns the arguments that a tool's operations take: all but the selector.
// The model must have its names.
func (t *Tool) OperationParams() *Decl {
	d := *t.Params
	d.Name = t.OperationParamsName
	d.Fields = slices.DeleteFunc(slices.Clone(d.Fields), func(f *Field) bool { return f == t.Selector })
	return &d
}

// operationChoices lets a setting for a member of a tool's output hold for its operations too.
type operationChoices struct {
	Choices
	op *Tool
}

// toolPath turns issue_read:get.user into issue_read.user.
func (c operationChoices) toolPath(path string) string {
	if rest, ok := strings.CutPrefix(path, c.op.ID); ok {
		return c.op.Of.ID + rest
	}
	return path
}

func (c operationChoices) FieldName(path string) Choice {
	return cmp.Or(c.Choices.FieldName(path), c.Choices.FieldName(c.toolPath(path)))
}

func (c operationChoices) MemberType(path string) (GoType, bool) {
	if bound, ok := c.Choices.MemberType(path); ok {
		return bound, true
	}
	return c.Choices.MemberType(c.toolPath(path))
}
