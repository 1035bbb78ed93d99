package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// A screen records what is written to it, and closes seen once that includes awaited.
type screen struct {
	strings.Builder
	awaited string
	seen    chan struct{}
	once    sync.Once
}

func (s *screen) Write(data []byte) (int, error) {
	n, err := s.Builder.Write(data)
	if strings.Contains(s.String(), s.awaited) {
		s.once.Do(func() { close(s.seen) })
	}
	return n, err
}

func onTerminal(awaited string) (*console, *screen) {
	s := &screen{awaited: awaited, seen: make(chan struct{})}
	return &console{stdout: s, stderr: s, stdoutWidth: 80, stderrWidth: 80}, s
}

func TestATerminalShowsProgressAndThenOnlyTheDefusedResult(t *testing.T) {
	const progress = `slow: 25% one\x1b[2J step`
	con, screen := onTerminal(progress)
	server := new(mcptest.Server).Start(t)
	server.AddTool(runtime.Tool{Name: "slow"}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		req.Progress(1, 4, "one\x1b[2J\nstep")
		<-screen.seen
		return runtime.TextResult("done\x1b]0;title\a"), nil
	})
	code := run(t.Context(), con, []string{"call", "slow", "--url", server.URL(mcptest.Streamable)})
	want := fmt.Sprintf("%s\r%*s\r%s\n", progress, len(progress), "", `done\x1b]0;title\a`)
	if code != exitDone || !strings.HasSuffix(screen.String(), want) {
		t.Errorf("exit code %d, screen %q", code, screen)
	}
}

func TestATerminalShowsWhatASlowConnectWaitsFor(t *testing.T) {
	t.Parallel()
	con, screen := onTerminal("s: waiting for http://127.0.0.1")
	server := &mcptest.Server{Intercept: func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
		<-screen.seen
		return next(ctx, req)
	}}
	code := run(t.Context(), con, []string{"ping", "--url", server.Start(t).URL(mcptest.Streamable) + "?key=s3cr3t"})
	if code != exitDone || strings.Contains(screen.String(), "s3cr3t") || !strings.Contains(screen.String(), " \rmcptest 1.0.0 answered") {
		t.Errorf("exit code %d, screen %q", code, screen)
	}
}

func TestATerminalGetsNoBinaryResource(t *testing.T) {
	con, screen := onTerminal("")
	server := new(mcptest.Server).Start(t)
	server.AddResource(runtime.Resource{URI: "x://logo"}, func(context.Context, *mcptest.Request) (*runtime.ResourceResult, error) {
		return &runtime.ResourceResult{Contents: []runtime.ResourceContents{{MIMEType: "image/png", Blob: []byte("\x1b[2J")}}}, nil
	})
	run(t.Context(), con, []string{"read", "x://logo", "--url", server.URL(mcptest.Streamable)})
	if !strings.HasSuffix(screen.String(), "[x://logo image/png, 4 bytes; --json prints it in base64]\n") {
		t.Errorf("screen %q", screen)
	}
}

func TestAToolThatAsksBackIsSentToGo(t *testing.T) {
	con, screen := onTerminal("")
	server := new(mcptest.Server).Start(t)
	server.AddTool(runtime.Tool{Name: "ask"}, func(ctx context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		answer, err := req.Sample(ctx, "hello")
		return runtime.TextResult(answer), err
	})
	code := run(t.Context(), con, []string{"call", "ask", "--url", server.URL(mcptest.Streamable)})
	if code != exitFailed || !strings.Contains(screen.String(), "runtime.WithSampling") {
		t.Errorf("exit code %d, screen %q", code, screen)
	}
}

type failingWriter struct{ error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.error }

func TestALostResultFailsTheRunUnlessItsReaderLeft(t *testing.T) {
	for err, want := range map[error]int{errors.New("disk full"): exitFailed, syscall.EPIPE: exitDone} {
		if got := run(t.Context(), &console{stdout: failingWriter{err}, stderr: io.Discard}, []string{"version"}); got != want {
			t.Errorf("%v: exit code %d, want %d", err, got, want)
		}
	}
}

func TestListingDeclaresEveryCapability(t *testing.T) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		var first sync.Once
		var opening string
		server := &mcptest.Server{Observe: func(m mcptest.Message) { first.Do(func() { opening = string(m.JSON) }) }}
		args := []string{"-o", t.TempDir(), "--package", "p", "--protocol-version", version, "--url", server.Start(t).URL(mcptest.Streamable)}
		if con, screen := onTerminal(""); run(t.Context(), con, args) != exitDone {
			t.Fatal(screen)
		}
		for _, capability := range []string{"roots", "sampling", "tools", "elicitation", "form", "url"} {
			if !strings.Contains(opening, `"`+capability+`":`) {
				t.Errorf("%s lacks %s", opening, capability)
			}
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(newRootCommand(new(console)))
}
