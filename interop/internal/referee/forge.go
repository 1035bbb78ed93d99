package referee

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// A Forge is a real Gitea with a little data, behind an MCP server that declares no output schemas.
type Forge struct {
	// Command starts the MCP server on stdio.
	Command []string

	dir string
}

// StartForge starts a Gitea on loopback with one user and their repository, and stops it when the
// test ends. The user also has the organisation OWNER-org, which has the repository "site".
func StartForge(tb testing.TB, owner, repo string) *Forge {
	tb.Helper()
	script := Shared(tb, "forge", "forge.py")
	program := must(tb, func() ([]byte, error) { return os.ReadFile(Command(tb, Gitea)[0]) })

	// Under root, Gitea runs as "nobody", who can reach neither the cache nor the test's own folder.
	home := must(tb, func() (string, error) { return os.MkdirTemp("", "forge-") })
	tb.Cleanup(func() { _ = os.RemoveAll(home) })
	Check(tb, os.Chmod(home, 0o755))
	Check(tb, os.WriteFile(filepath.Join(home, "gitea"), program, 0o755))

	dir := filepath.Join(home, "data")
	path := "PATH=" + home + string(os.PathListSeparator) + os.Getenv("PATH")
	pid := must(tb, func() (int, error) {
		printed, err := output(home, []string{path}, "python3", script, "start", dir, owner, repo)
		if err != nil {
			return 0, err
		}
		return strconv.Atoi(strings.TrimSpace(printed))
	})
	tb.Cleanup(func() { _ = syscall.Kill(pid, syscall.SIGKILL) })
	return &Forge{Command: []string{"python3", script, "serve", dir}, dir: dir}
}

// Calls returns the calls so far, each as its HTTP method and its tool, such as "GET repo_get".
func (f *Forge) Calls(tb testing.TB) []string {
	tb.Helper()
	log := must(tb, func() ([]byte, error) { return os.ReadFile(filepath.Join(f.dir, "calls.log")) })
	return strings.Split(strings.TrimSpace(string(log)), "\n")
}
