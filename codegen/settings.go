package codegen

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
	"github.com/mcpgen/mcpgen/runtime"
)

// settings answers the model's questions from a Config, and notes which entries were of use.
type settings struct {
	include, exclude []*glob
	members, outputs []*binding
	selectors        []*selector
	readOnly         bool
	learned          map[string]json.RawMessage
	renames          map[string]*rename
	renameOrder      []*rename
}

type glob struct {
	Pattern
	used bool
}

type binding struct {
	glob
	goType GoType
}

type selector struct {
	glob
	argument string
}

type rename struct {
	Rename
	used bool
}

func newSettings(c Config) (*settings, error) {
	s := &settings{renames: map[string]*rename{}, readOnly: c.ReadOnly}
	var errs []error
	if !token.IsIdentifier(c.Package) || c.Package == "_" || c.Package == "main" {
		errs = append(errs, fmt.Errorf(
			"%q cannot be the name of a Go package that others import; choose one with --package", c.Package))
	}
	newGlob := func(p Pattern) *glob {
		if _, err := path.Match(flat(p.Glob), ""); err != nil {
			errs = append(errs, fmt.Errorf(
				`%s: %q is not a valid pattern; write a literal [ or \ with a \ before it`, p.Where, p.Glob))
		}
		return &glob{Pattern: p}
	}
	newBinding := func(b Binding) *binding {
		goType, err := ParseGoType(b.Type)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", b.Where, err))
		}
		return &binding{*newGlob(Pattern{b.Glob, b.Where}), goType}
	}
	s.include, s.exclude = each(c.Include, newGlob), each(c.Exclude, newGlob)
	s.members, s.outputs = each(c.Bindings, newBinding), each(c.OutputBindings, newBinding)
	s.selectors = each(c.Selectors, func(named Selector) *selector {
		return &selector{*newGlob(Pattern{named.Glob, named.Where}), named.Argument}
	})
	for _, r := range c.Renames {
		if first := s.renames[r.Target]; first != nil {
			errs = append(errs, fmt.Errorf(
				"%s: %q is already renamed at %s; keep one", r.Where, r.Target, first.Where))
		}
		s.renames[r.Target] = &rename{Rename: r}
		s.renameOrder = append(s.renameOrder, s.renames[r.Target])
	}
	return s, errors.Join(errs...)
}

func each[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// flat hides slashes, which path.Match would not let a star cross.
func flat(text string) string { return strings.ReplaceAll(text, "/", "\x00") }

func (g *glob) match(text string) bool {
	matched, _ := path.Match(flat(g.Glob), flat(text))
	matched = matched || g.Glob == text
	g.used = g.used || matched
	return matched
}

// matchAny tries every glob, since each must match something.
func matchAny(globs []*glob, text string) (matched bool) {
	for _, g := range globs {
		matched = g.match(text) || matched
	}
	return matched
}

// Keeps reports whether Include, Exclude and ReadOnly keep a tool.
func (c Config) Keeps(tool runtime.Tool) bool {
	// A bad pattern matches nothing.
	s, _ := newSettings(Config{Include: c.Include, Exclude: c.Exclude, ReadOnly: c.ReadOnly})
	return s.keeps(tool)
}

func (s *settings) keeps(tool runtime.Tool) bool {
	included := matchAny(s.include, tool.Name) || len(s.include) == 0
	excluded := matchAny(s.exclude, tool.Name)
	mayWrite := s.readOnly && !tool.ReadOnly()
	return included && !excluded && !mayWrite
}

func (s *settings) choice(target string) model.Choice {
	r := s.renames[target]
	if r == nil {
		return model.Choice{}
	}
	r.used = true
	return model.Choice{Name: r.Name, Where: r.Where}
}

func (s *settings) FieldName(path string) model.Choice { return s.choice(path) }

func (s *settings) TypeName(path string) model.Choice { return s.choice("type:" + path) }

func (s *settings) MemberType(path string) (GoType, bool) { return bound(s.members, path) }

func (s *settings) OutputType(key string) (GoType, bool) { return bound(s.outputs, key) }

func (s *settings) Learned(key string) json.RawMessage { return s.learned[key] }

func bound(bindings []*binding, text string) (goType GoType, found bool) {
	for _, b := range bindings {
		if b.match(text) && !found {
			goType, found = b.goType, true
		}
	}
	return goType, found
}

// boundTypes returns the types of all bindings, and the names of those that the user declares in the package.
func (s *settings) boundTypes() (all []GoType, local []string) {
	for _, b := range slices.Concat(s.members, s.outputs) {
		all = append(all, b.goType)
		if b.goType.ImportPath == "" && types.Universe.Lookup(b.goType.Name) == nil {
			local = append(local, b.goType.Name)
		}
	}
	return all, local
}

// unused reports each entry that matched nothing.
func (s *settings) unused() error {
	var errs []error
	report := func(g *glob, what string) {
		if !g.used {
			errs = append(errs, fmt.Errorf("%s: %q matches no %s", g.Where, g.Glob, what))
		}
	}
	for _, g := range slices.Concat(s.include, s.exclude) {
		report(g, "tool; mcpgen inspect lists their names")
	}
	for _, b := range s.outputs {
		report(&b.glob, "tool or operation that is generated; mcpgen inspect lists their names")
	}
	for _, named := range s.selectors {
		if named.Glob != "*" { // which stands for "operations: false", and is right for any server
			report(&named.glob, "tool that is generated; mcpgen inspect lists their names")
		}
	}
	for _, b := range s.members {
		report(&b.glob, `member; write the server's names as TOOL.MEMBER, such as "*.issue_number"`)
	}
	for _, r := range s.renameOrder {
		if !r.used {
			errs = append(errs, fmt.Errorf("%s: there is no %q to rename; write the server's names as "+
				"TOOL, TOOL:OPERATION, TOOL.MEMBER, type:TOOL.MEMBER, prompt:NAME or resource:NAME", r.Where, r.Target))
		}
	}
	return errors.Join(errs...)
}
