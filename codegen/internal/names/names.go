// Package names gives every part of a model its Go name. It changes no type.
//
// Whatever needs a name makes a claim in a scope, such as the package or one struct. All the claims to
// a scope are gathered first and settled together, as scope.grant describes, and the lock comes before them all.
package names

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/codegen/internal/lock"
	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// The names that every client has, or has with the fake.
var (
	packageAPI = []string{
		"Client", "Connect", "New", "PromptClient", "ResourceClient", "Tools",
		"Fake", "FakeError", "FakeJSON", "FakePrompts", "FakeResources", "FakeText",
	}
	clientAPI = []string{"Client", "Close", "Prompts", "Resources", "Session", "Verify"}
	typeAPI   = []string{"MarshalJSON", "UnmarshalJSON"}
	// go vet insists on the standard signature for a method with one of these names.
	vetted = []string{
		"GobDecode", "GobEncode", "MarshalJSON", "MarshalXML", "ReadByte", "ReadRune",
		"UnmarshalJSON", "UnmarshalXML", "UnreadByte", "UnreadRune", "WriteByte",
	}
)

// A Namer names one package, in two steps: [Namer.NameMembers], then [Namer.NameTypes].
// Only a rename can make either fail.
type Namer struct {
	model  *model.Package
	lock   *lock.Lock
	pkg    *scope
	places []*place
	roots  map[string]*model.Type // the parameters and outputs, by their keys
	errs   []error
}

// New returns a Namer that takes earlier names from l, and records new ones in it.
// Reserved lists the user's own types in the package.
func New(pkg *model.Package, l *lock.Lock, reserved []string) *Namer {
	n := &Namer{model: pkg, lock: l, roots: map[string]*model.Type{}}
	n.pkg = n.scope("package", slices.Concat(packageAPI, reserved))
	return n
}

// NameMembers names the methods, their parameters and results, and the fields of every type.
// It returns what the lock remembers of each type, for [model.Reconcile].
func (n *Namer) NameMembers() ([]model.Past, error) {
	n.tools(n.model.Tools)
	n.methods("resources", "Resource", n.model.Resources)
	n.methods("prompts", "Prompt", n.model.Prompts)
	if n.errs == nil {
		n.signatures()
	}
	past := make([]model.Past, len(n.places))
	for i, p := range n.places {
		name := cmp.Or(n.pkg.locked[p.key+sharedSuffix], n.pkg.locked[p.key])
		past[i] = model.Past{Decl: p.decl, Name: name, Fields: n.lock.Names[p.key], Extra: n.formerExtra(p)}
	}
	return past, errors.Join(n.errs...)
}

// NameTypes names the other types, their constants and their constructors. Types of one class
// become one Go type: one of them is declared, and the rest are aliases of it.
func (n *Namer) NameTypes(classes map[*model.Decl]int) error {
	n.nameRenamed(classes)
	definitions, inline := n.unnamed()
	n.namePlaces(definitions, classes)
	n.namePlaces(inline, classes)
	n.nameShared(inline, classes)
	n.nameMoved(classes)
	n.constants(n.distribute(classes))
	maps.DeleteFunc(n.lock.Names, func(_ string, entries map[string]string) bool { return len(entries) == 0 })
	return errors.Join(n.errs...)
}

func (n *Namer) scope(name string, reserved []string) *scope {
	if n.lock.Names[name] == nil {
		n.lock.Names[name] = map[string]string{}
	}
	return newScope(n.lock.Names[name], reserved...)
}

func (n *Namer) grant(s *scope, claims []*claim) {
	if err := s.grant(claims); err != nil {
		n.errs = append(n.errs, err)
	}
}

// textCandidates returns the names that a server's text suggests, best first.
func textCandidates(text, suffix string) []string {
	name := exported(goName(text))
	return slices.Compact([]string{name, exported(spelledOut(text)), name + suffix})
}

// tools names the methods of Client. Tools choose first, then their operations, then the iterators.
func (n *Namer) tools(tools []*model.Tool) {
	s := n.scope("tools", slices.Concat(clientAPI, vetted))
	var claims, operations, pagers []*claim
	for _, t := range tools {
		key := t.ID
		if t.Label != t.ID { // a new prefix to trim asks for new names
			key += " as " + t.Label
		}
		claims = append(claims, methodClaim(key, &t.Method, "Tool"))
	}
	n.grant(s, distinctKeys(claims))

	for _, t := range tools {
		for _, op := range t.Operations {
			operations = append(operations, operationClaim(t, op))
		}
	}
	n.grant(s, operations)

	for _, t := range n.model.Callables() {
		if t.Pager != nil {
			names := []string{t.Name + "All", t.Name + "AllPages"}
			pagers = append(pagers, &claim{key: "pages of " + t.Name, candidates: names, name: &t.Pager.Name})
		}
	}
	n.grant(s, pagers)
}

