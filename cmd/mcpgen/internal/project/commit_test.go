package project

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/introspect"
)

// contents returns the files of a folder. A folder in it has no data.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		files[entry.Name()] = string(data)
	}
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "client")
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

// stopAt calls stop in place of the nth operation on the disk. A write is two operations, so that
// it can also stop with half of the file written.
func stopAt(t *testing.T, n int, stop func() error) {
	actual := disk
	t.Cleanup(func() { disk = actual })
	step := func(operation func() error) error {
		if n--; n == 0 {
			return stop()
		}
		return operation()
	}
	disk.mkdir = func(p string, m fs.FileMode) error { return step(func() error { return actual.mkdir(p, m) }) }
	disk.rename = func(from, to string) error { return step(func() error { return actual.rename(from, to) }) }
	disk.remove = func(p string) error { return step(func() error { return actual.remove(p) }) }
	disk.removeAll = func(p string) error { return step(func() error { return actual.removeAll(p) }) }
	disk.write = func(path string, data []byte, mode fs.FileMode) error {
		if err := step(func() error { return os.WriteFile(path, data[:len(data)/2], mode) }); err != nil {
			return err
		}
		return step(func() error { return os.WriteFile(path, data, mode) })
	}
}

// The runs that the tests make, by name. The second changes the catalogue, the flags and the learned
// outputs together, adds the fake and removes the prompts.
var runs = map[string]func(f *Folder) (catalog string){
	"first": func(f *Folder) string {
		f.SetOutput("a", []byte(`{"type":"object","properties":{"n":{"type":"integer"}}}`))
		return `{"tools":[{"name":"a"}],"prompts":[{"name":"p"}]}`
	},
	"second": func(f *Folder) string {
		f.Flags.Exclude, f.Flags.Fake = []string{"danger"}, true
		f.SetOutput("b", []byte(`{"type":"object","properties":{"s":{"type":"string"}}}`))
		return `{"tools":[{"name":"a"},{"name":"b"},{"name":"danger"}]}`
	},
	"offline": func(*Folder) string { return "" },
}

func run(t *testing.T, dir, name string) error {
	folder, err := Open(dir)
	if err != nil {
		return err
	}
	return folder.InTurn(t.Context(), func() error {
		var catalog *introspect.Catalog
		if text := runs[name](folder); text != "" {
			catalog, err = introspect.Parse([]byte(text))
			must(t, err)
		}
		plan, err := folder.Plan(t.Context(), catalog)
		if err != nil {
			return err
		}
		return plan.Commit()
	})
}

func beforeAndAfter(t *testing.T) (before, after map[string]string) {
	dir := folderWith(t, nil)
	must(t, run(t, dir, "first"))
	before = contents(t, dir)
	must(t, run(t, dir, "second"))
	return before, contents(t, dir)
}

const killEnv = "MCPGEN_TEST_KILL"

// runAndKill makes a run in another process, which is killed at its nth operation on the disk. It
// reports false if the run has fewer.
func runAndKill(t *testing.T, dir, name string, n int) (killed bool) {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAKillAtEachFileOperation$")
	child.Env = append(os.Environ(), fmt.Sprintf("%s=%d %s %s", killEnv, n, name, dir), "GORACE=atexit_sleep_ms=0")
	output, err := child.CombinedOutput()
	if err != nil && string(output) != "killed" {
		t.Fatalf("%v: %s", err, output)
	}
	return err != nil
}

func TestAKillAtEachFileOperation(t *testing.T) {
	if order := strings.SplitN(os.Getenv(killEnv), " ", 3); len(order) == 3 {
		n, _ := strconv.Atoi(order[0])
		stopAt(t, n, func() error {
			fmt.Print("killed")
			self, _ := os.FindProcess(os.Getpid())
			must(t, self.Kill())
			select {}
		})
		must(t, run(t, order[2], order[1]))
		return
	}
	before, after := beforeAndAfter(t)
	checkWhole := func(dir string, n int) {
		now, names := contents(t, dir), maps.Clone(before)
		maps.Copy(names, after)
		for name := range names {
			if now[name] != before[name] && now[name] != after[name] {
				t.Fatalf("killed at operation %d, %s is neither old nor new:\n%s", n, name, now[name])
			}
		}
	}
	var undone, kept int
	for n := 1; ; n++ {
		dir := folderWith(t, before)
		if !runAndKill(t, dir, "second", n) {
			break
		}
		checkWhole(dir, n)
		// The runs that put things right are killed too, each a step later than the last.
		for again := 1; runAndKill(t, dir, "offline", again); again++ {
			checkWhole(dir, n)
		}
		switch now := contents(t, dir); {
		case maps.Equal(now, before):
			undone++
		case maps.Equal(now, after):
			kept++
		default:
			t.Errorf("killed at operation %d, the next run gives a mixture:\n%s", n, cmp.Diff(before, now))
		}
	}
	if undone < 20 || kept == 0 {
		t.Errorf("%d kills were undone and %d kept; the test no longer reaches every operation", undone, kept)
	}
}

func TestAFailureAtEachFileOperation(t *testing.T) {
	before, after := beforeAndAfter(t)
	for n, reached := 1, true; reached; n++ {
		t.Run(strconv.Itoa(n), func(t *testing.T) {
			dir := folderWith(t, before)
			reached = false
			stopAt(t, n, func() error {
				reached = true
				return errors.New("disk full")
			})
			want := before
			if err := run(t, dir, "second"); err == nil {
				want = after // only the cleaning up failed
				must(t, run(t, dir, "offline"))
			} else if !strings.Contains(err.Error(), "cannot write to "+dir+": disk full") {
				t.Error(err)
			}
			if diff := cmp.Diff(want, contents(t, dir)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestUndoingKeepsWhatWasEditedSince(t *testing.T) {
	dir := folderWith(t, map[string]string{"edited": "old", "moved": "old", "waiting": "old"})
	changes := []Change{{"edited", []byte("new")}, {"moved", []byte("new")}, {"waiting", []byte("new")}}
	must(t, stage(dir, changes))
	must(t, moveIntoPlace(dir, changes[:2]))
	must(t, os.WriteFile(filepath.Join(dir, "edited"), []byte("mine"), 0o666))
	must(t, undoCommit(dir))
	if diff := cmp.Diff(map[string]string{"edited": "mine", "moved": "old", "waiting": "old"}, contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestAJournalReachesNoOtherFolder(t *testing.T) {
	journal := fmt.Sprintf(`[{"name":"../mine","hash":%q},{"name":"other","hash":"1"}]`, hash([]byte("text")))
	dir := folderWith(t, map[string]string{"../mine": "text", stagingDir + "/" + journalFile: journal})
	if err := run(t, dir, "first"); err == nil || !strings.Contains(err.Error(), "not written by mcpgen") {
		t.Errorf("got %v", err)
	}
	if got := contents(t, filepath.Dir(dir))["mine"]; got != "text" {
		t.Errorf("the file outside holds %q", got)
	}
}
