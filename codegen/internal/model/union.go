package model

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

func (b *builder) union(shape *schema.Shape, at place) *Type {
	return b.declare(shape.NonNull, Union, shape.Def, at, func(d *Decl, at place) {
		at.depth++
		at.variant = true
		for _, form := range shape.Forms {
			at.doc = Doc{Text: branchDescription(form)}
			f := &Field{Presence: Optional, Type: b.formType(form, form.Def, at), Doc: at.doc}
			if label := cmp.Or(form.Def, form.Label); label != "" && !anonymousDef.MatchString(label) {
				f.Labels = []string{label}
			}
			d.Fields = append(d.Fields, f)
		}
	})
}

// simplifyUnions drops repeated variants, puts a union's last variant in its
// place, and tells the remaining ones apart.
func simplifyUnions(root *Type, decls []*Decl) {
	var unions []*Decl
	for _, d := range decls {
		if d.Kind == Union {
			unions = append(unions, d)
			for _, f := range d.Fields {
				fixTags(f.Type)
			}
		}
	}
	for len(unions) > 0 {
		classes := Classify(decls)
		replaced, changed := map[*Decl]*Type{}, false
		unions = slices.DeleteFunc(unions, func(d *Decl) bool {
			changed = dropRepeats(d, classes) || changed
			if len(d.Fields) == 1 {
				collapse(d, replaced)
			}
			return len(d.Fields) <= 1
		})
		replace(root, replaced)
		for _, d := range decls {
			for _, t := range d.Types() {
				replace(t, replaced)
			}
		}
		if !changed {
			break
		}
	}
	for _, d := range unions {
		describeVariants(d)
	}
}

// fixTags makes constants of a variant's required enums of one value, which is
// how drafts without const write a tag.
func fixTags(t *Type) {
	if t.Kind != Named || t.Decl.Kind != Struct {
		return
	}
	d := t.Decl
	d.Fields = slices.DeleteFunc(d.Fields, func(f *Field) bool {
		enum := f.Type.Decl
		fixed := f.Presence == Required && !f.Type.Nullable && enum != nil && len(enum.Values) == 1 && !enum.suggested
		if fixed {
			d.Consts = append(d.Consts, Const{f.Key, enum.Values[0].Literal})
		}
		return fixed
	})
	slices.SortFunc(d.Consts, func(a, b Const) int { return cmp.Compare(a.Key, b.Key) })
}

func dropRepeats(d *Decl, classes map[*Decl]int) bool {
	seen, before := map[string]bool{}, len(d.Fields)
	d.Fields = slices.DeleteFunc(d.Fields, func(f *Field) bool {
		signature := string(appendType(nil, f.Type, classes))
		repeated := seen[signature]
		seen[signature] = true
		return repeated
	})
	return len(d.Fields) < before
}

// collapse turns a union of one variant into that variant.
func collapse(d *Decl, replaced map[*Decl]*Type) {
	only := d.Fields[0].Type
	if leaf := only.Leaf(); leaf != only && leaf.Kind == Named && leaf.Decl.Kind == Union {
		// It might contain itself, so it keeps its name.
		d.Kind, d.Underlying, d.Fields = Defined, only, nil
		return
	}
	if only.Kind == Named && only.Decl.Def == "" {
		only.Decl.Def, only.Decl.Rename = d.Def, d.Rename
	}
	replaced[d] = only
}

func replace(t *Type, replaced map[*Decl]*Type) {
	if leaf := t.Leaf(); replaced[leaf.Decl] != nil {
		nullable := leaf.Nullable
		*leaf = *replaced[leaf.Decl]
		leaf.Nullable = nullable
	}
}

// describeVariants gives each variant its tag, its labels, and a key that
// depends neither on its position nor on the other variants.
func describeVariants(d *Decl) {
	tag, uses := bestTag(d), map[string]int{}
	for _, f := range d.Fields {
		for _, member := range structOf(f).Fields {
			uses[member.Key]++
		}
	}
	taken := map[string]int{}
	for _, f := range d.Fields {
		object, kind := structOf(f), kindLabel(f.Type)
		key := []string{kind}
		for _, c := range object.Consts {
			if key = append(key, c.Key+"="+c.Literal); c.Key == tag {
				f.Tag = c
				f.Labels = slices.Insert(f.Labels, 0, tagLabel(c))
			}
		}
		if object.Def != "" {
			key = append(key, object.Def)
		}
		var required []string
		for _, member := range object.Fields {
			if member.Presence == Required && object.Def == "" && object.Consts == nil {
				key = append(key, member.Key)
			}
			if member.Presence == Required {
				required = append(required, member.Key)
			}
		}
		if i := slices.IndexFunc(object.Fields, func(m *Field) bool { return uses[m.Key] == 1 }); i >= 0 && len(uses) > len(object.Fields) {
			f.Labels = append(f.Labels, object.Fields[i].Key)
		} else if len(required) > 0 && len(required) <= 2 && uses[required[0]] > 1 {
			f.Labels = append(f.Labels, strings.Join(required, " and "))
		}
		f.Labels = append(f.Labels, kind)
		f.Key = strings.Join(key, " ")
		if taken[f.Key]++; taken[f.Key] > 1 {
			f.Key += " #" + strconv.Itoa(taken[f.Key])
		}
	}
}

// structOf returns a variant's struct, or an empty one.
func structOf(f *Field) *Decl {
	if f.Type.Kind == Named && f.Type.Decl.Kind == Struct {
		return f.Type.Decl
	}
	return &Decl{}
}

// bestTag returns the constant member that has the most values among the variants.
func bestTag(d *Decl) string {
	values := map[string]map[string]bool{}
	for _, f := range d.Fields {
		for _, c := range structOf(f).Consts {
			if values[c.Key] == nil {
				values[c.Key] = map[string]bool{}
			}
			values[c.Key][c.Literal] = true
		}
	}
	if len(values) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(values)), func(a, b string) int { return cmp.Compare(len(values[a]), len(values[b])) })
}

func tagLabel(c Const) string {
	var text string
	if json.Unmarshal([]byte(c.Literal), &text) != nil || text == "" || text[0] >= '0' && text[0] <= '9' {
		return c.Key + " " + strings.Trim(c.Literal, `"`)
	}
	// A dotted tag ends in its most telling part.
	if parts := strings.Split(text, "."); len(parts) > 2 && parts[len(parts)-1] != "" {
		return parts[len(parts)-1]
	}
	return text
}

var kindLabels = map[Kind]string{String: "String", Bool: "Bool", Int: "Int", Float: "Number", DateTime: "Time", Bytes: "Bytes", Map: "Map"}

func kindLabel(t *Type) string {
	switch {
	case t.Kind == Slice && t.Elem.Kind >= String && t.Elem.Kind <= DateTime:
		return kindLabels[t.Elem.Kind] + "s"
	case t.Kind != Named:
		return cmp.Or(kindLabels[t.Kind], "List")
	case t.Decl.Kind == Struct:
		return "Object"
	case t.Decl.Kind == Tuple:
		return "Tuple"
	}
	return kindLabel(t.Decl.Underlying)
}
