package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Change is one file to write or to remove.
type Change struct {
	// Name is the file's name in the folder.
	Name string
	// Data is the new content, or nil to remove the file.
	Data []byte
}

// A transaction changes a folder in steps that it can take back.
type transaction struct {
	undo []func() error
}

// commit makes all the changes or none. New content is complete on disk before any file moves,
// and old content is only moved aside until the last step has worked.
func commit(dir string, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	var t transaction
	err := t.apply(dir, changes)
	if err == nil {
		return nil
	}
	for _, undo := range slices.Backward(t.undo) {
		// Going on would delete the staging folder, and with it what could not be put back.
		if undoErr := undo(); undoErr != nil {
			return fmt.Errorf("cannot write to %s: %w; restoring the folder failed too: %w", dir, err, undoErr)
		}
	}
	return unwritable(dir, err)
}

func unwritable(dir string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // the path is that of a staging file
	}
	return fmt.Errorf("cannot write to %s: %w; give -o a folder that you can write to", dir, err)
}

func (t *transaction) apply(dir string, changes []Change) error {
	if err := t.makeDir(dir); err != nil {
		return err
	}
	// Inside the folder, so that renames stay on one file system. The go command ignores dot folders.
	staging, err := os.MkdirTemp(dir, ".mcpgen-")
	if err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return os.RemoveAll(staging) })
	for _, c := range changes {
		if c.Data == nil {
			continue
		}
		if err := os.WriteFile(filepath.Join(staging, "new-"+c.Name), c.Data, 0o666); err != nil {
			return err
		}
	}
	for _, c := range changes {
		target := filepath.Join(dir, c.Name)
		if err := t.rename(target, filepath.Join(staging, "old-"+c.Name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if c.Data == nil {
			continue
		}
		if err := t.rename(filepath.Join(staging, "new-"+c.Name), target); err != nil {
			return err
		}
	}
	_ = os.RemoveAll(staging) // the changes are made, and a leftover harms nothing
	return nil
}

func (t *transaction) makeDir(dir string) error {
	_, err := os.Stat(dir)
	if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := t.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	// A parent may be shared with another run, as under a parallel make.
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return os.Remove(dir) })
	return nil
}

func (t *transaction) rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return os.Rename(to, from) })
	return nil
}
