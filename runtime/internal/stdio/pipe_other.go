//go:build !linux

package stdio

import (
	"io"
	"os"
)

// unreadProbe returns nil: only Linux tells the writer of a pipe how much is in it.
func unreadProbe(*os.File) func() bool { return nil }

// widening returns pipe: only Linux can change the size of one.
func widening(pipe *os.File) io.Reader { return pipe }
