package names

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

func (n *namer) types(pkg *model.Package) {
	fixed := n.walkAll(pkg)
	if n.errs != nil {
		return
	}
	n.grant(n.pkg, fixed)
	for _, t := range pkg.Tools {
		if t.Output != nil && t.Output.Kind == model.Named && t.Output.Decl.Root {
			t.Output.Decl.Name = t.OutputName
		}
	}
	decls := make([]*model.Decl, len(n.places))
	for i, p := range n.places {
		decls[i] = p.decl
	}
	classes := n.keepShared(decls)
	n.nameRenamed(classes)
	n.namePlaces(n.unnamed(true), classes)
	inline := n.unnamed(false)
	n.namePlaces(inline, classes)
	n.nameShared(inline, classes)
	declared := n.distribute(classes)
	n.constants(declared)
	bypassAliases(declared)
}

// nameRenamed grants the user's names. A path can lead to several types, as in
// both input and output; the first takes the name.
func (n *namer) nameRenamed(classes map[*model.Decl]int) {
	var claims []*claim
	first := map[model.Choice]int{}
	for _, p := range n.places {
		d := p.decl
		if d.Rename.Name == "" || d.Root {
			continue
		}
		if first[d.Rename] = cmp.Or(first[d.Rename], classes[d]); first[d.Rename] == classes[d] {
			claims = append(claims, &claim{key: p.key, chosen: d.Rename, share: strconv.Itoa(classes[d]), name: &d.Name})
		}
	}
	n.grant(n.pkg, claims)
}

// unnamed returns the definitions, or the other places, that have no name yet.
func (n *namer) unnamed(definitions bool) []*place {
	return slices.DeleteFunc(slices.Clone(n.places), func(p *place) bool { return p.decl.Name != "" || (p.decl.Def != "") != definitions })
}

func (n *namer) namePlaces(places []*place, classes map[*model.Decl]int) {
	claims := make([]*claim, len(places))
	for i, p := range places {
		claims[i] = p.claim()
		// Only a definition is one thing in several places. Any other place keeps a
		// name of its own, which stays right when the server changes that place alone.
		if _, within, ok := strings.Cut(p.key, defsStep); ok {
			claims[i].share = strconv.Itoa(classes[p.decl]) + " " + within
		}
	}
	n.grant(n.pkg, claims)
}

// walkAll finds every place and names the fields there. It returns the claims of the methods' own types.
func (n *namer) walkAll(pkg *model.Package) (fixed []*claim) {
	ask := func(name *string, key string, candidates ...string) {
		fixed = append(fixed, &claim{key: key, candidates: candidates, name: name})
	}
	for _, t := range pkg.Tools {
		ask(&t.Constant, t.Name+"/name", "Tool"+t.Name, "Tool"+t.Name+"Name")
		ask(&t.Params.Name, t.Name+"/input", t.Name+"Params", t.Name+"ToolParams")
		ask(&t.ResultName, t.Name+"/result", t.Name+"Result", t.Name+"ToolResult")
		ask(&t.OutputName, t.Name+"/output", t.Name+"Output", t.Name+"ToolOutput")
		fixed[len(fixed)-4].rank = 1
		n.walk(&model.Type{Kind: model.Named, Decl: t.Params}, place{method: &t.Method, key: t.Name + "/input", side: "Input", stem: &t.Name})
		if t.Output != nil {
			n.walk(t.Output, place{method: &t.Method, key: t.Name + "/output", side: "Output", stem: &t.Name})
		}
	}
	for _, group := range []struct {
		kind    string
		methods []*model.Method
	}{{"Resource", pkg.Resources}, {"Prompt", pkg.Prompts}} {
		for _, m := range group.methods {
			if m.Params != nil {
				key := m.Name + "/" + strings.ToLower(group.kind)
				ask(&m.Params.Name, key, overlap(m.Name, group.kind+"Params"), m.Name+group.kind+"Params")
				fixed[len(fixed)-1].rank = 1
				n.walk(&model.Type{Kind: model.Named, Decl: m.Params}, place{method: m, key: key})
			}
		}
	}
	return fixed
}

// distribute gives each name one declaration, with the method that first
// reaches it, and makes all but one type of each class an alias.
func (n *namer) distribute(classes map[*model.Decl]int) []*model.Decl {
	var decls []*model.Decl
	declared, canonical := map[string]bool{}, map[int]*model.Decl{}
	for _, p := range n.places {
		d := p.decl
		if declared[d.Name] {
			continue
		}
		declared[d.Name] = true
		decls, p.method.Decls = append(decls, d), append(p.method.Decls, d)
		if first := canonical[classes[d]]; first == nil || standing(d) > standing(first) {
			canonical[classes[d]] = d
		}
	}
	for _, d := range decls {
		if same := canonical[classes[d]]; same != d {
			d.Same = same
		}
	}
	return decls
}

// standing orders the names of one type by how well they suit all its places.
func standing(d *model.Decl) int {
	switch {
	case d.Rename.Name == d.Name:
		return 3
	case d.Def != "":
		return 2
	case d.Shared:
		return 1
	}
	return 0
}

// constants names enum values and the constructors of unions.
func (n *namer) constants(decls []*model.Decl) {
	var claims []*claim
	for _, d := range decls {
		for _, v := range d.Values {
			claims = append(claims, valueClaim(d, v))
		}
		if d.Kind == model.Union {
			for _, f := range d.Fields {
				claims = append(claims, &claim{key: d.Name + "(" + f.Name + ")", candidates: []string{d.Name + "From" + f.Name}, name: &f.Constructor})
			}
		}
	}
	n.grant(n.pkg, claims)
}

func valueClaim(d *model.Decl, v *model.Value) *claim {
	text, isText := v.Value.(string)
	if !isText {
		text = v.Literal
	}
	name := part(strings.ReplaceAll(text, "+", " plus "))
	if len(text) > 1 && text[0] == '-' && inWord(rune(text[1])) {
		name = "Minus" + name
	}
	candidates := slices.Compact([]string{d.Name + name, d.Name + spelled(text), d.Name + name + "Value"})
	return &claim{key: d.Name + "=" + text, candidates: candidates, rank: dropped(text), name: &v.Name}
}
