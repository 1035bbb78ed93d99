// Paginate lists the demo bookshop's whole shelf, which the server sends three books at a time.
// The paginate entry in ../books/mcpgen.yaml is what gives the client ListBooksAll.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/mcpgen/mcpgen/examples/books"
	"github.com/mcpgen/mcpgen/runtime"
)

func main() {
	if err := list(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func list(ctx context.Context) error {
	server := runtime.Stdio([]string{"go", "run", "github.com/mcpgen/mcpgen/examples/bookshop"})
	c, err := books.Connect(ctx, server, runtime.WithConnectTimeout(time.Minute)) // go run compiles first
	if err != nil {
		return err
	}
	defer c.Close()

	for book, err := range c.ListBooksAll(ctx, books.ListBooksParams{}) {
		if err != nil {
			return err
		}
		fmt.Println(book.Title)
	}
	return nil
}
