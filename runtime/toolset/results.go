package toolset

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
)

// How many bytes of text, and of images and documents, one result gives a model by default.
const (
	DefaultMaxText  = 100_000
	DefaultMaxMedia = 10 << 20
)

type resultLimits struct{ text, media int }

// A ResultOption configures [AnthropicResult], [OpenAIResult], [OpenAIResponsesResult] and [GeminiResult].
type ResultOption interface{ applyToResult(*resultLimits) }

type resultOption func(*resultLimits)

func (o resultOption) applyToResult(l *resultLimits) { o(l) }

// WithMaxText cuts a result's text after n bytes, and marks the cut. The default is [DefaultMaxText].
func WithMaxText(n int) ResultOption {
	return resultOption(func(l *resultLimits) { l.text = max(n, 0) })
}

// WithMaxMedia puts a placeholder for each image or document that would take a result's media past
// n bytes. The default is [DefaultMaxMedia]. Use 0 for a model that takes only text.
func WithMaxMedia(n int) ResultOption {
	return resultOption(func(l *resultLimits) { l.media = n })
}

// An AnthropicToolResult is a "tool_result" block of a user message in Anthropic's Messages API.
type AnthropicToolResult struct {
	Type      string           `json:"type"`
	ToolUseID string           `json:"tool_use_id"`
	Content   []AnthropicBlock `json:"content"`
	IsError   bool             `json:"is_error,omitempty"`
}

// An AnthropicBlock is text, an image or a document.
type AnthropicBlock struct {
	Type   string           `json:"type"`
	Text   string           `json:"text,omitempty"`
	Source *AnthropicSource `json:"source,omitempty"`
}

// An AnthropicSource holds the bytes of an image or a document.
type AnthropicSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// AnthropicResult turns what a call returned into the answer to a "tool_use" block.
// It keeps every part in order, and names in a placeholder each that the API cannot carry.
// An error becomes text for the model: see [MCPResult].
func AnthropicResult(
	toolUseID string, result *runtime.ToolResult, err error, opts ...ResultOption,
) AnthropicToolResult {
	m := newMessage(anthropicMedia, result, err, opts)
	answer := AnthropicToolResult{Type: "tool_result", ToolUseID: toolUseID, IsError: m.failed}
	for _, p := range m.parts {
		block := AnthropicBlock{Type: "text", Text: p.text}
		if p.data != nil {
			block.Type = "image"
			block.Source = &AnthropicSource{Type: "base64", MediaType: p.mimeType, Data: p.data}
		}
		if p.mimeType == pdf {
			block.Type = "document"
		}
		answer.Content = append(answer.Content, block)
	}
	return answer
}

// failureNote marks a failure for OpenAI, whose APIs have no flag for one.
const failureNote = "The call failed."

// An OpenAIToolMessage is a message of the role "tool" in OpenAI's Chat Completions API.
type OpenAIToolMessage struct {
	Role       string `json:"role"`
	ToolCallID string `json:"tool_call_id"`
	Content    string `json:"content"`
}

// OpenAIResult is like [AnthropicResult], for OpenAI's Chat Completions API.
// A tool message there holds only text, so each image becomes a placeholder.
func OpenAIResult(toolCallID string, result *runtime.ToolResult, err error, opts ...ResultOption) OpenAIToolMessage {
	m := newMessage(noMedia, result, err, opts)
	var texts []string
	if m.failed {
		texts = append(texts, failureNote)
	}
	for _, p := range m.parts {
		texts = append(texts, p.text)
	}
	return OpenAIToolMessage{Role: "tool", ToolCallID: toolCallID, Content: strings.Join(texts, "\n")}
}

// An OpenAICallOutput is a "function_call_output" item in OpenAI's Responses API.
type OpenAICallOutput struct {
	Type   string       `json:"type"`
	CallID string       `json:"call_id"`
	Output []OpenAIPart `json:"output"`
}

// An OpenAIPart is text, an image or a file. The last two are data URLs.
type OpenAIPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
	Filename string `json:"filename,omitempty"`
	FileData string `json:"file_data,omitempty"`
}

// OpenAIResponsesResult is like [AnthropicResult], for OpenAI's Responses API.
func OpenAIResponsesResult(
	callID string, result *runtime.ToolResult, err error, opts ...ResultOption,
) OpenAICallOutput {
	m := newMessage(responsesMedia, result, err, opts)
	var output []OpenAIPart
	if m.failed {
		output = append(output, OpenAIPart{Type: "input_text", Text: failureNote})
	}
	for _, p := range m.parts {
		switch p.mimeType {
		case "":
			output = append(output, OpenAIPart{Type: "input_text", Text: p.text})
		case pdf:
			output = append(output, OpenAIPart{Type: "input_file", Filename: "document.pdf", FileData: p.dataURL()})
		default:
			output = append(output, OpenAIPart{Type: "input_image", ImageURL: p.dataURL()})
		}
	}
	return OpenAICallOutput{Type: "function_call_output", CallID: callID, Output: output}
}

func (p part) dataURL() string {
	return "data:" + p.mimeType + ";base64," + base64.StdEncoding.EncodeToString(p.data)
}

// A GeminiPart is the part of a user's turn that answers a function call in Gemini's API.
type GeminiPart struct {
	FunctionResponse GeminiResponse `json:"functionResponse"`
}

// A GeminiResponse is a function's result.
type GeminiResponse struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	// Response holds the text under "output", or under "error" if the call failed.
	Response map[string]string `json:"response"`
	Parts    []GeminiMedia     `json:"parts,omitempty"`
}

// A GeminiMedia is an image or a document in a [GeminiResponse].
type GeminiMedia struct {
	InlineData GeminiBlob `json:"inlineData"`
}

// A GeminiBlob holds bytes and their type.
type GeminiBlob struct {
	MIMEType string `json:"mimeType"`
	Data     []byte `json:"data"`
}

// GeminiResult is like [AnthropicResult], for Gemini's API. The id and name are the function call's.
// Gemini keeps media apart from text, so the text marks the place of each. Models before Gemini 3
// refuse media in a result: give them WithMaxMedia(0).
func GeminiResult(id, name string, result *runtime.ToolResult, err error, opts ...ResultOption) GeminiPart {
	m := newMessage(geminiMedia, result, err, opts)
	response := GeminiResponse{ID: id, Name: name}
	var texts []string
	for _, p := range m.parts {
		if p.data != nil {
			response.Parts = append(response.Parts, GeminiMedia{GeminiBlob{MIMEType: p.mimeType, Data: p.data}})
			p.text = fmt.Sprintf("[Attachment %d: %s]", len(response.Parts), p.mimeType)
		}
		texts = append(texts, p.text)
	}
	// JSON stays text too. As an object, its "$ref" members would be taken for references to media.
	key := "output"
	if m.failed {
		key = "error"
	}
	response.Response = map[string]string{key: strings.Join(texts, "\n")}
	return GeminiPart{FunctionResponse: response}
}
