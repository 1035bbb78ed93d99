package project

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/nearest"
)

// A reader takes typed values from YAML nodes. It goes on after a fault, so that one run reports
// them all, each with its line.
type reader struct {
	path   string
	faults []error
}

func (r *reader) where(n *yaml.Node) string { return fmt.Sprintf("%s:%d", r.path, n.Line) }

func (r *reader) failf(n *yaml.Node, format string, args ...any) {
	r.faults = append(r.faults, errors.New(r.where(n)+": "+fmt.Sprintf(format, args...)))
}

func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return resolved(n).ShortTag() == "!!null" }

// pairs yields a mapping's keys and values in the file's order.
func (r *reader) pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if isNull(n) {
			return
		}
		mapping := resolved(n)
		if mapping.Kind != yaml.MappingNode {
			r.failf(n, `want lines of "key: value" here`)
			return
		}
		lines := map[string]int{}
		for pair := range slices.Chunk(mapping.Content, 2) {
			key := r.text(pair[0])
			if first, repeated := lines[key]; repeated {
				r.failf(pair[0], "%q is already set on line %d; keep one of them", key, first)
				continue
			}
			lines[key] = pair[0].Line
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// fields says what to do with the value of each key that a mapping may have.
type fields map[string]func(value *yaml.Node)

func (r *reader) object(n *yaml.Node, known fields) {
	for key, value := range r.pairs(n) {
		if read, ok := known[key.Value]; ok {
			if !isNull(value) {
				read(value)
			}
			continue
		}
		names := slices.Sorted(maps.Keys(known))
		if name, ok := nearest.Name(key.Value, names); ok {
			r.failf(key, "unknown key %q; did you mean %q?", key.Value, name)
		} else {
			r.failf(key, "unknown key %q; the keys here are %s", key.Value, strings.Join(names, ", "))
		}
	}
}

// items returns a list's values. A lone value is a list of one.
func (r *reader) items(n *yaml.Node) []*yaml.Node {
	if list := resolved(n); list.Kind == yaml.SequenceNode {
		return list.Content
	}
	return []*yaml.Node{n}
}

// text returns a scalar as it was written, so that 010 and 2025-06-18 keep their spelling.
func (r *reader) text(n *yaml.Node) string {
	scalar := resolved(n)
	if scalar.Kind != yaml.ScalarNode {
		r.failf(n, "want one value here; put it in quotes if it starts with [ or {")
	}
	return scalar.Value
}

func (r *reader) textInto(s *string) func(*yaml.Node) {
	return func(n *yaml.Node) { *s = r.text(n) }
}

func (r *reader) mapInto(m *map[string]string) func(*yaml.Node) {
	return func(n *yaml.Node) {
		*m = map[string]string{}
		for key, value := range r.pairs(n) {
			(*m)[key.Value] = r.text(value)
		}
	}
}

func (r *reader) boolean(n *yaml.Node) bool {
	var b bool
	if n.Decode(&b) != nil {
		r.failf(n, "want true or false here")
	}
	return b
}

func (r *reader) duration(n *yaml.Node) time.Duration {
	d, err := time.ParseDuration(r.text(n))
	if err != nil || d <= 0 {
		r.failf(n, "want a duration with its unit here, such as 90s or 2m")
	}
	return d
}
