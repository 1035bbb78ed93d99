package runtime

import (
	"bytes"
	"encoding/json"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// An Implementation names a client or a server.
type Implementation struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Version     string `json:"version"`
	Description string `json:"description,omitempty"`
	WebsiteURL  string `json:"websiteUrl,omitempty"`
}

func implementationFrom(o wire.Object) Implementation {
	text := func(key string) string { return o.Get(key).Text() }
	return Implementation{text("name"), text("title"), text("version"), text("description"), text("websiteUrl")}
}

// A Tool is a server's description of one tool.
type Tool struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	// InputSchema is the JSON Schema of the arguments, exactly as the server sent it.
	InputSchema json.RawMessage `json:"inputSchema,omitempty"`
	// OutputSchema is the JSON Schema of the structured result, or nil.
	OutputSchema json.RawMessage  `json:"outputSchema,omitempty"`
	Annotations  *ToolAnnotations `json:"annotations,omitempty"`
	Execution    *ToolExecution   `json:"execution,omitempty"`
	Icons        json.RawMessage  `json:"icons,omitempty"`
	Meta         json.RawMessage  `json:"_meta,omitempty"`
}

// ToolAnnotations are a server's hints about a tool. Believe them only of a server that you trust.
type ToolAnnotations struct {
	Title           string `json:"title,omitempty"`
	ReadOnlyHint    *bool  `json:"readOnlyHint,omitempty"`
	DestructiveHint *bool  `json:"destructiveHint,omitempty"`
	IdempotentHint  *bool  `json:"idempotentHint,omitempty"`
	OpenWorldHint   *bool  `json:"openWorldHint,omitempty"`
}

// ToolExecution says how a tool may be run.
type ToolExecution struct {
	// TaskSupport is "forbidden" (also when empty), "optional" or "required".
	TaskSupport string `json:"taskSupport,omitempty"`
}

// ReadOnly reports whether the server says that the tool changes nothing.
func (t Tool) ReadOnly() bool {
	return t.Annotations != nil && t.Annotations.ReadOnlyHint != nil && *t.Annotations.ReadOnlyHint
}

// Destructive reports whether the tool may destroy data. It may, unless the server says otherwise.
func (t Tool) Destructive() bool {
	return !t.ReadOnly() && (t.Annotations == nil || t.Annotations.DestructiveHint == nil || *t.Annotations.DestructiveHint)
}

// UnmarshalJSON reads a tool, and takes a member of the wrong type as absent.
func (t *Tool) UnmarshalJSON(data []byte) error {
	*t = toolFrom(wire.Parse(bytes.Clone(data)).Object())
	return nil
}

func toolFrom(o wire.Object) Tool {
	t := Tool{
		Name:         o.Get("name").Text(),
		Title:        o.Get("title").Text(),
		Description:  o.Get("description").Text(),
		InputSchema:  o.Get("inputSchema").Raw(),
		OutputSchema: o.Get("outputSchema").Raw(),
		Icons:        o.Get("icons").Raw(),
		Meta:         o.Get("_meta").Raw(),
	}
	if hints := o.Get("annotations").Object(); hints != nil {
		t.Annotations = &ToolAnnotations{
			Title:           hints.Get("title").Text(),
			ReadOnlyHint:    hint(hints.Get("readOnlyHint")),
			DestructiveHint: hint(hints.Get("destructiveHint")),
			IdempotentHint:  hint(hints.Get("idempotentHint")),
			OpenWorldHint:   hint(hints.Get("openWorldHint")),
		}
	}
	if execution := o.Get("execution").Object(); execution != nil {
		t.Execution = &ToolExecution{TaskSupport: execution.Get("taskSupport").Text()}
	}
	return t
}

func hint(v wire.Value) *bool {
	if v.Kind() != 't' && v.Kind() != 'f' {
		return nil
	}
	return new(v.Bool())
}

// A Resource is a server's description of something that can be read.
type Resource struct {
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	MIMEType    string `json:"mimeType,omitempty"`
	// Size is in bytes, and nil if the server does not say.
	Size        *int64          `json:"size,omitempty"`
	Annotations json.RawMessage `json:"annotations,omitempty"`
	Icons       json.RawMessage `json:"icons,omitempty"`
	Meta        json.RawMessage `json:"_meta,omitempty"`
}

// A ResourceTemplate describes a family of resources.
type ResourceTemplate struct {
	// URITemplate follows RFC 6570.
	URITemplate string          `json:"uriTemplate"`
	Name        string          `json:"name"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description,omitempty"`
	MIMEType    string          `json:"mimeType,omitempty"`
	Annotations json.RawMessage `json:"annotations,omitempty"`
	Icons       json.RawMessage `json:"icons,omitempty"`
	Meta        json.RawMessage `json:"_meta,omitempty"`
}

// A Prompt is a server's description of a message template.
type Prompt struct {
	Name        string           `json:"name"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Arguments   []PromptArgument `json:"arguments,omitempty"`
	Icons       json.RawMessage  `json:"icons,omitempty"`
	Meta        json.RawMessage  `json:"_meta,omitempty"`
}

// A PromptArgument is one argument of a [Prompt]. Its value is always a string.
type PromptArgument struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
}

// Capabilities are the features that a server declares.
type Capabilities struct {
	Tools, Resources, Prompts bool
	// These say that the server announces changes to the list.
	ToolsListChanged, ResourcesListChanged, PromptsListChanged bool
	// Subscribe says that the server accepts [Session.Subscribe].
	Subscribe   bool
	Logging     bool
	Completions bool
	// Tasks says that the server can run a tool call as a task, in either design.
	Tasks bool
	// Raw is the declaration as the server sent it.
	Raw json.RawMessage
}

func capabilitiesFrom(declared wire.Value) Capabilities {
	features := declared.Object()
	at := func(feature string, path ...string) wire.Value { return features.Get(feature).At(path...) }
	return Capabilities{
		Tools:                at("tools").Present(),
		Resources:            at("resources").Present(),
		Prompts:              at("prompts").Present(),
		ToolsListChanged:     at("tools", "listChanged").Bool(),
		ResourcesListChanged: at("resources", "listChanged").Bool(),
		PromptsListChanged:   at("prompts", "listChanged").Bool(),
		Subscribe:            at("resources", "subscribe").Bool(),
		Logging:              at("logging").Present(),
		Completions:          at("completions").Present(),
		Tasks:                at("tasks", "requests", "tools", "call").Present() || at("extensions", tasksExtension).Present(),
		Raw:                  declared.Raw(),
	}
}
