package golden_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
)

var update = flag.Bool("update", false, "rewrite the expected output of each case")

const wantDir = "want/"

type goldenCase struct {
	name, path string
	archive    *txtar.Archive
	output     *codegen.Output
}

func (c *goldenCase) file(name string) []byte {
	if i := slices.IndexFunc(c.archive.Files, func(f txtar.File) bool { return f.Name == name }); i >= 0 {
		return c.archive.Files[i].Data
	}
	return nil
}

func generateAll(t *testing.T) []*goldenCase {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	var cases []*goldenCase
	for _, path := range paths {
		c := &goldenCase{name: strings.TrimSuffix(filepath.Base(path), ".txtar"), path: path}
		if c.archive, err = txtar.ParseFile(path); err == nil {
			err = c.generate()
		}
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		cases = append(cases, c)
	}
	return cases
}

func (c *goldenCase) generate() (err error) {
	in := codegen.Input{Config: codegen.Config{Package: "client"}}
	for name, target := range map[string]any{"config.json": &in.Config, "outputs.json": &in.Outputs} {
		if data := c.file(name); data != nil {
			if err := json.Unmarshal(data, target); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	in.Flags.Package = in.Config.Package
	if source := c.file("types.go"); source != nil {
		if in.Config.BoundTypes, err = declaredTypes(source); err != nil {
			return err
		}
	}
	for _, name := range []string{"previous.json", "catalog.json"} {
		if c.file(name) == nil {
			continue
		}
		if in.Catalog, err = introspect.Parse(c.file(name)); err != nil {
			return err
		}
		if c.output, err = codegen.Generate(in); err != nil {
			return err
		}
		in.Lock = c.output.Files[slices.IndexFunc(c.output.Files, func(f codegen.File) bool { return f.Name == codegen.LockFile })].Content
	}
	again, err := codegen.Generate(in)
	if err != nil {
		return err
	}
	if diff := cmp.Diff(c.output.Files, again.Files); diff != "" {
		return fmt.Errorf("generating again from the new lock changes the output:\n%s", diff)
	}
	return nil
}

func declaredTypes(source []byte) (map[codegen.GoType]types.Type, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "types.go", source, 0)
	if err != nil {
		return nil, err
	}
	pkg, err := new(types.Config).Check("client", files, []*ast.File{file}, nil)
	declared := map[codegen.GoType]types.Type{}
	for _, name := range pkg.Scope().Names() {
		declared[codegen.GoType{Name: name}] = pkg.Scope().Lookup(name).Type()
	}
	return declared, err
}

var alwaysShown = regexp.MustCompile(`^(tools|resources|prompts)(_\d+)?\.go$`)

// updated returns the archive with the output of this run under want/.
func (c *goldenCase) updated() []byte {
	files := slices.DeleteFunc(slices.Clone(c.archive.Files), func(f txtar.File) bool { return strings.HasPrefix(f.Name, wantDir) })
	var diagnostics []byte
	for _, d := range c.output.Diagnostics {
		diagnostics = fmt.Appendln(diagnostics, d)
	}
	if diagnostics != nil {
		files = append(files, txtar.File{Name: wantDir + "diagnostics", Data: diagnostics})
	}
	for _, f := range c.output.Files {
		if alwaysShown.MatchString(f.Name) || c.file(wantDir+f.Name) != nil {
			files = append(files, txtar.File{Name: wantDir + f.Name, Data: f.Content})
		}
	}
	return txtar.Format(&txtar.Archive{Comment: c.archive.Comment, Files: files})
}

func TestOutput(t *testing.T) {
	for _, c := range generateAll(t) {
		t.Run(c.name, func(t *testing.T) {
			for _, f := range c.output.Files {
				if f.Name == codegen.LockFile {
					continue
				}
				if !codegen.IsFileName(f.Name) {
					t.Errorf("%s would not be recognised as generated", f.Name)
				}
				if formatted, err := format.Source(f.Content); !bytes.Equal(formatted, f.Content) {
					t.Errorf("%s is not as gofmt leaves it: %v", f.Name, err)
				}
			}
			if *update {
				writeFile(t, c.path, c.updated())
			} else if diff := cmp.Diff(string(txtar.Format(c.archive)), string(c.updated())); diff != "" {
				t.Errorf("the output changed; if that is right, run make golden (-want +got):\n%s", diff)
			}
		})
	}
}

// TestCalls builds every case in one run of the go command. An overlay puts
// them inside this module without writing there, so the build cache serves.
func TestCalls(t *testing.T) {
	const importPath = "github.com/mcpgen/mcpgen/golden/internal/cases/"
	overlay, temp := map[string]string{}, t.TempDir()
	add := func(name string, content []byte) {
		virtual, err := filepath.Abs(filepath.Join("internal", name))
		if err != nil {
			t.Fatal(err)
		}
		overlay[virtual] = filepath.Join(temp, fmt.Sprint(len(overlay)))
		writeFile(t, overlay[virtual], content)
	}
	var imports, runs string
	for i, c := range generateAll(t) {
		for _, f := range c.output.Files {
			add(filepath.Join("cases", c.name, f.Name), f.Content)
		}
		for _, f := range c.archive.Files {
			if strings.HasSuffix(f.Name, ".go") && !strings.HasPrefix(f.Name, wantDir) {
				add(filepath.Join("cases", c.name, f.Name), f.Data)
			}
		}
		imports += fmt.Sprintf("import case%d %q\n", i, importPath+c.name)
		runs += fmt.Sprintf("t.Run(%q, case%d.Check)\n", c.name, i)
	}
	add("wiretest/cases_test.go", fmt.Appendf(nil, "package wiretest_test\nimport \"testing\"\n%sfunc TestCases(t *testing.T) {\n%s}\n", imports, runs))
	index, err := json.Marshal(map[string]any{"Replace": overlay})
	if err != nil {
		t.Fatal(err)
	}
	indexPath := filepath.Join(temp, "overlay.json")
	writeFile(t, indexPath, index)
	goCommand(t, "test", "-overlay", indexPath, "-count=1", "-vet=off", "./internal/wiretest")
}

// TestVet covers the cases that vet has opinions about. It cannot see through an overlay.
func TestVet(t *testing.T) {
	for _, c := range generateAll(t) {
		if !slices.Contains([]string{"fake", "hostile", "names", "operations", "paginate"}, c.name) {
			continue
		}
		args, dir := []string{"vet"}, t.TempDir()
		for _, f := range c.output.Files {
			if f.Name != codegen.LockFile {
				args = append(args, filepath.Join(dir, f.Name))
				writeFile(t, filepath.Join(dir, f.Name), f.Content)
			}
		}
		if source := c.file("types.go"); source != nil {
			args = append(args, filepath.Join(dir, "types.go"))
			writeFile(t, filepath.Join(dir, "types.go"), source)
		}
		goCommand(t, args...)
	}
}

func goCommand(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput(); err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, out)
	}
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}
