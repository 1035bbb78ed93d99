package project

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/codegen"
)

// Find lists the client folders in and below root, which are those with a lock or a configuration.
// It goes on past a folder that it cannot read, and returns such errors beside the list.
func Find(root string) ([]string, error) {
	var dirs []string
	var unreadable []error
	root += string(filepath.Separator) // so that a root which is a link is followed
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			unreadable = append(unreadable, err)
		case entry.IsDir() && path != root && isSkipped(entry.Name()):
			return filepath.SkipDir
		case slices.Contains([]string{codegen.LockFile, ConfigFile, misspelledConfigFile}, entry.Name()):
			dirs = append(dirs, filepath.Dir(path))
		}
		return nil
	})
	slices.Sort(dirs)
	return slices.Compact(dirs), errors.Join(append(unreadable, err)...)
}

// isSkipped follows the go command's rule for "./...", and adds npm's folder of other people's code.
func isSkipped(name string) bool {
	isHidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
	return isHidden || name == "testdata" || name == "vendor" || name == "node_modules"
}
