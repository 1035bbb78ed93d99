package config_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestTransportsReachTheirServers(t *testing.T) {
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: "key"}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		return runtime.TextResult(req.Header.Get("X-Key")), nil
	})
	server.Start(t)
	t.Setenv("KEY", "k3y")
	remote := func(kind string, url mcptest.Kind) map[string]any {
		return map[string]any{"type": kind, "url": server.URL(url), "headers": settings{"X-Key": "${KEY}"}}
	}
	text, _ := json.Marshal(map[string]any{"mcpServers": map[string]any{
		"stdio":    map[string]any{"command": server.Command()[0], "args": server.Command()[1:]},
		"http":     remote("http", mcptest.Streamable),
		"sse":      remote("sse", mcptest.SSE),
		"ws":       remote("ws", mcptest.WebSocket),
		"detected": remote("", mcptest.SSE),
	}})
	file := load(t, t.TempDir(), ".mcp.json", string(text))
	for name, want := range (settings{"stdio": "", "http": "k3y", "sse": "k3y", "ws": "k3y", "detected": "k3y"}) {
		t.Run(name, func(t *testing.T) {
			transport, err := file.Transport(name)
			if err != nil {
				t.Fatal(err)
			}
			session, err := runtime.Connect(t.Context(), transport)
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			if res, err := session.CallTool(t.Context(), "key", nil); err != nil || res.Text() != want {
				t.Errorf("got %v, %v; want %q", res, err, want)
			}
		})
	}
}

func TestAChildGetsItsEnvironmentAndFolder(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("needs a POSIX shell")
	}
	dir := t.TempDir()
	write(t, dir, ".env", "A=file")
	file := load(t, dir, ".mcp.json", `{"mcpServers":{"s":{"command":"/bin/sh","args":["-c","echo $A $B > seen"],"env":{"B":"entry"},"envFile":".env"}}}`)
	transport, err := file.Transport("s")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := runtime.Connect(t.Context(), transport); err == nil {
		t.Fatal("the shell is no server")
	}
	if seen, err := os.ReadFile(filepath.Join(dir, "seen")); string(seen) != "file entry\n" {
		t.Errorf("got %q, %v", seen, err)
	}
}

func TestVSCodeChildInheritsAndIsFoundOnItsOwnPath(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("needs a POSIX shell")
	}
	dir := t.TempDir()
	if err := os.Chmod(write(t, dir, "bin/only-here", "#!/bin/sh\necho $KEPT $HIDDEN > seen"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KEPT", "kept")
	t.Setenv("HIDDEN", "hidden")
	file := load(t, dir, ".vscode/mcp.json", `{"servers":{"s":{"command":"only-here","env":{"PATH":"${workspaceFolder}/bin","HIDDEN":null}}}}`)
	transport, err := file.Transport("s")
	if err != nil {
		t.Fatal(err)
	}
	_, connectErr := runtime.Connect(t.Context(), transport)
	if seen, _ := os.ReadFile(filepath.Join(dir, "seen")); string(seen) != "kept\n" {
		t.Errorf("got %q, %v", seen, connectErr)
	}
}
