package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

type book struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Author string `json:"author"`
	Genre  string `json:"genre"`
	Year   int    `json:"year"`
	Stock  int    `json:"stock"`
}

type page struct {
	Items      []book `json:"items"`
	NextCursor string `json:"next_cursor,omitempty"`
}

const pageSize = 3

type shop struct {
	mu    sync.Mutex
	books []book // sorted by ID
}

func newShop() *shop {
	return &shop{books: []book{
		{"brief-history", "A Brief History of Time", "Stephen Hawking", "science", 1988, 4},
		{"c", "The C Programming Language", "Brian Kernighan and Dennis Ritchie", "computing", 1978, 1},
		{"emma", "Emma", "Jane Austen", "fiction", 1815, 6},
		{"frankenstein", "Frankenstein", "Mary Shelley", "fiction", 1818, 0},
		{"go", "The Go Programming Language", "Alan Donovan and Brian Kernighan", "computing", 2015, 5},
		{"origin", "On the Origin of Species", "Charles Darwin", "science", 1859, 3},
		{"time-machine", "The Time Machine", "H. G. Wells", "fiction", 1895, 7},
	}}
}

func (s *shop) shelf() []book {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.books)
}

func (s *shop) find(id string) (int, error) {
	i := slices.IndexFunc(s.shelf(), func(b book) bool { return b.ID == id })
	if i < 0 {
		return 0, &runtime.RPCError{Code: runtime.CodeInvalidParams, Message: fmt.Sprintf("no book has the id %q", id)}
	}
	return i, nil
}

func (s *shop) search(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
	var args struct {
		Query, Genre string
		Limit        uint
	}
	if err := req.Bind(&args); err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(s.shelf(), func(b book) bool {
		matches := strings.Contains(strings.ToLower(b.Title+" "+b.Author), strings.ToLower(args.Query))
		inGenre := args.Genre == "" || args.Genre == b.Genre
		return !matches || !inGenre
	})
	return runtime.JSONResult(page{Items: found[:min(uint(len(found)), cmp.Or(args.Limit, 10))]})
}

func (s *shop) list(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
	rest := slices.DeleteFunc(s.shelf(), func(b book) bool { return b.ID < req.Arg("cursor") })
	if len(rest) <= pageSize {
		return runtime.JSONResult(page{Items: rest})
	}
	return runtime.JSONResult(page{Items: rest[:pageSize], NextCursor: rest[pageSize].ID})
}

func (s *shop) order(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
	var args struct{ Copies int }
	if err := req.Bind(&args); err != nil {
		return nil, err
	}
	i, unknown := s.find(req.Arg("id"))
	if unknown != nil {
		return runtime.ErrorResult("The publisher does not know that book."), nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.books[i].Stock += args.Copies
	return runtime.TextResult(fmt.Sprintf("%s: %d in stock.", s.books[i].Title, s.books[i].Stock)), nil
}

func hours(context.Context, *mcptest.Request) (*runtime.ResourceResult, error) {
	return plainText("Monday to Saturday, 9 to 6.\n"), nil
}

func (s *shop) card(_ context.Context, req *mcptest.Request) (*runtime.ResourceResult, error) {
	i, err := s.find(req.Arg("id"))
	if err != nil {
		return nil, err
	}
	b := s.shelf()[i]
	return plainText(fmt.Sprintf("%s, by %s (%d)\n", b.Title, b.Author, b.Year)), nil
}

func plainText(text string) *runtime.ResourceResult {
	return &runtime.ResourceResult{Contents: []runtime.ResourceContents{{MIMEType: "text/plain", Text: text}}}
}

func (s *shop) review(_ context.Context, req *mcptest.Request) (*runtime.PromptResult, error) {
	i, err := s.find(req.Arg("id"))
	if err != nil {
		return nil, err
	}
	text := fmt.Sprintf("Write a %s review of %s.", cmp.Or(req.Arg("tone"), "fair"), s.shelf()[i].Title)
	message := runtime.PromptMessage{Role: runtime.RoleUser, Content: runtime.TextContent(text)}
	return &runtime.PromptResult{Messages: []runtime.PromptMessage{message}}, nil
}
