package restock_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/mcpgen/mcpgen/examples/books"
	"github.com/mcpgen/mcpgen/examples/restock"
	"github.com/mcpgen/mcpgen/runtime"
)

func twoBooks(context.Context, books.SearchParams) (*books.SearchResult, error) {
	return &books.SearchResult{Output: books.SearchOutput{Items: []books.Book{
		{ID: "c", Stock: 1},
		{ID: "go", Stock: 5},
	}}}, nil
}

func TestAuthorOrdersWhatIsShort(t *testing.T) {
	var orders []books.OrderParams
	fake := &books.Fake{
		Search: twoBooks,
		Order: func(_ context.Context, p books.OrderParams) (*books.OrderResult, error) {
			orders = append(orders, p)
			return &books.OrderResult{}, nil
		},
	}
	if err := restock.Author(t.Context(), fake.Client(), "Kernighan", 3); err != nil {
		t.Fatal(err)
	}
	if want := []books.OrderParams{{ID: "c", Copies: 2}}; !slices.Equal(orders, want) {
		t.Errorf("ordered %v, want %v", orders, want)
	}
}

func TestAuthorReportsARefusedOrder(t *testing.T) {
	fake := &books.Fake{
		Search: twoBooks,
		Order: func(context.Context, books.OrderParams) (*books.OrderResult, error) {
			return books.FakeError[books.OrderResult]("out of print")
		},
	}
	err := restock.Author(t.Context(), fake.Client(), "Kernighan", 3)
	if refusal, ok := errors.AsType[*runtime.ToolError](err); !ok || refusal.Result.Text() != "out of print" {
		t.Errorf("got %v", err)
	}
}
