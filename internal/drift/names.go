package drift

import (
	"cmp"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// isNamed reports whether a form becomes a declared Go type.
func isNamed(f *schema.Form) bool {
	return isEnum(f) || f.Tuple != nil || f.Kind == schema.Object && !isMap(f)
}

// compareDefinitions compares the $defs entries that a Go type is named after.
func (c *comparison) compareDefinitions(at *path, before, after string) {
	if before != after {
		c.report(at, retyped, "moved from %s to %s, so its Go name changes", whereDefined(before), whereDefined(after))
	}
}

func whereDefined(def string) string { return choose(def == "", "its own place", "$defs/"+def) }

// identity is what the lock knows a variant by, and so what keeps its Go name.
func identity(f *schema.Form) string {
	var tags, required []string
	for _, m := range f.Members {
		if literal, isTag := m.Schema.Shape().OnlyValue(); m.Required && isTag {
			tags = append(tags, m.Name+"="+literal)
		} else if m.Required {
			required = append(required, m.Name)
		}
	}
	if f.Kind == schema.Object && !isMap(f) {
		return "object " + cmp.Or(strings.Join(tags, " ")+f.Def, strings.Join(required, " "))
	}
	if f.Tuple == nil && f.Items != nil {
		if items := f.Items.Shape().Forms; len(items) == 1 && items[0].Kind < schema.Array && !isEnum(items[0]) {
			return "array of " + typeName(items[0])
		}
	}
	return typeName(f)
}
