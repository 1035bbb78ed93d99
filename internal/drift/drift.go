// Package drift compares two versions of a tool's schema, and says what each
// difference means for a generated client.
//
// A difference is breaking if it changes a Go type, removes a Go name, or makes
// a call or a result invalid that was valid. It works on the shapes of package
// schema, from which the generator takes its types, so another spelling of the
// same schema is no difference.
package drift

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/internal/schema"
)

// Class says how much a difference matters. A greater class matters more.
type Class int

// The classes.
const (
	Docs Class = iota + 1
	Additive
	Breaking
)

// A Finding is one difference.
type Finding struct {
	Class Class
	// Harmful marks a breaking difference that reaches a program already built.
	// The others show only when its client is generated again.
	Harmful bool
	// Path names the place, such as "input.labels[].name".
	Path string
	// What describes the difference. It is safe for a terminal.
	What string
}

// Input compares two input schemas.
func Input(before, after []byte) []Finding {
	return compare(&comparison{root: "input", input: true}, before, after)
}

// Output compares two output schemas. Nil stands for none.
func Output(before, after []byte) []Finding {
	switch {
	case before == nil && after != nil:
		return []Finding{{Class: Additive, Path: "output", What: "schema added"}}
	case before != nil && after == nil:
		return []Finding{{Class: Breaking, Harmful: true, Path: "output", What: "schema removed"}}
	}
	return compare(&comparison{root: "output"}, before, after)
}

// Recursive schemas can pair up in quadratically many ways, so work is bounded
// by their size.
const baseSteps, stepsPerByte = 50_000, 4

type comparison struct {
	root  string
	input bool

	// Places wait in a queue, so that a shared or recursive type is reported
	// once, by its shortest path.
	queue    []func()
	shapes   map[shapePair]bool
	forms    map[[2]*schema.Form]bool
	steps    int
	findings []Finding
}

func compare(c *comparison, before, after []byte) []Finding {
	if bytes.Equal(before, after) {
		return nil
	}
	root := &path{step: c.root}
	was, errBefore := schema.Parse(before)
	now, errAfter := schema.Parse(after)
	if errBefore != nil || errAfter != nil {
		c.report(root, different, "schema changed, and one version cannot be read")
		return c.findings
	}
	was.Direct(c.input)
	now.Direct(c.input)
	c.shapes, c.forms = map[shapePair]bool{}, map[[2]*schema.Form]bool{}
	c.steps = baseSteps + stepsPerByte*(len(before)+len(after))

	a, b := slot{Schema: was.Root(), role: whole}, slot{Schema: now.Root(), role: whole}
	if !c.input {
		innerA, wrappedA := was.Wrapped()
		innerB, wrappedB := now.Wrapped()
		if wrappedA && wrappedB {
			a.Schema, b.Schema = innerA, innerB
		} else if wrappedA != wrappedB {
			c.report(root, retyped, "%s a wrapped \"result\"", choose(wrappedB, "is now", "is no longer"))
		}
	}
	c.compareSlots(root, a, b)
	for i := 0; i < len(c.queue) && c.steps >= 0; i++ {
		c.queue[i]()
	}
	if c.steps < 0 {
		c.report(root, different, "schema changed too much to compare")
	}
	return c.findings
}

// later queues the comparison of two slots.
func (c *comparison) later(at *path, a, b slot) {
	c.steps--
	c.queue = append(c.queue, func() { c.compareSlots(at, a, b) })
}

// An effect is what a difference does. With no bit set, it only adds.
type effect int

const (
	narrower effect = 1 << iota // some values are no longer valid
	wider                       // more values are valid
	retyped                     // a Go type or name changes
	lenient                     // a built client does not check it
	wording                     // only documentation changes

	addition  effect = 0
	different        = narrower | wider
)

func (c *comparison) report(at *path, e effect, format string, args ...any) {
	// We write inputs and read outputs.
	hurts := e&choose(c.input, narrower, wider) != 0
	f := Finding{Class: Additive, Harmful: hurts && e&lenient == 0, Path: at.String(), What: plaintext.Excerpt(fmt.Sprintf(format, args...), 300)}
	if hurts || e&retyped != 0 {
		f.Class = Breaking
	} else if e == wording {
		f.Class = Docs
	}
	c.findings = append(c.findings, f)
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// A path is a list that shares its start with its siblings.
type path struct {
	parent *path
	step   string
}

var plainName = regexp.MustCompile(`^[\w$@-]{1,80}$`)

func (p *path) then(step string) *path { return &path{p, step} }

func (p *path) member(name string) *path {
	return p.then("." + choose(plainName.MatchString(name), name, strconv.Quote(name)))
}

func (p *path) String() string {
	const mostSteps = 32
	var steps []string
	for ; p != nil && len(steps) < mostSteps; p = p.parent {
		steps = append(steps, p.step)
	}
	if p != nil {
		steps = append(steps, "…")
	}
	slices.Reverse(steps)
	return plaintext.Excerpt(strings.Join(steps, ""), 1000)
}
