package codec

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonpointer"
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

// report notes a problem with the value being decoded. Its path grows in
// locate as the decoder returns, so that success costs no bookkeeping.
func (d *decoder) report(format string, args ...any) {
	switch {
	case d.Err != nil:
	case d.trial.active || d.imitating:
		d.stop(errMisfit)
	case len(d.problems) == maxProblems:
		d.omitted++
	default:
		d.problems = append(d.problems, Problem{Message: fmt.Sprintf(format, args...)})
	}
}

// locate puts the problems after the first n under a member or index.
func (d *decoder) locate(n int, step string) { prependStep(d.problems[n:], step) }

func prependStep(problems []Problem, step string) {
	for i := range problems {
		problems[i].Path = "/" + jsonpointer.Escape(step) + problems[i].Path
	}
}

// mismatch reports the next value as not of the wanted kind, and skips it.
// It returns false, for a reader to return.
func (d *decoder) mismatch(want string) bool {
	if d.trial.active {
		d.stop(errMisfit)
		return false
	}
	got := kindOf(d.Peek())
	d.Raw()
	d.report("got %s, want %s", got, want)
	return false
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
