package project

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// newLock locks a temporary file that is named after the folder, since Windows cannot lock a folder.
func newLock(dir string) *flock.Flock {
	path, _ := filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	name := "mcpgen-" + hash([]byte(strings.ToLower(path))) + ".lock"
	return flock.New(filepath.Join(os.TempDir(), name))
}
