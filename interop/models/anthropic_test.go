package models

import (
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicmcp "github.com/anthropics/anthropic-sdk-go/v2/mcp"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime/gosdk"
	"github.com/mcpgen/mcpgen/runtime/toolset"
)

func startAnthropic(t *testing.T) (*endpoint, anthropic.Client) {
	calls := eachCall(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`)
	e := startEndpoint(t,
		`{"id":"m1","type":"message","role":"assistant","stop_reason":"tool_use","content":[`+calls+`]}`,
		`{"id":"m2","type":"message","role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":"Done."}]}`)
	return e, anthropic.NewClient(option.WithoutEnvironmentDefaults(),
		option.WithBaseURL(e.URL), option.WithHTTPClient(e.Client()), option.WithAPIKey("test"))
}

const anthropicTools = `[
	{"name":"repo__read","description":"Reads.","input_schema":READ_SCHEMA},
	{"name":"shop__order","input_schema":NO_ARGUMENTS}]`

func TestAnthropic(t *testing.T) {
	ctx, set := t.Context(), startSet(t)
	e, client := startAnthropic(t)
	params := anthropic.MessageNewParams{Model: "test", MaxTokens: 100}
	params.Messages = append(params.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock("Go.")))

	for _, tool := range set.Tools(ctx).Anthropic() {
		params.Tools = append(params.Tools, param.Override[anthropic.ToolUnionParam](tool))
	}
	for {
		message, err := client.Messages.New(ctx, params)
		referee.Check(t, err)
		var answers []anthropic.ContentBlockParamUnion
		for _, block := range message.Content {
			if block.Type == "tool_use" {
				result, err := set.Call(ctx, block.Name, block.Input)
				answer := toolset.AnthropicResult(block.ID, result, err)
				answers = append(answers, param.Override[anthropic.ContentBlockParamUnion](answer))
			}
		}
		if len(answers) == 0 {
			break
		}
		params.Messages = append(params.Messages, message.ToParam(), anthropic.NewUserMessage(answers...))
	}

	e.want(t, "tools", anthropicTools)
	e.want(t, "messages.2", `{"role":"user","content":[
		{"type":"tool_result","tool_use_id":"1","content":[
			{"type":"text","text":"Read a.go"},
			{"type":"image","source":{"type":"base64","media_type":"image/png","data":"DOT"}},
			{"type":"text","text":"[File repo://a.go]\npackage a"}]},
		{"type":"tool_result","tool_use_id":"2","is_error":true,"content":[{"type":"text","text":"Out of stock."}]},
		{"type":"tool_result","tool_use_id":"3","is_error":true,"content":[{"type":"text","text":"INVALID"}]}]}`)
}

func TestAnthropicsToolRunnerCallsTwoServers(t *testing.T) {
	ctx, set := t.Context(), startSet(t)
	e, client := startAnthropic(t)
	clientEnd, serverEnd := mcp.NewInMemoryTransports()
	_, err := gosdk.Server(set).Connect(ctx, serverEnd, nil)
	referee.Check(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, clientEnd, nil)
	referee.Check(t, err)
	defer session.Close()
	params := anthropic.BetaToolRunnerParams{DisableThread: true}
	params.Model, params.MaxTokens = "test", 100
	params.Messages = append(params.Messages, anthropic.NewBetaUserMessage(anthropic.NewBetaTextBlock("Go.")))

	listing, err := session.ListTools(ctx, nil)
	referee.Check(t, err)
	tools, err := anthropicmcp.NewBetaTools(listing.Tools, session)
	referee.Check(t, err)
	final, err := client.Beta.Messages.NewToolRunner(tools, params).RunToCompletion(ctx)
	referee.Check(t, err)

	if final.Content[0].Text != "Done." {
		t.Errorf("got %v", final)
	}
	e.want(t, "tools.#.name", `["repo__read","shop__order"]`)
	e.want(t, "messages.2.content.0.content", `[
		{"type":"text","text":"Read a.go"},
		{"type":"image","source":{"type":"base64","media_type":"image/png","data":"DOT"}},
		{"type":"document","source":{"type":"text","media_type":"text/plain","data":"package a"}}]`)
	e.want(t, "messages.2.content.#(is_error==true)#.content.0.text", `["Error: Out of stock.","Error: INVALID"]`)
}
