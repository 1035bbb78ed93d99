package toolset

import (
	"cmp"
	"encoding/json"

	"github.com/mcpgen/mcpgen/runtime"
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
}

// Tools is a list of tools. Filter it as any slice before exporting it.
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

// OpenAI returns the tools for OpenAI's Chat Completions API.
func (tools Tools) OpenAI() []OpenAITool {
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

func export[T any](tools Tools, convert func(OpenAIFunction) T) []T {
	exported := make([]T, len(tools))
	for i, t := range tools {
		exported[i] = convert(OpenAIFunction{
			Name:        t.Name,
			Description: cmp.Or(t.Definition.Description, t.Definition.Title),
			Parameters:  acceptedSchema(t.Definition.InputSchema),
		})
	}
	return exported
}
