// Package drifttest asks Go's type checker whether a new version of a generated client breaks the
// callers of the old one. It shares no code with the check command, whose answers it is there to test.
package drifttest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/mcpgen/mcpgen/codegen"
)

// Complaints writes a caller that uses all of the client before, and returns what the type checker
// says of it beside the client after.
func Complaints(t *testing.T, before, after []codegen.File) []string {
	t.Helper()
	old, complaints := typeCheck(t, before)
	if complaints != nil {
		t.Fatalf("the old client does not compile: %q", complaints)
	}
	caller := codegen.File{Name: "old_caller.go", Content: callerOf(old)}
	_, complaints = typeCheck(t, append([]codegen.File{caller}, after...))
	for _, complaint := range complaints {
		if !strings.HasPrefix(complaint, caller.Name) {
			t.Fatalf("the new client does not compile: %s", complaint)
		}
	}
	return complaints
}

func typeCheck(t *testing.T, files []codegen.File) (pkg *types.Package, complaints []string) {
	t.Helper()
	imports, err := loadImports()
	if err != nil {
		t.Fatal(err)
	}
	positions := token.NewFileSet()
	var parsed []*ast.File
	for _, file := range files {
		if !strings.HasSuffix(file.Name, ".go") {
			continue
		}
		syntax, err := parser.ParseFile(positions, file.Name, file.Content, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, syntax)
	}
	config := types.Config{Importer: imports, Error: func(err error) { complaints = append(complaints, err.Error()) }}
	pkg, _ = config.Check("client", positions, parsed, nil)
	return pkg, complaints
}

type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) { return i[path], nil }

// loadImports loads every package that generated code can import.
var loadImports = sync.OnceValues(func() (importer, error) {
	const runtime = "github.com/mcpgen/mcpgen/runtime"
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes},
		"context", "encoding/json", "iter", "time", runtime, runtime+"/codec", runtime+"/typed")
	imports := importer{}
	for _, pkg := range loaded {
		imports[pkg.PkgPath] = pkg.Types
	}
	return imports, err
})
