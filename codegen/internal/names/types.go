package names

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// nameRenamed grants the user's names. A path can lead to several types, as in
// both input and output; the first takes the name.
func (n *Namer) nameRenamed(classes map[*model.Decl]int) {
	var claims []*claim
	first := map[model.Choice]int{}
	for _, p := range n.places {
		d := p.decl
		if d.Rename.Name == "" || d.Root {
			continue
		}
		first[d.Rename] = cmp.Or(first[d.Rename], classes[d])
		if first[d.Rename] == classes[d] {
			identity := strconv.Itoa(classes[d])
			claims = append(claims, &claim{key: p.key, rename: d.Rename, identity: identity, name: &d.Name})
		}
	}
	n.grant(n.pkg, claims)
}

// unnamed returns the places that have no name yet.
func (n *Namer) unnamed() (definitions, inline []*place) {
	for _, p := range n.places {
		switch {
		case p.decl.Name != "":
		case p.decl.Def != "":
			definitions = append(definitions, p)
		default:
			inline = append(inline, p)
		}
	}
	return definitions, inline
}

func (n *Namer) namePlaces(places []*place, classes map[*model.Decl]int) {
	claims := make([]*claim, len(places))
	for i, p := range places {
		claims[i] = p.claim()
		// Only a definition is one thing in several places. Any other place keeps a
		// name of its own, which stays right when the server changes that place alone.
		if _, within, ok := strings.Cut(p.key, defsStep); ok {
			claims[i].identity = strconv.Itoa(classes[p.decl]) + " " + within
		}
	}
	n.grant(n.pkg, claims)
}

// signatures names the types that each method takes and returns, and finds every place under them.
func (n *Namer) signatures() {
	var claims []*claim
	for _, t := range n.model.Callables() {
		claims = append(claims, toolClaims(t)...)
		if t.Of == nil {
			n.walk(paramsType(&t.Method), place{method: &t.Method, key: t.Name + "/input", side: input, stem: &t.Name})
		}
		if t.Output != nil && !t.SharesResult {
			root := place{method: &t.Method, key: t.Name + "/output", side: output, stem: &t.Name}
			root.ofOperation = t.Of != nil
			n.walk(t.Output, root)
		}
	}
	claims = append(claims, n.arguments("Resource", n.model.Resources)...)
	claims = append(claims, n.arguments("Prompt", n.model.Prompts)...)
	if n.errs != nil {
		return
	}
	n.grant(n.pkg, claims)
	for _, t := range n.model.Callables() {
		if t.Output != nil && !t.SharesResult && t.Output.Decl != nil && t.Output.Decl.Root {
			t.Output.Decl.Name = t.OutputName
		}
	}
}

// Where the names that methods need collide, a tool's types win over these.
const secondRank = 1

// toolClaims asks for the names that come with a tool or operation. It asks for an Output
// even if there is none yet, so that learning one later finds the name free.
func toolClaims(t *model.Tool) []*claim {
	ask := func(name *string, role, suffix string) *claim {
		names := []string{t.Name + suffix, t.Name + "Tool" + suffix}
		return &claim{key: t.Name + "/" + role, candidates: names, name: name}
	}
	claims := []*claim{
		ask(&t.Params.Name, "input", "Params"),
		ask(&t.ResultName, "result", "Result"),
		ask(&t.OutputName, "output", "Output"),
	}
	if t.Of == nil {
		names := []string{"Tool" + t.Name, "Tool" + t.Name + "Name"}
		claims = append(claims, &claim{key: t.Name + "/name", candidates: names, rank: secondRank, name: &t.Constant})
	}
	if t.Operations != nil {
		shared := ask(&t.OperationParamsName, "operation input", "OperationParams")
		shared.rank = secondRank
		claims = append(claims, shared)
	}
	return claims
}

// arguments finds the parameters of resource templates or prompts, and returns their claims.
func (n *Namer) arguments(kind string, methods []*model.Method) []*claim {
	var claims []*claim
	for _, m := range methods {
		if m.Params == nil {
			continue
		}
		key := m.Name + "/" + strings.ToLower(kind)
		names := []string{joinOverlapping(m.Name, kind+"Params"), m.Name + kind + "Params"}
		claims = append(claims, &claim{key: key, candidates: names, rank: secondRank, name: &m.Params.Name})
		n.walk(paramsType(m), place{method: m, key: key})
	}
	return claims
}

func paramsType(m *model.Method) *model.Type { return &model.Type{Kind: model.Named, Decl: m.Params} }

// distribute gives each name one declaration, with the method that first
// reaches it, and makes all but one type of each class an alias.
func (n *Namer) distribute(classes map[*model.Decl]int) []*model.Decl {
	var decls []*model.Decl
	declared := map[string]bool{}
	canonical := map[int]*place{}
	for _, p := range n.places {
		d := p.decl
		if declared[d.Name] {
			continue
		}
		declared[d.Name] = true
		decls = append(decls, d)
		p.method.Decls = append(p.method.Decls, d)
		if first := canonical[classes[d]]; first == nil || p.standing() > first.standing() {
			canonical[classes[d]] = p
		}
	}
	for _, d := range decls {
		if same := canonical[classes[d]].decl; same != d {
			d.Same = same
		}
	}
	return decls
}

// standing orders the names of one type by how well they suit all its places.
func (p *place) standing() int {
	d := p.decl
	switch {
	case d.Former:
		return -1
	case d.Rename.Name == d.Name:
		return 4
	case d.Def != "":
		return 3
	case d.Shared:
		return 2
	case p.ofOperation: // PullFilesItem says more than PullList2Item, its variant in the tool's union
		return 1
	}
	return 0
}

// constants names enum values and the constructors of unions.
func (n *Namer) constants(decls []*model.Decl) {
	var claims []*claim
	for _, d := range decls {
		for _, v := range d.Values {
			claims = append(claims, valueClaim(d, v))
		}
		if d.Kind == model.Union {
			for _, f := range d.Fields {
				names := []string{d.Name + "From" + f.Name}
				key := d.Name + "(" + f.Name + ")"
				claims = append(claims, &claim{key: key, candidates: names, name: &f.Constructor})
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
	names := valueCandidates(d.Name, text, "Value")
	return &claim{key: d.Name + "=" + text, candidates: names, rank: hiddenSymbols(text), name: &v.Name}
}

// valueCandidates returns the names for one value of an enum, best first. They keep the
// signs that tell values such as "name" and "-name", or "c" and "c++", apart.
func valueCandidates(prefix, value, suffix string) []string {
	name := goName(strings.ReplaceAll(value, "+", " plus "))
	if len(value) > 1 && value[0] == '-' && unicode.IsLetter(rune(value[1])) {
		name = "Minus" + name
	}
	return slices.Compact([]string{prefix + name, prefix + spelledOut(value), prefix + name + suffix})
}
