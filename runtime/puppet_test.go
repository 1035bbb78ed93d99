package runtime_test

import (
	"bufio"
	"encoding/gob"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// A puppet is a real child process that does only what the test tells it to over
// a socket: read a line, write, exit. So a test can script any misbehaviour of a
// stdio server in closures, and the socket's end shows that the process has gone.
const puppetFlag = "-puppet"

// The roles of a puppet.
const (
	roleServer    = "server"
	roleLauncher  = "launcher"  // runs a server as its child, as npx does
	roleBystander = "bystander" // only holds the pipes that it inherited
)

type puppetHello struct {
	Role string
	PID  int
	Dir  string
	Env  []string
}

type puppetOp int

const (
	opRead puppetOp = iota + 1
	opStdout
	opStderr
	opExit
	opIgnoreTerm
	opCloseStdout
	opCloseStdin
	opSpawn
	opSpawnApart // in a process group of its own, as a browser is
)

type puppetOrder struct {
	Op   puppetOp
	Data []byte
	// N is the exit status, or how many times to write Data.
	N int
}

// puppetLine is a line of stdin, or its end.
type puppetLine struct {
	Data []byte
	EOF  bool
}

func puppetCommand(role, addr string) []string {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return []string{self, puppetFlag, role, addr}
}

func startPuppet(role, addr string, stdin io.Reader, attributes *syscall.SysProcAttr) *exec.Cmd {
	argv := puppetCommand(role, addr)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = attributes
	if err := cmd.Start(); err != nil {
		panic(err)
	}
	return cmd
}

func runPuppet(role, addr string) int {
	if role == roleLauncher {
		cmd := startPuppet(roleServer, addr, os.Stdin, nil)
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode()
	}
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return 99
	}
	in, out := gob.NewDecoder(conn), gob.NewEncoder(conn)
	dir, _ := os.Getwd()
	_ = out.Encode(puppetHello{role, os.Getpid(), dir, os.Environ()})

	reads := make(chan struct{}, 1)
	go func() {
		stdin := bufio.NewReader(os.Stdin)
		for range reads {
			line, err := stdin.ReadBytes('\n')
			_ = out.Encode(puppetLine{line, err != nil})
		}
	}()
	for {
		var order puppetOrder
		if in.Decode(&order) != nil {
			return 99
		}
		switch order.Op {
		case opRead:
			reads <- struct{}{}
		case opStdout:
			writeTimes(os.Stdout, order.Data, order.N)
		case opStderr:
			writeTimes(os.Stderr, order.Data, order.N)
		case opExit:
			return order.N
		case opIgnoreTerm:
			signal.Ignore(syscall.SIGTERM, syscall.SIGPIPE)
		case opCloseStdout:
			_ = os.Stdout.Close()
		case opCloseStdin:
			_ = os.Stdin.Close()
		case opSpawn:
			startPuppet(roleBystander, addr, nil, nil)
		case opSpawnApart:
			startPuppet(roleBystander, addr, nil, ownGroup())
		}
	}
}

func writeTimes(w io.Writer, data []byte, times int) {
	for range times {
		if _, err := w.Write(data); err != nil {
			return
		}
	}
}
