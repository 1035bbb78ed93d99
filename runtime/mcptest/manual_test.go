package mcptest_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/mcpgen/mcpgen/examples/books"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// The manual quotes these tests.

func TestSearch(t *testing.T) {
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: books.ToolSearch}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		var params books.SearchParams
		if err := req.Bind(&params); err != nil {
			return nil, err
		}
		return runtime.JSONResult(books.SearchOutput{Items: []books.Book{{Title: "All about " + params.Query}}})
	})

	for _, kind := range mcptest.Kinds() {
		c := books.New(server.Connect(t, kind))
		res, err := c.Search(t.Context(), books.SearchParams{Query: "moss"})
		if err != nil || res.Output.Items[0].Title != "All about moss" {
			t.Errorf("over %s: got %v, %v", kind, res, err)
		}
	}
}

func TestOrderLostOnTheWayBack(t *testing.T) {
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: books.ToolOrder}, func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
		server.Disconnect()
		return runtime.TextResult("ordered"), nil
	})
	c := books.New(server.Connect(t, mcptest.Streamable))
	_, err := c.Order(t.Context(), books.OrderParams{ID: "go", Copies: 1})
	if !errors.Is(err, runtime.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
}

func TestMiddleware(t *testing.T) {
	server := &mcptest.Server{Middleware: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer sesame" {
				http.Error(w, "who are you?", http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		})
	}}
	url := server.Start(t).URL(mcptest.Streamable)
	c, err := books.Connect(t.Context(), runtime.URL(url, runtime.WithBearerToken("sesame")))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()

	_, err = books.Connect(t.Context(), runtime.URL(url))
	if refusal, ok := errors.AsType[*runtime.HTTPError](err); !ok || refusal.StatusCode != http.StatusUnauthorized {
		t.Errorf("without the token: got %v", err)
	}
}
