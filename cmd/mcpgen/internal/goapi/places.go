package goapi

import "slices"

// A Place is where one JSON value goes in Go. It passes through lists, maps, tuples and unions, so a
// member that holds a list of unions is one place.
type Place struct {
	// Types names the package's types that hold the value.
	Types []string
	// Fields names their fields by JSON member. A member has several if variants of a union share it.
	Fields map[string][]string

	api     API
	members map[string]*Place
}

// PlaceOf returns the place that the named types hold.
func (api API) PlaceOf(types ...string) *Place {
	place := &Place{Fields: map[string][]string{}, api: api, members: map[string]*Place{}}
	seen := map[string]bool{}
	for queue := slices.Clone(types); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if seen[name] || !api.IsType(name) {
			continue
		}
		seen[name] = true
		place.Types = append(place.Types, name)
		queue = append(queue, api.TypesIn(name)...)
		for _, field := range api[name].Fields {
			if export := api[field]; export.IsMember {
				place.Fields[export.Member] = append(place.Fields[export.Member], field)
			} else {
				queue = append(queue, api.TypesIn(field)...)
			}
		}
	}
	return place
}

// Member returns the place of one member of the value at p, which is the same Place each time.
func (p *Place) Member(member string) *Place {
	if p.members[member] == nil {
		var types []string
		for _, field := range p.Fields[member] {
			types = append(types, p.api.TypesIn(field)...)
		}
		p.members[member] = p.api.PlaceOf(types...)
	}
	return p.members[member]
}

// longestPath bounds the members that Walk reports, and so its cost in a very deep type.
const longestPath = 32

// Walk calls visit for each type that root holds at any depth, nearest first, with the members that
// lead to it. It passes over the types in seen, and adds to seen those that it visits.
func (api API) Walk(root string, seen map[string]bool, visit func(typeName string, members []string)) {
	type step struct {
		typeName string
		members  []string
	}
	for queue := []step{{root, nil}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if seen[at.typeName] || !api.IsType(at.typeName) {
			continue
		}
		seen[at.typeName] = true
		visit(at.typeName, at.members)
		for _, name := range append([]string{at.typeName}, api[at.typeName].Fields...) {
			members := at.members
			if api[name].IsMember && len(members) < longestPath {
				members = append(slices.Clip(members), api[name].Member)
			}
			for _, inner := range api.TypesIn(name) {
				queue = append(queue, step{inner, members})
			}
		}
	}
}
