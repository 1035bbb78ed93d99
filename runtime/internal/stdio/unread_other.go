//go:build !linux

package stdio

import "os"

// unreadProbe returns nil: only Linux tells the writer of a pipe how much is in it.
func unreadProbe(*os.File) func() bool { return nil }
