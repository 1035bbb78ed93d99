package judge

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/goapi"
	"github.com/mcpgen/mcpgen/internal/drift/listing"
)

type loss struct {
	goapi.Loss
	// subject is the method or type that the loss belongs to. An enum's constants, and a union's variants
	// and constructors, belong to their type.
	subject string
	// cause is the strongest kind of finding that explains the loss.
	cause cause
}

// A cause is a kind of finding. A loss belongs to a change of structure if there is one at its site,
// and not to a limit beside it.
type cause int

const (
	unexplained cause = iota
	otherChange
	changeOfStructure
)

// losses holds what a client loses.
type losses struct {
	client    *client
	all       []*loss
	bySubject map[string][]*loss
	// These caches keep the work linear when a thousand findings share a holder or a site.
	byMember  map[*goapi.Place]map[string][]*loss
	explained map[claim]string
}

type claim struct {
	site  site
	cause cause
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
	ofRemovedMethods := map[string]bool{}
	lost := c.api.Losses(next.api)
	for _, name := range slices.Sorted(maps.Keys(c.sent)) {
		lost = append(lost, c.api.Unset(name, next.api)...)
	}
	for _, method := range c.methods {
		receiver, _, _ := strings.Cut(method.Go, ".")
		isPrimary[method.Go], receivers[receiver] = true, true
		if next.api[method.Go] == nil {
			for _, root := range c.api.TypesIn(method.Go) {
				c.api.Walk(root, ofRemovedMethods, func(string, []string) {})
			}
		}
		if next.api[receiver] == nil { // the last resource or prompt took its receiver with it
			lost = append(lost, goapi.Loss{Name: method.Go, Gone: true, What: "is removed"})
		}
	}
	isGone := func(name string) bool { return next.api[name] == nil }

	l := &losses{
		client: c, bySubject: map[string][]*loss{},
		byMember: map[*goapi.Place]map[string][]*loss{}, explained: map[claim]string{},
	}
	for _, one := range lost {
		owner, _, isPart := strings.Cut(one.Name, ".")
		export, types := c.api[one.Name], c.api.TypesIn(one.Name)
		kept := &loss{Loss: one, subject: owner}
		switch {
		case isPrimary[one.Name]:
			kept.subject = one.Name
		case export == nil: // a new field
		case one.Gone && ofRemovedMethods[one.Name]:
			continue
		case one.Gone && !one.HasHeir && isMentioned[one.Name]:
			continue // whatever used the type has a loss of its own
		case export.Kind == goapi.Value && export.Type == "":
			continue // the constant with a tool's name goes with its method
		case receivers[owner], export.Kind == goapi.Value && !isPart:
			if one.Gone && slices.ContainsFunc(types, isGone) {
				continue
			}
			kept.subject = homeOf(one.Name, types, isPart)
		}
		l.all = append(l.all, kept)
		l.bySubject[kept.subject] = append(l.bySubject[kept.subject], kept)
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

// explain marks the losses at a finding's site as explained by it, and sums them up. It returns "" if
// there are none. Several findings may explain one loss, as when two tools share a type.
func (l *losses) explain(f listing.Change, by cause) string {
	key := claim{l.client.siteOf(f), by}
	if summary, ok := l.explained[key]; ok {
		return summary
	}
	var own []*loss
	for _, one := range l.at(key.site) {
		if one.cause <= by {
			one.cause = by
			own = append(own, one)
		}
	}
	var summary string
	if len(own) > 0 {
		summary = own[0].String()
	}
	if len(own) > 1 {
		summary += fmt.Sprintf(", and %d more", len(own)-1)
	}
	l.explained[key] = summary
	return summary
}

// at lists the losses of an entry's methods, or those of a member's field and of its types.
func (l *losses) at(s site) []*loss {
	var found []*loss
	if s.place == nil {
		for _, method := range l.client.methodsOf[s.entry] {
			found = append(found, l.bySubject[method.Go]...)
		}
		return found
	}
	if s.holder != nil {
		found = slices.Clone(l.ofMembers(s.holder)[s.member])
	}
	for _, name := range s.place.Types {
		for _, one := range l.bySubject[name] {
			if !one.IsMember {
				found = append(found, one)
			}
		}
	}
	return found
}

func (l *losses) ofMembers(holder *goapi.Place) map[string][]*loss {
	if l.byMember[holder] != nil {
		return l.byMember[holder]
	}
	index := map[string][]*loss{}
	for _, name := range holder.Types {
		for _, one := range l.bySubject[name] {
			if one.IsMember {
				index[one.Member] = append(index[one.Member], one)
			}
		}
	}
	l.byMember[holder] = index
	return index
}

func (l *losses) unexplained() []*loss {
	return slices.DeleteFunc(l.all, func(one *loss) bool { return one.cause != unexplained })
}
