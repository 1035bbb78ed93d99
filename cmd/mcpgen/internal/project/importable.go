package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
)

// checkImportable fails if the folder's path within its module cannot be part of an import path.
func (f *Folder) checkImportable() error {
	path, err := pathInModule(f.Dir)
	if err != nil || path == "." {
		return err
	}
	if invalid, ok := errors.AsType[*module.InvalidPathError](module.CheckImportPath("m/" + path)); ok {
		return fmt.Errorf("the go command cannot import a package in %q: %w; "+
			"give -o a path of ASCII letters, digits, hyphens and underscores", path, invalid.Err)
	}
	if path == "vendor" || strings.Contains("/"+path, "/vendor/") {
		return fmt.Errorf("the go command cannot import a package in %q, since it keeps vendor for itself; "+
			"give -o another folder", path)
	}
	return nil
}

// pathInModule returns the part of dir that its import path will hold. With no go.mod yet, it takes
// the working folder for the module's root if dir is in it, and else dir's parent.
func pathInModule(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	root, _ := os.Getwd()
	if goMod := FindUpwards(dir, "go.mod"); goMod != "" {
		root = filepath.Dir(goMod)
	}
	path, err := filepath.Rel(root, dir)
	if err != nil || !filepath.IsLocal(path) {
		return filepath.Base(dir), nil
	}
	return filepath.ToSlash(path), nil
}

// FindUpwards returns the path of the nearest file of that name in or above dir, which is absolute,
// or "" if there is none.
func FindUpwards(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
