package models

import (
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime/toolset"
)

// The services are made alone, since a whole client takes its defaults from the environment.
func openAIOptions(e *endpoint) []option.RequestOption {
	return []option.RequestOption{option.WithBaseURL(e.URL), option.WithHTTPClient(e.Client()), option.WithAPIKey("test")}
}

func TestOpenAIChat(t *testing.T) {
	ctx, set := t.Context(), startSet(t)
	calls := eachCall(`{"type":"function","id":%q,"function":{"name":%q,"arguments":%q}}`)
	e := startEndpoint(t,
		`{"choices":[{"message":{"role":"assistant","tool_calls":[`+calls+`]}}]}`,
		`{"choices":[{"message":{"role":"assistant","content":"Done."}}]}`)
	client := openai.Client{Chat: openai.NewChatService(openAIOptions(e)...)}
	params := openai.ChatCompletionNewParams{Model: "test"}
	params.Messages = append(params.Messages, openai.UserMessage("Go."))

	for _, tool := range set.Tools(ctx).OpenAI() {
		params.Tools = append(params.Tools, param.Override[openai.ChatCompletionToolUnionParam](tool))
	}
	for {
		completion, err := client.Chat.Completions.New(ctx, params)
		referee.Check(t, err)
		message := completion.Choices[0].Message
		if len(message.ToolCalls) == 0 {
			break
		}
		params.Messages = append(params.Messages, message.ToParam())
		for _, call := range message.ToolCalls {
			result, err := set.Call(ctx, call.Function.Name, []byte(call.Function.Arguments))
			answer := toolset.OpenAIResult(call.ID, result, err)
			params.Messages = append(params.Messages, param.Override[openai.ChatCompletionMessageParamUnion](answer))
		}
	}

	e.want(t, "tools", `[
		{"type":"function","function":{"name":"repo__read","description":"Reads.","parameters":READ_SCHEMA,"strict":false}},
		{"type":"function","function":{"name":"shop__order","parameters":NO_ARGUMENTS,"strict":false}}]`)
	e.want(t, `messages.#(role=="tool")#`, `[
		{"role":"tool","tool_call_id":"1","content":"Read a.go\n[Left out: image/png, DOT_SIZE bytes; `+
		`this model's API cannot carry it in a tool result.]\n[File repo://a.go]\npackage a"},
		{"role":"tool","tool_call_id":"2","content":"The call failed.\nOut of stock."},
		{"role":"tool","tool_call_id":"3","content":"The call failed.\nINVALID"}]`)
}

func TestOpenAIResponses(t *testing.T) {
	ctx, set := t.Context(), startSet(t)
	calls := eachCall(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%q}`)
	e := startEndpoint(t,
		`{"id":"r1","output":[`+calls+`]}`,
		`{"id":"r2","output":[{"type":"message","content":[{"type":"output_text","text":"Done."}]}]}`)
	client := openai.Client{Responses: responses.NewResponseService(openAIOptions(e)...)}
	params := responses.ResponseNewParams{Model: "test"}
	params.Input.OfString = openai.String("Go.")

	for _, tool := range set.Tools(ctx).OpenAIResponses() {
		params.Tools = append(params.Tools, param.Override[responses.ToolUnionParam](tool))
	}
	for {
		response, err := client.Responses.New(ctx, params)
		referee.Check(t, err)
		var answers responses.ResponseInputParam
		for _, item := range response.Output {
			if item.Type == "function_call" {
				result, err := set.Call(ctx, item.Name, []byte(item.AsFunctionCall().Arguments))
				answer := toolset.OpenAIResponsesResult(item.CallID, result, err)
				answers = append(answers, param.Override[responses.ResponseInputItemUnionParam](answer))
			}
		}
		if len(answers) == 0 {
			break
		}
		params.PreviousResponseID = openai.String(response.ID)
		params.Input = responses.ResponseNewParamsInputUnion{OfInputItemList: answers}
	}

	e.want(t, "tools", `[
		{"type":"function","name":"repo__read","description":"Reads.","parameters":READ_SCHEMA,"strict":false},
		{"type":"function","name":"shop__order","parameters":NO_ARGUMENTS,"strict":false}]`)
	e.want(t, "input", `[
		{"type":"function_call_output","call_id":"1","output":[
			{"type":"input_text","text":"Read a.go"},
			{"type":"input_image","image_url":"data:image/png;base64,DOT"},
			{"type":"input_text","text":"[File repo://a.go]\npackage a"}]},
		{"type":"function_call_output","call_id":"2","output":[
			{"type":"input_text","text":"The call failed."},{"type":"input_text","text":"Out of stock."}]},
		{"type":"function_call_output","call_id":"3","output":[
			{"type":"input_text","text":"The call failed."},{"type":"input_text","text":"INVALID"}]}]`)
}
