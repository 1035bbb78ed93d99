package corpus

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/interop/corpus/driver"
	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/interop/internal/sample"
)

const corpusSize = 326

func TestCorpus(t *testing.T) {
	subjects := generateAll(t, readFolder(t, "corpus"))
	if len(subjects) != corpusSize && *only == "" {
		t.Errorf("%d catalogues generate, want %d", len(subjects), corpusSize)
	}
	t.Run("same bytes again", func(t *testing.T) { checkDeterminism(t, subjects) })
	t.Run("warnings are defects", func(t *testing.T) { checkWarnings(t, subjects) })
	t.Run("vet", func(t *testing.T) { writeModule(t, subjects).Go(t, "vet", "./clients/...") })
	t.Run("compiled", func(t *testing.T) {
		trials := drawTrials(t, subjects)
		tools := drive(t, writeModule(t, subjects), trials)
		t.Run("every tool is kept", func(t *testing.T) { checkTools(t, subjects, tools) })
		t.Run("values come back equal", func(t *testing.T) { checkRoundTrips(t, trials) })
		t.Run("no needless any", func(t *testing.T) { checkTyped(t, trials) })
	})
}

func shuffled[T any](r *rand.Rand, list []T) []T {
	list = slices.Clone(list)
	r.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func checkDeterminism(t *testing.T, subjects []*subject) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, s := range subjects {
		reordered, locked, catalog := s.in, s.in, *s.in.Catalog
		catalog.Tools, catalog.Prompts = shuffled(r, catalog.Tools), shuffled(r, catalog.Prompts)
		catalog.Resources, catalog.ResourceTemplates = shuffled(r, catalog.Resources), shuffled(r, catalog.ResourceTemplates)
		reordered.Catalog = &catalog
		for _, file := range s.out.Files {
			if file.Name == codegen.LockFile {
				locked.Lock = file.Content
			}
		}
		if locked.Lock == nil {
			t.Errorf("%s: no lock was written", s.name)
		}
		for how, in := range map[string]codegen.Input{"again": s.in, "shuffled": reordered, "with its lock": locked} {
			out, err := codegen.Generate(in)
			if err != nil || !slices.EqualFunc(out.Files, s.out.Files, sameFile) {
				t.Errorf("%s: generating %s gives other files (error: %v)", s.name, how, err)
			}
		}
	}
}

func sameFile(a, b codegen.File) bool { return a.Name == b.Name && bytes.Equal(a.Content, b.Content) }

func checkWarnings(t *testing.T, subjects []*subject) {
	isDefect, count := excuser(t, defects), 0
	for _, s := range subjects {
		for _, warning := range s.in.Catalog.Warnings {
			t.Errorf("%s: reading it warns: %s", s.name, warning)
		}
		for _, d := range s.out.Diagnostics {
			count++
			if key := strings.TrimSpace(s.name + " " + d.Name + " " + d.Pointer); !isDefect(key) {
				t.Errorf("%q is not a known defect: %v", key, d)
			}
		}
	}
	t.Logf("%d warnings", count)
}

func checkTools(t *testing.T, subjects []*subject, called map[string][]string) {
	count, operations := 0, 0
	for _, s := range subjects {
		for _, tool := range s.out.Tools {
			operations += len(tool.Operations)
		}
		var catalog struct{ Tools []struct{ Name string } }
		referee.Check(t, json.Unmarshal(s.data, &catalog))
		var want []string
		for _, tool := range catalog.Tools {
			want = append(want, tool.Name)
		}
		slices.Sort(want)
		if want = slices.Compact(want); !slices.Equal(called[s.name], want) {
			t.Errorf("%s: the methods call %q, want %q", s.name, called[s.name], want)
		}
		count += len(want)
	}
	t.Logf("%d distinct tools and %d operations in %d catalogues", count, operations, len(subjects))
}

func (tr *trial) String() string {
	return fmt.Sprintf("%s %s /%s", tr.subject.name, tr.tool, schemaKey(tr.dir))
}

func checkRoundTrips(t *testing.T, trials []*trial) {
	reported := map[*sample.Schema]bool{}
	for _, tr := range trials {
		if err := tr.loss(); err != nil && !reported[tr.schema] {
			reported[tr.schema] = true
			t.Errorf("%v: %v\nvalue: %.300s\nschema: %.3000s", tr, err, marshal(t, tr.value), marshal(t, tr.doc))
		}
	}
}

// checkTyped finds the values that ended in an any or in raw JSON though their
// schema gives them a type. The trials reach every subschema, and so every field.
func checkTyped(t *testing.T, trials []*trial) {
	reported := map[*sample.Schema]bool{}
	for _, tr := range trials {
		if tr.outcome.Error != "" {
			continue // The round trip reports it.
		}
		masked, err := tr.decode(tr.outcome.Masked)
		referee.Check(t, err)
		for _, schemas := range sample.Untyped(tr.schema, tr.value, masked, driver.Mask) {
			if !reported[schemas[0]] && !slices.ContainsFunc(schemas, tr.warnedOf) {
				reported[schemas[0]] = true
				t.Errorf("%v%s is untyped, and no warning names it\nvalue: %.300s", tr, sample.Pointer(schemas[0]), marshal(t, tr.value))
			}
		}
	}
}

func (tr *trial) warnedOf(s *sample.Schema) bool {
	return slices.ContainsFunc(tr.subject.out.Diagnostics, func(d codegen.Diagnostic) bool {
		return d.Name == tr.tool && d.Pointer == "/"+schemaKey(tr.dir)+sample.Pointer(s)
	})
}
