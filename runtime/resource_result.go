package runtime

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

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

// Decode stores the JSON in the resource's text in v, which must be a pointer.
func (r ResourceResult) Decode(v any) error {
	data := wire.Parse([]byte(r.Text()))
	if data == nil {
		return errors.New("the resource's text is not JSON; read it with Text")
	}
	return codec.Unmarshal(data, v)
}

func resourceResultFrom(r wire.Result) (*ResourceResult, error) {
	parts, err := r.List("contents")
	if err != nil {
		return nil, err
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
	if blob := o.Get("blob"); blob.Present() && c.Text == "" {
		var err error
		if c.Blob, err = blob.Bytes(); err != nil {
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
	*c, err = resourceContentsFrom(wire.Parse(bytes.Clone(data)).Object())
	return err
}
