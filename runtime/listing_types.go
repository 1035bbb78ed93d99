package runtime

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// Every protocol type is read in one way: a function xFrom takes its members from a wire.Object,
// and takes a member of the wrong type as absent, since real servers send null and worse.

// parseObject checks and splits the input of an UnmarshalJSON. Null gives no members.
func parseObject(data []byte, what string) (wire.Object, error) {
	value := wire.Parse(bytes.Clone(data))
	if value.Kind() != '{' && value.Kind() != 'n' {
		return nil, fmt.Errorf("%s must be a valid JSON object", what)
	}
	return value.Object(), nil
}

// textsFrom reads a list of strings, which may be absent.
func textsFrom(list wire.Value) ([]string, error) {
	if !list.Present() {
		return nil, nil
	}
	var texts []string
	if err := codec.Unmarshal(list, &texts); err != nil {
		return nil, err
	}
	return texts, nil
}

// An Implementation names a client or a server.
type Implementation struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Version     string `json:"version"`
	Description string `json:"description,omitempty"`
	WebsiteURL  string `json:"websiteUrl,omitempty"`
}

func implementationFrom(o wire.Object) Implementation {
	return Implementation{
		Name:        o.Get("name").Text(),
		Title:       o.Get("title").Text(),
		Version:     o.Get("version").Text(),
		Description: o.Get("description").Text(),
		WebsiteURL:  o.Get("websiteUrl").Text(),
	}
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
	if t.Annotations == nil || t.Annotations.DestructiveHint == nil {
		return !t.ReadOnly()
	}
	return !t.ReadOnly() && *t.Annotations.DestructiveHint
}

// UnmarshalJSON reads a tool, and takes a member of the wrong type as absent.
func (t *Tool) UnmarshalJSON(data []byte) error {
	members, err := parseObject(data, "a tool")
	if err != nil {
		return err
	}
	*t = toolFrom(members)
	return nil
}

// clone returns a copy that shares no memory with t.
func (t Tool) clone() Tool {
	t.InputSchema = bytes.Clone(t.InputSchema)
	t.OutputSchema = bytes.Clone(t.OutputSchema)
	t.Icons = bytes.Clone(t.Icons)
	t.Meta = bytes.Clone(t.Meta)
	t.Execution = clonePointer(t.Execution)
	t.Annotations = clonePointer(t.Annotations)
	if hints := t.Annotations; hints != nil {
		hints.ReadOnlyHint = clonePointer(hints.ReadOnlyHint)
		hints.DestructiveHint = clonePointer(hints.DestructiveHint)
		hints.IdempotentHint = clonePointer(hints.IdempotentHint)
		hints.OpenWorldHint = clonePointer(hints.OpenWorldHint)
	}
	return t
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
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

func resourceFrom(o wire.Object) Resource {
	resource := Resource{
		URI:         o.Get("uri").Text(),
		Name:        o.Get("name").Text(),
		Title:       o.Get("title").Text(),
		Description: o.Get("description").Text(),
		MIMEType:    o.Get("mimeType").Text(),
		Annotations: o.Get("annotations").Raw(),
		Icons:       o.Get("icons").Raw(),
		Meta:        o.Get("_meta").Raw(),
	}
	if size, ok := o.Get("size").Int(); ok {
		resource.Size = &size
	}
	return resource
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

// templateFrom reads a template whose pattern is in the member called key.
func templateFrom(o wire.Object, key string) ResourceTemplate {
	r := resourceFrom(o)
	return ResourceTemplate{
		o.Get(key).Text(), r.Name, r.Title, r.Description, r.MIMEType, r.Annotations, r.Icons, r.Meta,
	}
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

func promptFrom(o wire.Object) Prompt {
	prompt := Prompt{
		Name:        o.Get("name").Text(),
		Title:       o.Get("title").Text(),
		Description: o.Get("description").Text(),
		Icons:       o.Get("icons").Raw(),
		Meta:        o.Get("_meta").Raw(),
	}
	arguments, _ := o.Get("arguments").List() // a malformed list counts as absent
	for _, argument := range arguments {
		prompt.Arguments = append(prompt.Arguments, PromptArgument{
			Name:        argument.Get("name").Text(),
			Title:       argument.Get("title").Text(),
			Description: argument.Get("description").Text(),
			Required:    argument.Get("required").Bool(),
		})
	}
	return prompt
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
	runsTasks := at("tasks", "requests", "tools", "call").Present() || at("extensions", tasksExtension).Present()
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
		Tasks:                runsTasks,
		Raw:                  declared.Raw(),
	}
}
