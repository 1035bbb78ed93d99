package install

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

// TestReadmeSteps types the README's blocks as they stand. Only npx is replaced, by the pinned server.
func TestReadmeSteps(t *testing.T) {
	readme, err := os.ReadFile(filepath.Join(referee.Root(t), "README.md"))
	referee.Check(t, err)
	_, steps, _ := strings.Cut(string(readme), "## Use it in your module")

	u, bin := newUser(t), t.TempDir()
	server := referee.WithEnv(referee.Command(t, referee.Memory), "MEMORY_FILE_PATH="+filepath.Join(bin, "graph.jsonl"))
	referee.Check(t, os.WriteFile(filepath.Join(bin, "npx"), []byte("#!/bin/sh\nexec "+referee.ShellLine(server)+"\n"), 0o700))
	u.env = append(u.env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	var output string
	for _, block := range regexp.MustCompile("(?ms)^```(sh|go)\n(.*?)^```").FindAllStringSubmatch(steps, -1) {
		if block[1] == "go" {
			u.write("main.go", block[2])
		} else {
			output = u.run(block[2])
		}
	}
	if !strings.Contains(output, "\nmcpgen\n") || !strings.Contains(output, "func (c *Client) SearchNodes(") {
		t.Errorf("the last step printed:\n%s", output)
	}
}
