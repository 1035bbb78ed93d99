package drifttest

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// callerOf returns a file that uses every export of a package at its exact type.
func callerOf(pkg *types.Package) []byte {
	imports := map[string]bool{}
	spell := func(t types.Type) string {
		return types.TypeString(t, func(other *types.Package) string {
			if other == pkg {
				return ""
			}
			imports[other.Path()] = true
			return other.Name()
		})
	}
	var body strings.Builder
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		signature, isFunc := object.Type().(*types.Signature)
		switch _, isType := object.(*types.TypeName); {
		case !object.Exported(), isFunc && signature.TypeParams() != nil:
		case isType:
			useType(&body, name, object.Type(), spell)
		default:
			fmt.Fprintf(&body, "var _ %s = %s\n", spell(types.Default(object.Type())), name)
		}
	}
	source := fmt.Appendf(nil, "package %s\n", pkg.Name())
	for _, path := range slices.Sorted(maps.Keys(imports)) {
		source = fmt.Appendf(source, "import %q\n", path)
	}
	return append(source, body.String()...)
}

func useType(body *strings.Builder, name string, t types.Type, spell func(types.Type) string) {
	if alias, ok := t.(*types.Alias); ok {
		fmt.Fprintf(body, "var _ *%s = new(%s)\n", spell(alias.Rhs()), name)
		return
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		fmt.Fprintf(body, "var _ %s\n", name)
		for field := range fields.Fields() {
			if field.Exported() {
				fmt.Fprintf(body, "var _ *%s = &new(%s).%s\n", spell(field.Type()), name, field.Name())
			}
		}
	} else {
		fmt.Fprintf(body, "var _ = (*%s)(new(%s))\n", spell(t.Underlying()), name)
	}
	for method := range t.(*types.Named).Methods() {
		if method.Exported() {
			fmt.Fprintf(body, "var _ %s = new(%s).%s\n", spell(method.Type()), name, method.Name())
		}
	}
}
