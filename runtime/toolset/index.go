package toolset

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/runtime"
)

// index holds the tools of some listings by the names that a model sees.
type index struct {
	listings []*listing
	routes   map[string][]route
	tools    Tools
	closed   bool
}

// route leads from a model's name for a tool to the tool.
type route struct {
	server, tool string
	session      *runtime.Session
}

func newIndex(listings []*listing) index {
	x := index{listings: listings, routes: map[string][]route{}}
	for _, l := range listings {
		for _, tool := range l.tools {
			name := legalName(l.server, tool.Name)
			r := route{server: l.server, tool: tool.Name, session: l.session}
			if slices.Contains(x.routes[name], r) {
				continue // listed twice, which leaves no doubt where a call goes
			}
			x.routes[name] = append(x.routes[name], r)
			x.tools = append(x.tools, Tool{Name: name, Server: l.server, Definition: tool})
		}
	}
	x.tools = slices.DeleteFunc(x.tools, func(t Tool) bool { return len(x.routes[t.Name]) > 1 })
	slices.SortFunc(x.tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	return x
}

func (x index) collision(name string) error {
	err := &CollisionError{Name: name}
	for _, r := range x.routes[name] {
		err.Tools = append(err.Tools, r.server+"/"+r.tool)
	}
	slices.Sort(err.Tools)
	return err
}

func (x index) collisionErrors() []error {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(x.routes)) {
		if len(x.routes[name]) > 1 {
			problems = append(problems, x.collision(name))
		}
	}
	return problems
}

// maxName and illegal are the rules that OpenAI and Anthropic have in common.
const maxName = 64

var illegal = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// legalName depends on its arguments alone, so a name in a model's context
// keeps its meaning as servers come and go.
func legalName(server, tool string) string {
	full := server + "__" + tool
	name := illegal.ReplaceAllString(full, "_")
	if len(name) <= maxName && !strings.ContainsFunc(full, func(r rune) bool { return r > unicode.MaxASCII }) {
		return name
	}
	sum := sha256.Sum256([]byte(full))
	suffix := fmt.Sprintf("_%x", sum[:4])
	return name[:min(len(name), maxName-len(suffix))] + suffix
}
