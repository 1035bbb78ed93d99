package drift

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/drift/drifttest"
	"github.com/mcpgen/mcpgen/interop/drift/driver"
	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/interop/internal/sample"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

var (
	seed    = flag.Uint64("seed", 1, "seed of the mutations")
	perKind = flag.Int("each", 6, "mutations of each kind, to inputs and to outputs")
)

// A trial is one mutation of one tool.
type trial struct {
	name          string
	output        bool
	before, after runtime.Tool
	// oldSchema and newSchema are the two versions of the schema that was changed.
	oldSchema, newSchema *sample.Schema

	// said is what check printed, and breaking whether it failed.
	said     string
	breaking bool
	// broken is the first evidence that callers do break, from the compiler or a round trip.
	broken string
}

// TestClassesAgreeWithTheCompilerAndARoundTrip runs the command on each mutation. It must fail just
// when a caller of the old client stops compiling, or when some value shows that one behaves otherwise.
func TestClassesAgreeWithTheCompilerAndARoundTrip(t *testing.T) {
	module := referee.NewModule(t)
	trials := drawTrials(t)
	var trips []driver.Trip
	var tripTrials []*trial
	var compiled []int
	for i, trial := range trials {
		before, after := trial.upgrade(t, module, i)
		if complaints := drifttest.Complaints(t, before, after); complaints != nil {
			trial.broken = complaints[0]
			continue
		}
		compiled = append(compiled, i)
		for _, value := range trial.values(t) {
			trips = append(trips, driver.Trip{Old: fmt.Sprint("old", i), New: fmt.Sprint("new", i), Output: trial.output, Value: value})
			tripTrials = append(tripTrials, trial)
		}
	}
	for i, outcome := range drive(t, module, compiled, trips) {
		if trial := tripTrials[i]; trial.broken == "" {
			trial.broken = trial.evidence(t, trips[i].Value, outcome)
		}
	}

	breaks := 0
	for _, trial := range trials {
		switch {
		case trial.broken != "" && !trial.breaking:
			t.Errorf("%s: a missed break: %.600s\n%s", trial.name, trial.broken, trial.said)
		case trial.broken == "" && trial.breaking:
			t.Errorf("%s: a false break:\n%s", trial.name, trial.said)
		case trial.breaking:
			breaks++
		}
	}
	byCompiler := len(trials) - len(compiled)
	t.Logf("%d mutations and %d round trips: %d breaks, of which the compiler finds %d", len(trials), len(trips), breaks, byCompiler)
	if byCompiler == 0 || breaks == byCompiler || breaks == len(trials) {
		t.Error("the mutations no longer reach each kind of outcome")
	}
}

// drawTrials applies each kind of mutation to inputs and outputs from all over the corpus.
func drawTrials(t *testing.T) (trials []*trial) {
	const largestSchema, toolsEach = 6000, 12
	random := rand.New(rand.NewPCG(*seed, 0))
	var pool []trial
	names, catalogs := corpus(t)
	for i, catalog := range catalogs {
		for _, k := range random.Perm(len(catalog.Tools))[:min(len(catalog.Tools), toolsEach)] {
			tool := catalog.Tools[k]
			// A tool's input also serves as an output, since few real outputs have unions or enums.
			for _, schema := range []json.RawMessage{tool.InputSchema, tool.OutputSchema} {
				if schema != nil && len(schema) < largestSchema {
					pool = append(pool, trial{name: names[i] + " " + tool.Name, before: runtime.Tool{InputSchema: schema}})
				}
			}
		}
	}
	for _, kind := range mutations {
		for _, output := range []bool{false, true} {
			wanted := len(trials) + *perKind
			for _, k := range random.Perm(len(pool)) {
				if len(trials) == wanted {
					break
				}
				if trial := newTrial(t, random, kind, pool[k], output); trial != nil {
					trials = append(trials, trial)
				}
			}
		}
	}
	return trials
}

// newTrial returns nil if the mutation does not apply, or the validator cannot find values for a schema.
func newTrial(t *testing.T, random *rand.Rand, kind mutation, from trial, output bool) *trial {
	applied := false
	before := from.before.InputSchema
	after := rewrite(t, before, func(root object) { applied = mutate(random, kind, root) })
	if !applied {
		return nil
	}
	trial := &trial{name: fmt.Sprintf("%s: %s (output: %t)", from.name, kind.name, output), output: output}
	if trial.oldSchema, trial.newSchema = compile(before), compile(after); trial.oldSchema == nil || trial.newSchema == nil {
		return nil
	}
	trial.before, trial.after = runtime.Tool{Name: "t", InputSchema: before}, runtime.Tool{Name: "t", InputSchema: after}
	if output {
		none := json.RawMessage(`{"type":"object","properties":{}}`)
		trial.before = runtime.Tool{Name: "t", InputSchema: none, OutputSchema: before}
		trial.after = runtime.Tool{Name: "t", InputSchema: none, OutputSchema: after}
	}
	return trial
}

// compile returns nil for a schema that is invalid, or has a part that no value reaches.
func compile(text json.RawMessage) *sample.Schema {
	document, err := sample.Decode(text)
	if err != nil {
		return nil
	}
	schema, err := sample.Compile(document)
	if err != nil {
		return nil
	}
	if _, unreached := sample.Values(schema, *seed, 1); len(unreached) > 0 {
		return nil
	}
	return schema
}

