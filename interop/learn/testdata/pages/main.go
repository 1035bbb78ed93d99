// Pages loops over three fake tools whose arguments and outputs are bound, and prints what each yields.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"scratch/shop"
)

func main() {
	fake := shop.Fake{
		// The page in the middle is empty.
		Users: func(_ context.Context, params shop.UsersParams) (*shop.UsersResult, error) {
			page := `{"users": ["ann", "bob"], "paging": {"next": 2, "has_more": true}}`
			if params.Since != nil {
				page = map[shop.UserID]string{
					2: `{"users": [], "paging": {"next": 5, "has_more": true}}`,
					5: `{"users": ["cy"], "paging": {"next": 6, "has_more": false}}`,
				}[*params.Since]
			}
			return shop.FakeJSON[shop.UsersResult](json.RawMessage(page))
		},
		Rows: func(_ context.Context, params shop.RowsParams) (*shop.RowsResult, error) {
			rest := shop.Rows{0, 1, 2, 3, 4}[*params.Offset:]
			return &shop.RowsResult{Output: rest[:min(len(rest), 2)]}, nil
		},
		// After its last page, it starts again.
		AdminTags: func(_ context.Context, params shop.AdminTagsParams) (*shop.AdminTagsResult, error) {
			return shop.FakeText[shop.AdminTagsResult](fmt.Sprintf(`{"tags": ["t%d"]}`, 2-params.Page%2))
		},
	}
	ctx, c := context.Background(), fake.Client()
	show("users", c.UsersAll(ctx, shop.UsersParams{}))
	show("rows", c.RowsAll(ctx, shop.RowsParams{}))
	show("tags", c.AdminTagsAll(ctx, shop.AdminTagsParams{}))
}

func show[T any](name string, items iter.Seq2[T, error]) {
	fmt.Print(name, ":")
	for item, err := range items {
		if err != nil {
			fmt.Print(", then ", err)
		} else {
			fmt.Print(" ", item)
		}
	}
	fmt.Println()
}
