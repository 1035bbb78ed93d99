package main

import (
	"encoding/json"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

const (
	genreSchema = `{"type": "string", "enum": ["computing", "fiction", "science"]}`

	definitions = `"$defs": {"Genre": ` + genreSchema + `, "Book": {
		"type": "object",
		"properties": {
			"id": {"type": "string"},
			"title": {"type": "string"},
			"author": {"type": "string"},
			"genre": {"$ref": "#/$defs/Genre"},
			"year": {"type": "integer", "description": "The year of the first edition."},
			"stock": {"type": "integer", "description": "Copies on the shelf."}
		},
		"required": ["id", "title", "author", "genre", "year", "stock"]
	}}`
)

var searchTool = runtime.Tool{
	Name:        "search",
	Description: "Finds books by title or author.",
	Annotations: &runtime.ToolAnnotations{ReadOnlyHint: new(true)},
	InputSchema: json.RawMessage(`{
		"type": "object",
		"properties": {
			"query": {"type": "string", "description": "Words to find."},
			"genre": {"$ref": "#/$defs/Genre"},
			"limit": {"type": "integer", "description": "Most books to return.", "minimum": 1, "default": 10}
		},
		"required": ["query"],
		"$defs": {"Genre": ` + genreSchema + `}
	}`),
	OutputSchema: json.RawMessage(`{
		"type": "object",
		"properties": {"items": {"type": "array", "items": {"$ref": "#/$defs/Book"}}},
		"required": ["items"],
		` + definitions + `
	}`),
}

var listTool = runtime.Tool{
	Name:        "list_books",
	Description: "Lists the shelf, three books at a time.",
	Annotations: &runtime.ToolAnnotations{ReadOnlyHint: new(true)},
	InputSchema: json.RawMessage(`{
		"type": "object",
		"properties": {"cursor": {"type": "string", "description": "The next_cursor of the page before."}}
	}`),
	OutputSchema: json.RawMessage(`{
		"type": "object",
		"properties": {
			"items": {"type": "array", "items": {"$ref": "#/$defs/Book"}},
			"next_cursor": {"type": "string", "description": "Absent on the last page."}
		},
		"required": ["items"],
		` + definitions + `
	}`),
}

var orderTool = runtime.Tool{
	Name:        "order",
	Description: "Orders copies of a book from its publisher.",
	Annotations: &runtime.ToolAnnotations{DestructiveHint: new(false)},
	InputSchema: json.RawMessage(`{
		"type": "object",
		"properties": {"id": {"type": "string"}, "copies": {"type": "integer", "minimum": 1}},
		"required": ["id", "copies"]
	}`),
}

func newServer() *mcptest.Server {
	shop := newShop()
	server := &mcptest.Server{Info: runtime.Implementation{Name: "bookshop", Version: "1.0.0"}}
	server.AddTool(searchTool, shop.search)
	server.AddTool(listTool, shop.list)
	server.AddTool(orderTool, shop.order)
	server.AddResource(runtime.Resource{
		URI: "shop://hours", Name: "hours", Description: "When the shop is open.", MIMEType: "text/plain",
	}, hours)
	server.AddResourceTemplate(runtime.ResourceTemplate{
		URITemplate: "shop://books/{id}", Name: "book", Description: "A book's card.", MIMEType: "text/plain",
	}, shop.card)
	server.AddPrompt(runtime.Prompt{
		Name: "review", Description: "Asks for a review of a book.",
		Arguments: []runtime.PromptArgument{
			{Name: "id", Required: true},
			{Name: "tone", Description: "Such as warm or dry."},
		},
	}, shop.review)
	return server
}
