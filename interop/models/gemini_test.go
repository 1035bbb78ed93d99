package models

import (
	"encoding/json"
	"testing"

	"google.golang.org/genai"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime/toolset"
)

func TestGemini(t *testing.T) {
	ctx, set := t.Context(), startSet(t)
	calls := eachCall(`{"functionCall":{"id":%q,"name":%q,"args":%s}}`)
	e := startEndpoint(t,
		`{"candidates":[{"content":{"role":"model","parts":[`+calls+`]}}]}`,
		`{"candidates":[{"content":{"role":"model","parts":[{"text":"Done."}]}}]}`)
	client, err := genai.NewClient(ctx, &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: "test", HTTPClient: e.Client(), HTTPOptions: genai.HTTPOptions{BaseURL: e.URL},
	})
	referee.Check(t, err)
	history := genai.Text("Go.")

	tools, err := toolset.As[[]*genai.Tool](set.Tools(ctx).Gemini())
	referee.Check(t, err)
	for {
		response, err := client.Models.GenerateContent(ctx, "test", history, &genai.GenerateContentConfig{Tools: tools})
		referee.Check(t, err)
		var answers []toolset.GeminiPart
		for _, call := range response.FunctionCalls() {
			args, _ := json.Marshal(call.Args) // they came from JSON
			result, err := set.Call(ctx, call.Name, args)
			answers = append(answers, toolset.GeminiResult(call.ID, call.Name, result, err))
		}
		parts, err := toolset.As[[]*genai.Part](answers)
		referee.Check(t, err)
		if len(parts) == 0 {
			break
		}
		history = append(history, response.Candidates[0].Content, genai.NewContentFromParts(parts, genai.RoleUser))
	}

	e.want(t, "tools", `[{"functionDeclarations":[
		{"name":"repo__read","description":"Reads.","parametersJsonSchema":READ_SCHEMA},
		{"name":"shop__order","parametersJsonSchema":NO_ARGUMENTS}]}]`)
	e.want(t, "contents.2", `{"role":"user","parts":[
		{"functionResponse":{"id":"1","name":"repo__read",
			"response":{"output":"Read a.go\n[Attachment 1: image/png]\n[File repo://a.go]\npackage a"},
			"parts":[{"inlineData":{"mimeType":"image/png","data":"DOT"}}]}},
		{"functionResponse":{"id":"2","name":"shop__order","response":{"error":"Out of stock."}}},
		{"functionResponse":{"id":"3","name":"repo__read","response":{"error":"INVALID"}}}]}`)
}
