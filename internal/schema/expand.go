package schema

import (
	"path"
	"slices"
)

// An expansion multiplies out the unions in a schema. It visits each
// combination of branches in turn, undoing its additions on the way back.
//
// An atom is a node that holds for the value, leaving aside what it brings in through $ref, allOf and unions.
// Take {"properties": P, "allOf": [A], "oneOf": [B, C]}. Adding it makes atoms of itself and A, and notes
// the union. Deciding that union adds B, records the alternative {root, A, B}, takes B away again, and does the
// same for C. A branch may bring unions of its own, which are decided in their turn. [Document.merge] then
// makes each alternative a form. A union whose branches only say which members of P go together is not
// multiplied out: its branches become hints, and there is one form.
type expansion struct {
	doc    *Document
	budget int

	atoms  []*Node // every node that holds on the current path
	spans  []span
	active map[*Node]bool
	unions []union // met on the current path; those from next on are undecided
	label  string
	hints  []*Node // branches of unions that add no structure

	flattened map[*Node]bool // branches already visited with nothing else holding
	branches  map[*Node]bool
	found     []alternative
}

type union struct {
	owner    *Node
	branches []*Node
}

// A span is the run of atoms that one definition brought in.
type span struct {
	def      string
	from, to int
}

// An alternative is one combination of branches.
type alternative struct {
	atoms []*Node
	spans []span
	hints []*Node
	label string
}

// Work is bounded by the schema's size, for one shape and for a whole document.
// Past the latter, only the simplest shapes are still worked out.
const (
	stepsPerShape, stepsPerShapeNode       = 20_000, 20
	stepsPerDocument, stepsPerDocumentNode = 100_000, 200
	stepsOfSimpleShape                     = 16
	stepsPerMember                         = 10
	maxCombinedForms                       = 128
)

func (d *Document) exhausted() bool { return d.steps > stepsPerDocument+stepsPerDocumentNode*d.nodes }

func (d *Document) expand(nodes []*Node) *Shape {
	e := expansion{doc: d, budget: stepsPerShape + stepsPerShapeNode*d.nodes}
	if d.exhausted() {
		e.budget = -1
		if len(nodes) <= 1 {
			e.budget = stepsOfSimpleShape
		}
	}
	before := e.budget
	if len(nodes) == 1 && !nodes[0].delegates() {
		e.found = []alternative{{atoms: nodes, spans: []span{{nodes[0].Def, 0, 1}}}}
	} else {
		e.active, e.flattened, e.branches = map[*Node]bool{}, map[*Node]bool{}, map[*Node]bool{}
		for _, n := range nodes {
			e.add(n)
		}
		e.decide(0)
	}
	d.steps += before - e.budget
	pointer := d.schemaOf(nodes...).Pointer()
	var shape *Shape
	if e.budget >= 0 && len(e.found) <= max(maxCombinedForms, len(e.branches)) {
		shape = d.merge(e.found)
	}
	if shape == nil {
		d.report(pointer, "its allOf, anyOf and oneOf combine into too many cases")
		return &Shape{Open: true}
	}
	if shape.Never() && !e.forbidden() {
		d.report(pointer, "its keywords contradict each other, so no value is valid")
		return &Shape{Open: true}
	}
	if len(nodes) == 1 {
		shape.Def = nodes[0].Def
	}
	return shape
}

// forbidden reports whether the schema rules everything out on purpose.
func (e *expansion) forbidden() bool {
	return len(e.found) > 0 && !slices.ContainsFunc(e.found, func(a alternative) bool {
		return !slices.ContainsFunc(a.atoms, func(n *Node) bool { return n.never })
	})
}

// add makes n, and all that it requires, hold on the current path.
func (e *expansion) add(n *Node) {
	e.budget--
	if e.budget < 0 || e.active[n] {
		return
	}
	from := len(e.atoms)
	e.active[n] = true
	e.atoms = append(e.atoms, n)
	if n.ref != nil {
		e.add(n.ref)
	}
	for _, part := range n.list("allOf") {
		e.add(part)
	}
	for _, keyword := range unionKeywords {
		if branches := n.list(keyword); branches != nil {
			e.unions = append(e.unions, union{n, branches})
		}
	}
	if n.Def != "" {
		e.spans = append(e.spans, span{n.Def, from, len(e.atoms)})
	}
}

