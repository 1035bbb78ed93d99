package runtime

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// A ContentType tells the kinds of [Content] apart. Servers may send others.
type ContentType string

// The kinds of [Content]. The last two occur only in sampling.
const (
	ContentText         ContentType = "text"
	ContentImage        ContentType = "image"
	ContentAudio        ContentType = "audio"
	ContentResource     ContentType = "resource"
	ContentResourceLink ContentType = "resource_link"
	ContentToolUse      ContentType = "tool_use"
	ContentToolResult   ContentType = "tool_result"
)

// Content is one block of a result or a message. A block is decoded only when one of its
// methods is called, and encodes to JSON with every member that it arrived with.
type Content struct {
	Type    ContentType
	members wire.Object
}

// TextContent returns a block of text.
func TextContent(text string) Content {
	return newContent(ContentText, wire.Object{}.With("text", wire.String(text)))
}

// ImageContent returns a block that holds an image.
func ImageContent(data []byte, mimeType string) Content {
	return mediaContent(ContentImage, data, mimeType)
}

// AudioContent returns a block that holds a recording.
func AudioContent(data []byte, mimeType string) Content {
	return mediaContent(ContentAudio, data, mimeType)
}

// ResourceContent returns a block that embeds a resource.
func ResourceContent(resource ResourceContents) Content {
	return newContent(ContentResource, wire.Object{}.With("resource", resource.members().JSON()))
}

// ResourceLinkContent returns a block that points to a resource.
func ResourceLinkContent(uri, name string) Content {
	return newContent(ContentResourceLink, wire.Object{}.With("uri", wire.String(uri)).With("name", wire.String(name)))
}

// ToolUseContent returns a block in which a sampled model asks for a tool.
func ToolUseContent(use ToolUse) Content {
	if use.Input == nil {
		use.Input = json.RawMessage("{}")
	}
	return newContent(ContentToolUse, wire.Object{}.
		With("id", wire.String(use.ID)).With("name", wire.String(use.Name)).With("input", wire.Value(use.Input)))
}

func mediaContent(kind ContentType, data []byte, mimeType string) Content {
	return newContent(kind, wire.Object{}.With("data", base64Value(data)).With("mimeType", wire.String(mimeType)))
}

func base64Value(data []byte) wire.Value {
	return append(base64.StdEncoding.AppendEncode([]byte{'"'}, data), '"')
}

func newContent(kind ContentType, members wire.Object) Content {
	return Content{kind, append(wire.Object{}.With("type", wire.String(string(kind))), members...)}
}

// contentFrom fails on a block whose data its methods would pass over.
func contentFrom(members wire.Object) (Content, error) {
	kind, text := members.Get("type"), members.Get("text")
	isUntypedText := !kind.Present() && text.Present()
	isText := string(kind) == `"text"` || isUntypedText // comparing the JSON spares nearly every call an allocation
	switch {
	case isText && text.Present() && text.Kind() != '"':
		return Content{}, errors.New(`the "text" of a block is not a string`)
	case isText:
		return Content{ContentText, members}, nil
	case kind.Kind() != '"':
		return Content{}, errors.New(`a block has no "type"`)
	}
	return Content{ContentType(kind.Text()), members}, nil
}

// contentsFrom returns nil only for nil, since no content and an empty list differ.
func contentsFrom(blocks []wire.Object) ([]Content, error) {
	if blocks == nil {
		return nil, nil
	}
	contents := make([]Content, len(blocks))
	for i, block := range blocks {
		var err error
		contents[i], err = contentFrom(block)
		if err != nil {
			return nil, fmt.Errorf("the server's content is malformed at index %d: %w", i, err)
		}
	}
	return contents, nil
}

// Text returns the text of a text block, and "" for any other.
func (c Content) Text() string { return c.members.Get("text").Text() }

// Data returns the bytes of an image or audio block, and an error for any other.
func (c Content) Data() ([]byte, error) {
	data, err := c.members.Get("data").Bytes()
	if err != nil {
		return nil, fmt.Errorf("the %q block holds no base64 data: %w", c.Type, err)
	}
	return data, nil
}

// MIMEType returns the media type of an image, a recording or a resource link.
func (c Content) MIMEType() string { return c.members.Get("mimeType").Text() }

// URI returns the address of a linked or embedded resource.
func (c Content) URI() string {
	if c.Type == ContentResource {
		return c.members.Get("resource").At("uri").Text()
	}
	return c.members.Get("uri").Text()
}

// Resource returns an embedded resource, and an error for any other block.
func (c Content) Resource() (ResourceContents, error) {
	resource := c.members.Get("resource").Object()
	if resource == nil {
		return ResourceContents{}, fmt.Errorf("the %q block embeds no resource", c.Type)
	}
	return resourceContentsFrom(resource)
}

// A ToolUse is a sampled model's request for a tool.
type ToolUse struct {
	ID, Name string
	Input    json.RawMessage
}

// ToolUse returns the request in a [ContentToolUse] block, and the zero value for any other.
func (c Content) ToolUse() ToolUse {
	if c.Type != ContentToolUse {
		return ToolUse{}
	}
	return ToolUse{c.members.Get("id").Text(), c.members.Get("name").Text(), c.members.Get("input").Raw()}
}

// ToolResult returns the result in a [ContentToolResult] block and the ID of the [ToolUse]
// that it answers. For any other block the result is nil, and for a malformed one it is an [ErrorResult].
func (c Content) ToolResult() (useID string, result *ToolResult) {
	if c.Type != ContentToolResult {
		return "", nil
	}
	useID = c.members.Get("toolUseId").Text()
	blocks, err := c.members.Get("content").List()
	if err == nil {
		result, err = readToolResult(wire.Result{Object: c.members, Content: append([]wire.Object{}, blocks...)})
	}
	if err != nil {
		return useID, ErrorResult(err.Error())
	}
	return useID, result
}

// Equal reports whether two blocks have the same members, spelled and ordered alike.
// It lets go-cmp compare results.
func (c Content) Equal(other Content) bool {
	sameMember := func(a, b wire.Member) bool { return bytes.Equal(a.Key, b.Key) && bytes.Equal(a.Value, b.Value) }
	return c.Type == other.Type && slices.EqualFunc(c.members, other.members, sameMember)
}

// String returns the block as JSON.
func (c Content) String() string { return string(c.members.JSON()) }

// MarshalJSON writes the block as the protocol does.
func (c Content) MarshalJSON() ([]byte, error) {
	if c.members == nil {
		return nil, errors.New("empty content block; make one with TextContent or its kin")
	}
	return c.members.JSON(), nil
}

// UnmarshalJSON reads a block of any type.
func (c *Content) UnmarshalJSON(data []byte) error {
	members := wire.Parse(bytes.Clone(data)).Object()
	if members == nil {
		return errors.New("a content block must be a JSON object")
	}
	content, err := contentFrom(members)
	if err == nil {
		*c = content
	}
	return err
}

// joinText returns the text blocks joined by newlines.
func joinText(contents []Content) []byte {
	var text []byte
	for _, c := range contents {
		if c.Type != ContentText {
			continue
		}
		quoted := c.members.Get("text")
		if text == nil {
			text = make([]byte, 0, len(quoted))
		} else {
			text = append(text, '\n')
		}
		text = quoted.AppendText(text)
	}
	return text
}
