// Package goapi lists what a generated package exports, and finds what a later version takes away.
// It reads syntax alone, so it needs no module or compiler.
package goapi

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/codegen"
)

// An API holds a package's exports by name: "T", or "T.Member" for a field or method.
type API map[string]*Export

// An Export is one exported name.
type Export struct {
	Kind Kind
	// Type is Go source: a value's type, or a type's definition. It is "struct" for a struct, and
	// empty for an untyped constant or a generic function.
	Type string
	// Fields names a struct's fields, as "T.Field".
	Fields []string
	// Member is a field's name in JSON, if IsMember. A variant or a tuple's position has none.
	Member   string
	IsMember bool
	// AlwaysSent says that a member is written even if its field is left unset.
	AlwaysSent bool
	// Extra names the field that holds a struct's other members, if it has one.
	Extra string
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
		export := &Export{}
		if node.Type != nil {
			export.Type = types.ExprString(node.Type)
		}
		api[node.Names[0].Name] = export
	case *ast.TypeSpec:
		api.addType(node)
	case *ast.FuncDecl:
		api.addFunc(node)
	}
	return false
}

func (api API) addFunc(decl *ast.FuncDecl) {
	name, export := decl.Name.Name, &Export{}
	if decl.Recv != nil {
		name = strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*") + "." + name
	}
	if decl.Type.TypeParams == nil {
		export.Type = types.ExprString(decl.Type)
	}
	if token.IsExported(name) {
		api[name] = export
	}
}

func (api API) addType(spec *ast.TypeSpec) {
	name := spec.Name.Name
	definition, isStruct := spec.Type.(*ast.StructType)
	switch {
	case spec.Assign.IsValid():
		api[name] = &Export{Kind: Alias, Type: types.ExprString(spec.Type)}
	case isStruct:
		api.addStruct(name, definition)
	default:
		api[name] = &Export{Kind: Defined, Type: types.ExprString(spec.Type)}
	}
}

func (api API) addStruct(name string, definition *ast.StructType) {
	owner := &Export{Kind: Defined, Type: "struct"}
	api[name] = owner
	for _, field := range definition.Fields.List {
		for _, ident := range field.Names {
			fieldName := name + "." + ident.Name
			export := &Export{Kind: Field, Type: types.ExprString(field.Type)}
			switch tag, tagged := jsonTag(field); {
			case tag == "-" && strings.HasPrefix(export.Type, "map["):
				owner.Extra = fieldName
			case tagged:
				export.Member, _, _ = strings.Cut(tag, ",")
				export.IsMember, export.AlwaysSent = true, !strings.Contains(tag, ",omit")
			}
			api[fieldName] = export
			owner.Fields = append(owner.Fields, fieldName)
		}
	}
}

func jsonTag(field *ast.Field) (tag string, ok bool) {
	if field.Tag == nil {
		return "", false
	}
	tags, _ := strconv.Unquote(field.Tag.Value)
	return reflect.StructTag(tags).Lookup("json")
}

var qualifiedName = regexp.MustCompile(`[\pL\pN_.]+`)

// IsType reports whether name is one of the package's types.
func (api API) IsType(name string) bool {
	export := api[name]
	if export == nil {
		return false
	}
	return export.Kind == Defined || export.Kind == Alias
}

// TypesIn lists the package's own types that the type of an export mentions, from left to right.
func (api API) TypesIn(name string) []string {
	if api[name] == nil {
		return nil
	}
	var names []string
	for _, word := range qualifiedName.FindAllString(api[name].Type, -1) {
		if api.IsType(word) {
			names = append(names, word)
		}
	}
	return names
}

// resolve spells a type without the package's aliases.
func (api API) resolve(source string) string {
	return qualifiedName.ReplaceAllStringFunc(source, func(name string) string {
		if export := api[name]; export != nil && export.Kind == Alias {
			return api.resolve(export.Type)
		}
		return name
	})
}
