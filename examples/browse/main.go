// Browse uses a tool, a resource template and a prompt of the demo bookshop, through the client
// that mcpgen generated in ../books.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/mcpgen/mcpgen/examples/books"
	"github.com/mcpgen/mcpgen/runtime"
)

//go:generate go tool mcpgen -o ../books --fake -- go run ../bookshop

func main() {
	if err := browse(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func browse(ctx context.Context) error {
	server := runtime.Stdio([]string{"go", "run", "github.com/mcpgen/mcpgen/examples/bookshop"})
	c, err := books.Connect(ctx, server, runtime.WithConnectTimeout(time.Minute)) // go run compiles first
	if err != nil {
		return err
	}
	defer c.Close()

	res, err := c.Search(ctx, books.SearchParams{Query: "kernighan", Limit: new(int64(5))})
	if err != nil {
		return err
	}
	for _, book := range res.Output.Items {
		fmt.Printf("%s (%d): %d in stock\n", book.Title, book.Year, book.Stock)
	}

	card, err := c.Resources.Book(ctx, books.BookResourceParams{ID: "frankenstein"})
	if err != nil {
		return err
	}
	fmt.Print(card.Text())

	review, err := c.Prompts.Review(ctx, books.ReviewPromptParams{ID: "emma", Tone: new("dry")})
	if err != nil {
		return err
	}
	fmt.Println(review.Text())
	return nil
}
