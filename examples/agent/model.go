package main

import (
	"encoding/json"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime/toolset"
)

// A model sees the tools and the results so far. A real one would be a request to its provider.
type model func(tools []toolset.OpenAITool, answers []toolset.OpenAIToolMessage) reply

// A reply is a tool call, or else the final text.
type reply struct {
	ID   string
	Tool string
	Args json.RawMessage
	Text string
}

// scriptedModel replaces the notes with a book to read, and gets its first call wrong.
func scriptedModel(tools []toolset.OpenAITool, answers []toolset.OpenAIToolMessage) reply {
	switch len(answers) {
	case 0:
		return reply{ID: "1", Tool: "shop__search", Args: json.RawMessage(`{"author": "Austen"}`)}
	case 1:
		return reply{ID: "2", Tool: "shop__search", Args: json.RawMessage(`{"query": "Austen"}`)}
	case 2:
		return reply{ID: "3", Tool: "notes__clear", Args: json.RawMessage(`{}`)}
	case 3:
		var found struct{ Items []struct{ Title string } }
		err := json.Unmarshal([]byte(answers[1].Content), &found)
		if err != nil || len(found.Items) == 0 {
			return reply{Text: fmt.Sprintf("I found no book with my %d tools.", len(tools))}
		}
		args, _ := json.Marshal(map[string]string{"text": "Read " + found.Items[0].Title})
		return reply{ID: "4", Tool: "notes__add", Args: args}
	default:
		return reply{Text: "Your notes: " + answers[3].Content}
	}
}
