package gosdk_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"

	"scratch/live"
	"scratch/stdio/gosdk"
)

var (
	stateless = []string{"stdio", "HTTP"}
	sessions  = []string{"sessions"}
	form      = live.Form(map[string]any{"name": "tester", "username": "tester", "color": "teal", "ok": true, "context": "a shop"})
)

func TestCalls(t *testing.T) {
	live.Each(t, nil, func(t *testing.T, s live.Server) {
		ctx, c := t.Context(), live.Connect(t, s, gosdk.Connect)
		wantVersion := "2026-07-28"
		if s.Name == "sessions" {
			wantVersion = "2025-11-25"
		}
		live.Equal(t, c.Session().ProtocolVersion(), wantVersion)
		live.Check(t, c.Session().Ping(ctx))

		mixed := live.Must(c.TestMultipleContentTypes(ctx, gosdk.TestMultipleContentTypesParams{}))(t)
		live.Equal(t, mixed.Text(), "This is text content")
		live.Contains(t, string(live.Must(mixed.Content[1].Data())(t)), "\x89PNG")
		live.Equal(t, live.Must(mixed.Content[2].Resource())(t).Text, "This is an embedded resource")

		echo := live.Must(c.JSONSchema2020_12Tool(ctx, gosdk.JSONSchema2020_12ToolParams{
			Address: &gosdk.Address{City: new("Oslo")}, Email: new("desk@shop.example"),
		}))(t)
		live.Contains(t, echo.Text(), `"address":{"city":"Oslo"}`, `"email":"desk@shop.example"`)

		_, err := c.TestErrorHandling(ctx, gosdk.TestErrorHandlingParams{})
		if _, ok := errors.AsType[*runtime.ToolError](err); !ok {
			t.Errorf("got %v, want a ToolError", err)
		}

		var data struct{ ID string }
		live.Check(t, live.Must(c.Resources.Template(ctx, gosdk.TemplateResourceParams{ID: "a b/c"}))(t).Decode(&data))
		live.Equal(t, data.ID, "a%20b%2Fc") // The server quotes its URI without decoding it.
		live.Contains(t, string(live.Must(c.Resources.StaticBinary(ctx))(t).Contents[0].Blob), "\x89PNG")

		prompt := live.Must(c.Prompts.TestPromptWithArguments(ctx, gosdk.TestPromptWithArgumentsPromptParams{Arg1: "salt", Arg2: "pepper"}))(t)
		live.Contains(t, prompt.Text(), "salt", "pepper")
	})
}

func TestProgressAndLogs(t *testing.T) {
	live.Each(t, nil, func(t *testing.T, s live.Server) {
		logs, reports := live.NewInbox[runtime.LogMessage](), live.NewInbox[runtime.Progress]()
		c := live.Connect(t, s, gosdk.Connect, runtime.WithLogHandler(logs.Put))
		live.Must(c.TestToolWithProgress(t.Context(), gosdk.TestToolWithProgressParams{}, runtime.WithProgress(reports.Put)))(t)
		live.Must(c.TestToolWithLogging(t.Context(), gosdk.TestToolWithLoggingParams{}))(t)
		for i, stage := range []string{"execution started", "processing data", "execution completed"} {
			live.Equal(t, reports.Next(t).Progress, float64(50*i))
			live.Equal(t, logs.Next(t).Text(), "Tool "+stage)
		}
	})
}

// The server refuses a call whose Mcp-Param-Region header is missing or differs from the argument.
func TestHeaderParameters(t *testing.T) {
	live.Each(t, stateless, func(t *testing.T, s live.Server) {
		c := live.Connect(t, s, gosdk.Connect)
		for _, region := range []string{"eu-north", "Zürich", " padded ", "=?base64?AA==?=", "two\nlines"} {
			res := live.Must(c.TestXMCPHeader(t.Context(), gosdk.TestXMCPHeaderParams{Region: &region}))(t)
			live.Equal(t, res.Text(), "region="+region)
		}
		untyped := live.Must(c.Session().CallTool(t.Context(), "test_x_mcp_header", map[string]any{"region": "us-west"}))(t)
		live.Equal(t, untyped.Text(), "region=us-west")
	})
}

