package judge

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/goapi"
)

// A subject is the part of a client that a loss belongs to: a method, a type, or one JSON member of
// a type. An enum's constants and a union's variants and constructors belong to their type.
type subject struct {
	name     string
	member   string
	isMember bool
}

type loss struct {
	goapi.Loss
	subject subject
}

// losses holds what a client loses, and which of it a finding has explained.
type losses struct {
	all       []loss
	bySubject map[subject][]loss
	claimed   map[subject]bool
}

// lossesTo lists what c loses in next, without what merely follows from another loss. A removed tool
// is one loss, though its types, their constants and its iterator go with it.
func (c *client) lossesTo(next *client) *losses {
	isMentioned, isPrimary, receivers := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for name := range c.api {
		for _, mentioned := range c.api.TypesIn(name) {
			isMentioned[mentioned] = true
		}
	}
	lost := c.api.Losses(next.api)
	for _, name := range slices.Sorted(maps.Keys(c.sent)) {
		lost = append(lost, c.api.Unset(name, next.api)...)
	}
	for _, method := range c.methods {
		receiver, _, _ := strings.Cut(method.Go, ".")
		isPrimary[method.Go], receivers[receiver] = true, true
		if next.api[receiver] == nil { // the last resource or prompt took its receiver with it
			lost = append(lost, goapi.Loss{Name: method.Go, Gone: true, What: "is removed"})
		}
	}
	isGone := func(name string) bool { return next.api[name] == nil }

	l := &losses{bySubject: map[subject][]loss{}, claimed: map[subject]bool{}}
	for _, one := range lost {
		owner, _, isPart := strings.Cut(one.Name, ".")
		export, types := c.api[one.Name], c.api.TypesIn(one.Name)
		about := subject{name: owner, member: one.Member, isMember: one.IsMember}
		switch {
		case isPrimary[one.Name]:
			about.name = one.Name
		case export == nil: // a new field
		case one.Gone && c.api.IsType(one.Name) && isMentioned[one.Name]:
			continue // whatever used the type has a loss of its own
		case export.Kind == goapi.Value && export.Type == "":
			continue // the constant with a tool's name goes with its method
		case receivers[owner], export.Kind == goapi.Value && !isPart:
			if one.Gone && slices.ContainsFunc(types, isGone) {
				continue
			}
			about.name = homeOf(one.Name, types, isPart)
		}
		l.all = append(l.all, loss{one, about})
		l.bySubject[about] = append(l.bySubject[about], loss{one, about})
	}
	return l
}

// homeOf returns the type that a constant, a function or a further method of the client belongs to,
// from those in its signature. That is what a constructor returns, and what an iterator takes.
func homeOf(name string, types []string, isMethod bool) string {
	switch {
	case len(types) == 0:
		return name
	case isMethod:
		return types[0]
	}
	return types[len(types)-1]
}

// claim returns the losses of the subjects, if there are any. Several findings may claim one loss,
// as when two tools share a type.
func (l *losses) claim(subjects []subject) []string {
	var texts []string
	for _, s := range subjects {
		for _, one := range l.bySubject[s] {
			texts = append(texts, one.String())
		}
		l.claimed[s] = true
	}
	return texts
}

func (l *losses) unclaimed() []loss {
	return slices.DeleteFunc(l.all, func(one loss) bool { return l.claimed[one.subject] })
}
