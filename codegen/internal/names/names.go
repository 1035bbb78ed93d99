// Package names gives every part of a model its Go name. All claims to a scope
// are gathered first and settled together, and the lock comes before them all.
package names

import (
	"errors"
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
	typeAPI   = []string{"EncodeJSON", "MarshalJSON", "UnmarshalJSON"}
	// go vet insists on the standard signature for a method with one of these names.
	vetted = []string{
		"GobDecode", "GobEncode", "MarshalJSON", "MarshalXML", "ReadByte", "ReadRune",
		"UnmarshalJSON", "UnmarshalXML", "UnreadByte", "UnreadRune", "WriteByte",
	}
)

type namer struct {
	lock   *lock.Lock
	pkg    *scope
	places []*place
	errs   []error
}

// Assign names everything in pkg, and records the names in l. The user's own
// types in the package are reserved. Only a rename can make it fail.
func Assign(pkg *model.Package, l *lock.Lock, reserved []string) error {
	n := &namer{lock: l}
	n.pkg = n.scope("package", slices.Concat(packageAPI, reserved))
	n.tools(pkg.Tools)
	n.methods("resources", "Resource", pkg.Resources)
	n.methods("prompts", "Prompt", pkg.Prompts)
	if n.errs == nil {
		n.types(pkg)
	}
	for name, entries := range l.Names {
		if len(entries) == 0 {
			delete(l.Names, name)
		}
	}
	return errors.Join(n.errs...)
}

func (n *namer) scope(name string, reserved []string) *scope {
	if n.lock.Names[name] == nil {
		n.lock.Names[name] = map[string]string{}
	}
	return newScope(n.lock.Names[name], reserved...)
}

func (n *namer) grant(s *scope, claims []*claim) {
	if err := s.grant(claims); err != nil {
		n.errs = append(n.errs, err)
	}
}

// candidates returns the names that a server's text suggests, best first.
func candidates(text, suffix string) []string {
	name := exported(part(text))
	return slices.Compact([]string{name, exported(spelled(text)), name + suffix})
}

func (n *namer) tools(tools []*model.Tool) {
	s := n.scope("tools", slices.Concat(clientAPI, vetted))
	var claims, pagers []*claim
	for _, t := range tools {
		key := t.ID
		if t.Label != t.ID { // a new prefix to trim asks for new names
			key += " as " + t.Label
		}
		claims = append(claims, &claim{key: key, candidates: candidates(t.Label, "Tool"), chosen: t.Rename, rank: dropped(t.Label), name: &t.Name})
	}
	n.grant(s, distinctKeys(claims))
	for _, t := range tools {
		if t.Pager != nil {
			pagers = append(pagers, &claim{key: "pages of " + t.Name, candidates: []string{t.Name + "All", t.Name + "AllPages"}, name: &t.Pager.Name})
		}
	}
	n.grant(s, pagers)
}

// methods names resources or prompts, and their completion helpers.
func (n *namer) methods(scopeName, suffix string, methods []*model.Method) {
	s := n.scope(scopeName, vetted)
	var claims, completers []*claim
	for _, m := range methods {
		c := &claim{key: m.ID, candidates: candidates(m.Label, suffix), chosen: m.Rename, rank: dropped(m.Label), name: &m.Name}
		if m.Label != m.ID { // resources that share a name differ in their URIs
			_, path, _ := strings.Cut(m.ID, "://")
			c.candidates = append(c.candidates[:1], c.candidates[0]+part(path))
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
				key: "complete " + m.Name + " " + f.Key, candidates: []string{"Complete" + overlap(m.Name, part(f.Key))}, name: &m.Completers[i],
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

// fields names the fields of the type at a place.
func (n *namer) fields(p *place) {
	d := p.decl
	reserved := typeAPI
	if d.Kind == model.Union {
		reserved = append(slices.Clip(reserved), "Raw")
	}
	// Arguments that were free-form stay so, or the first one that the server describes would break their callers.
	if d == p.method.Params && n.lock.Names[p.key][extraKey] != "" {
		d.AllowExtra()
	}
	var claims []*claim
	for _, f := range d.Fields {
		c := &claim{key: f.Key, chosen: f.Rename, name: &f.Name}
		if d.Kind == model.Struct {
			c.candidates, c.rank = candidates(f.Key, "Field"), dropped(f.Key)
		} else {
			c.candidates, c.shy = variantCandidates(f.Labels), true
		}
		claims = append(claims, c)
	}
	if d.Extra != nil {
		name := d.Extra.Labels[0]
		claims = append(claims, &claim{key: extraKey, candidates: []string{name, name + "Members"}, rank: -1, name: &d.Extra.Name})
	}
	if claims != nil {
		n.grant(n.scope(p.key, reserved), distinctKeys(claims))
	}
}

// variantCandidates tries the best label alone, then with each other one.
func variantCandidates(labels []string) []string {
	best := exported(part(labels[0]))
	names := []string{best}
	if best == "Raw" {
		return []string{"RawField"}
	}
	for _, label := range labels[1:max(1, len(labels)-1)] {
		if other := part(label); strings.Contains(other, best) {
			names = append(names, exported(other))
		} else {
			names = append(names, best+other)
		}
	}
	return append(names, best)
}