func operationClaim(t, op *model.Tool) *claim {
	c := &claim{key: "operation of " + t.Name + " " + op.Value, rename: op.Rename, name: &op.Name}
	c.candidates, c.rank = valueCandidates(t.Name, op.Value, "Operation"), hiddenSymbols(op.Value)
	// The list_workflows of actions_list is ActionsListWorkflows, unless a plain "workflows" wants that name.
	full := c.candidates[0]
	short := joinOverlapping(t.Name, strings.TrimPrefix(full, t.Name))
	if short != full {
		c.candidates = slices.Insert(c.candidates, 0, short)
		c.rank++
	}
	return c
}

func methodClaim(key string, m *model.Method, suffix string) *claim {
	return &claim{
		key:        key,
		candidates: textCandidates(m.Label, suffix),
		rename:     m.Rename,
		rank:       hiddenSymbols(m.Label),
		name:       &m.Name,
	}
}

// methods names resources or prompts, and their completion helpers.
func (n *Namer) methods(scopeName, suffix string, methods []*model.Method) {
	s := n.scope(scopeName, vetted)
	var claims, completers []*claim
	for _, m := range methods {
		c := methodClaim(m.ID, m, suffix)
		if m.Label != m.ID { // resources that share a name differ in their URIs
			_, path, _ := strings.Cut(m.ID, "://")
			c.candidates = append(c.candidates[:1], c.candidates[0]+goName(path))
		}
		claims = append(claims, c)
	}
	n.grant(s, distinctKeys(claims))
	for _, m := range methods {
		if m.Params == nil {
			continue
		}
		m.Completers = make([]string, len(m.Params.Fields))
		for i, f := range m.Params.Fields {
			completers = append(completers, &claim{
				key:        "complete " + m.Name + " " + f.Key,
				candidates: []string{"Complete" + joinOverlapping(m.Name, goName(f.Key))},
				name:       &m.Completers[i],
			})
		}
	}
	n.grant(s, completers)
}

// distinctKeys marks each repeat of a key, which only a contrived name can cause.
func distinctKeys(claims []*claim) []*claim {
	seen := make(map[string]bool, len(claims))
	for _, c := range claims {
		for seen[c.key] {
			c.key += "'"
		}
		seen[c.key] = true
	}
	return claims
}

// extraKey stands in the lock for the members that have no name.
const extraKey = "(other members)"

// formerExtra returns the name that Extra had, if the place is of arguments that were once free-form.
func (n *Namer) formerExtra(p *place) string {
	if p.decl != p.method.Params {
		return ""
	}
	return n.lock.Names[p.key][extraKey]
}

// fields names the fields of the type at a place.
func (n *Namer) fields(p *place) {
	d := p.decl
	reserved := typeAPI
	if d.Kind == model.Union {
		reserved = append(slices.Clip(reserved), "Raw")
	}
	if extra := n.formerExtra(p); extra != "" && d.Extra == nil {
		reserved = append(slices.Clip(reserved), extra) // the struct will get it back
	}
	var claims []*claim
	for _, f := range d.Fields {
		c := &claim{key: f.Key, rename: f.Rename, name: &f.Name}
		if d.Kind == model.Struct {
			c.candidates, c.rank = textCandidates(f.Key, "Field"), hiddenSymbols(f.Key)
		} else {
			c.candidates, c.avoidsTies = variantCandidates(f.Labels), true
		}
		claims = append(claims, c)
	}
	if d.Extra != nil {
		name := d.Extra.Labels[0]
		names := []string{name, name + "Members"}
		claims = append(claims, &claim{key: extraKey, candidates: names, rank: -1, name: &d.Extra.Name})
	}
	if claims != nil {
		n.grant(n.scope(p.key, reserved), distinctKeys(claims))
	}
}

// variantCandidates tries the best label alone, then with each other one.
func variantCandidates(labels []string) []string {
	best := exported(goName(labels[0]))
	names := []string{best}
	if best == "Raw" {
		return []string{"RawField"}
	}
	kindLabelAt := max(1, len(labels)-1) // the last label is the kind, such as Object, which adds nothing
	for _, label := range labels[1:kindLabelAt] {
		if other := goName(label); strings.Contains(other, best) {
			names = append(names, exported(other))
		} else {
			names = append(names, best+other)
		}
	}
	return append(names, best)
}
