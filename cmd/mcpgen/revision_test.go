package main

import (
	"bytes"
	"context"
	"io"
	"testing"

	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestTheRevisionIsRecordedOnlyIfOutputsDependOnIt(t *testing.T) {
	const newest, older = "2026-07-28", "2025-11-25"
	for _, c := range []struct {
		name   string
		varies bool
		speaks []string
		flags  []string
		want   string
	}{
		{name: "the same on every revision"},
		{name: "the same, and pinned", flags: []string{"--protocol-version", older}},
		{name: "only one revision", varies: true, speaks: []string{newest}},
		{name: "schemas only on the newest", varies: true, want: newest},
		{name: "pinned to one without", varies: true, flags: []string{"--protocol-version", older}, want: older},
	} {
		server := &mcptest.Server{Versions: c.speaks}
		server.AddTool(runtime.Tool{Name: "t", OutputSchema: []byte(`{"type":"object","properties":{"n":{}}}`)}, nil)
		server.Intercept = func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
			if c.varies && req.Method == "tools/list" && req.Version != newest {
				return map[string]any{"tools": []runtime.Tool{{Name: "t"}}}, nil
			}
			return next(ctx, req)
		}
		if err := server.Listen("127.0.0.1:0"); err != nil {
			t.Fatal(err)
		}
		defer server.Close()
		var first []byte
		for _, kind := range []mcptest.Kind{mcptest.Streamable, mcptest.WebSocket} {
			var stdout bytes.Buffer
			args := append([]string{"inspect", "--json", "--url", server.URL(kind)}, c.flags...)
			code := run(t.Context(), &console{stdout: &stdout, stderr: io.Discard}, args)
			catalog, err := introspect.Parse(stdout.Bytes())
			if code != exitDone || err != nil || catalog.ProtocolVersion != c.want {
				t.Fatalf("%s: exit code %d, %v; want revision %q in\n%s", c.name, code, err, c.want, &stdout)
			}
			if first == nil {
				first = stdout.Bytes()
			} else if !bytes.Equal(first, stdout.Bytes()) {
				t.Errorf("%s: the catalogue depends on the transport:\n%s\n%s", c.name, first, &stdout)
			}
		}
	}
}
