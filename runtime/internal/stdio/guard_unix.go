//go:build unix

package stdio

import (
	"os"
	"os/exec"
	"syscall"
)

// guardScript waits for its input to end, which means that this process has died. It then ends its
// process group as Close would.
const guardScript = `trap '' HUP TERM; read _; sleep 1; kill -s TERM 0; sleep 2; kill -s KILL 0`

// A guard is an idle shell in the child's process group.
//
// A group of its own lets us end all that the child starts, but has two costs, which the guard pays.
// The terminal's Ctrl-C no longer reaches the child, so a busy one would outlive us. And when any member
// reads the terminal, the system stops the whole group in silence. The guard stops too, which we can see.
type guard struct {
	pid int
	// lifeline is the guard's input. The system closes it when this process dies, however that happens.
	lifeline *os.File
	ended    chan struct{}
}

// startGuard joins a process group, and calls prompted if that is stopped for using the terminal.
func startGuard(group int, prompted func()) (*guard, error) {
	input, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	cmd := exec.Command("/bin/sh", "-c", guardScript)
	cmd.Stdin = input
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	if err := cmd.Start(); err != nil {
		_ = lifeline.Close()
		return nil, err
	}
	g := &guard{pid: cmd.Process.Pid, lifeline: lifeline, ended: make(chan struct{})}
	_ = cmd.Process.Release() // os/exec cannot wait for a stop
	go g.wait(prompted)
	// A child that was stopped before the guard joined tries the terminal again, and now stops the guard too.
	_ = syscall.Kill(-group, syscall.SIGCONT)
	return g, nil
}

func (g *guard) wait(prompted func()) {
	defer close(g.ended)
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(g.pid, &status, syscall.WUNTRACED, nil)
		switch {
		case err == syscall.EINTR:
		case err != nil, status.Exited(), status.Signaled():
			return
		case status.StopSignal() == syscall.SIGTTIN, status.StopSignal() == syscall.SIGTTOU:
			prompted()
		}
	}
}

// release waits for a guard that has been killed with its group.
func (g *guard) release() {
	_ = g.lifeline.Close()
	await(settleTime, g.ended)
}