// upgrade generates the old client, checks it against the new catalogue, and generates the new client
// from the old one's lock.
func (trial *trial) upgrade(t *testing.T, module *referee.Module, i int) (before, after []codegen.File) {
	oldDir, newDir := filepath.Join(module.Dir, fmt.Sprint("old", i)), filepath.Join(module.Dir, fmt.Sprint("new", i))
	mcpgen := func(tool runtime.Tool, args ...string) (stdout string, failed bool) {
		catalog, err := (&introspect.Catalog{Tools: []runtime.Tool{tool}}).Marshal()
		referee.Check(t, errors.Join(err, module.Write("catalog.json", catalog)))
		stdout, err = module.Run(slices.Concat([]string{referee.Mcpgen(t)}, args, []string{"--catalog", "catalog.json"})...)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
			return err.Error(), true
		}
		referee.Check(t, err)
		return stdout, false
	}
	mcpgen(trial.before, "-o", oldDir, "--package", "client")
	trial.said, trial.breaking = mcpgen(trial.after, "check", "-o", oldDir)
	referee.Check(t, os.CopyFS(newDir, os.DirFS(oldDir)))
	mcpgen(trial.after, "-o", newDir)
	return readFiles(t, oldDir), readFiles(t, newDir)
}

func readFiles(t *testing.T, dir string) (files []codegen.File) {
	entries, err := os.ReadDir(dir)
	referee.Check(t, err)
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		referee.Check(t, err)
		files = append(files, codegen.File{Name: entry.Name(), Content: content})
	}
	return files
}

// values draws from both versions of the schema.
func (trial *trial) values(t *testing.T) (texts []json.RawMessage) {
	const each = 40
	for _, schema := range []*sample.Schema{trial.oldSchema, trial.newSchema} {
		values, _ := sample.Values(schema, *seed, each)
		for _, value := range values {
			text, err := json.Marshal(value)
			referee.Check(t, err)
			texts = append(texts, text)
		}
	}
	return texts
}

// drive builds one program with the clients of the given trials, and has it make the trips.
func drive(t *testing.T, module *referee.Module, trials []int, trips []driver.Trip) (outcomes []driver.Outcome) {
	var imports, clients strings.Builder
	for _, i := range trials {
		for _, name := range []string{fmt.Sprint("old", i), fmt.Sprint("new", i)} {
			fmt.Fprintf(&imports, "%s \"scratch/%[1]s\"\n", name)
			fmt.Fprintf(&clients, "%q: func(c runtime.Caller) any { return %[1]s.New(c) },\n", name)
		}
	}
	program := fmt.Appendf(nil, `package main
		import ("github.com/mcpgen/mcpgen/interop/drift/driver"; "github.com/mcpgen/mcpgen/runtime"; %s)
		func main() { driver.Main(driver.Clients{%s}) }`, &imports, &clients)
	text, err := json.Marshal(trips)
	referee.Check(t, errors.Join(err, module.Write("main.go", program), module.Write("trips.json", text)))
	const interop = "github.com/mcpgen/mcpgen/interop"
	module.Go(t, "mod", "edit", "-require="+interop+"@v0.0.0", "-replace="+interop+"="+filepath.Join(referee.Root(t), "interop"))
	printed := module.Go(t, "run", "-gcflags=scratch/...=-N -l", ".", "trips.json")
	referee.Check(t, json.Unmarshal([]byte(printed), &outcomes))
	return outcomes
}

// evidence says how a value shows that the mutation breaks callers, or returns "".
func (trial *trial) evidence(t *testing.T, value json.RawMessage, outcome driver.Outcome) string {
	check := func(schema *sample.Schema, text json.RawMessage) error {
		decoded, err := sample.Decode(text)
		referee.Check(t, err)
		return schema.Validate(decoded)
	}
	if !trial.output {
		switch {
		case outcome.OldError != "" || check(trial.oldSchema, outcome.OldSent) != nil:
			return "" // the old client never made this call
		case outcome.NewError != "":
			return fmt.Sprintf("%s can no longer be sent: %s", outcome.OldSent, outcome.NewError)
		case check(trial.newSchema, outcome.NewSent) != nil:
			return fmt.Sprintf("%s is no longer valid", outcome.NewSent)
		case !bytes.Equal(outcome.OldSent, outcome.NewSent) && check(trial.newSchema, outcome.OldSent) != nil:
			return fmt.Sprintf("%s, which a program already built sends, is no longer valid", outcome.OldSent)
		}
		return ""
	}
	oldErr := check(trial.oldSchema, value)
	switch {
	case check(trial.newSchema, value) != nil:
		return "" // the server no longer sends it
	case oldErr != nil && outcome.OldError != "" && outcome.NewError == "":
		return fmt.Sprintf("a program already built cannot read %s: %s", value, outcome.OldError)
	case breaksAPromise(oldErr):
		return fmt.Sprintf("%s breaks a promise of the old schema: %v", value, oldErr)
	case oldErr != nil || outcome.OldError != "":
		return ""
	case outcome.NewError != "":
		return fmt.Sprintf("%s can no longer be read: %s", value, outcome.NewError)
	case outcome.Differs != "":
		return fmt.Sprintf("%s changes for %s", outcome.Differs, value)
	}
	return ""
}

// breaksAPromise reports whether a result lacks a required member or passes a limit. New members,
// values and variants are what a client is told to expect, and a new type makes decoding fail.
func breaksAPromise(err error) bool {
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return false
	}
	causes := failure.Causes
	switch failure.ErrorKind.(type) {
	case *kind.AdditionalProperties, *kind.Enum, *kind.Type:
		return false
	case *kind.AnyOf, *kind.OneOf:
		// Only the branches for the value's own type speak of it.
		causes = slices.DeleteFunc(slices.Clone(causes), func(cause *jsonschema.ValidationError) bool {
			_, isOtherType := cause.ErrorKind.(*kind.Type)
			return isOtherType
		})
		if len(causes) != 1 {
			return false
		}
	default:
		if len(causes) == 0 {
			return true
		}
	}
	return slices.ContainsFunc(causes, func(cause *jsonschema.ValidationError) bool { return breaksAPromise(cause) })
}
