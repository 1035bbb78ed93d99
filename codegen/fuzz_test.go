package codegen_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/tools/go/packages"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

// FuzzGenerate reads its input as a catalogue, or else as the choices that
// build one: mutating JSON text seldom reaches far into a schema.
// Fuzz it with -fuzzminimizetime=1x, or minimising takes nearly all the time.
func FuzzGenerate(f *testing.F) {
	f.Add([]byte(`{"serverInfo":{"name":"shop","version":"1"},"tools":[{"name":"find","description":"Finds.",
		"inputSchema":{"type":"object","required":["by"],"$defs":{"N":{"properties":{"next":{"$ref":"#/$defs/N"}}}},"properties":{
			"by":{"oneOf":[{"enum":["a",1,null]},{"$ref":"#/$defs/N"},{"type":"array","prefixItems":[{"type":"integer"}]}]}}},
		"outputSchema":{"allOf":[{"properties":{"at":{"type":["string","null"],"format":"date-time","default":null}}}],
			"additionalProperties":{"type":"number"}}}],
		"resources":[{"name":"rules","uri":"shop://rules"}],"resourceTemplates":[{"name":"item","uriTemplate":"shop://{id}{?q*}"}],
		"prompts":[{"name":"greet","arguments":[{"name":"who","required":true}]}]}`))
	// Text that gofmt rewrites in a comment.
	f.Add([]byte("{\"tools\":[{\"name\":\"``a''\",\"description\":\"Finds ``b''.\"}]}"))
	source := rand.NewChaCha8([32]byte{})
	for range 100 {
		seed := make([]byte, 256)
		if _, err := source.Read(seed); err != nil {
			f.Fatal(err)
		}
		f.Add(seed)
	}
	imports := loadImports(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		catalog, err := introspect.Parse(data)
		if err != nil {
			if data, err = json.Marshal(new(choices(data)).catalog()); err != nil {
				t.Fatal(err)
			}
			if catalog, err = introspect.Parse(data); err != nil {
				t.Fatalf("%v\ncatalogue: %s", err, data)
			}
		}
		if err := checkGenerated(catalog, nil, imports); err != nil {
			t.Fatalf("%v\ncatalogue: %s", err, data)
		}
		if len(catalog.Tools) == 0 {
			return
		}
		// A twin shares all of a tool's definitions, and then grows alone.
		twin := catalog.Tools[0]
		twin.Name += " twin"
		twins := &introspect.Catalog{Tools: []runtime.Tool{catalog.Tools[0], twin}}
		before, err := codegen.Generate(codegen.Input{Catalog: twins, Config: codegen.Config{Package: "client"}})
		if err != nil {
			t.Fatalf("%v\ncatalogue: %s", err, data)
		}
		twins.Tools[1].InputSchema = []byte(grow.Replace(string(twin.InputSchema)))
		if err := checkGenerated(twins, contentOf(before, codegen.LockFile), imports); err != nil {
			t.Fatalf("after a twin of the first tool has grown: %v\ncatalogue: %s", err, data)
		}
	})
}

var grow = strings.NewReplacer(
	`"properties":{"`, `"properties":{"new":{"properties":{"a":{"$ref":"#/$defs/a"}}},"`,
	`"enum":["`, `"enum":["new","`,
	`"anyOf":[{`, `"anyOf":[{"type":"boolean"},{`,
)

// allowedImports are the only packages that generated code may import.
type allowedImports map[string]*types.Package

func (a allowedImports) Import(path string) (*types.Package, error) {
	if a[path] == nil {
		return nil, fmt.Errorf("generated code must not import %q", path)
	}
	return a[path], nil
}

func loadImports(f *testing.F) allowedImports {
	f.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes},
		"context", "encoding/json", "iter", "time", "../runtime", "../runtime/codec", "../runtime/typed")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		f.Fatal("cannot load the runtime: ", err)
	}
	imports := allowedImports{}
	for _, p := range loaded {
		imports[p.PkgPath] = p.Types
	}
	return imports
}

var (
	directive    = regexp.MustCompile(`^//[^ \t]|^/\*|^//\s*\+build`)
	safeFileName = regexp.MustCompile(`^[a-z][a-z0-9_]*\.go$`)
)

func checkGenerated(catalog *introspect.Catalog, lock []byte, imports allowedImports) error {
	in := codegen.Input{Catalog: catalog, Config: codegen.Config{Package: "client", Fake: true}, Lock: lock}
	out, err := codegen.Generate(in)
	if err != nil {
		return err
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, file := range out.Files {
		if file.Name == codegen.LockFile {
			in.Lock = file.Content
			continue
		}
		parsed, err := parseGenerated(positions, file)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		files = append(files, parsed)
	}
	if _, err := (&types.Config{Importer: imports}).Check("client", positions, files, nil); err != nil {
		return err
	}
	for _, d := range out.Diagnostics {
		if strings.ContainsAny(d.String(), "\x1b\r\n\u009b") {
			return fmt.Errorf("a warning holds a control character: %q", d)
		}
	}
	again, err := codegen.Generate(in)
	if err != nil {
		return fmt.Errorf("with its own lock: %w", err)
	}
	for i, file := range out.Files {
		if len(again.Files) != len(out.Files) || !bytes.Equal(file.Content, again.Files[i].Content) {
			return fmt.Errorf("%s changes when it is generated again with its lock", file.Name)
		}
	}
	return nil
}

func parseGenerated(positions *token.FileSet, file codegen.File) (*ast.File, error) {
	parsed, err := parser.ParseFile(positions, file.Name, file.Content, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, group := range parsed.Comments {
		if i := slices.IndexFunc(group.List, func(c *ast.Comment) bool { return directive.MatchString(c.Text) }); i >= 0 {
			return nil, fmt.Errorf("the comment %q could be a directive", group.List[i].Text)
		}
	}
	formatted, err := format.Source(file.Content)
	switch {
	case err != nil:
		return nil, err
	case !bytes.Equal(formatted, file.Content):
		return nil, fmt.Errorf("gofmt changes it:\n%s", diff.Diff("generated", file.Content, "formatted", formatted))
	case !ast.IsGenerated(parsed) || !safeFileName.MatchString(file.Name):
		return nil, errors.New("want a plain name and the generated-code line")
	}
	return parsed, nil
}
