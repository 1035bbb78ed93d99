package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // a folder has no data
		files[entry.Name()] = string(data)
	}
	return files
}

func TestCommitChangesAllOrNothing(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"changed": {Data: []byte("old")}, "removed": {Data: []byte("old")}}); err != nil {
		t.Fatal(err)
	}
	before := contents(t, dir)
	changes := []Change{{"changed", []byte("new")}, {"removed", nil}, {"added", []byte("new")}}

	// No file system takes this name: writing it fails while staging, and removing it after the other moves.
	impossible := strings.Repeat("x", 300)
	for _, last := range []Change{{impossible, []byte("new")}, {impossible, nil}} {
		if err := commit(dir, append(changes, last)); err == nil || !strings.Contains(err.Error(), "cannot write to "+dir) {
			t.Errorf("got %v", err)
		}
		if err := commit(filepath.Join(dir, "new", "client"), append(changes, last)); err == nil {
			t.Error("no error in a new folder")
		}
		if diff := cmp.Diff(before, contents(t, dir)); diff != "" {
			t.Error(diff)
		}
	}

	if err := commit(dir, changes); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]string{"changed": "new", "added": "new"}, contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}
