package referee

import (
	"errors"
	"net"
	"os"
	"strings"
	"testing"
	"time"
)

func TestNodeListensOnLoopbackAndKnowsItsPortAtOnce(t *testing.T) {
	const script = `const s = require("node:net").createServer().listen(0);
		console.log(process.version, s.address().address); s.close()`
	got, err := output(t.TempDir(), nil, Command(t, Node, "--eval", script)...)
	Check(t, err)
	if want := "v22.22.3 127.0.0.1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStopEndsTheWholeProcessGroup(t *testing.T) {
	argv := Command(t, GoServer, "-http")
	server := Serve(t, func(port string) []string {
		return []string{"sh", "-c", ShellLine(append(argv, "127.0.0.1:"+port)) + " & wait"}
	})
	conn, err := net.Dial("tcp", server.Addr)
	Check(t, err)
	defer conn.Close()
	server.Stop()
	Check(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the grandchild still holds its connection")
	}
}

func TestStartQuotesAServerThatExits(t *testing.T) {
	_, err := Start(must(t, FreePort), []string{"sh", "-c", "echo out of $((6*7)) >&2"})
	if err == nil || !strings.Contains(err.Error(), "out of 42") {
		t.Errorf("got %v, want the server's stderr", err)
	}
}

func TestMissingMicromambaIsUnavailable(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := condaInstall(t.TempDir(), pythonKit.pins); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v, want ErrUnavailable", err)
	}
}
