package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const lockRetryDelay = 20 * time.Millisecond

// InTurn waits until no other run is working on the folder, reads the folder again, and calls work.
// Other runs wait meanwhile, so work should not talk to a server. A folder that does not exist is
// made, and is removed again if work leaves it empty.
//
// The operating system ends the turn when the process dies, so a killed run blocks no one.
func (f *Folder) InTurn(ctx context.Context, work func() error) error {
	unlock, err := lockFolder(ctx, f.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	if err := undoCommit(f.Dir); err != nil {
		return fmt.Errorf("cannot restore %s after a run that was cut short: %w", f.Dir, err)
	}
	if err := f.load(); err != nil {
		return err
	}
	return work()
}

// restore undoes the commit of a run that was killed. It leaves one that is still under way.
func restore(dir string) {
	if _, err := os.Lstat(filepath.Join(dir, stagingDir)); err != nil {
		return
	}
	lock := newLock(dir)
	defer lock.Close()
	if locked, _ := lock.TryLock(); locked {
		_ = undoCommit(dir) // InTurn tries again, and reports a failure
	}
}

// lockFolder makes the folder if need be, and waits for its lock.
func lockFolder(ctx context.Context, dir string) (unlock func(), err error) {
	// The run before this one may make the folder, fail, and remove it while this one waits.
	const attempts = 100
	for range attempts {
		unlock, err = lockFolderOnce(ctx, dir)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err != nil && ctx.Err() == nil {
		return nil, unwritable(dir, err)
	}
	return unlock, err
}

func lockFolderOnce(ctx context.Context, dir string) (unlock func(), err error) {
	made := missingFolders(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock := newLock(dir)
	if _, err := lock.TryLockContext(ctx, lockRetryDelay); err != nil {
		return nil, err
	}
	held, _ := lock.Stat()
	current, _ := os.Stat(lock.Path())
	if !os.SameFile(held, current) {
		_ = lock.Close()
		return nil, fs.ErrNotExist
	}
	return func() {
		for _, path := range made {
			_ = os.Remove(path) // fails, as it should, if the folder has files
		}
		_ = lock.Close()
	}, nil
}

// missingFolders lists dir and those of its parents that do not exist, innermost first.
func missingFolders(dir string) []string {
	var missing []string
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}