// decide tries each branch of the unions from next on.
func (e *expansion) decide(next int) {
	e.budget -= len(e.atoms)
	if e.budget < 0 {
		return
	}
	if next == len(e.unions) {
		e.found = append(e.found, alternative{
			atoms: slices.Clone(e.atoms), spans: slices.Clone(e.spans), hints: slices.Clone(e.hints), label: e.label,
		})
		return
	}
	u := e.unions[next]
	if e.satisfied(u, next) {
		e.decide(next + 1)
		return
	}
	if e.onlyRestricts(u) {
		hints := len(e.hints)
		e.hints = append(e.hints, u.branches...)
		e.decide(next + 1)
		e.hints = e.hints[:hints]
		return
	}
	// With nothing else holding, a branch gives the same alternative by whichever way it is reached.
	alone := next == len(e.unions)-1 && !slices.ContainsFunc(e.atoms, (*Node).constrains)
	for _, branch := range u.branches {
		target := referent(branch)
		alreadyFound := alone && e.flattened[target]
		if e.active[target] || alreadyFound {
			continue
		}
		e.flattened[target] = e.flattened[target] || alone
		e.branches[branch] = true
		e.take(u, branch, next)
	}
}

// take follows one branch of a union, and then undoes what that added.
func (e *expansion) take(u union, branch *Node, next int) {
	atoms, spans, unions, label := len(e.atoms), len(e.spans), len(e.unions), e.label
	target := referent(branch)
	if target.Def != "" {
		e.label = target.Def
	} else if title := branch.Text("title"); title != "" {
		e.label = title
	} else if target.has("type", "properties") && !e.isRefinement(target) {
		e.label = ""
	}
	e.add(branch)
	if tag := e.discriminated(u.owner, target, e.atoms[atoms:]); tag != nil {
		e.add(tag)
	}
	e.decide(next + 1)
	for _, n := range e.atoms[atoms:] {
		delete(e.active, n)
	}
	e.atoms, e.spans, e.unions = e.atoms[:atoms], e.spans[:spans], e.unions[:unions]
	e.label = label
}

// referent returns the target of a bare reference, or else n.
func referent(n *Node) *Node {
	if n.ref != nil && !n.constrains() && !n.has("allOf", "anyOf", "oneOf") {
		return n.ref
	}
	return n
}

// satisfied reports whether a branch holds already, as when a subtype extends
// the base that lists it. A union that merely contains itself does not count.
func (e *expansion) satisfied(u union, next int) bool {
	return slices.ContainsFunc(u.branches, func(branch *Node) bool {
		target := referent(branch)
		ownedByTarget := func(outer union) bool { return outer.owner == target }
		return e.active[target] && !slices.ContainsFunc(e.unions[:next+1], ownedByTarget)
	})
}

// onlyRestricts reports whether u just says which members of one object go together.
func (e *expansion) onlyRestricts(u union) bool {
	isObject := slices.ContainsFunc(e.atoms, func(n *Node) bool {
		return n.has("properties") || n.hasOnlyType("object")
	})
	return isObject && !slices.ContainsFunc(u.branches, func(branch *Node) bool { return !e.isRefinement(branch) })
}

// isRefinement reports whether n says no more than that members which the
// current path already types are required or limited.
func (e *expansion) isRefinement(n *Node) bool {
	if n.delegates() || n.has(valueKeywords...) || n.has(arrayKeywords...) || n.has("patternProperties") {
		return false
	}
	if n.has("type") && !n.hasOnlyType("object") {
		return false
	}
	if extra := n.one("additionalProperties"); extra != nil && !extra.never {
		return false
	}
	for name, property := range n.named("properties") {
		typed := slices.ContainsFunc(e.atoms, func(base *Node) bool {
			declared := base.named("properties")[name]
			return declared != nil && (declared.constrains() || declared.delegates())
		})
		if !typed || addsStructure(property) {
			return false
		}
	}
	return true
}

func addsStructure(n *Node) bool {
	return n.delegates() || n.has(objectKeywords...) || n.has(arrayKeywords...)
}

// discriminated returns a node that gives a branch the tag which OpenAPI's
// discriminator implies, or nil if there is none or the branch has its own.
func (e *expansion) discriminated(owner, branch *Node, added []*Node) *Node {
	name := owner.discriminator()
	if name == "" || branch.Def == "" || branch.has(unionKeywords...) {
		return nil
	}
	hasOwnTag := slices.ContainsFunc(added, func(n *Node) bool {
		own := n.named("properties")[name]
		return own != nil && referent(own).has(valueKeywords...)
	})
	if hasOwnTag {
		return nil
	}
	var tags []string
	mapping, _ := owner.Keywords["discriminator"].(map[string]any)["mapping"].(map[string]any)
	for tag, ref := range mapping {
		if text, _ := ref.(string); path.Base(text) == branch.Def {
			tags = append(tags, tag)
		}
	}
	if tags == nil {
		tags = []string{branch.Def}
	}
	var values []any
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		values = append(values, tag)
	}
	id := "tag" + key([]*Node{owner, branch})
	tag := e.doc.synthesize(id+"value", branch.Pointer, map[string]any{"enum": values})
	keywords := map[string]any{"properties": map[string]*Node{name: tag}, "required": []any{name}}
	return e.doc.synthesize(id, branch.Pointer, keywords)
}
