// Package drift compares two versions of a tool's schema, and says whether calls and results stay
// valid. A client writes inputs and reads outputs, so an input may safely allow more values than it
// did, and an output fewer.
//
// It knows nothing of Go types. Only the generator can say what becomes of those, and this package
// is part of every program that calls Verify. It works on the shapes of package schema, so another
// spelling of the same schema is no difference.
package drift

import (
	"bytes"
	"fmt"

	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/internal/schema"
)

// Class says how much a difference matters. A greater class matters more.
type Class int

// The classes.
const (
	// None is for a difference that matters only if it changes a Go type.
	None Class = iota
	Docs
	Additive
	Breaking
)

// A Finding is one difference.
type Finding struct {
	// Class is Breaking if a call or a result that was valid is not.
	Class Class
	// Harmful marks a breaking difference that makes a program fail which is already built.
	Harmful bool
	// Structural marks a difference in what the schema is made of, as opposed to its limits or its
	// wording. The generator may give it another Go type.
	Structural bool
	// Shifts marks a difference after which a value that is still valid belongs to another variant
	// or member than it did.
	Shifts bool
	// Path names the place, such as "input.labels[].name".
	Path string
	// Members is the same place by its members alone, such as input, labels, name.
	Members []string
	// What describes the difference. It is safe for a terminal.
	What string
}

// These values of [Finding.What] have a meaning for the check command.
const (
	// AddedRequired is a new input that every call must have.
	AddedRequired = "added, required"
	// NumberToInteger is a number that may no longer have a fraction.
	NumberToInteger = "type changed from number to integer"
)

// The first step of a path.
const (
	InputRoot  = "input"
	OutputRoot = "output"
)

// Input compares two input schemas.
func Input(before, after []byte) []Finding {
	return newComparison(true).compare(rootPath(InputRoot), before, after)
}

// Output compares two output schemas. Nil stands for none.
func Output(before, after []byte) []Finding {
	c, root := newComparison(false), rootPath(OutputRoot)
	switch {
	case before == nil && after != nil:
		c.report(root, addition, "schema added")
	case before != nil && after == nil:
		c.report(root, wider|structural, "schema removed")
	default:
		return c.compare(root, before, after)
	}
	return c.findings
}

// Recursive schemas can pair up in quadratically many ways, so work is bounded by their size.
const baseSteps, stepsPerByte = 50_000, 4

type comparison struct {
	input bool
	// isTrial marks a comparison that only answers a question of another; see replaces.
	isTrial bool

	// Places wait in a queue, so that a shared or recursive type is reported once, by its shortest path.
	queue      []func()
	seenShapes map[shapePair]bool
	seenForms  map[formPair]bool
	stepsLeft  int
	findings   []Finding
}

func newComparison(input bool) *comparison {
	return &comparison{input: input, seenShapes: map[shapePair]bool{}, seenForms: map[formPair]bool{}}
}

func (c *comparison) compare(root *path, before, after []byte) []Finding {
	if bytes.Equal(before, after) {
		return nil
	}
	was, errBefore := schema.Parse(before)
	now, errAfter := schema.Parse(after)
	if errBefore != nil || errAfter != nil {
		c.report(root, different, "schema changed, and one version cannot be read")
		return c.findings
	}
	was.Direct(c.input)
	now.Direct(c.input)
	c.stepsLeft = baseSteps + stepsPerByte*(len(before)+len(after))

	a, b := slot{was.Root(), whole}, slot{now.Root(), whole}
	if !c.input {
		innerA, wrappedA := unwrapped(was)
		innerB, wrappedB := unwrapped(now)
		if wrappedA && wrappedB {
			a, b = innerA, innerB
		} else if wrappedA != wrappedB {
			c.report(root, structural, `%s a wrapped "result"`, isNow(wrappedB))
		}
	}
	c.compareSlots(root, a, b)
	c.drain()
	if c.stepsLeft < 0 {
		c.report(root, different, "schema changed too much to compare")
	}
	return c.findings
}

// unwrapped returns the real value of an output that only wraps it in a member "result".
func unwrapped(output *schema.Document) (slot, bool) {
	inner, ok := output.Wrapped()
	if !ok {
		return slot{}, false
	}
	return newSlot(inner, output.Root().Shape().Only().Members[0].Required), true
}

// later queues the comparison of two slots.
func (c *comparison) later(at *path, a, b slot) {
	c.stepsLeft--
	c.queue = append(c.queue, func() { c.compareSlots(at, a, b) })
}

// drain runs the queue, which grows meanwhile.
func (c *comparison) drain() {
	for i := 0; i < len(c.queue) && c.stepsLeft >= 0; i++ {
		c.queue[i]()
	}
}

// An effect is what a difference does. With no bit set, it only adds.
type effect int

const (
	narrower   effect = 1 << iota // some values are no longer valid
	wider                         // more values are valid
	unchecked                     // a built client does not notice
	wording                       // only documentation changes
	invisible                     // not even documentation changes
	structural                    // see Finding.Structural
	shifting                      // see Finding.Shifts

	addition  effect = 0
	different        = narrower | wider
)

// when returns e if the condition holds, and else no effect.
func (e effect) when(condition bool) effect {
	if condition {
		return e
	}
	return 0
}

func (e effect) has(bit effect) bool { return e&bit != 0 }

func (c *comparison) report(at *path, e effect, format string, args ...any) {
	invalidates := e.has(wider)
	if c.input {
		invalidates = e.has(narrower)
	}
	f := Finding{Class: Additive, Structural: e.has(structural), Shifts: e.has(shifting)}
	switch {
	case invalidates:
		f.Class, f.Harmful = Breaking, !e.has(unchecked)
	case e.has(wording):
		f.Class = Docs
	case e.has(invisible):
		f.Class = None
	}
	f.Path, f.Members = at.String(), at.members()
	f.What = plaintext.Excerpt(fmt.Sprintf(format, args...), 300)
	c.findings = append(c.findings, f)
}

func isNow(is bool) string {
	if is {
		return "is now"
	}
	return "is no longer"
}
