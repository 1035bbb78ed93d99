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
		fmt.Println(entry.Type, prefix+entry.Name)
		walk(prefix+entry.Name+"/", entry.Children)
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

const looseServer = `from fastmcp import FastMCP

app = FastMCP("shelf")
BOOKS = [{"id": 7, "title": "Dune", "author": {"name": "Frank"}}, {"id": 8, "title": "Emma", "author": {"name": "Jane"}}]

@app.tool(annotations={"readOnlyHint": True})
def list_books() -> list[dict]:
    return BOOKS

@app.tool(annotations={"readOnlyHint": True})
def get_book(book_id: int) -> dict:
    return next(book for book in BOOKS if book["id"] == book_id)

@app.tool(annotations={"readOnlyHint": True})
def get_stats() -> str:
    return '{"wordcount": 90}'
`

const looseReader = `package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/mcpgen/mcpgen/runtime"

	"scratch/shelf"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	c := must(shelf.Connect(ctx, runtime.Stdio(os.Args[1:])))
	defer c.Close()
	var books []shelf.Book = must(c.ListBooks(ctx, shelf.ListBooksParams{})).Output
	books[0] = must(c.GetBook(ctx, shelf.GetBookParams{BookID: books[1].ID})).Output
	fmt.Println(books[0].Title, books[0].Author.Name, must(c.GetStats(ctx, shelf.GetStatsParams{})).Output.Wordcount)
}
`

// FastMCP declares only "an object", an array of those, or a lone string for these tools.
func TestFastMCPsLooseOutputs(t *testing.T) {
	module := referee.NewModule(t)
	referee.Check(t, module.Write("server.py", []byte(looseServer)))
	referee.Check(t, module.Write("main.go", []byte(looseReader)))
	server := referee.Command(t, referee.FastMCP, "run", "server.py", "--no-banner")

	t.Log(module.Mcpgen(t, slices.Concat([]string{"learn", "--all", "-o", "shelf", "--"}, server)...))
	if got, want := module.Go(t, slices.Concat([]string{"run", "."}, server)...), "Emma Jane 90\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
