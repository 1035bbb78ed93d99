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

	output := u.followPage(steps)
	if !strings.Contains(output, "\nmcpgen\n") || !strings.Contains(output, "func (c *Client) SearchNodes(") {
		t.Errorf("the last step printed:\n%s", output)
	}
}

func TestReadmeFirstScreen(t *testing.T) {
	readme, err := os.ReadFile(filepath.Join(referee.Root(t), "README.md"))
	referee.Check(t, err)
	shown := regexp.MustCompile(`(?m)^\$ (mcpgen .*)\n(.*)$`).FindStringSubmatch(string(readme))
	if shown == nil {
		t.Fatal("the README shows no command")
	}
	u := newUser(t)
	u.run(`go build -C "$CHECKOUT" -o "$PWD/" ./cmd/mcpgen ./examples/issueserver`)
	u.expect("./"+shown[1], shown[2])
}

func TestTutorial(t *testing.T) {
	tutorial, err := os.ReadFile(filepath.Join(referee.Root(t), "docs", "tutorial.md"))
	referee.Check(t, err)
	if output := newUser(t).followPage(string(tutorial)); !strings.Contains(output, "No drift") {
		t.Errorf("the last step printed:\n%s", output)
	}
}

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")
	fileName  = regexp.MustCompile("(?:Save this as|Add this to) `([^`]+)`")
)

// followPage does what a page says, and returns what its last commands printed. It runs each block
// of commands, adds code to the file that the text before it names, and looks for each block of
// plain text in the output of the commands before it.
func (u *user) followPage(page string) (output string) {
	u.t.Helper()
	end := 0
	for _, at := range codeBlock.FindAllStringSubmatchIndex(page, -1) {
		prose, language, block := page[end:at[0]], page[at[2]:at[3]], page[at[4]:at[5]]
		end = at[1]
		switch language {
		case "sh":
			output = u.run(block)
		case "text":
			if !strings.Contains(output, block) {
				u.t.Errorf("the page shows\n%s\nbut the commands printed\n%s", block, output)
			}
		default:
			named := fileName.FindStringSubmatch(prose)
			if named == nil {
				u.t.Fatalf("the page does not say where this goes:\n%s", block)
			}
			earlier, _ := os.ReadFile(filepath.Join(u.dir, named[1])) // a new file has none
			u.write(named[1], string(earlier)+block)
		}
	}
	return output
}