func TestMultiRoundTrips(t *testing.T) {
	live.Each(t, stateless, func(t *testing.T, s live.Server) {
		ctx, c := t.Context(), live.Connect(t, s, gosdk.Connect, form, live.Model, runtime.WithRoots(runtime.Root{URI: "/srv/shop"}))

		several := live.Must(c.TestInputRequiredResultMultipleInputs(ctx, gosdk.TestInputRequiredResultMultipleInputsParams{}))(t)
		live.Equal(t, several.Text(), "you said: Generate a greeting tester — 1 root(s) visible")

		rounds := live.Must(c.TestInputRequiredResultMultiRound(ctx, gosdk.TestInputRequiredResultMultiRoundParams{}))(t)
		live.Equal(t, rounds.Text(), "Multi-round complete: tester likes teal")

		state := live.Must(c.TestInputRequiredResultRequestState(ctx, gosdk.TestInputRequiredResultRequestStateParams{}))(t)
		live.Contains(t, state.Text(), "state-ok")

		prompt := live.Must(c.Prompts.TestInputRequiredResultPrompt(ctx, gosdk.TestInputRequiredResultPromptParams{}))(t)
		live.Equal(t, prompt.Text(), "Context: a shop")
	})
}

func TestMissingHandlerNamesItsOption(t *testing.T) {
	live.Each(t, stateless, func(t *testing.T, s live.Server) {
		c := live.Connect(t, s, gosdk.Connect)
		_, err := c.TestMissingCapability(t.Context(), gosdk.TestMissingCapabilityParams{})
		live.Contains(t, fmt.Sprint(err), "WithSampling")
		_, err = c.TestInputRequiredResultElicitation(t.Context(), gosdk.TestInputRequiredResultElicitationParams{})
		live.Contains(t, fmt.Sprint(err), "WithElicitation")
	})
}

func TestListening(t *testing.T) {
	live.Each(t, nil, func(t *testing.T, s live.Server) {
		const uri = "test://watched-resource"
		changes, updates := live.NewInbox[runtime.List](), live.NewInbox[string]()
		c := live.Connect(t, s, gosdk.Connect, runtime.WithListChanged(changes.Put))
		defer live.Must(c.Session().Subscribe(t.Context(), uri, updates.Put))(t)()
		live.Equal(t, updates.Next(t), uri)

		live.Must(c.TestTriggerToolChange(t.Context(), gosdk.TestTriggerToolChangeParams{}))(t)
		live.Equal(t, changes.Next(t), runtime.ListTools)
		live.Must(c.TestTriggerPromptChange(t.Context(), gosdk.TestTriggerPromptChangeParams{}))(t)
		live.Equal(t, changes.Next(t), runtime.ListPrompts)
	})
}

func TestServerRequests(t *testing.T) {
	live.Each(t, sessions, func(t *testing.T, s live.Server) {
		ctx, c := t.Context(), live.Connect(t, s, gosdk.Connect, form, live.Model)
		live.Equal(t, live.Must(c.TestSampling(ctx, gosdk.TestSamplingParams{Prompt: "hi"}))(t).Text(), "LLM response: you said: hi")
		live.Contains(t, live.Must(c.TestElicitation(ctx, gosdk.TestElicitationParams{Message: "Who?"}))(t).Text(), "username:tester")
		defaults := live.Must(c.TestElicitationSep1034Defaults(ctx, gosdk.TestElicitationSep1034DefaultsParams{}))(t)
		live.Contains(t, defaults.Text(), "name:tester", "age:30", "score:95.5", "verified:true")
	})
}
