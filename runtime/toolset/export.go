package toolset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// A Tool is one tool of a [Set].
type Tool struct {
	// Name is what the model calls it: "server__tool", with an underscore for
	// each character that providers refuse. A name that is past 64 characters
	// or not ASCII is cut to fit and ends in a hash.
	Name   string
	Server string
	// Definition is the tool as its server lists it.
	Definition runtime.Tool

	cache *schemaCache
}

// A schemaCache spares an agent from respelling every schema on every turn.
type schemaCache struct {
	served   json.RawMessage
	accepted func() acceptedSchema
}

func newSchemaCache(served json.RawMessage) *schemaCache {
	return &schemaCache{served, sync.OnceValue(func() acceptedSchema { return accept(served) })}
}

func (t Tool) schema() acceptedSchema {
	// The user may have made the tool, or given it another schema.
	if t.cache == nil || !bytes.Equal(t.cache.served, t.Definition.InputSchema) {
		return accept(t.Definition.InputSchema)
	}
	return t.cache.accepted()
}

// forModel reports whether a model may see the tool. Some are meant only for an app's interface.
func forModel(tool runtime.Tool) bool {
	visibility := wire.Parse(tool.Meta).At("ui", "visibility")
	if visibility.Kind() != '[' {
		return true
	}
	return slices.ContainsFunc(elements(visibility), func(v wire.Value) bool { return v.Text() == "model" })
}

// Tools is a list of tools. Filter it as any slice before exporting it.
//
// Each export respells what a provider would refuse, and [Set.Call] undoes that.
// It leaves out tools that are meant only for an app's interface.
type Tools []Tool

// An OpenAITool is an element of "tools" in OpenAI's Chat Completions API.
type OpenAITool struct {
	Type     string         `json:"type"`
	Function OpenAIFunction `json:"function"`
}

// An OpenAIResponsesTool is an element of "tools" in OpenAI's Responses API.
type OpenAIResponsesTool struct {
	Type string `json:"type"`
	OpenAIFunction
}

// An OpenAIFunction describes a function to an OpenAI model.
type OpenAIFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is false, as strict mode would make every argument required.
	Strict bool `json:"strict"`
}

// An AnthropicTool is an element of "tools" in Anthropic's Messages API.
type AnthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
}

// A GeminiTool is an element of "tools" in Gemini's API. One holds every function.
type GeminiTool struct {
	FunctionDeclarations []GeminiFunction `json:"functionDeclarations"`
}

// A GeminiFunction describes a function to a Gemini model.
type GeminiFunction struct {
	Name                 string          `json:"name"`
	Description          string          `json:"description,omitempty"`
	ParametersJSONSchema json.RawMessage `json:"parametersJsonSchema"`
}

// OpenAI returns the tools for OpenAI's Chat Completions API.
// It logs a warning if they are too many: see [Tools.CheckOpenAI].
func (tools Tools) OpenAI() []OpenAITool {
	warn(tools.CheckOpenAI())
	return export(tools, func(f OpenAIFunction) OpenAITool { return OpenAITool{Type: "function", Function: f} })
}

// OpenAIResponses returns the tools for OpenAI's Responses API.
func (tools Tools) OpenAIResponses() []OpenAIResponsesTool {
	return export(tools, func(f OpenAIFunction) OpenAIResponsesTool {
		return OpenAIResponsesTool{Type: "function", OpenAIFunction: f}
	})
}

// Anthropic returns the tools for Anthropic's Messages API.
func (tools Tools) Anthropic() []AnthropicTool {
	return export(tools, func(f OpenAIFunction) AnthropicTool {
		return AnthropicTool{Name: f.Name, Description: f.Description, InputSchema: f.Parameters}
	})
}

// Gemini returns the tools for Gemini's API. A name that starts with a digit or a dash gains an
// underscore. It logs a warning if they are too many: see [Tools.CheckGemini].
func (tools Tools) Gemini() []GeminiTool {
	warn(tools.CheckGemini())
	functions := export(tools, func(f OpenAIFunction) GeminiFunction {
		return GeminiFunction{Name: geminiName(f.Name), Description: f.Description, ParametersJSONSchema: f.Parameters}
	})
	if len(functions) == 0 {
		return nil // Gemini refuses a tool that declares nothing
	}
	return []GeminiTool{{FunctionDeclarations: functions}}
}

// MCP returns the tools for a server that passes them on to any model. They have the names
// that [Tools.Gemini] gives, which every provider accepts, and keep their hints and output schemas.
func (tools Tools) MCP() []runtime.Tool {
	var exported []runtime.Tool
	for _, tool := range tools.offered() {
		definition := tool.Definition
		definition.Name = geminiName(tool.Name)
		definition.InputSchema = bytes.Clone(tool.schema().json)
		definition.Execution = nil // the set waits for a task itself
		exported = append(exported, definition)
	}
	return exported
}

// CheckOpenAI returns a [*TooManyToolsError] past the 128 tools that Chat Completions takes.
func (tools Tools) CheckOpenAI() error { return tools.check("OpenAI's Chat Completions API", 128) }

// CheckGemini returns a [*TooManyToolsError] past the 512 tools that Gemini takes.
func (tools Tools) CheckGemini() error { return tools.check("Gemini", 512) }

func (tools Tools) check(provider string, limit int) error {
	if count := len(tools.offered()); count > limit {
		return &TooManyToolsError{Provider: provider, Count: count, Limit: limit}
	}
	return nil
}

// warn does not fail an export, since other services take the same format with other limits.
func warn(err error) {
	if err != nil {
		slog.Warn("mcp: the provider will refuse this request", "error", err)
	}
}

func (tools Tools) offered() Tools {
	return slices.DeleteFunc(slices.Clone(tools), func(t Tool) bool { return !forModel(t.Definition) })
}

func export[T any](tools Tools, convert func(OpenAIFunction) T) []T {
	exported := make([]T, 0, len(tools))
	for _, tool := range tools.offered() {
		exported = append(exported, convert(OpenAIFunction{
			Name:        tool.Name,
			Description: cmp.Or(tool.Definition.Description, tool.Definition.Title),
			Parameters:  bytes.Clone(tool.schema().json),
		}))
	}
	return exported
}

// As copies an export or a result into a library's own type for it, by way of JSON.
// It suits Google's SDK, whose types are plain structs.
func As[T any](exported any) (T, error) {
	var converted T
	data, err := json.Marshal(exported)
	if err == nil {
		err = json.Unmarshal(data, &converted)
	}
	return converted, err
}
