//go:build unix

package runtime_test

import (
	"os"
	"syscall"
	"testing"
)

// wantReaped checks that a child has ended and is no zombie, which would still take a signal.
func wantReaped(t *testing.T, pid int) {
	t.Helper()
	if syscall.Kill(pid, 0) == nil {
		t.Errorf("process %d is still there", pid)
	}
}

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func openDescriptors(t *testing.T) int {
	dir, err := os.Open("/dev/fd")
	must(t, err)
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	must(t, err)
	return len(names)
}
