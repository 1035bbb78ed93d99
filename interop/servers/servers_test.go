package servers

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

func TestEverything(t *testing.T) {
	stdio := referee.Command(t, referee.Everything, "stdio")
	servers := []server{
		{Name: "stdio", Command: stdio},
		{Name: "SSE", URL: referee.EverythingSSE(t)},
		{Name: "HTTP", URL: referee.EverythingHTTP(t)},
		{Name: "WebSocket", URL: referee.WebSocket(t, stdio)},
	}
	module := generate(t, "everything", servers...)
	// A gateway's child has one session, which generating has used.
	servers[3].URL = referee.WebSocket(t, stdio)
	runTests(t, module, "everything", servers...)
}

func TestFilesystem(t *testing.T) {
	s := server{Name: "stdio", Command: referee.Command(t, referee.Filesystem, t.TempDir())}
	runTests(t, generate(t, "filesystem", s), "filesystem", s)
}

func TestMemory(t *testing.T) {
	file := filepath.Join(t.TempDir(), "memory.jsonl")
	s := server{Name: "stdio", Command: referee.WithEnv(referee.Command(t, referee.Memory), "MEMORY_FILE_PATH="+file)}
	runTests(t, generate(t, "memory", s), "memory", s)
}

func TestGoSDK(t *testing.T) {
	servers := []server{
		{Name: "stdio", Command: referee.Command(t, referee.GoServer)},
		{Name: "HTTP", URL: referee.GoServerHTTP(t)},
		{Name: "sessions", URL: referee.GoServerHTTP(t, "-stateless=false")},
	}
	runTests(t, generate(t, "gosdk", servers...), "gosdk", servers...)
}

func TestFastMCP(t *testing.T) {
	url := referee.FastMCPHTTP(t)
	servers := []server{
		{Name: "stdio", Command: referee.FastMCPStdio(t)},
		{Name: "HTTP", URL: url},
		{Name: "redirected", URL: url + "/"},
	}
	runTests(t, generate(t, "pantry", servers...), "pantry", servers...)
}

// Playwright's tools need a browser, so its client is only compiled.
func TestPlaywright(t *testing.T) {
	module := generate(t, "playwright", server{Name: "stdio", Command: referee.Command(t, referee.Playwright)})
	module.Go(t, "vet", "./...")
	module.Go(t, "doc", "./stdio/playwright", "Client.BrowserNavigate")
}

// A server is one way to reach a real server. testdata/live reads it from the environment.
type server struct {
	Name    string
	Command []string
	URL     string
}

func (s server) source() []string {
	if s.URL != "" {
		return []string{"--url", s.URL}
	}
	return append([]string{"--"}, s.Command...)
}

// generate writes a client from each server to SERVER/PKG, and requires them to be byte-identical.
func generate(t *testing.T, pkg string, servers ...server) *referee.Module {
	t.Helper()
	module := referee.NewModule(t)
	var first map[string]string
	for i, s := range servers {
		dir := filepath.Join(s.Name, pkg)
		module.Mcpgen(t, append([]string{"-o", dir}, s.source()...)...)
		files := readFiles(t, filepath.Join(module.Dir, dir))
		if i == 0 {
			first = files
		} else if diff := cmp.Diff(first, files); diff != "" {
			t.Errorf("the client differs (-%s +%s):\n%s", servers[0].Name, s.Name, diff)
		}
	}
	return module
}

func readFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	referee.Check(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		referee.Check(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

// runTests runs testdata/PKG, which imports scratch/stdio/PKG, against the servers.
func runTests(t *testing.T, module *referee.Module, pkg string, servers ...server) {
	t.Helper()
	for _, dir := range []string{"live", pkg} {
		referee.Check(t, os.CopyFS(filepath.Join(module.Dir, dir), os.DirFS(filepath.Join("testdata", dir))))
	}
	encoded, err := json.Marshal(servers)
	referee.Check(t, err)
	module.Env = []string{"LIVE_SERVERS=" + string(encoded)}
	race := strings.TrimSpace(module.Go(t, "env", "CGO_ENABLED")) // The detector needs a C compiler.
	// These tests mostly wait for their servers, so more run at once than there are cores.
	t.Log(module.Go(t, "test", "-v", "-race="+race, "-count=1", "-parallel=6", "-timeout=10m", "./"+pkg))
}
