//go:build unix

package main

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestASignalEndsTheChildAndWritesNothing(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			dir := filepath.Join(t.TempDir(), "client")
			var stderr strings.Builder
			// The shell stands for a launcher such as npx: the server is a grandchild.
			cmd := exec.CommandContext(t.Context(), "mcpgen", "-o", dir, "--", "sh", "-c", "server -lifeline "+listener.Addr().String()+"; true")
			cmd.Stderr = &stderr
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			lifeline, err := listener.Accept()
			if err != nil {
				t.Fatal(err)
			}
			defer lifeline.Close()

			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitFailed || stderr.String() != "mcpgen: interrupted\n" {
				t.Fatalf("%v, stderr %q", cmd.ProcessState, &stderr)
			}
			if _, err := lifeline.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
				t.Errorf("the server's connection ended with %v", err)
			}
			if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the output folder: %v", err)
			}
		})
	}
}
