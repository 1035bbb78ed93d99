//go:build unix

package stdio

import (
	"fmt"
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
	group int

	mu      sync.Mutex
	killed  bool
	escaped []*os.Process
}

func startTree(cmd *exec.Cmd) (*processTree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &processTree{group: cmd.Process.Pid}, nil
}

// census notes the descendants in groups of their own, such as a browser, while their
// parents still link them to the child. Only Linux lists a process's children.
func (t *processTree) census() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for queue := []int{t.group}; len(queue) > 0 && !t.killed; queue = queue[1:] {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", queue[0]))
		for _, list := range lists {
			children, _ := os.ReadFile(list) // a thread may have ended since
			for field := range strings.FieldsSeq(string(children)) {
				pid, err := strconv.Atoi(field)
				if err != nil {
					continue
				}
				queue = append(queue, pid)
				if group, err := syscall.Getpgid(pid); err == nil && group != t.group {
					process, _ := os.FindProcess(pid) // always succeeds on Unix
					t.escaped = append(t.escaped, process)
				}
			}
		}
	}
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
	_ = syscall.Kill(-t.group, signal)
	for _, process := range t.escaped {
		_ = process.Signal(signal)
	}
}

func (t *processTree) release() {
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
