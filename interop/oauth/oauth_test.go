// Package oauth_test logs in to a FastMCP server that is protected by FastMCP's own OAuth provider.
package oauth_test

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

const tokenSeconds = "4"

func TestLogInGenerateCallExpireAndCallAgain(t *testing.T) {
	server := referee.Serve(t, func(port string) []string {
		return referee.Command(t, referee.Python, "testdata/protected.py", port, tokenSeconds)
	})
	url := "http://" + server.Addr + "/mcp"
	tokens := filepath.Join(t.TempDir(), "tokens.json")
	m := referee.NewModule(t)
	// The browser is a program that does nothing; the test goes to the printed address instead.
	m.Env = append(m.Env, "MCPGEN_TOKEN_FILE="+tokens, "BROWSER=true")

	wantsLogin(t, m, url)
	if screen := atTerminal(t, m, "login", "--url", url); !strings.Contains(screen, "Logged in to "+url) {
		t.Errorf("login printed:\n%s", screen)
	}
	m.Mcpgen(t, "--url", url, "-o", "client")

	caller, err := os.ReadFile("testdata/caller.go")
	referee.Check(t, errors.Join(err, m.Write("main.go", caller)))
	want := "new token after its time ran out: true\nnew token after the server ended it: true\none login throughout: true\n"
	if got := m.Go(t, "run", ".", url); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}

	// The program's refreshes have left the command line logged in.
	m.Mcpgen(t, "call", "token", "--url", url)

	// After a logout the provider refuses even a copy of the login.
	copied, err := os.ReadFile(tokens)
	referee.Check(t, err)
	m.Mcpgen(t, "logout", "--url", url)
	referee.Check(t, os.WriteFile(tokens, copied, 0o600))
	wantsLogin(t, m, url)

	// Generating logs in by itself.
	if screen := atTerminal(t, m, "--url", url, "-o", "client"); !strings.Contains(screen, "/authorize?") || !strings.Contains(screen, "up to date") {
		t.Errorf("generating printed:\n%s", screen)
	}
}

func wantsLogin(t *testing.T, m *referee.Module, url string) {
	t.Helper()
	_, err := m.Run(referee.Mcpgen(t), "ping", "--url", url)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 || !strings.Contains(err.Error(), "run mcpgen login") {
		t.Fatalf("with no terminal and no login, got %v", err)
	}
}

// atTerminal runs mcpgen as go generate does, with a terminal but no stdin, and plays the person.
func atTerminal(t *testing.T, m *referee.Module, args ...string) string {
	t.Helper()
	screen, terminal, err := pty.Open()
	referee.Check(t, err)
	defer screen.Close()
	cmd := exec.CommandContext(t.Context(), referee.Mcpgen(t), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = m.Dir, append(os.Environ(), m.Env...), terminal, terminal
	referee.Check(t, errors.Join(cmd.Start(), terminal.Close()))

	var shown strings.Builder
	for lines := bufio.NewScanner(screen); lines.Scan(); {
		shown.WriteString(lines.Text() + "\n")
		if address := strings.TrimSpace(lines.Text()); strings.Contains(address, "/authorize?") {
			referee.Check(t, oauthtest.Browse(address))
		}
	}
	if err := cmd.Wait(); err != nil {
		t.Fatalf("mcpgen %v: %v\n%s", args, err, &shown)
	}
	return shown.String()
}
