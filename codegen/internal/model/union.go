package model

import (
	"cmp"
	"slices"

	"github.com/mcpgen/mcpgen/internal/schema"
)

func (b *builder) union(shape *schema.Shape, at place) *Type {
	return b.declare(shape.NonNull, Union, shape.Def, at, func(d *Decl, at place) {
		at.depth++
		at.variant = true
		for _, form := range shape.Forms {
			at.doc = Doc{Text: branchDescription(form)}
			f := &Field{Presence: Optional, Type: b.formType(form, form.Def, at), Doc: at.doc}
			f.implied = impliedTags(form, shape.Discriminator)
			if label := cmp.Or(form.Def, form.Label); label != "" {
				f.Labels = []string{label}
			}
			d.Fields = append(d.Fields, f)
		}
	})
}

// impliedTags returns the optional members of a variant that have one value and
// are sure to mean it when left out. Pydantic writes tags so, yet needs them sent.
func impliedTags(form *schema.Form, discriminator string) (tags []Const) {
	for _, m := range form.Members {
		literal, ok := m.Schema.Shape().OnlyValue()
		if !ok || m.Required || literal == "null" {
			continue
		}
		value, hasDefault := m.Schema.Keyword("default")
		isOwnDefault := hasDefault && schema.Literal(value) == literal
		if isOwnDefault || m.Name == discriminator {
			tags = append(tags, Const{m.Name, literal})
		}
	}
	return tags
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
	if !t.declares(Struct) {
		return
	}
	d := t.Decl
	d.Fields = slices.DeleteFunc(d.Fields, func(f *Field) bool {
		value, fixed := onlyValue(f)
		if !fixed || f.Presence != Required {
			return false
		}
		d.Consts = append(d.Consts, Const{f.Key, value})
		return true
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
	if leaf := only.Leaf(); leaf != only && leaf.declares(Union) {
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
