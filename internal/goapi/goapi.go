// Package goapi lists what a generated package exports, and finds what a later
// version takes away. It reads syntax alone, so it needs no module or compiler.
package goapi

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/codegen"
)

// An API holds a package's exports by name: "T", or "T.Member" for a field or method.
type API map[string]Export

// An Export is one exported name.
type Export struct {
	Kind Kind
	// Type is Go source: a value's type, or a type's definition. It is "struct"
	// for a struct, and empty for an untyped constant or a generic function.
	Type string
}

// Kind says what an [Export] is.
type Kind int

// The kinds. A Value is a constant, a function or a method.
const (
	Value Kind = iota
	Field
	Defined
	Alias
)

// Read returns the exports of the Go files among files.
func Read(files []codegen.File) (API, error) {
	api := API{}
	for _, file := range files {
		if !strings.HasSuffix(file.Name, ".go") {
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file.Name, file.Content, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		ast.FileExports(parsed)
		ast.Inspect(parsed, api.add)
	}
	return api, nil
}

// add records a declaration, and reports whether node may hold others.
func (api API) add(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.File, *ast.GenDecl:
		return true
	case *ast.ValueSpec:
		export := Export{}
		if node.Type != nil {
			export.Type = types.ExprString(node.Type)
		}
		api[node.Names[0].Name] = export
	case *ast.TypeSpec:
		api.addType(node)
	case *ast.FuncDecl:
		name, export := node.Name.Name, Export{}
		if node.Recv != nil {
			name = strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*") + "." + name
		}
		if node.Type.TypeParams == nil {
			export.Type = types.ExprString(node.Type)
		}
		if token.IsExported(name) {
			api[name] = export
		}
	}
	return false
}

func (api API) addType(spec *ast.TypeSpec) {
	name := spec.Name.Name
	if spec.Assign.IsValid() {
		api[name] = Export{Alias, types.ExprString(spec.Type)}
		return
	}
	definition, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		api[name] = Export{Defined, types.ExprString(spec.Type)}
		return
	}
	api[name] = Export{Defined, "struct"}
	for _, field := range definition.Fields.List {
		for _, ident := range field.Names {
			api[name+"."+ident.Name] = Export{Field, types.ExprString(field.Type)}
		}
	}
}

// IsShared reports whether name is an alias for another type of the package,
// which may become a type of its own without harm.
func (api API) IsShared(name string) bool {
	_, isLocal := api[api[name].Type]
	return api[name].Kind == Alias && isLocal
}

// A Loss is an export that is gone or has another type.
type Loss struct {
	Name string
	// Now is empty for an export that is gone.
	Was, Now string
}

// Losses lists what callers of api miss in next, by name. The members of a
// type that is gone are not listed.
func (api API) Losses(next API) []Loss {
	var losses []Loss
	for _, name := range slices.Sorted(maps.Keys(api)) {
		owner, member, isMember := strings.Cut(name, ".")
		if _, kept := next[owner]; isMember && !kept {
			continue
		}
		for next.IsShared(owner) {
			owner = next[owner].Type
		}
		if isMember {
			owner += "." + member
		}
		was := api[name].Type
		switch now, kept := next[owner]; {
		case !kept:
			losses = append(losses, Loss{Name: name, Was: was})
		case was != now.Type && !api.IsShared(name) && next.resolve(was) != next.resolve(now.Type):
			losses = append(losses, Loss{Name: name, Was: was, Now: now.Type})
		}
	}
	return losses
}

var qualifiedName = regexp.MustCompile(`[\pL\pN_.]+`)

// resolve spells a type without the package's aliases.
func (api API) resolve(source string) string {
	return qualifiedName.ReplaceAllStringFunc(source, func(name string) string {
		if api[name].Kind == Alias {
			return api.resolve(api[name].Type)
		}
		return name
	})
}
