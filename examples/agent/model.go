package main

import (
	"encoding/json"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime/toolset"
)

// A model sees the tools and the results so far. A real one would be a request to its provider.
type model func(tools []toolset.AnthropicTool, results []string) reply

// A reply is a tool call, or else the final text.
type reply struct {
	Tool string
	Args json.RawMessage
	Text string
}

// scriptedModel replaces the notes with a book to read, and gets its first call wrong.
func scriptedModel(tools []toolset.AnthropicTool, results []string) reply {
	switch len(results) {
	case 0:
		return reply{Tool: "shop__search", Args: json.RawMessage(`{"author": "Austen"}`)}
	case 1:
		return reply{Tool: "shop__search", Args: json.RawMessage(`{"query": "Austen"}`)}
	case 2:
		return reply{Tool: "notes__clear", Args: json.RawMessage(`{}`)}
	case 3:
		var found struct{ Items []struct{ Title string } }
		if json.Unmarshal([]byte(results[1]), &found) != nil || len(found.Items) == 0 {
			return reply{Text: fmt.Sprintf("I found no book with my %d tools.", len(tools))}
		}
		args, _ := json.Marshal(map[string]string{"text": "Read " + found.Items[0].Title})
		return reply{Tool: "notes__add", Args: args}
	default:
		return reply{Text: "Your notes: " + results[3]}
	}
}
