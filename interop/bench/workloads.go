package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/interop/bench/shop"
)

// A workload is one operation, written for our client and for the peers. Both
// end in the same Go values, and compare all of them with what the server sent.
type workload struct {
	// tool and arguments make the request. With no tool, it is tools/list.
	tool      string
	arguments any
	// result builds the server's answer.
	result func() (object, error)
	ours   func(context.Context, *shop.Client) error
	peer   func(context.Context, peer) error
}

var errWrongResult = errors.New("the result differs from what the server sent")

func verified(ok bool, err error) error {
	if err == nil && !ok {
		return errWrongResult
	}
	return err
}

// peerDecode calls a tool and decodes its result into a T.
func peerDecode[T any](tool string, arguments any, check func(*T) bool) func(context.Context, peer) error {
	return func(ctx context.Context, p peer) error {
		res, err := p.call(ctx, tool, arguments)
		if err != nil {
			return err
		}
		var out T
		err = json.Unmarshal(res.payload(), &out)
		return verified(check(&out), err)
	}
}

func peerText(tool string, arguments any, want string) func(context.Context, peer) error {
	return func(ctx context.Context, p peer) error {
		res, err := p.call(ctx, tool, arguments)
		return verified(err == nil && res.text() == want, err)
	}
}

func typedItems(n int) workload {
	args := query{"lamp", int64(n)}
	return workload{
		tool: "search", arguments: args,
		result: func() (object, error) { return structuredResult(itemsOf(n)) },
		ours: func(ctx context.Context, c *shop.Client) error {
			res, err := c.Search(ctx, shop.SearchParams{Query: args.Query, Limit: args.Limit})
			return verified(err == nil && areStock(res.Output.Items, n), err)
		},
		peer: peerDecode("search", args, func(out *itemList) bool { return areStock(out.Items, n) }),
	}
}

// untypedItems sends a map and ends with a map.
func untypedItems(n int) workload {
	w := typedItems(n)
	args := object{"query": "lamp", "limit": n}
	w.ours = func(ctx context.Context, c *shop.Client) error {
		res, err := c.Session().CallTool(ctx, w.tool, args)
		if err != nil {
			return err
		}
		var out any
		err = res.Decode(&out)
		return verified(hasStockTitles(out, n), err)
	}
	w.peer = func(ctx context.Context, p peer) error {
		res, err := p.call(ctx, w.tool, args)
		return verified(err == nil && hasStockTitles(res.structured(), n), err)
	}
	return w
}

// textItems reads a reply that has only a text block, as a string.
func textItems(n int) workload {
	args := query{"lamp", int64(n)}
	text, err := json.Marshal(itemsOf(n))
	want := string(text)
	return workload{
		tool: "describe", arguments: args,
		result: func() (object, error) { return textResult(want), err },
		ours: func(ctx context.Context, c *shop.Client) error {
			res, err := c.Describe(ctx, shop.DescribeParams{Query: args.Query, Limit: args.Limit})
			return verified(err == nil && res.Text() == want, err)
		},
		peer: peerText("describe", args, want),
	}
}

// decodedItems decodes the JSON in a text block into a struct of the user's own.
func decodedItems(n int) workload {
	w := textItems(n)
	w.ours = func(ctx context.Context, c *shop.Client) error {
		res, err := c.Describe(ctx, shop.DescribeParams{Query: "lamp", Limit: int64(n)})
		if err != nil {
			return err
		}
		var out itemList
		err = res.Decode(&out)
		return verified(areStock(out.Items, n), err)
	}
	w.peer = peerDecode(w.tool, w.arguments, func(out *itemList) bool { return areStock(out.Items, n) })
	return w
}

// unions lets the peers decode into one flat struct, which takes a single pass.
func unions(n int) workload {
	args := query{"lamp", int64(n)}
	want := eventsOf(n)
	return workload{
		tool: "history", arguments: args,
		result: func() (object, error) { return structuredResult(want) },
		ours: func(ctx context.Context, c *shop.Client) error {
			res, err := c.History(ctx, shop.HistoryParams{Query: args.Query, Limit: args.Limit})
			return verified(err == nil && want.matches(res.Output.Events), err)
		},
		peer: peerDecode("history", args, want.equal),
	}
}

const thanks = "stored"

func thanksResult() (object, error) { return textResult(thanks), nil }

func itemArguments(n int) workload {
	args := itemsOf(n)
	params := shop.RestockParams{Items: make([]shop.Item, n)}
	for i, it := range args.Items {
		params.Items[i] = shop.Item(it)
	}
	return workload{
		tool: "restock", arguments: args, result: thanksResult,
		ours: func(ctx context.Context, c *shop.Client) error {
			res, err := c.Restock(ctx, params)
			return verified(err == nil && res.Text() == thanks, err)
		},
		peer: peerText("restock", args, thanks),
	}
}

func textArgument(size int) workload {
	const line = "A line of a page, with a \"quoted\" word and a café in it.\n"
	page := strings.Repeat(line, size/len(line))
	args := object{"page": page}
	return workload{
		tool: "publish", arguments: args, result: thanksResult,
		ours: func(ctx context.Context, c *shop.Client) error {
			res, err := c.Publish(ctx, shop.PublishParams{Page: page})
			return verified(err == nil && res.Text() == thanks, err)
		},
		peer: peerText("publish", args, thanks),
	}
}

func image(size int) workload {
	args := query{"lamp", 1}
	want := make([]byte, size)
	_, err := rand.NewChaCha8([32]byte{}).Read(want)
	return workload{
		tool: "photograph", arguments: args,
		result: func() (object, error) {
			return object{"content": []object{{"type": "image", "mimeType": "image/png", "data": want}}}, err
		},
		ours: func(ctx context.Context, c *shop.Client) error {
			res, err := c.Photograph(ctx, shop.PhotographParams{Query: args.Query, Limit: args.Limit})
			if err != nil {
				return err
			}
			got, err := res.Content[0].Data()
			return verified(bytes.Equal(got, want), err)
		},
		peer: func(ctx context.Context, p peer) error {
			res, err := p.call(ctx, "photograph", args)
			if err != nil {
				return err
			}
			got, err := res.image()
			return verified(bytes.Equal(got, want), err)
		},
	}
}

// listing lists the first n tools of the corpus's largest catalogue.
func listing(n int) workload {
	tools, names, err := largestListing(n)
	check := func(got []string, err error) error {
		if err == nil && !slices.Equal(got, names) {
			return fmt.Errorf("%w: %d tools of %d", errWrongResult, len(got), n)
		}
		return err
	}
	return workload{
		result: func() (object, error) { return object{"tools": tools}, err },
		ours: func(ctx context.Context, c *shop.Client) error {
			var got []string
			for tool, err := range c.Session().Tools(ctx) {
				if err != nil {
					return err
				}
				got = append(got, tool.Name)
			}
			return check(got, nil)
		},
		peer: func(ctx context.Context, p peer) error { return check(p.toolNames(ctx)) },
	}
}
