package names

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// A place is where a type is first reached.
type place struct {
	decl   *model.Decl
	method *model.Method
	key    string
	side   string // "Input" or "Output"
	// stem starts the name: the method's, or that of the enclosing definition.
	stem *string
	// steps name the way from there.
	steps  []string
	isItem bool
}

var stepEscaper = strings.NewReplacer("~", "~0", "/", "~1", "$", "~2")

func (n *namer) types(pkg *model.Package) {
	fixed := n.walkAll(pkg)
	if n.errs != nil {
		return
	}
	// Roots have no names yet, and no two may be taken for one type.
	decls := make([]*model.Decl, len(n.places))
	for i, p := range n.places {
		if decls[i] = p.decl; p.decl.Root {
			p.decl.Name = p.key
		}
	}
	classes := model.Classify(decls)
	var defs, inline []*place
	var chosen []*claim
	chosenFor := map[string]int{}
	for _, p := range n.places {
		d := p.decl
		if d.Name = ""; d.Root {
			continue
		}
		// A path can lead to several types, as in both input and output; the first takes the name.
		if class, taken := chosenFor[d.Rename.Where+d.Rename.Name]; d.Rename.Name != "" && (!taken || class == classes[d]) {
			chosenFor[d.Rename.Where+d.Rename.Name] = classes[d]
			chosen = append(chosen, &claim{key: p.key, chosen: d.Rename, class: classes[d], name: &d.Name})
		} else if d.Def != "" {
			defs = append(defs, p)
		} else {
			inline = append(inline, p)
		}
	}
	n.grant(n.pkg, fixed)
	if n.grant(n.pkg, chosen); n.errs != nil {
		return
	}
	for _, t := range pkg.Tools {
		if t.Output != nil && t.Output.Kind == model.Named && t.Output.Decl.Root {
			t.Output.Decl.Name = t.OutputName
		}
	}
	for _, tier := range [][]*place{defs, inline} {
		claims := make([]*claim, len(tier))
		for i, p := range tier {
			claims[i] = p.claim(classes[p.decl])
		}
		n.grant(n.pkg, claims)
	}
	n.nameShared(inline, classes)
	n.constants(n.distribute(classes))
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

// walk visits the types under a root, breadth first.
func (n *namer) walk(root *model.Type, start place) {
	seen, keys := map[*model.Decl]bool{}, map[string]int{}
	reach := func(t *model.Type, at place, parent *model.Decl, via *model.Field) {
		for ; t.Elem != nil; t = t.Elem {
			at = at.item(t.Kind)
		}
		if t.Decl == nil || seen[t.Decl] {
			return
		}
		at.decl, seen[t.Decl] = t.Decl, true
		switch {
		case t.Decl.Root:
		case t.Decl.Def != "":
			at.key, at.steps = start.key+defsStep+stepEscaper.Replace(t.Decl.Def), nil
		case parent == nil && at.steps == nil: // an output that may be null
			at.key, at.steps = at.key+"/value", []string{"Value"}
		default:
			t.Decl.Parent, t.Decl.Via = parent, via
		}
		if keys[at.key]++; keys[at.key] > 1 {
			at.key += "~" + strconv.Itoa(keys[at.key]+1)
		}
		n.places = append(n.places, &at)
	}
	next := len(n.places)
	for reach(root, start, nil, nil); next < len(n.places) && n.errs == nil; next++ {
		p := *n.places[next]
		if n.fields(&p); n.errs != nil {
			return
		}
		d := p.decl
		if d.Def != "" {
			p.stem = &d.Name
		}
		if d.Kind == model.Defined {
			reach(d.Underlying, p, d, nil)
		}
		for _, f := range d.AllFields() {
			reach(f.Type, p.field(f), d, f)
		}
	}
}

func (p place) field(f *model.Field) place {
	p.key += "/" + f.Name
	p.isItem = false
	if p.decl.Kind == model.Union && len(p.steps) > 0 {
		return p.renamed(overlap(p.steps[len(p.steps)-1], f.Name))
	}
	p.steps = append(slices.Clip(p.steps), f.Name)
	return p
}

func (p place) item(container model.Kind) place {
	p.key += "/*"
	p.isItem = true
	word := "Item"
	if container == model.Map {
		word = "Value"
	}
	if len(p.steps) == 0 {
		p.steps = []string{word}
		return p
	}
	last := p.steps[len(p.steps)-1]
	if list, ok := strings.CutSuffix(last, "List"); ok {
		return p.renamed(list + word)
	}
	if one := singular(last); one != "" {
		return p.renamed(one)
	}
	return p.renamed(last + word)
}

func (p place) renamed(last string) place {
	p.steps = append(slices.Clone(p.steps[:len(p.steps)-1]), last)
	return p
}

// maxSteps is the most member names that go into a type's name.
const maxSteps = 4

func (p *place) claim(class int) *claim {
	c := &claim{key: p.key, class: class, name: &p.decl.Name}
	if p.decl.Def != "" {
		def := part(p.decl.Def)
		c.candidates = []string{exported(def), p.method.Name + def, p.method.Name + p.side + def}
		return c
	}
	c.shy, c.rank = true, 2*len(p.steps)
	if p.side == "Output" {
		c.rank++
	}
	shortest := 1
	if p.decl.Kind != model.Struct { // "type" or "value" says little without its object
		shortest = min(2, len(p.steps))
	}
	var way string
	for count := shortest; count <= min(len(p.steps), maxSteps); count++ {
		way = joinSteps(p.steps[len(p.steps)-count:])
		c.candidates = append(c.candidates, overlap(*p.stem, way))
	}
	if whole := *p.stem + way; !slices.Contains(c.candidates, whole) {
		c.candidates = append(c.candidates, whole)
	}
	if p.isItem && (way == "Result" || way == "Output") {
		c.candidates = append(c.candidates, *p.stem+way+"Item")
	}
	if last := *p.stem + p.side + way; p.side == "Output" || len(p.steps) == 1 {
		c.candidates = append(c.candidates, last)
	}
	return c
}

func joinSteps(steps []string) string {
	var way string
	for _, step := range steps {
		way = overlap(way, step)
	}
	return way
}

// overlap joins two names, saying once the words that end one and start the
// other: GetMessage and MessageType make GetMessageType.
func overlap(a, b string) string {
	for i := min(len(a), len(b)-1); i > 0; i-- {
		if b[i] >= 'A' && b[i] <= 'Z' && b[i-1] >= 'a' && strings.HasSuffix(a, b[:i]) {
			return a + b[i:]
		}
	}
	return a + b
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
