//go:build unix

package stdio

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// A processTree is the child's process group, and the descendants that have left it.
type processTree struct {
	child int
	// guard is nil on a system with no shell.
	guard *guard

	mu      sync.Mutex
	killed  bool
	escaped []*os.Process
}

// startTree starts cmd in a new process group, and calls prompted if that tries to use the terminal.
func startTree(cmd *exec.Cmd, prompted func()) (*processTree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	// The guard comes second, so that the child boots meanwhile.
	guard, err := startGuard(cmd.Process.Pid, prompted)
	tree := &processTree{child: cmd.Process.Pid, guard: guard}
	// Only a container or a sandbox has no shell, and there the child ends with it.
	noShell := errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
	if err != nil && !noShell {
		tree.kill()
		_ = cmd.Wait()
		return nil, err
	}
	return tree, nil
}

// findEscaped notes the descendants in groups of their own, such as a browser, while their
// parents still link them to the child.
func (t *processTree) findEscaped() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.killed {
		return
	}
	for _, pid := range descendants(t.child) {
		group, err := syscall.Getpgid(pid)
		if err == nil && group != t.child {
			process, _ := os.FindProcess(pid) // always succeeds on Unix
			t.escaped = append(t.escaped, process)
		}
	}
}

// descendants finds none except on Linux, which alone lists a process's children.
func descendants(parent int) []int {
	var found []int
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread may have ended since
		for field := range strings.FieldsSeq(string(children)) {
			if pid, err := strconv.Atoi(field); err == nil {
				found = append(found, pid)
				found = append(found, descendants(pid)...)
			}
		}
	}
	return found
}

func (t *processTree) terminate() { t.signal(syscall.SIGTERM) }
func (t *processTree) kill()      { t.signal(syscall.SIGKILL) }

func (t *processTree) signal(signal syscall.Signal) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.killed { // the group's id may be someone else's by now
		return
	}
	t.killed = signal == syscall.SIGKILL
	_ = syscall.Kill(-t.child, signal)
	for _, process := range t.escaped {
		_ = process.Signal(signal)
	}
}

func (t *processTree) release() {
	if t.guard != nil {
		t.guard.release()
	}
	for _, process := range t.escaped {
		_ = process.Release()
	}
}

// nonblockingWriter returns a function, for one goroutine at a time, that writes what fits in the pipe.
// It leaves errors for the blocking write of the remainder to find.
func nonblockingWriter(pipe *os.File) func([]byte) int {
	raw, _ := pipe.SyscallConn() // fails only for a nil file
	var data []byte
	var n int
	write := func(fd uintptr) bool {
		n, _ = syscall.Write(int(fd), data)
		return true
	}
	return func(p []byte) int {
		data, n = p, 0
		_ = raw.Write(write)
		data = nil
		return max(n, 0)
	}
}
