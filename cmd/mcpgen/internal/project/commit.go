package project

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A commit changes several files so that a kill at any moment loses nothing. It works in four steps:
//
//  1. Write each file's new content, and a copy of its old content, to the staging folder.
//  2. Write the journal, which lists the files and a hash of what each is to hold.
//  3. Rename each new file over the old one. A rename is atomic, so every file is always whole.
//  4. Remove the journal, and then the staging folder.
//
// Whoever finds a journal knows that step 3 may have been cut short, and calls undoCommit. For
// example, a run that is killed after it replaced catalog.json but not yet mcpgen.lock leaves a new
// catalogue with old filters. The next run sees that catalog.json has the journal's hash and that
// the lock does not, and renames the old catalogue back.
const (
	// stagingDir is inside the folder, so that renames stay on one file system. The go command
	// ignores folders whose names start with a dot.
	stagingDir  = ".mcpgen-staging"
	journalFile = "journal.json"
	newPrefix   = "new-"
	oldPrefix   = "old-"
)

// disk holds every operation by which a commit changes the disk, so that tests can stop it at each.
var disk = struct {
	mkdir     func(path string, mode fs.FileMode) error
	write     func(path string, data []byte, mode fs.FileMode) error
	rename    func(from, to string) error
	remove    func(path string) error
	removeAll func(path string) error
}{os.Mkdir, writeSynced, os.Rename, os.Remove, os.RemoveAll}

// A Change is one file to write or to remove.
type Change struct {
	// Name is the file's name in the folder.
	Name string
	// Data is the new content, or nil to remove the file.
	Data []byte
}

// A journalEntry records one Change.
type journalEntry struct {
	Name    string `json:"name"`
	Existed bool   `json:"existed"`
	// Hash is that of the new content, or empty for a file that is to be removed.
	Hash string `json:"hash"`
}

// commit makes all the changes or none. The caller holds the folder's turn.
func commit(dir string, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	err := stage(dir, changes)
	if err == nil {
		err = moveIntoPlace(dir, changes)
	}
	if err == nil {
		_ = removeStaging(dir) // the changes are made, and the next run removes a leftover
		return nil
	}
	if undoErr := undoCommit(dir); undoErr != nil {
		return fmt.Errorf("cannot write to %s: %w; the next run will restore the folder, as this one could not: %w",
			dir, err, undoErr)
	}
	return unwritable(dir, err)
}

func unwritable(dir string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // the path is that of a staging file
	}
	return fmt.Errorf("cannot write to %s: %w; give -o a folder that you can write to", dir, err)
}

func stage(dir string, changes []Change) error {
	staging := filepath.Join(dir, stagingDir)
	if err := disk.mkdir(staging, 0o777); err != nil {
		return err
	}
	var journal []journalEntry
	for _, change := range changes {
		entry := journalEntry{Name: change.Name}
		mode := fs.FileMode(0o666)
		target := filepath.Join(dir, change.Name)
		if info, err := os.Stat(target); err == nil {
			entry.Existed, mode = true, info.Mode().Perm()
			old, err := os.ReadFile(target)
			if err != nil {
				return err
			}
			if err := disk.write(filepath.Join(staging, oldPrefix+change.Name), old, mode); err != nil {
				return err
			}
		}
		if change.Data != nil {
			entry.Hash = hash(change.Data)
			if err := disk.write(filepath.Join(staging, newPrefix+change.Name), change.Data, mode); err != nil {
				return err
			}
		}
		journal = append(journal, entry)
	}
	text, err := json.Marshal(journal)
	if err != nil {
		return err
	}
	return disk.write(filepath.Join(staging, journalFile), text, 0o666)
}

func moveIntoPlace(dir string, changes []Change) error {
	for _, change := range changes {
		var err error
		target := filepath.Join(dir, change.Name)
		if change.Data == nil {
			err = disk.remove(target)
		} else {
			err = disk.rename(filepath.Join(dir, stagingDir, newPrefix+change.Name), target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// undoCommit takes back a commit that was cut short, if there is one. It can itself be cut short and
// run again. It leaves a file that someone has edited since, and a commit that moved all its files.
func undoCommit(dir string) error {
	staging := filepath.Join(dir, stagingDir)
	info, err := os.Lstat(staging)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is not a folder; remove it", staging)
	}
	journal, err := readJournal(staging)
	if err != nil {
		return err
	}
	moved := slices.DeleteFunc(slices.Clone(journal), func(entry journalEntry) bool { return !entry.isDone(dir) })
	if len(moved) == len(journal) {
		return removeStaging(dir)
	}
	for _, entry := range moved {
		target := filepath.Join(dir, entry.Name)
		if entry.Existed {
			err = disk.rename(filepath.Join(staging, oldPrefix+entry.Name), target)
		} else {
			err = disk.remove(target)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return removeStaging(dir)
}

// readJournal returns no entries if the journal is absent or incomplete, since no file has moved then.
func readJournal(staging string) ([]journalEntry, error) {
	text, err := os.ReadFile(filepath.Join(staging, journalFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if !json.Valid(text) {
		return nil, nil
	}
	var journal []journalEntry
	err = json.Unmarshal(text, &journal)
	leavesFolder := func(entry journalEntry) bool {
		return !filepath.IsLocal(entry.Name) || entry.Name != filepath.Base(entry.Name)
	}
	if err != nil || slices.ContainsFunc(journal, leavesFolder) {
		return nil, fmt.Errorf("%s was not written by mcpgen; remove it", staging)
	}
	return journal, nil
}

func removeStaging(dir string) error {
	staging := filepath.Join(dir, stagingDir)
	// The journal goes first, so that it never outlives the copies that it speaks of.
	if err := disk.remove(filepath.Join(staging, journalFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return disk.removeAll(staging)
}

// writeSynced returns once the data is on the disk, so that a power cut cannot leave an empty file
// under a name that a rename gave it.
func writeSynced(path string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// isDone reports whether the file in dir is as the entry's change leaves it.
func (e journalEntry) isDone(dir string) bool {
	data, err := os.ReadFile(filepath.Join(dir, e.Name))
	if e.Hash == "" {
		return errors.Is(err, fs.ErrNotExist)
	}
	return err == nil && hash(data) == e.Hash
}
