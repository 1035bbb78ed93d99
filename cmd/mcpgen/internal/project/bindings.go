package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/types"
	"maps"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/nearest"
	"github.com/mcpgen/mcpgen/codegen"
)

// checkBindings makes sure that the package in dir can use each bound type, so that a mistake is
// reported at its line of mcpgen.yaml and not by the compiler, in generated code.
func checkBindings(ctx context.Context, dir string, sources sources, bindings []codegen.Binding) error {
	var faults []error
	fail := func(b codegen.Binding, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", b.Where, err))
		}
	}
	imported := map[codegen.Binding]codegen.GoType{}
	paths := map[string]bool{}
	for _, b := range bindings {
		t, err := codegen.ParseGoType(b.Type)
		if err == nil && t.ImportPath != "" {
			imported[b], paths[t.ImportPath] = t, true
		} else if err == nil {
			err = checkLocalType(t.Name, sources)
		}
		fail(b, err)
	}
	if len(paths) == 0 {
		return errors.Join(faults...)
	}
	loaded, err := load(ctx, dir, typesOnly, slices.Sorted(maps.Keys(paths)))
	for _, b := range bindings {
		t, ok := imported[b]
		if !ok {
			continue
		}
		if err != nil {
			return cannotLoad(b, dir, err)
		}
		fail(b, checkImportedType(t, loaded[t.ImportPath], dir))
	}
	return errors.Join(faults...)
}

func cannotLoad(b codegen.Binding, dir string, err error) error {
	return fmt.Errorf("%s: cannot check type %s, which takes the go command and a module around %s: %w",
		b.Where, b.Type, dir, err)
}

// loadBoundTypes fills in config.BoundTypes if a paginate entry may have to look inside one.
func loadBoundTypes(ctx context.Context, dir string, config *codegen.Config) error {
	const ownPackage = "."
	named := map[codegen.GoType]bool{}
	paths := map[string]bool{}
	var last codegen.Binding
	for _, b := range slices.Concat(config.Bindings, config.OutputBindings) {
		t, err := codegen.ParseGoType(b.Type)
		isBuiltIn := t.ImportPath == "" && types.Universe.Lookup(t.Name) != nil
		if err != nil || isBuiltIn {
			continue
		}
		t.Prefix = ""
		named[t] = true
		paths[cmp.Or(t.ImportPath, ownPackage)] = true
		last = b
	}
	if len(config.Paginate) == 0 || len(paths) == 0 {
		return nil
	}
	// The client's own package is read from source, since it may not compile until it is generated.
	loaded, err := load(ctx, dir, typesOnly|packages.NeedSyntax, slices.Sorted(maps.Keys(paths)))
	if err != nil {
		return cannotLoad(last, dir, err)
	}
	for _, pkg := range slices.Collect(maps.Values(loaded)) {
		if sameFolder(pkg.Dir, dir) {
			loaded[""] = pkg
		}
	}
	config.BoundTypes = map[codegen.GoType]types.Type{}
	for t := range named {
		pkg := loaded[t.ImportPath]
		if pkg == nil || pkg.Types == nil {
			continue
		}
		if name, ok := pkg.Types.Scope().Lookup(t.Name).(*types.TypeName); ok {
			config.BoundTypes[t] = name.Type()
		}
	}
	return nil
}

func checkLocalType(name string, sources sources) error {
	if predeclared, ok := types.Universe.Lookup(name).(*types.TypeName); ok {
		return checkUsable(predeclared)
	}
	if !sources.userTypes[name] {
		return fmt.Errorf("type %s is neither built in nor declared in a file of yours in the client's folder; "+
			"write it as IMPORT/PATH.%[1]s", name)
	}
	return nil
}

const typesOnly = packages.NeedName | packages.NeedFiles | packages.NeedTypes | packages.NeedImports

func load(
	ctx context.Context, dir string, mode packages.LoadMode, paths []string,
) (map[string]*packages.Package, error) {
	list, err := packages.Load(&packages.Config{Context: ctx, Dir: dir, Mode: mode}, paths...)
	loaded := map[string]*packages.Package{}
	for _, pkg := range list {
		loaded[pkg.ID] = pkg
	}
	return loaded, err
}

func checkImportedType(t codegen.GoType, pkg *packages.Package, dir string) error {
	if pkg == nil || len(pkg.GoFiles) == 0 {
		return fmt.Errorf("package %q is not found from %s; write its whole import path, and add it to go.mod",
			t.ImportPath, dir)
	}
	if sameFolder(pkg.Dir, dir) {
		return fmt.Errorf("%s is the client's own package; write the type as just %s", t.ImportPath, t.Name)
	}
	move := "move " + t.Name + " to another package, or to the client's folder"
	if imports(pkg, dir) {
		return fmt.Errorf("%s imports the client, so the client cannot import it; %s", t.ImportPath, move)
	}
	if pkg.Name == "main" {
		return fmt.Errorf("%s is a program, which the client cannot import; %s", t.ImportPath, move)
	}
	name, ok := pkg.Types.Scope().Lookup(t.Name).(*types.TypeName)
	if ok && name.Exported() {
		return checkUsable(name)
	}
	others := slices.DeleteFunc(pkg.Types.Scope().Names(), func(n string) bool { return n == t.Name })
	if similar, ok := nearest.Name(t.Name, others); ok {
		return fmt.Errorf("package %s exports no type %s; did you mean %s?", t.ImportPath, t.Name, similar)
	}
	return fmt.Errorf("package %s exports no type %s; declare it there, or bind another", t.ImportPath, t.Name)
}

func checkUsable(name *types.TypeName) error {
	generic, ok := name.Type().(interface{ TypeParams() *types.TypeParamList })
	if ok && generic.TypeParams().Len() > 0 {
		return fmt.Errorf("type %s is generic; declare an alias of the instance that you want, and bind that",
			name.Name())
	}
	decodes, _, _ := types.LookupFieldOrMethod(name.Type(), true, nil, "UnmarshalJSON")
	if decodes != nil && !types.IsInterface(name.Type()) {
		return nil
	}
	fits := true
	switch t := name.Type().Underlying().(type) {
	case *types.Interface:
		fits = t.Empty()
	case *types.Chan, *types.Signature:
		fits = false
	case *types.Basic:
		fits = t.Info()&types.IsComplex == 0
	}
	if !fits {
		return fmt.Errorf("JSON cannot be decoded into type %s; "+
			"bind a struct, slice, map, string, number or boolean type", name.Name())
	}
	return nil
}

// imports reports whether pkg depends on the package in dir.
func imports(pkg *packages.Package, dir string) bool {
	for dependency := range packages.Postorder([]*packages.Package{pkg}) {
		if sameFolder(dependency.Dir, dir) {
			return true
		}
	}
	return false
}

func sameFolder(a, b string) bool {
	first, err := os.Stat(a)
	second, _ := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
