//go:build unix

package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestCtrlCKeepsWhatWasLearned(t *testing.T) {
	readOnly := &runtime.ToolAnnotations{ReadOnlyHint: new(true)}
	needsID := json.RawMessage(`{"type":"object","required":["id"],"properties":{"id":{"type":"integer"}}}`)
	called := make(chan struct{})
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: "list_books", Annotations: readOnly},
		func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
			return runtime.TextResult(`[{"id": 1, "title": "Dune"}]`), nil
		})
	server.AddTool(runtime.Tool{Name: "get_book", Annotations: readOnly, InputSchema: needsID},
		func(ctx context.Context, _ *mcptest.Request) (*runtime.ToolResult, error) {
			close(called)
			<-ctx.Done()
			return nil, ctx.Err()
		})
	if err := server.Listen("127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	defer server.Close()

	dir := filepath.Join(t.TempDir(), "client")
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), "mcpgen", "learn", "--all", "-o", dir, "--url", server.URL(mcptest.Streamable))
	cmd.Env = append(os.Environ(), tokenFileEnv+"="+filepath.Join(t.TempDir(), "tokens.json"))
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-called
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait() // the exit code is checked below

	code, err := os.ReadFile(filepath.Join(dir, "tools.go"))
	if cmd.ProcessState.ExitCode() != exitFailed || !strings.Contains(string(code), "type Book struct") {
		t.Errorf("%v, %v, after:\n%s", cmd.ProcessState, err, &output)
	}
}
