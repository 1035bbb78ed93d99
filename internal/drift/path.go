package drift

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/plaintext"
)

// A path is a list of steps that shares its start with its siblings.
type path struct {
	parent *path
	step   string
	// name is set, with isMember, if the step is to a member or a root.
	name     string
	isMember bool
}

// anyKey is the step to the values of a map.
const anyKey = ".*"

// mostSteps bounds the cost of a finding in a very deep schema.
const mostSteps = 32

var plainName = regexp.MustCompile(`^[\w$@-]{1,80}$`)

func rootPath(name string) *path { return &path{step: name, name: name, isMember: true} }

func (p *path) then(step string) *path { return &path{parent: p, step: step} }

func (p *path) member(name string) *path {
	return &path{parent: p, step: "." + Step(name), name: name, isMember: true}
}

// Step returns a member's name as a path has it, in quotes unless it is a plain word.
func Step(member string) string {
	if plainName.MatchString(member) {
		return member
	}
	return strconv.Quote(member)
}

// lastSteps returns the steps in order, and whether there are more before them.
func (p *path) lastSteps() (steps []*path, cut bool) {
	for ; p != nil && len(steps) < mostSteps; p = p.parent {
		steps = append(steps, p)
	}
	slices.Reverse(steps)
	return steps, p != nil
}

// members returns nil for a path that is too long.
func (p *path) members() []string {
	steps, cut := p.lastSteps()
	if cut {
		return nil
	}
	var names []string
	for _, step := range steps {
		if step.isMember {
			names = append(names, step.name)
		}
	}
	return names
}

func (p *path) String() string {
	steps, cut := p.lastSteps()
	var text strings.Builder
	if cut {
		text.WriteString("…")
	}
	for _, step := range steps {
		text.WriteString(step.step)
	}
	return plaintext.Excerpt(text.String(), 1000)
}
