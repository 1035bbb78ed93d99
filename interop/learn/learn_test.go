// Package learn runs the learn and check commands against real servers.
package learn

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

const walker = `package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/validate"

	"scratch/files"
)

func main() {
	ctx, folder := context.Background(), os.Args[1]
	c, err := files.Connect(ctx, runtime.Stdio(os.Args[2:]), runtime.WithInterceptor(validate.Interceptor()))
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	if err := c.Verify(ctx); err != nil {
		log.Fatal(err)
	}
	tree, err := c.DirectoryTree(ctx, files.DirectoryTreeParams{Path: folder})
	if err != nil {
		log.Fatal(err)
	}
	walk("", tree.Output)
}

func walk(prefix string, entries files.DirectoryTreeOutput) {
	for _, entry := range entries {
		fmt.Println(*entry.Type, prefix+*entry.Name)
		walk(prefix+*entry.Name+"/", entry.Children)
	}
}
`

func TestDirectoryTree(t *testing.T) {
	module := referee.NewModule(t)
	for _, name := range []string{"data/sample/private/diary.txt", "data/deep/a/b/c/d.txt", "data/deep/e.txt"} {
		referee.Check(t, module.Write(name, nil))
	}
	referee.Check(t, module.Write("main.go", []byte(walker)))
	data := filepath.Join(module.Dir, "data")
	server := referee.Command(t, referee.Filesystem, data)
	mcpgen := func(args ...string) string {
		return module.Mcpgen(t, slices.Concat(args, []string{"-o", "files", "--"}, server)...)
	}

	mcpgen()
	t.Log(mcpgen("learn", "directory_tree", "--args", `{"path": "`+filepath.Join(data, "sample")+`"}`))
	mcpgen("check", "--fail-on", "docs")

	stored, err := os.ReadFile(filepath.Join(module.Dir, "files", "outputs.json"))
	referee.Check(t, err)
	for _, value := range []string{"private", "diary", `"directory"`, `"file"`} {
		if strings.Contains(string(stored), value) {
			t.Errorf("outputs.json holds the value %s:\n%s", value, stored)
		}
	}

	// The sample was two levels deep, and this tree is four.
	got := module.Go(t, slices.Concat([]string{"run", ".", filepath.Join(data, "deep")}, server)...)
	if want := "directory a\ndirectory a/b\ndirectory a/b/c\nfile a/b/c/d.txt\nfile e.txt\n"; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
