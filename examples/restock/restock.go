// Package restock is application code on a generated client. Its test shows how a Fake stands in
// for the server.
package restock

import (
	"context"
	"fmt"

	"github.com/mcpgen/mcpgen/examples/books"
)

// Author orders enough of each of an author's books to have want copies on the shelf.
func Author(ctx context.Context, c *books.Client, author string, want int64) error {
	found, err := c.Search(ctx, books.SearchParams{Query: author})
	if err != nil {
		return err
	}
	for _, book := range found.Output.Items {
		if book.Stock >= want {
			continue
		}
		if _, err := c.Order(ctx, books.OrderParams{ID: book.ID, Copies: want - book.Stock}); err != nil {
			return fmt.Errorf("ordering %s: %w", book.Title, err)
		}
	}
	return nil
}
