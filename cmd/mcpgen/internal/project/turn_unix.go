//go:build !windows

package project

import (
	"os"

	"github.com/gofrs/flock"
)

// newLock locks the folder itself. That leaves no file behind, and works in a read-only checkout.
func newLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }
