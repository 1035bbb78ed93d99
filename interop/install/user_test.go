package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

const module = "github.com/mcpgen/mcpgen"

// A user types commands into a shell, in a folder that starts empty.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T) *user {
	t.Helper()
	return &user{t: t, dir: t.TempDir(), env: []string{"GOWORK=off", "GOFLAGS=-modcacherw", "CHECKOUT=" + referee.Root(t)}}
}

func (u *user) try(script string) (string, error) {
	cmd := exec.CommandContext(u.t.Context(), "sh", "-ec", script)
	cmd.Dir = u.dir
	cmd.Env = append(cmd.Environ(), u.env...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// run returns both streams of a script that must work.
func (u *user) run(script string) string {
	u.t.Helper()
	output, err := u.try(script)
	if err != nil {
		u.t.Fatalf("%s\n%v\n%s", script, err, output)
	}
	return output
}

func (u *user) expect(script, want string) {
	u.t.Helper()
	if output := u.run(script); !strings.Contains(output, want) {
		u.t.Fatalf("%s printed %q, want %q", script, output, want)
	}
}

func (u *user) write(name, content string) {
	u.t.Helper()
	referee.Check(u.t, os.WriteFile(filepath.Join(u.dir, name), []byte(content), 0o600))
}

// follow runs a command, and then the indented commands that it prints.
func (u *user) follow(script string) {
	u.t.Helper()
	var advice string
	for line := range strings.Lines(u.run(script)) {
		if strings.HasPrefix(line, "  ") {
			advice += line
		}
	}
	if advice == "" {
		u.t.Fatalf("%s gave no advice", script)
	}
	u.run(strings.ReplaceAll(advice, "=CHECKOUT", "=$CHECKOUT"))
}

// writeProgram builds the demo server as ./bookshop, and writes a program that calls it.
func (u *user) writeProgram() {
	u.t.Helper()
	build := exec.CommandContext(u.t.Context(), "go", "build", "-o", filepath.Join(u.dir, "bookshop"), "./examples/bookshop")
	build.Dir = referee.Root(u.t)
	if output, err := build.CombinedOutput(); err != nil {
		u.t.Fatalf("%v\n%s", err, output)
	}
	u.write("main.go", `package main

import (
	"context"
	"fmt"
	"log"

	"example.com/app/books"
	"github.com/mcpgen/mcpgen/runtime"
)

//go:generate go tool mcpgen -o ./books -- ./bookshop

func main() {
	ctx := context.Background()
	c, err := books.Connect(ctx, runtime.Stdio([]string{"./bookshop"}))
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	res, err := c.Search(ctx, books.SearchParams{Query: "shelley"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Output.Items[0].Title, res.Output.Items[0].Year)
}
`)
}

func (u *user) expectTypedCall() {
	u.t.Helper()
	u.expect("go run .", "Frankenstein 1818")
}
