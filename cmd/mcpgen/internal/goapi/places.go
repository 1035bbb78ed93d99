package goapi

import "slices"

// A Place is where one JSON value goes in Go. It passes through lists, maps, tuples and unions, so a
// member that holds a list of unions is one place.
type Place struct {
	// Types names the package's types that hold the value.
	Types []string
	// Fields names those of their fields that are JSON members, each of which is another place.
	Fields []string
}

// PlaceOf returns the place that the named types hold.
func (api API) PlaceOf(types ...string) Place {
	var place Place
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
			if api[field].IsMember {
				place.Fields = append(place.Fields, field)
			} else {
				queue = append(queue, api.TypesIn(field)...)
			}
		}
	}
	return place
}

// Member returns the place of one member of the value at p.
func (api API) Member(p Place, member string) Place {
	var types []string
	for _, field := range p.Fields {
		if api[field].Member == member {
			types = append(types, api.TypesIn(field)...)
		}
	}
	return api.PlaceOf(types...)
}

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
			if api[name].IsMember {
				members = append(slices.Clip(members), api[name].Member)
			}
			for _, inner := range api.TypesIn(name) {
				queue = append(queue, step{inner, members})
			}
		}
	}
}
