package sample

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// Direction says whether a value is a tool's input or its output.
type Direction bool

// The directions.
const (
	Input  Direction = false
	Output Direction = true
)

// Diff returns the first way in which got departs from want, or nil. Numbers
// are compared by value. Got may lack the members that root does not describe,
// and the nulls that mean absent.
func Diff(root *Schema, dir Direction, want, got any) error {
	return dir.diff(conjunction{root}, "", want, got)
}

func (dir Direction) diff(schemas conjunction, path string, want, got any) error {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			return dir.diffObjects(schemas.applyingTo(want), path, want, got)
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			c := schemas.applyingTo(want)
			for i := range want {
				if err := dir.diff(c.item(i), fmt.Sprint(path, "/", i), want[i], got[i]); err != nil {
					return err
				}
			}
			return nil
		}
	case json.Number:
		if got, ok := got.(json.Number); ok && sameNumber(want, got) {
			return nil
		}
	default:
		if want == got {
			return nil
		}
	}
	return fmt.Errorf("%s: %s came back as %s", path, brief(want), brief(got))
}

// sameNumber also takes the exact digits of a float64 that was drawn with an exponent, such as 1.5e300.
func sameNumber(want, got json.Number) bool {
	if exact(want).Cmp(exact(got)) == 0 {
		return true
	}
	f, err := want.Float64()
	return err == nil && strings.Contains(string(want), "e") && new(big.Rat).SetFloat64(f).Cmp(exact(got)) == 0
}

func exact(n json.Number) *big.Rat {
	r, _ := new(big.Rat).SetString(string(n))
	return r
}

func brief(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%.120s", data)
}

func (dir Direction) diffObjects(c conjunction, path string, want, got map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if member, ok := got[name]; ok {
			schemas := c.member(name)
			if schemas == nil {
				// A generated type also has the members of branches that the value does not take.
				branches := func(s *Schema) []*Schema { return slices.Concat(s.AnyOf, s.OneOf, []*Schema{s.Then, s.Else}) }
				schemas = c.expand(branches).member(name)
			}
			if err := dir.diff(schemas, path+"/"+name, want[name], member); err != nil {
				return err
			}
		} else if !dir.mayDrop(c, path == "", name, want[name]) {
			return fmt.Errorf("%s/%s: %s was dropped", path, name, brief(want[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(got)) {
		if _, ok := want[name]; !ok {
			return fmt.Errorf("%s/%s: %s was added", path, name, brief(got[name]))
		}
	}
	return nil
}

func (dir Direction) mayDrop(c conjunction, root bool, name string, v any) bool {
	described := c.member(name)
	declared := slices.ContainsFunc(c, func(s *Schema) bool { return s.Properties[name] != nil })
	switch {
	case c.unconditional().requires(name) || c.freeForm(root):
		return false
	case len(described) == 0:
		return true
	case v != nil || !declared:
		return false
	}
	// An optional input keeps null apart from absent, unless null is its default, or it is an any or a Go slice.
	described = described.applyingTo(nil)
	if dir == Output || described.open() || described.hasOpenBranch() {
		return true
	}
	return slices.ContainsFunc(described, func(s *Schema) bool {
		isGoSlice := s.Types != nil && slices.Equal(s.Types.ToStrings(), []string{"null", "array"})
		return isGoSlice || (s.Default != nil && *s.Default == nil)
	})
}

// unconditional leaves out then and else, whose members are merged in as optional ones.
func (c conjunction) unconditional() conjunction {
	return slices.DeleteFunc(slices.Clone(c), func(branch *Schema) bool {
		return slices.ContainsFunc(c, func(s *Schema) bool { return s.Then == branch || s.Else == branch })
	})
}

// hasOpenBranch reports whether a union in c has a branch that takes any value.
func (c conjunction) hasOpenBranch() bool {
	return slices.ContainsFunc(c, func(s *Schema) bool {
		return slices.ContainsFunc(slices.Concat(s.AnyOf, s.OneOf), func(branch *Schema) bool {
			return conjunction(reachable(branch)).open()
		})
	})
}

// Untyped returns the schemas that give a type to a part of value that masked
// holds as mask. Each entry lists all the schemas of one such part.
func Untyped(root *Schema, value, masked any, mask string) [][]*Schema {
	var found [][]*Schema
	var walk func(schemas conjunction, value, masked any)
	walk = func(schemas conjunction, value, masked any) {
		switch masked := masked.(type) {
		case string:
			if masked != mask {
				return
			}
			if c := schemas.applyingTo(value); !c.open() {
				found = append(found, c)
			}
		case map[string]any:
			members, _ := value.(map[string]any)
			c := schemas.applyingTo(value)
			for name, member := range members {
				walk(c.member(name), member, masked[name])
			}
		case []any:
			list, _ := value.([]any)
			c := schemas.applyingTo(value)
			for i := range min(len(list), len(masked)) {
				walk(c.item(i), list[i], masked[i])
			}
		}
	}
	walk(conjunction{root}, value, masked)
	return found
}
