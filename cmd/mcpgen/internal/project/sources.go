package project

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"strings"

	"github.com/mcpgen/mcpgen/codegen"
)

// sources describes the Go files in a folder.
type sources struct {
	// generated holds the names of the files that mcpgen wrote.
	generated map[string]bool
	// userPackage is the package of the other files, and userFile the one that says so.
	userPackage, userFile string
	// userTypes holds the types that those files declare.
	userTypes map[string]bool
}

func (f *Folder) readSources() (sources, error) {
	s := sources{generated: map[string]bool{}, userTypes: map[string]bool{}}
	entries, err := os.ReadDir(f.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, fmt.Errorf("cannot read the output folder: %w", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, ".go") || entry.IsDir() {
			continue
		}
		text, _ := f.read(name) // what cannot be read is not ours, and the compiler will speak of it
		marked := bytes.HasPrefix(text, []byte(codegen.Header+"\n"))
		// Under any other name, a marked file is someone's copy.
		if marked && entry.Type().IsRegular() && codegen.IsFileName(name) {
			s.generated[name] = true
			continue
		}
		isBuilt, _ := build.Default.MatchFile(f.Dir, name)
		if isBuilt && text != nil && !strings.HasSuffix(name, "_test.go") {
			s.addUserFile(name, text)
		}
	}
	return s, nil
}

func (s *sources) addUserFile(name string, text []byte) {
	// A file that does not parse still has a start.
	file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
	if file.Name.Name != "" {
		s.userPackage, s.userFile = file.Name.Name, name
	}
	for _, decl := range file.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.TYPE {
			for _, spec := range group.Specs {
				s.userTypes[spec.(*ast.TypeSpec).Name.Name] = true
			}
		}
	}
}
