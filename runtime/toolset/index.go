package toolset

import (
	"maps"
	"slices"
	"strings"
)

// An index holds the tools of some listings by the names that a model sees. It never changes.
type index struct {
	listings []*listing
	// routes holds more than one route for a name that is contested.
	routes map[string][]route
	tools  Tools
}

// A route leads from a model's name for a tool to the tool.
type route struct {
	tool    Tool
	listing *listing
}

func newIndex(listings []*listing) *index {
	x := &index{listings: listings, routes: map[string][]route{}}
	for _, l := range listings {
		for _, tool := range l.tools {
			x.routes[tool.Name] = append(x.routes[tool.Name], route{tool, l})
			if alias := geminiName(tool.Name); alias != tool.Name {
				x.routes[alias] = append(x.routes[alias], route{tool, l})
			}
			x.tools = append(x.tools, tool)
		}
	}
	x.tools = slices.DeleteFunc(x.tools, func(t Tool) bool {
		return len(x.routes[t.Name]) > 1 || len(x.routes[geminiName(t.Name)]) > 1
	})
	slices.SortFunc(x.tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	return x
}

func (x *index) collision(name string) error {
	err := &CollisionError{Name: name}
	for _, r := range x.routes[name] {
		err.Tools = append(err.Tools, r.tool.Server+"/"+r.tool.Definition.Name)
	}
	slices.Sort(err.Tools)
	return err
}

func (x *index) collisionErrors() []error {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(x.routes)) {
		if len(x.routes[name]) > 1 {
			problems = append(problems, x.collision(name))
		}
	}
	return problems
}
