package model

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/atombender/go-jsonschema/pkg/schemas"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// maxQuoted is the longest default or pattern that a comment repeats.
const maxQuoted = 120

func keyword(nodes []*schema.Node, name string) (any, bool) {
	for _, n := range nodes {
		if value, ok := n.Keywords[name]; ok {
			return value, true
		}
	}
	return nil, false
}

func text(nodes []*schema.Node, name string) string {
	value, _ := keyword(nodes, name)
	s, _ := value.(string)
	return s
}

// typeDoc describes a type by its definition, or else by its place if no field does.
func typeDoc(nodes []*schema.Node, described bool) Doc {
	if i := slices.IndexFunc(nodes, func(n *schema.Node) bool { return n.Def != "" }); i >= 0 {
		nodes = nodes[i:]
	} else if !described {
		return Doc{}
	}
	return Doc{Text: text(nodes, "description")}
}

// branchDescription passes over the nodes that hold a union, which describe all its variants.
func branchDescription(f *schema.Form) string {
	for _, n := range f.Nodes {
		types, _ := n.Keywords["type"].([]any)
		holdsUnion := len(types) != 1 || n.Keywords["anyOf"] != nil || n.Keywords["oneOf"] != nil
		if description := n.Text("description"); description != "" && !holdsUnion {
			return description
		}
	}
	return ""
}

// annotate takes from a field's schema what does not decide its type.
func (b *builder) annotate(f *Field, nodes []*schema.Node) {
	limits := parseLimits(nodes)
	f.Doc = b.fieldDoc(f, nodes, limits)
	if above := exclusive(limits.ExclusiveMinimum); above != nil {
		f.least = new(math.Floor(*above) + 1)
	} else if limits.Minimum != nil {
		f.least = new(math.Ceil(*limits.Minimum))
	}
}

func (b *builder) fieldDoc(f *Field, nodes []*schema.Node, limits *schemas.Type) Doc {
	deprecated, _ := keyword(nodes, "deprecated")
	doc := Doc{Text: text(nodes, "description"), Deprecated: deprecated == true}
	if f.Type.Kind == Bound {
		return doc
	}
	doc.Notes = limitNotes(limits, f.Type.Kind)
	if value, ok := keyword(nodes, "const"); ok && f.Type.Kind != Named {
		doc.Notes = append(doc.Notes, "It can only be "+schema.Literal(value)+".")
	}
	switch {
	case f.Default == "" || f.Default == "null" || len(f.Default) > maxQuoted:
	case f.Presence == Required && b.input:
		doc.Notes = append(doc.Notes, "It is always sent; the server suggests "+f.Default+".")
	default:
		doc.Notes = append(doc.Notes, "The server's default is "+f.Default+".")
	}
	return doc
}

var limitKeywords = []string{
	"format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	"minLength", "maxLength", "minItems", "maxItems", "uniqueItems",
}

// parseLimits reads the repaired validation keywords of a value into the schema model.
func parseLimits(nodes []*schema.Node) *schemas.Type {
	var parsed schemas.Type
	own := map[string]any{}
	for _, name := range limitKeywords {
		if value, ok := keyword(nodes, name); ok {
			own[name] = value
		}
	}
	if len(own) > 0 && json.Unmarshal([]byte(schema.Literal(own)), &parsed) != nil {
		return &schemas.Type{} // a limit beyond Go's numbers limits nothing
	}
	return &parsed
}

func limitNotes(t *schemas.Type, kind Kind) []string {
	var notes []string
	note := func(unit string, parts ...string) {
		parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" })
		if len(parts) > 0 {
			sentence := strings.Join(parts, " and ") + unit + "."
			notes = append(notes, strings.ToUpper(sentence[:1])+sentence[1:])
		}
	}
	if t.Format != "" && kind == String {
		note("", "format: "+t.Format)
	}
	note("",
		cmp.Or(bound("more than ", exclusive(t.ExclusiveMinimum)), bound("at least ", t.Minimum)),
		cmp.Or(bound("less than ", exclusive(t.ExclusiveMaximum)), bound("at most ", t.Maximum)),
		bound("a multiple of ", t.MultipleOf))
	anyText := t.MinLength == 1 && t.MaxLength == 0
	anyItems := t.MinItems == 1 && t.MaxItems == 0
	if anyText || anyItems {
		note("", "not empty")
	} else {
		note(" characters", count("at least ", t.MinLength), count("at most ", t.MaxLength))
		note(" items", count("at least ", t.MinItems), count("at most ", t.MaxItems))
	}
	if t.UniqueItems {
		note("", "no item twice")
	}
	if t.Pattern != "" && t.Format == "" && len(t.Pattern) <= maxQuoted {
		notes = append(notes, "Pattern: "+t.Pattern)
	}
	return notes
}

func exclusive(limit *any) *float64 {
	if limit == nil {
		return nil
	}
	f, _ := (*limit).(float64)
	return &f
}

func bound(words string, limit *float64) string {
	// Schema libraries add the range of a safe integer to every integer.
	if limit == nil || math.Abs(*limit) >= 1<<53-1 {
		return ""
	}
	return words + strconv.FormatFloat(*limit, 'f', -1, 64)
}

func count(words string, limit int) string {
	if limit == 0 {
		return ""
	}
	return bound(words, new(float64(limit)))
}
