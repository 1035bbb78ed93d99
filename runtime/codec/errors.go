package codec

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxProblems   = 100 // kept in a DecodeError
	shownProblems = 5   // spelled out in its message
)

// A DecodeError lists the places where JSON departs from its schema. The rest
// of the value was decoded. From a tool call it comes with the typed result,
// since the tool has already run.
type DecodeError struct {
	// Tool names the tool whose result this was, if any.
	Tool string
	// Problems holds the first 100 departures.
	Problems []Problem
	// Omitted counts those beyond Problems.
	Omitted int
}

// A Problem is one departure from a schema.
type Problem struct {
	// Path is a JSON pointer such as "/items/3/id"; it is empty for the whole value.
	Path string
	// Message says what was wrong there.
	Message string
}

// String returns the path and the message on one line.
func (p Problem) String() string {
	if p.Path == "" {
		return p.Message
	}
	return printable(p.Path) + ": " + p.Message
}

// Error names the tool and the first few problems.
func (e *DecodeError) Error() string {
	text := "JSON does not match its schema: "
	if e.Tool != "" {
		text = fmt.Sprintf("tool %q ran, but its result does not match its schema: ", e.Tool)
	}
	var shown []string
	for _, p := range e.Problems[:min(len(e.Problems), shownProblems)] {
		shown = append(shown, p.String())
	}
	if more := len(e.Problems) + e.Omitted - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return text + strings.Join(shown, "; ")
}

// printable escapes what a terminal would act on: a path holds a server's keys.
func printable(s string) string {
	quoted := strconv.Quote(s)
	return quoted[1 : len(quoted)-1]
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// report notes a problem with the value being decoded. Its path grows in
// locate as the decoder returns, so that success costs no bookkeeping.
func (c *Coder) report(format string, args ...any) {
	switch {
	case c.halted:
	case c.trial.active:
		c.halted = true
	case len(c.problems) == maxProblems:
		c.omitted++
	default:
		c.problems = append(c.problems, Problem{Message: fmt.Sprintf(format, args...)})
	}
}

// locate puts the problems after the first n under a member or index.
func (c *Coder) locate(n int, step string) {
	for i := n; i < len(c.problems); i++ {
		c.problems[i].Path = "/" + pointerEscaper.Replace(step) + c.problems[i].Path
	}
}

// mismatch reports the next value as not of the wanted kind, and skips it.
func (c *Coder) mismatch(want string) {
	if c.trial.active {
		c.halted = true
		return
	}
	got := kindOf(c.peek())
	c.readRaw()
	c.reject("got %s, want %s", got, want)
}

// reject reports the value just read as unusable.
func (c *Coder) reject(format string, args ...any) {
	c.rejected = c.pos
	c.report(format, args...)
}

func kindOf(first byte) string {
	switch first {
	case '{':
		return "an object"
	case '[':
		return "an array"
	case '"':
		return "a string"
	case 't', 'f':
		return "a boolean"
	case 'n':
		return "null"
	}
	return "a number"
}

func (c *Coder) syntaxError() {
	if c.pos >= len(c.data) {
		c.fail(errors.New("invalid JSON: unexpected end"))
		return
	}
	c.fail(fmt.Errorf("invalid JSON at byte %d", c.pos))
}

// failedAt reports whether encoding has failed, and if so notes the step.
func (c *Coder) failedAt(step string) bool {
	if c.halted {
		c.errPath = append(c.errPath, step)
	}
	return c.halted
}

func (c *Coder) encodeError() error {
	if len(c.errPath) == 0 || errors.Is(c.err, errTooDeep) {
		return fmt.Errorf("cannot encode: %w", c.err)
	}
	var path strings.Builder
	for _, step := range slices.Backward(c.errPath) {
		path.WriteString("/" + pointerEscaper.Replace(step))
	}
	return fmt.Errorf("cannot encode %s: %w", printable(path.String()), c.err)
}
