package runtime

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
	"github.com/mcpgen/mcpgen/internal/reply"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// A ResourceResult is what reading a resource gives.
type ResourceResult struct {
	Contents []ResourceContents `json:"contents"`
	Meta     json.RawMessage    `json:"_meta,omitempty"`
}

// Text returns the text of the contents that are not binary, joined by newlines.
func (r ResourceResult) Text() string {
	var texts []string
	for _, c := range r.Contents {
		if c.Blob == nil {
			texts = append(texts, c.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Decode stores the JSON in the resource's text in v, which must be a pointer. A part or a line for
// each row fills a slice. Unlike [ToolResult.Decode], it takes a document as it stands, with any wrapper.
func (r ResourceResult) Decode(v any) error {
	text := []byte(r.Text())
	if len(r.Contents) == 1 && jsonscan.Valid(text) {
		return codec.Unmarshal(text, v)
	}
	return decodeReply(reply.Reply{Content: resourceParts(r.Contents)}, v)
}

// resourceParts is a resource's contents, as the reader of replies sees them.
type resourceParts []ResourceContents

func (p resourceParts) Len() int { return len(p) }

func (p resourceParts) Block(i int) reply.Block {
	return reply.Block{Type: string(ContentResource), Text: p[i].readable()}
}

// readable returns the text, or a blob that is said to be JSON.
func (c ResourceContents) readable() []byte {
	if c.Blob != nil && strings.Contains(c.MIMEType, "json") {
		return c.Blob
	}
	return []byte(c.Text)
}

func resourceResultFrom(r wire.Result) (*ResourceResult, error) {
	parts, err := r.List("contents")
	if err != nil {
		return nil, err
	}
	if parts == nil {
		if err := checkEmpty(r.Object, "contents"); err != nil {
			return nil, err
		}
	}
	result := &ResourceResult{Meta: r.Get("_meta").Raw()}
	for _, members := range parts {
		contents, err := resourceContentsFrom(members)
		if err != nil {
			return nil, err
		}
		result.Contents = append(result.Contents, contents)
	}
	return result, nil
}

// ResourceContents is one part of a resource. It is binary if Blob is not nil, and otherwise text.
type ResourceContents struct {
	URI      string
	MIMEType string
	Text     string
	Blob     []byte
	Meta     json.RawMessage
}

func resourceContentsFrom(o wire.Object) (ResourceContents, error) {
	c := ResourceContents{
		URI:      o.Get("uri").Text(),
		MIMEType: o.Get("mimeType").Text(),
		Text:     o.Get("text").Text(),
		Meta:     o.Get("_meta").Raw(),
	}
	if text := o.Get("text"); text.Present() && text.Kind() != '"' {
		return c, errors.New(`the "text" of the server's resource is not a string`)
	}
	if blob := o.Get("blob"); blob.Present() && c.Text == "" {
		var err error
		c.Blob, err = blob.Bytes()
		if err != nil {
			return c, fmt.Errorf("the server's blob is not base64: %w", err)
		}
	}
	return c, nil
}

func (c ResourceContents) members() wire.Object {
	o := wire.Object{}.With("uri", wire.String(c.URI))
	if c.MIMEType != "" {
		o = o.With("mimeType", wire.String(c.MIMEType))
	}
	if c.Blob != nil {
		o = o.With("blob", base64Value(c.Blob))
	} else {
		o = o.With("text", wire.String(c.Text))
	}
	return o.With("_meta", wire.Value(c.Meta))
}

// MarshalJSON writes the contents as the protocol does, with "text" or "blob".
func (c ResourceContents) MarshalJSON() ([]byte, error) { return c.members().JSON(), nil }

// UnmarshalJSON reads the protocol's text or blob contents.
func (c *ResourceContents) UnmarshalJSON(data []byte) (err error) {
	members := wire.Parse(bytes.Clone(data)).Object()
	if members == nil {
		return errors.New("a resource's contents must be a JSON object")
	}
	*c, err = resourceContentsFrom(members)
	return err
}
