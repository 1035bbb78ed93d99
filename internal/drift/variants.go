package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// matchVariants pairs the forms of two versions of a shape.
func (c *comparison) matchVariants(a, b []*schema.Form) (pairs [][2]*schema.Form, removed, added []*schema.Form) {
	removed, added = slices.Clone(a), slices.Clone(b)
	keys := []func(*schema.Form) string{identity, tagKey, labelKey, contentKey, requiredKey, kindKey}
	if len(a) == 1 && len(b) == 1 {
		keys = []func(*schema.Form) string{jsonType}
	}
	for _, key := range keys {
		waiting := map[string][]*schema.Form{}
		for _, f := range added {
			if k := key(f); k != "" {
				waiting[jsonType(f)+k] = append(waiting[jsonType(f)+k], f)
			}
			c.steps -= len(f.Members)
		}
		taken := map[*schema.Form]bool{}
		removed = slices.DeleteFunc(removed, func(f *schema.Form) bool {
			k := jsonType(f) + key(f)
			if len(waiting[k]) == 0 {
				return false
			}
			pairs = append(pairs, [2]*schema.Form{f, waiting[k][0]})
			taken[waiting[k][0]], waiting[k] = true, waiting[k][1:]
			return true
		})
		added = slices.DeleteFunc(added, func(f *schema.Form) bool { return taken[f] })
	}
	return pairs, removed, added
}

func jsonType(f *schema.Form) string {
	return choose(f.Kind == schema.Integer, schema.Number, f.Kind).String()
}

// tagKey lists the members that have a single value.
func tagKey(f *schema.Form) string {
	var tags []string
	for _, m := range f.Members {
		if forms := m.Schema.Shape().Forms; len(forms) == 1 && len(forms[0].Enum) == 1 {
			tags = append(tags, m.Name+"="+forms[0].Enum[0].Literal)
		}
	}
	return strings.Join(tags, ",")
}

func labelKey(f *schema.Form) string { return cmp.Or(f.Label, f.Def) }

func contentKey(f *schema.Form) string {
	parts := []string{typeName(f), tagKey(f)}
	for _, m := range f.Members {
		parts = append(parts, m.Name)
	}
	if f.Items != nil {
		parts = append(parts, side{forms: f.Items.Shape().Forms}.String())
	}
	return strings.Join(parts, " ")
}

func requiredKey(f *schema.Form) string {
	var names []string
	for _, m := range f.Members {
		if m.Required {
			names = append(names, m.Name)
		}
	}
	return kindKey(f) + strings.Join(names, " ")
}

// kindKey is the last resort. It keeps apart objects whose tags differ.
func kindKey(f *schema.Form) string { return ":" + tagKey(f) }

func variantName(f *schema.Form) string {
	return cmp.Or(tagKey(f), labelKey(f), typeName(f))
}
