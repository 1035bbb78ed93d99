package names

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
	"github.com/mcpgen/mcpgen/internal/jsonpointer"
)

// A place is where a type is first reached.
type place struct {
	decl   *model.Decl
	method *model.Method
	key    string
	side   string // input or output
	// stem starts the name: the method's, or that of the enclosing definition.
	stem *string
	// steps name the way from there.
	steps       []string
	isItem      bool
	ofOperation bool
}

// The sides of a tool, as they appear in names.
const (
	input  = "Input"
	output = "Output"
)

// itemStep stands in a key for the items of a slice or a map.
const itemStep = "*"

// A definition's name is escaped as in a JSON pointer, and so that it cannot pass for defsStep.
func escapeStep(name string) string { return strings.ReplaceAll(jsonpointer.Escape(name), "$", "~2") }

// walk visits the types under a root, breadth first.
func (n *Namer) walk(root *model.Type, start place) {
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
			at.key, at.steps = start.key+defsStep+escapeStep(t.Decl.Def), nil
		case parent == nil && at.steps == nil: // an output that may be null
			at.key, at.steps = at.key+"/value", []string{"Value"}
		default:
			t.Decl.Parent, t.Decl.Via = parent, via
		}
		keys[at.key]++
		if keys[at.key] > 1 {
			at.key += "~" + strconv.Itoa(keys[at.key]+1)
		}
		n.places = append(n.places, &at)
	}
	n.roots[start.key] = root
	next := len(n.places)
	reach(root, start, nil, nil)
	for ; next < len(n.places) && n.errs == nil; next++ {
		p := *n.places[next]
		n.fields(&p)
		if n.errs != nil {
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
		return p.renamed(joinOverlapping(p.steps[len(p.steps)-1], f.Name))
	}
	p.steps = append(slices.Clip(p.steps), f.Name)
	return p
}

func (p place) item(container model.Kind) place {
	p.key += "/" + itemStep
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

// claim asks for a type's name. A definition asks for its own. An inline type asks for its stem with the last
// step of the way to it, then with more: for GetIssue, the type at .milestone.creator tries GetIssueCreator,
// GetIssueMilestoneCreator and GetIssueOutputMilestoneCreator. The nearer place wins, and then the input.
func (p *place) claim() *claim {
	c := &claim{key: p.key, name: &p.decl.Name}
	if p.decl.Def != "" {
		def := goName(p.decl.Def)
		c.candidates = []string{exported(def), p.method.Name + def, p.method.Name + p.side + def}
		return c
	}
	c.avoidsTies, c.rank = true, 2*len(p.steps)
	if p.side == output {
		c.rank++
	}
	shortest := 1
	if p.decl.Kind != model.Struct { // "type" or "value" says little without its object
		shortest = min(2, len(p.steps))
	}
	var way string
	for count := shortest; count <= min(len(p.steps), maxSteps); count++ {
		way = joinSteps(p.steps[len(p.steps)-count:])
		c.candidates = append(c.candidates, joinOverlapping(*p.stem, way))
	}
	if whole := *p.stem + way; !slices.Contains(c.candidates, whole) {
		c.candidates = append(c.candidates, whole)
	}
	if p.isItem && (way == "Result" || way == "Output") {
		c.candidates = append(c.candidates, *p.stem+way+"Item")
	}
	if p.side == output || len(p.steps) == 1 {
		c.candidates = append(c.candidates, *p.stem+p.side+way)
	}
	return c
}

func joinSteps(steps []string) string {
	var way string
	for _, step := range steps {
		way = joinOverlapping(way, step)
	}
	return way
}

// joinOverlapping joins two names, saying once the words that end one and start the
// other: GetMessage and MessageType make GetMessageType.
func joinOverlapping(a, b string) string {
	for i := min(len(a), len(b)-1); i > 0; i-- {
		startsWord := b[i] >= 'A' && b[i] <= 'Z' && b[i-1] >= 'a'
		if startsWord && strings.HasSuffix(a, b[:i]) {
			return a + b[i:]
		}
	}
	return a + b
}
