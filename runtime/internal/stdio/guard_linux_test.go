package stdio

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcpgen/mcpgen/runtime/transport"
)

// TestMain lets the test binary stand in for a user's program, which starts a shell script
// as its server and prints how the connection ends.
func TestMain(m *testing.M) {
	script := os.Getenv("SERVER_SCRIPT")
	if script == "" {
		_ = flag.Set("test.parallel", "4") // the tests wait, and two cores would queue them up
		os.Exit(m.Run())
	}
	ended := make(endReceiver, 1)
	conn, err := (&Transport{Command: []string{"sh", "-c", script}}).Dial(context.Background(), ended)
	if err != nil {
		panic(err)
	}
	_ = conn.Send(context.Background(), &transport.Message{Data: []byte("{}")})
	fmt.Println(<-ended, conn.Close(context.Background()))
	syscall.Exit(0)
}

type endReceiver chan error

func (endReceiver) Receive([]byte, int64) bool { return false }
func (r endReceiver) Closed(err error)         { r <- err }

func program(t *testing.T, script string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), "SERVER_SCRIPT="+script)
	return cmd
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBusyChildEndsWithTheProgram(t *testing.T) {
	const busy = "echo busy >&3; sleep 600"
	for name, c := range map[string]struct {
		script string
		signal syscall.Signal
	}{
		"Ctrl-C":            {"exec sh -c '" + busy + "'", syscall.SIGINT},
		"behind a launcher": {"sh -c '" + busy + "'; exit", syscall.SIGKILL},
		"in its own group":  {"exec timeout 600 sh -c '" + busy + "'", syscall.SIGKILL},
		"ignoring SIGTERM":  {"trap '' TERM; " + busy, syscall.SIGKILL},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Every descendant inherits the pipe, so its end shows that all have gone.
			alive, held, err := os.Pipe()
			check(t, err)
			defer alive.Close()
			cmd := program(t, "read line; "+c.script)
			cmd.ExtraFiles = []*os.File{held}
			check(t, cmd.Start())
			check(t, held.Close())
			_, err = bufio.NewReader(alive).ReadString('\n')
			check(t, err)

			check(t, cmd.Process.Signal(c.signal))
			_ = cmd.Wait()
			check(t, alive.SetReadDeadline(time.Now().Add(time.Minute)))
			if _, err := io.ReadAll(alive); err != nil {
				t.Errorf("the child is still running: %v", err)
			}
		})
	}
}

func TestChildThatPromptsFailsWithThatCause(t *testing.T) {
	for name, script := range map[string]string{
		"a question":        "read answer </dev/tty",
		"a password":        "stty -echo </dev/tty",
		"behind a launcher": "trap : TTIN; sh -c 'read answer </dev/tty'; sleep 600",
	} {
		t.Run(name, func(t *testing.T) {
			cmd := program(t, script)
			cmd.Stdin = openTerminal(t)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
			out, err := cmd.Output()
			if want := errPrompted.Error() + " <nil>"; err != nil || strings.TrimSpace(string(out)) != want {
				t.Errorf("got %q, %v", out, err)
			}
		})
	}
}

func openTerminal(t *testing.T) *os.File {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	check(t, err)
	t.Cleanup(func() { _ = master.Close() })
	check(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	check(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	check(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	return terminal
}
