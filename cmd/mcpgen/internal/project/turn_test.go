package project

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
)

// Half of the runs fail, and so remove the new folder while others wait for it.
func TestRunsTakeTurns(t *testing.T) {
	const each = 6
	dir := filepath.Join(t.TempDir(), "new", "client")
	errFailed := errors.New("failed")
	var all sync.WaitGroup
	for i := range 2 * each {
		all.Go(func() {
			folder := &Folder{Dir: dir}
			err := folder.InTurn(t.Context(), func() error {
				if i%2 == 1 {
					return errFailed
				}
				count, _ := folder.read("count")
				return commit(dir, []Change{{"count", fmt.Appendf(count, "x")}})
			})
			if err != nil && !errors.Is(err, errFailed) {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if got := contents(t, dir); len(got) != 1 || len(got["count"]) != each {
		t.Errorf("the folder holds %v", got)
	}
}

func TestAFailedFirstRunLeavesNoFolder(t *testing.T) {
	root := t.TempDir()
	if err := run(t, filepath.Join(root, "new", "client"), "offline"); err == nil {
		t.Error("no error without a catalogue")
	}
	if got := contents(t, root); len(got) != 0 {
		t.Errorf("left %v", got)
	}
}

func TestWaitingForATurnEndsWithTheContext(t *testing.T) {
	dir := t.TempDir()
	must(t, (&Folder{Dir: dir}).InTurn(t.Context(), func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 2*lockRetryDelay)
		defer cancel()
		err := (&Folder{Dir: dir}).InTurn(ctx, func() error { return errors.New("two runs have the turn") })
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		return nil
	}))
}
