package gosdk

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/toolset"
)

// toolResultFrom converts the SDK's result. Blocks go by way of JSON, except for plain text: that
// is most of what tools send, and a pass through JSON would cost half as much again as the call.
func toolResultFrom(reply *mcp.CallToolResult) (*runtime.ToolResult, error) {
	// No blocks are a list of no rows. The SDK does not tell that from a result that has no content.
	result := &runtime.ToolResult{Content: make([]runtime.Content, 0, len(reply.Content)), IsError: reply.IsError}
	var structuredErr, metaErr error
	if reply.StructuredContent != nil {
		result.Structured, structuredErr = json.Marshal(reply.StructuredContent)
	}
	if string(result.Structured) == "null" {
		result.Structured = nil // as a session reads it
	}
	if len(reply.Meta) > 0 {
		result.Meta, metaErr = json.Marshal(reply.Meta)
	}
	if err := errors.Join(structuredErr, metaErr); err != nil {
		return nil, err
	}
	for _, block := range reply.Content {
		if text, ok := block.(*mcp.TextContent); ok && text.Meta == nil && text.Annotations == nil {
			result.Content = append(result.Content, runtime.TextContent(text.Text))
			continue
		}
		content, err := toolset.As[runtime.Content](block)
		if err != nil {
			return nil, err
		}
		result.Content = append(result.Content, content)
	}
	return result, nil
}

// toolResultFor converts a result for the SDK.
func toolResultFor(result *runtime.ToolResult) *mcp.CallToolResult {
	reply := &mcp.CallToolResult{Content: []mcp.Content{}, IsError: result.IsError, Meta: metaFor(result.Meta)}
	if result.Structured != nil {
		reply.StructuredContent = result.Structured
	}
	for _, block := range result.Content {
		reply.Content = append(reply.Content, contentFor(block))
	}
	return reply
}

func contentFor(block runtime.Content) mcp.Content {
	const typeAndText = 2
	if block.Type == runtime.ContentText && len(wire.Value(block.String()).Object()) == typeAndText {
		return &mcp.TextContent{Text: block.Text()}
	}
	// The SDK decodes a block only as part of a result.
	holder, err := toolset.As[mcp.CallToolResult](runtime.ToolResult{Content: []runtime.Content{block}})
	if err != nil {
		text := fmt.Sprintf("[Left out: a block of the type %q, which the Go SDK cannot read.]", block.Type)
		return &mcp.TextContent{Text: text}
	}
	return holder.Content[0]
}

func metaFor(raw json.RawMessage) mcp.Meta {
	meta := mcp.Meta{}
	for _, member := range wire.Parse(raw).Object() {
		if key := string(member.Key); !isHopKey(key) {
			meta[key] = json.RawMessage(member.Value)
		}
	}
	return meta
}
