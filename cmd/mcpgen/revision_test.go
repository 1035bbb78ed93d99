package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

const newest, older = "2026-07-28", "2025-11-25"

// revisionServer has one tool, whose output it describes on the revisions that describes allows. The
// count is of the handshakes that it was sent.
func revisionServer(t *testing.T, speaks []string, describes func(revision string) (bool, error)) (*mcptest.Server, *atomic.Int32) {
	t.Helper()
	var handshakes atomic.Int32
	server := &mcptest.Server{Versions: speaks}
	server.AddTool(runtime.Tool{Name: "t", OutputSchema: []byte(`{"type":"object","properties":{"n":{}}}`)}, nil)
	server.Middleware = func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if bytes.Contains(body, []byte(`"initialize"`)) {
				handshakes.Add(1)
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			next.ServeHTTP(w, r)
		})
	}
	server.Intercept = func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
		if described, err := describes(req.Version); req.Method == "tools/list" && !described {
			return map[string]any{"tools": []runtime.Tool{{Name: "t"}}}, err
		}
		return next(ctx, req)
	}
	if err := server.Listen("127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server, &handshakes
}

func onlyOnNewest(revision string) (bool, error) { return revision == newest, nil }

func mustRun(t *testing.T, args ...string) (stdout, stderr string) {
	t.Helper()
	var results, notes bytes.Buffer
	if code := run(t.Context(), &console{stdout: &results, stderr: &notes}, args); code != exitDone {
		t.Fatalf("%q: exit code %d\n%s%s", args, code, &results, &notes)
	}
	return results.String(), notes.String()
}

func TestAServerOfOneRevisionIsAskedOnce(t *testing.T) {
	server, handshakes := revisionServer(t, []string{newest}, onlyOnNewest)
	_, stderr := mustRun(t, "inspect", "--json", "--url", server.URL(mcptest.Streamable))
	if handshakes.Load() != 0 || stderr != "" {
		t.Errorf("%d handshakes, and on stderr %q", handshakes.Load(), stderr)
	}
}

func TestAFailedComparisonRecordsTheRevisionAndSaysSo(t *testing.T) {
	server, _ := revisionServer(t, nil, func(revision string) (bool, error) {
		return revision == older, errors.New("the database is locked")
	})
	stdout, stderr := mustRun(t, "inspect", "--json", "--url", server.URL(mcptest.Streamable), "--protocol-version", older)
	if !strings.Contains(stdout, `"protocolVersion": "`+older) || !strings.Contains(stderr, "the database is locked") {
		t.Errorf("got\n%s%s", stdout, stderr)
	}
}

func TestAFolderIsCheckedOnItsRecordedRevision(t *testing.T) {
	server, _ := revisionServer(t, nil, onlyOnNewest)
	source := []string{"-o", filepath.Join(t.TempDir(), "client"), "--url", server.URL(mcptest.Streamable)}
	mustRun(t, append(source, "--protocol-version", older)...)
	mustRun(t, append([]string{"check", "--fail-on", "docs"}, source...)...)
	if stdout, _ := mustRun(t, source...); !strings.Contains(stdout, "output: schema added") {
		t.Errorf("a new catalogue kept the old one's revision:\n%s", stdout)
	}
}

func TestTheRevisionIsRecordedOnlyIfOutputsDependOnIt(t *testing.T) {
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
		server, _ := revisionServer(t, c.speaks, func(revision string) (bool, error) {
			return !c.varies || revision == newest, nil
		})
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
