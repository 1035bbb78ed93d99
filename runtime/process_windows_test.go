package runtime_test

import (
	"syscall"
	"testing"
)

// wantReaped has nothing to check, as Windows has no zombies.
func wantReaped(*testing.T, int) {}

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// openDescriptors cannot count handles.
func openDescriptors(*testing.T) int { return 0 }
