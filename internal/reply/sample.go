package reply

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// A Sample is a reply read with no type in mind, for "mcpgen learn". ToolResult.Decode fills one.
// A type learned from it finds the same JSON in the same reply.
type Sample struct {
	// Wrapper names the lone member in which the tool is declared to put its output, if any.
	Wrapper string
	// Known lists the members that the output, or each of its items, had in earlier samples.
	Known []string

	// JSON is an object or an array, out of its wrappers.
	JSON json.RawMessage
	// Rows counts the blocks or lines of which JSON is the array. It is 0 for a single value, which
	// may be a list's only row: nothing but other samples can tell.
	Rows int
}

// Read implements [Reader].
func (s *Sample) Read(r Reply) error {
	r.Wrapper = s.Wrapper
	known := &shape{kind: anything, names: map[string]bool{}}
	for _, name := range s.Known {
		known.names[strings.ToLower(name)] = true
	}
	rd := &reader{target: sampleTarget{s}, origin: Learned, shape: known, sampling: true}
	err := r.readWith(rd)
	s.Rows = rd.rows
	if err == nil && s.isSentence() {
		return &Error{Kind: Prose, Reason: "it holds only a message, so there is no shape to learn", words: s.JSON}
	}
	return err
}

// isSentence reports whether the sample is only a line of prose in an object, such as
// {"message": "Not Found"}. A tool whose type is just that member already may go on sending it.
func (s *Sample) isSentence() bool {
	lone, isLone := loneMember(s.JSON)
	if !isLone || lone.value[0] != '"' || slices.Equal(s.Known, []string{lone.name}) {
		return false
	}
	return slices.Contains([]string{"message", "detail", "reason"}, strings.ToLower(lone.name))
}

type sampleTarget struct{ *Sample }

func (sampleTarget) Type() reflect.Type { return reflect.TypeFor[any]() }
func (sampleTarget) Origin() Origin     { return Learned }
func (sampleTarget) Fit([]byte) Fit     { return Whole }

func (t sampleTarget) Store(data []byte) error {
	if isNull(data) {
		return &Error{Kind: Empty, Reason: "it holds only null"}
	}
	if !isComposite(data) {
		return &Error{Kind: Prose, Reason: "it holds no JSON object or array, so there is no shape to learn", words: data}
	}
	scanner := jsonscan.Scanner{Data: data}
	scanner.Raw()
	t.JSON = bytes.Clone(data)
	return scanner.End()
}
