package goapi

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// A Loss is something that code written for one version of a package misses in the next.
type Loss struct {
	// Name is the export concerned. It may be a new field that takes something away.
	Name string
	// Gone says that the name no longer exists.
	Gone bool
	// HasHeir says that a type which is gone lives on under one of its aliases.
	HasHeir bool
	// Member is the name in JSON of a field, if IsMember.
	Member   string
	IsMember bool
	// What says what becomes of it, without its name.
	What string
}

func (l Loss) String() string { return l.Name + " " + l.What }

// Losses lists what callers of api miss in next. The members of a type that is gone are not listed.
func (api API) Losses(next API) []Loss {
	names := slices.Sorted(maps.Keys(api))
	// When the tool that a shared type was named after goes, an alias becomes the type. What is said
	// of the old name is then compared with that heir.
	var losses []Loss
	next = maps.Clone(next)
	for _, name := range names {
		target := api[name].Type
		if api[name].Kind == Alias && next[name] != nil && api.IsType(target) && next[target] == nil {
			next[target] = &Export{Kind: Alias, Type: name}
			losses = append(losses, Loss{Name: target, Gone: true, HasHeir: true, What: "is removed"})
		}
	}
	for _, name := range names {
		owner, member, isMember := strings.Cut(name, ".")
		switch {
		case isMember && next[owner] == nil:
		case isMember:
			losses = append(losses, api.compare(name, next, next.resolve(owner)+"."+member)...)
		case api[name].Kind == Alias && next[name] != nil:
			losses = append(losses, api.compareAlias(name, next)...)
		case next[name] != nil && next[next.resolve(name)] != nil: // it may have become an alias
			losses = append(losses, api.compare(name, next, next.resolve(name))...)
		default:
			losses = append(losses, api.compare(name, next, name)...)
		}
	}
	return losses
}

// compare compares an export with its successor, which has another name if its type has become an alias.
func (api API) compare(name string, next API, successor string) []Loss {
	was, now := api[name], next[successor]
	loss := Loss{Name: name, Member: was.Member, IsMember: was.IsMember}
	if now == nil {
		loss.Gone, loss.What = true, "is removed"
		return []Loss{loss}
	}
	if was.Type != now.Type && next.resolve(was.Type) != next.resolve(now.Type) {
		loss.What = fmt.Sprintf("changes from %s to %s", was.Type, now.Type)
		return []Loss{loss}
	}
	if was.Extra == "" {
		return nil
	}
	// A member that gets a field no longer arrives in Extra, and cannot be sent from it.
	var losses []Loss
	for gained, field := range api.newMembers(name, next) {
		what := fmt.Sprintf("takes %.80q out of %s", field.Member, was.Extra)
		losses = append(losses, Loss{Name: gained, Member: field.Member, IsMember: true, What: what})
	}
	return losses
}

// Unset lists the fields that a struct gains in next and that are always sent. A caller who does not
// know of one still compiles, but sends its zero value.
func (api API) Unset(name string, next API) []Loss {
	var losses []Loss
	for gained, field := range api.newMembers(name, next) {
		if field.AlwaysSent {
			losses = append(losses, Loss{Name: gained, Member: field.Member, IsMember: true, What: "must now be set"})
		}
	}
	return losses
}

// newMembers yields the JSON members that a struct gains in next, named as fields of that struct.
func (api API) newMembers(name string, next API) iter.Seq2[string, *Export] {
	return func(yield func(string, *Export) bool) {
		successor := next[next.resolve(name)]
		if api[name].Type != "struct" || successor == nil {
			return
		}
		for _, field := range successor.Fields {
			_, own, _ := strings.Cut(field, ".")
			isNew := next[field].IsMember && api[name+"."+own] == nil
			if isNew && !yield(name+"."+own, next[field]) {
				return
			}
		}
	}
}

// compareAlias checks that an alias still stands for the same type, since callers may use one for the other.
func (api API) compareAlias(name string, next API) []Loss {
	target := api[name].Type
	if next.resolve(name) == next.resolve(target) {
		return nil
	}
	if next[name].Kind == Alias {
		return []Loss{{Name: name, What: fmt.Sprintf("changes from %s to %s", target, next[name].Type)}}
	}
	return []Loss{{Name: name, What: "is no longer the same type as " + target}}
}
