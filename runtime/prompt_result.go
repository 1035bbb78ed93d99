package runtime

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// A Role says who speaks a message.
type Role string

// The two roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
)

// A PromptResult is a prompt with its arguments filled in.
type PromptResult struct {
	Description string          `json:"description,omitempty"`
	Messages    []PromptMessage `json:"messages"`
	Meta        json.RawMessage `json:"_meta,omitempty"`
}

// A PromptMessage is one message of a [PromptResult].
type PromptMessage struct {
	Role    Role    `json:"role"`
	Content Content `json:"content"`
}

// Text returns the text of the messages, joined by newlines.
func (r PromptResult) Text() string {
	contents := make([]Content, len(r.Messages))
	for i, m := range r.Messages {
		contents[i] = m.Content
	}
	return wire.Freeze(joinText(contents))
}

func promptResultFrom(r wire.Result) (*PromptResult, error) {
	messages, err := r.List("messages")
	if err != nil {
		return nil, err
	}
	if messages == nil {
		if err := checkEmpty(r.Object, "messages", "description"); err != nil {
			return nil, err
		}
	}
	result := &PromptResult{Description: r.Get("description").Text(), Meta: r.Get("_meta").Raw()}
	for i, m := range messages {
		contents, err := readMessageContent(m.Get("content"))
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		for _, content := range contents {
			result.Messages = append(result.Messages, PromptMessage{Role(m.Get("role").Text()), content})
		}
	}
	return result, nil
}

// readMessageContent reads a message's content: a block, a list of blocks, or the bare string of a lax server.
func readMessageContent(v wire.Value) ([]Content, error) {
	switch v.Kind() {
	case '{':
		return contentsFrom([]wire.Object{v.Object()})
	case '"':
		return []Content{TextContent(v.Text())}, nil
	}
	blocks, err := v.List()
	if err != nil || blocks == nil {
		return nil, errors.New("the server's content is neither a block nor a list of blocks")
	}
	return contentsFrom(blocks)
}
