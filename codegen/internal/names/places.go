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

func (p *place) claim() *claim {
	c := &claim{key: p.key, name: &p.decl.Name}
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
