package corpus

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/interop/corpus/driver"
	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/interop/internal/sample"
	"github.com/mcpgen/mcpgen/introspect"
)

var (
	only       = flag.String("only", "", "check only the data files whose names match this `regexp`")
	seedOffset = flag.Uint64("seed", 0, "draw other random values")
)

type object = map[string]any

// readFolder returns the JSON files of a shared folder, by their names without ".json".
func readFolder(t *testing.T, folder string) map[string][]byte {
	t.Helper()
	selected, err := regexp.Compile(*only)
	referee.Check(t, err)
	paths, err := filepath.Glob(filepath.Join(referee.Shared(t, folder), "*.json"))
	referee.Check(t, err)
	files := map[string][]byte{}
	for _, path := range paths {
		if name := strings.TrimSuffix(filepath.Base(path), ".json"); selected.MatchString(name) {
			files[name], err = os.ReadFile(path)
			referee.Check(t, err)
		}
	}
	if len(files) == 0 && *only != "" {
		t.Skipf("-only matches nothing in %s", folder)
	}
	return files
}

// A subject is a catalogue and the package generated from it.
type subject struct {
	name string
	data []byte
	in   codegen.Input
	out  *codegen.Output
}

// generateAll returns, sorted by name, the catalogues that generate. The rest fail the test.
func generateAll(t *testing.T, catalogs map[string][]byte) []*subject {
	t.Helper()
	var subjects []*subject
	for _, name := range slices.Sorted(maps.Keys(catalogs)) {
		s := &subject{name: name, data: catalogs[name]}
		s.in.Config = codegen.Config{Package: "client", Fake: true}
		var err error
		if s.in.Catalog, err = introspect.Parse(s.data); err == nil {
			s.out, err = codegen.Generate(s.in)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		subjects = append(subjects, s)
	}
	return subjects
}

// writeModule writes a package for each subject, and a program that drives them all.
func writeModule(t *testing.T, subjects []*subject) *referee.Module {
	t.Helper()
	const interop = "github.com/mcpgen/mcpgen/interop"
	module := referee.NewModule(t)
	module.Go(t, "mod", "edit", "-require="+interop+"@v0.0.0", "-replace="+interop+"="+filepath.Join(referee.Root(t), "interop"))
	var imports, clients strings.Builder
	for i, s := range subjects {
		for _, file := range s.out.Files {
			referee.Check(t, module.Write(filepath.Join("clients", s.name, file.Name), file.Content))
		}
		fmt.Fprintf(&imports, "import p%d %q\n", i, "scratch/clients/"+s.name)
		fmt.Fprintf(&clients, "%q: driver.Client(p%d.New),\n", s.name, i)
	}
	referee.Check(t, module.Write("main.go", fmt.Appendf(nil,
		"package main\nimport %q\n%sfunc main() { driver.Main(driver.Clients{\n%s}) }\n", interop+"/corpus/driver", &imports, &clients)))
	return module
}

// A trial is one value on its way through one generated type.
type trial struct {
	subject *subject
	tool    string
	// operation is set if the value goes through the method of one.
	operation codegen.Operation
	dir       sample.Direction
	// doc is the schema as JSON, and schema its compiled form.
	doc    any
	schema *sample.Schema
	value  any
	// wrapped marks an output whose "result" member is the Go value.
	wrapped bool
	outcome driver.Outcome
}

func (tr *trial) method() string {
	for _, m := range tr.subject.out.Methods {
		if m.Kind == "tool" && m.Name == tr.tool && m.Operation == tr.operation.Value {
			return strings.TrimPrefix(m.Go, "Client.")
		}
	}
	return ""
}

func schemaKey(dir sample.Direction) string {
	if dir == sample.Output {
		return "outputSchema"
	}
	return "inputSchema"
}

// drive fills in the trials' outcomes, and returns each package's tools.
func drive(t *testing.T, module *referee.Module, trials []*trial) map[string][]string {
	t.Helper()
	trips := make([]driver.Trip, len(trials))
	for i, tr := range trials {
		trips[i] = driver.Trip{
			Package: tr.subject.name, Method: tr.method(), Selector: tr.operation.Selector,
			Output: tr.dir == sample.Output, Value: marshal(t, tr.value),
		}
	}
	referee.Check(t, module.Write("trips.json", marshal(t, trips)))
	// Optimising so much code would take longer than running it.
	out := module.Go(t, "run", "-gcflags=scratch/...=-N -l", ".", "trips.json")
	var report driver.Report
	referee.Check(t, json.Unmarshal([]byte(out), &report))
	for i, tr := range trials {
		tr.outcome = report.Outcomes[i]
	}
	return report.Tools
}

func marshal(t *testing.T, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	referee.Check(t, err)
	return data
}

func (tr *trial) decode(data []byte) (any, error) {
	v, err := sample.Decode(data)
	if tr.wrapped {
		v = object{"result": v}
	}
	return v, err
}

// loss returns what the trip did to the value, by either way of encoding it.
func (tr *trial) loss() error {
	if tr.outcome.Error != "" {
		return errors.New(tr.outcome.Error)
	}
	diff := func(data []byte) error {
		got, err := tr.decode(data)
		if err != nil {
			return err
		}
		return sample.Diff(tr.schema, tr.dir, tr.value, got)
	}
	if err := diff(tr.outcome.Codec); err != nil {
		return err
	}
	if err := diff(tr.outcome.Plain); err != nil {
		return fmt.Errorf("through encoding/json: %w", err)
	}
	return nil
}

// An exception is a known departure, and the reason why it is right.
type exception struct {
	reason string
	keys   []string
}

// excuser returns a function that reports whether a key is among the
// exceptions. When the test ends, a key that nobody asked about fails it.
func excuser(t *testing.T, exceptions []exception) func(key string) bool {
	t.Helper()
	used := map[string]bool{}
	for _, e := range exceptions {
		for _, key := range e.keys {
			used[key] = false
		}
	}
	t.Cleanup(func() {
		for _, e := range exceptions {
			for _, key := range e.keys {
				if !used[key] && *only == "" {
					t.Errorf("%q no longer needs its exception: %s", key, e.reason)
				}
			}
		}
	})
	return func(key string) bool {
		_, listed := used[key]
		if listed {
			used[key] = true
		}
		return listed
	}
}
