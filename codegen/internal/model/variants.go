package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// describeVariants gives each variant its tag, labels and key.
func describeVariants(d *Decl) {
	tag := bestTag(d)
	uses := map[string]int{} // how many variants have each member
	objects := 0
	for _, f := range d.Fields {
		if kindLabel(f.Type) == objectLabel {
			objects++
		}
		for _, member := range structOf(f).Fields {
			uses[member.Key]++
		}
	}
	taken := map[string]int{}
	for _, f := range d.Fields {
		object := structOf(f)
		tags := possibleTags(f)
		if i := slices.IndexFunc(tags, func(c Const) bool { return c.Key == tag }); i >= 0 {
			f.Tag, f.TagImplied = tags[i], i >= len(object.Consts)
			f.Labels = slices.Insert(f.Labels, 0, tagLabel(f.Tag))
		}
		if f.TagImplied {
			f.Doc.Notes = append(f.Doc.Notes, fmt.Sprintf("Its %q is written for you.", f.Tag.Key))
		}
		if label := membersLabel(object, uses, objects); label != "" {
			f.Labels = append(f.Labels, label)
		}
		f.Labels = append(f.Labels, kindLabel(f.Type))
		f.Key = variantKey(f)
		taken[f.Key]++
		if taken[f.Key] > 1 {
			f.Key += " #" + strconv.Itoa(taken[f.Key])
		}
	}
}

// variantKey identifies a variant by what no compatible change alters: not its
// position, its optional members or the other variants.
func variantKey(f *Field) string {
	object, key := structOf(f), []string{kindLabel(f.Type)}
	for _, c := range object.Consts {
		key = append(key, c.Key+"="+c.Literal)
	}
	switch {
	case object.Consts != nil:
	case object.Def != "":
		key = append(key, object.Def)
	default:
		for _, member := range object.Fields {
			if member.Presence == Required {
				key = append(key, member.Key)
			}
		}
	}
	return strings.Join(key, " ")
}

// membersLabel names an object by what sets it apart from the other objects of
// its union, where uses counts those that have each member.
func membersLabel(object *Decl, uses map[string]int, objects int) string {
	if objects < 2 {
		return ""
	}
	var rare []string
	for _, member := range object.Fields {
		if uses[member.Key] == 1 {
			return member.Key
		} else if uses[member.Key] < objects {
			rare = append(rare, member.Key)
		}
	}
	for _, member := range object.Fields {
		if value, ok := onlyValue(member); ok {
			return tagLabel(Const{member.Key, value})
		}
	}
	return strings.Join(rare[:min(len(rare), 2)], " and ")
}

// onlyValue returns the JSON of a field's value, if it is an enum that allows just one.
func onlyValue(f *Field) (literal string, ok bool) {
	if enum := f.Type.Decl; enum != nil && len(enum.Values) == 1 && !enum.Suggested && !f.Type.Nullable {
		return enum.Values[0].Literal, true
	}
	return "", false
}

// structOf returns a variant's struct, or an empty one.
func structOf(f *Field) *Decl {
	if f.Type.declares(Struct) {
		return f.Type.Decl
	}
	return &Decl{}
}

func possibleTags(variant *Field) []Const {
	return slices.Concat(structOf(variant).Consts, variant.implied)
}

// bestTag returns the constant member that has the most values among the variants.
func bestTag(d *Decl) string {
	values := map[string]map[string]bool{}
	for _, f := range d.Fields {
		for _, c := range possibleTags(f) {
			if values[c.Key] == nil {
				values[c.Key] = map[string]bool{}
			}
			values[c.Key][c.Literal] = true
		}
	}
	if len(values) == 0 {
		return ""
	}
	byValueCount := func(a, b string) int { return cmp.Compare(len(values[a]), len(values[b])) }
	return slices.MaxFunc(slices.Sorted(maps.Keys(values)), byValueCount)
}

func tagLabel(c Const) string {
	var text string
	isText := json.Unmarshal([]byte(c.Literal), &text) == nil && text != ""
	if !isText || strings.ContainsAny(text[:1], "0123456789") {
		return c.Key + " " + strings.Trim(c.Literal, `"`)
	}
	// A dotted tag ends in its most telling part.
	if parts := strings.Split(text, "."); len(parts) > 2 && parts[len(parts)-1] != "" {
		return parts[len(parts)-1]
	}
	return text
}

const objectLabel = "Object"

var kindLabels = map[Kind]string{
	String: "String", Bool: "Bool", Int: "Int", Uint: "Int", Float: "Number",
	DateTime: "Time", Bytes: "Bytes", Map: "Map",
}

func kindLabel(t *Type) string {
	switch {
	case t.Kind == Slice && t.Elem.Kind >= String && t.Elem.Kind <= DateTime:
		return kindLabels[t.Elem.Kind] + "s"
	case t.Kind != Named:
		return cmp.Or(kindLabels[t.Kind], "List")
	case t.Decl.Kind == Struct:
		return objectLabel
	case t.Decl.Kind == Tuple:
		return "Tuple"
	}
	return kindLabel(t.Decl.Underlying)
}
