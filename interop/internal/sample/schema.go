// Package sample draws random JSON values from a schema, and judges what a round
// trip made of them. It reads schemas through an outside validator and shares
// no code with the generator that it checks.
package sample

import (
	"bytes"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Schema is a compiled schema.
type Schema = jsonschema.Schema

// Decode reads JSON with its numbers as json.Number.
func Decode(data []byte) (any, error) { return jsonschema.UnmarshalJSON(bytes.NewReader(data)) }

// Compile compiles a decoded schema. It loads no other document.
func Compile(doc any) (*Schema, error) {
	const url = "https://schemas.invalid/tool"
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{})
	c.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		re, err := regexp2.Compile(pattern, regexp2.RE2)
		return lookaroundRegexp{re}, err
	})
	c.AssertFormat()
	c.AssertContent()
	c.RegisterFormat(&jsonschema.Format{Name: "byte", Validate: func(v any) error {
		text, _ := v.(string)
		_, err := base64.StdEncoding.DecodeString(text)
		return err
	}})
	if err := c.AddResource(url, doc); err != nil {
		return nil, err
	}
	return c.Compile(url)
}

type lookaroundRegexp struct{ *regexp2.Regexp }

func (r lookaroundRegexp) MatchString(s string) bool {
	matched, err := r.Regexp.MatchString(s)
	return matched && err == nil
}

// Pointer returns the JSON pointer of s in its document.
func Pointer(s *Schema) string {
	_, pointer, _ := strings.Cut(s.Location, "#")
	return pointer
}

// A conjunction holds the schemas that all describe one value.
type conjunction []*Schema

// expand adds what c reaches through $ref and allOf, and the branches that choose returns.
func (c conjunction) expand(choose func(*Schema) []*Schema) conjunction {
	var all conjunction
	for queue := slices.Clone(c); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if s == nil || slices.Contains(all, s) {
			continue
		}
		all = append(all, s)
		queue = slices.Concat(queue, []*Schema{s.Ref, s.RecursiveRef}, s.AllOf, choose(s))
		if s.DynamicRef != nil {
			queue = append(queue, s.DynamicRef.Ref)
		}
	}
	return all
}

// applyingTo expands c with the branches that v takes.
func (c conjunction) applyingTo(v any) conjunction {
	return c.expand(func(s *Schema) []*Schema {
		taken := slices.DeleteFunc(slices.Concat(s.AnyOf, s.OneOf), func(branch *Schema) bool { return branch.Validate(v) != nil })
		switch {
		case s.If == nil:
			return taken
		case s.If.Validate(v) == nil:
			return append(taken, s.Then)
		default:
			return append(taken, s.Else)
		}
	})
}

func (c conjunction) accepts(v any) bool {
	return !slices.ContainsFunc(c, func(s *Schema) bool { return s.Validate(v) != nil })
}

// anything stands for additionalProperties: true, which the validator keeps as a bool.
var anything = &Schema{Bool: new(true)}

func additional(s *Schema) *Schema {
	if s.AdditionalProperties == true {
		return anything
	}
	schema, _ := s.AdditionalProperties.(*Schema)
	return schema
}

// member returns the schemas that describe an object's member.
func (c conjunction) member(name string) (schemas conjunction) {
	for _, s := range c {
		before := len(schemas)
		if property, ok := s.Properties[name]; ok {
			schemas = append(schemas, property)
		}
		for _, pattern := range patterns(s) {
			if pattern.MatchString(name) {
				schemas = append(schemas, s.PatternProperties[pattern])
			}
		}
		if extra := additional(s); extra != nil && len(schemas) == before {
			schemas = append(schemas, extra)
		}
	}
	return schemas
}

func patterns(s *Schema) []jsonschema.Regexp {
	return slices.SortedFunc(maps.Keys(s.PatternProperties), func(a, b jsonschema.Regexp) int {
		return strings.Compare(a.String(), b.String())
	})
}

// items returns a tuple's positions and the schema of further items, in any draft.
func items(s *Schema) (positions []*Schema, rest *Schema) {
	switch items := s.Items.(type) {
	case *Schema:
		return nil, items
	case []*Schema:
		rest, _ = s.AdditionalItems.(*Schema)
		return items, rest
	}
	return s.PrefixItems, s.Items2020
}

// item returns the schemas that describe an array's item.
func (c conjunction) item(i int) (schemas conjunction) {
	for _, s := range c {
		if positions, rest := items(s); i < len(positions) {
			schemas = append(schemas, positions[i])
		} else if rest != nil {
			schemas = append(schemas, rest)
		}
	}
	return schemas
}

func (c conjunction) requires(name string) bool {
	return slices.ContainsFunc(c, func(s *Schema) bool { return slices.Contains(s.Required, name) })
}

// freeForm reports whether an object's schemas leave all its members to the
// sender. At a tool's root, an empty "properties" means that there are none.
func (c conjunction) freeForm(root bool) bool {
	return !slices.ContainsFunc(c, func(s *Schema) bool {
		return len(s.Properties)+len(s.PatternProperties)+len(s.Required) > 0 || s.AdditionalProperties == false || root && s.Properties != nil
	})
}

// open reports whether the schemas say nothing from which a Go type follows.
func (c conjunction) open() bool {
	return !slices.ContainsFunc(c, func(s *Schema) bool {
		positions, rest := items(s)
		return s.Types != nil || s.Enum != nil || s.Const != nil || len(s.Properties)+len(positions) > 0 || rest != nil
	})
}

// reachable returns every schema that describes a value under root.
func reachable(root *Schema) []*Schema {
	seen := map[*Schema]bool{}
	var all []*Schema
	for queue := []*Schema{root}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if s == nil || seen[s] || s.Bool != nil || s.Not != nil && s.Not.Bool != nil {
			continue
		}
		seen[s], all = true, append(all, s)
		positions, rest := items(s)
		queue = append(queue, s.Ref, s.Then, s.Else, rest, additional(s))
		queue = append(queue, slices.Concat(s.AllOf, s.AnyOf, s.OneOf, positions)...)
		queue = slices.AppendSeq(queue, maps.Values(s.Properties))
		queue = slices.AppendSeq(queue, maps.Values(s.PatternProperties))
	}
	return all
}
