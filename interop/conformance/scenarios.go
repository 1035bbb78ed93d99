package main

import (
	"context"
	"errors"
	"iter"

	"github.com/mcpgen/mcpgen/runtime"
)

// script is what the client does in a scenario.
type script struct {
	options []runtime.Option
	use     step
}

type step func(context.Context, *runtime.Session, input) error

var scenarios = map[string]script{
	"initialize":               {use: callTools()},
	"json-schema-ref-no-deref": {use: callTools()},
	"request-metadata":         {use: callTools(), options: everyCapability},
	"sse-retry":                {use: callTools("test_reconnection")},
	"tools_call":               {use: addNumbers},
	"elicitation-sep1034-client-defaults": {
		use:     callTools("test_client_elicitation_defaults"),
		options: []runtime.Option{accept(nil)},
	},
	"sep-2322-client-request-state": {
		use: callTools("test_mrtr_echo_state", "test_mrtr_no_state",
			"test_mrtr_unrelated", "test_mrtr_no_result_type"),
		options: []runtime.Option{accept(map[string]any{"confirmed": true})},
	},
	"http-standard-headers":            {use: useEverything},
	"http-custom-headers":              {use: makeGivenCalls},
	"http-invalid-tool-headers":        {use: callListedTools},
	"json-schema-2020-12-preservation": {use: echoSchema},
}

var everyCapability = []runtime.Option{
	accept(nil),
	runtime.WithRoots(runtime.Root{URI: "file:///project"}),
	runtime.WithSampling(func(context.Context, *runtime.SamplingRequest) (*runtime.SamplingResult, error) {
		return nil, errors.New("this client has no model")
	}),
}

func accept(content map[string]any) runtime.Option {
	return runtime.WithElicitation(func(context.Context, *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
		return &runtime.ElicitResult{Action: runtime.ElicitAccept, Content: content}, nil
	})
}

// each lists items, and uses every one.
func each[T any](items iter.Seq2[T, error], use func(T) (any, error)) error {
	for item, err := range items {
		if err == nil {
			_, err = use(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// callTools lists the tools, and calls those named with no arguments.
func callTools(names ...string) step {
	return func(ctx context.Context, s *runtime.Session, _ input) error {
		err := each(s.Tools(ctx), func(runtime.Tool) (any, error) { return nil, nil })
		for _, name := range names {
			if err == nil {
				_, err = s.CallTool(ctx, name, nil)
			}
		}
		return err
	}
}

func addNumbers(ctx context.Context, s *runtime.Session, _ input) error {
	_, err := s.CallTool(ctx, "add_numbers", map[string]int{"a": 2, "b": 3})
	return err
}

func callListedTools(ctx context.Context, s *runtime.Session, _ input) error {
	return each(s.Tools(ctx), func(t runtime.Tool) (any, error) {
		return s.CallTool(ctx, t.Name, map[string]string{"region": "us-west1"})
	})
}

func useEverything(ctx context.Context, s *runtime.Session, given input) error {
	return errors.Join(
		callListedTools(ctx, s, given),
		each(s.Resources(ctx), func(r runtime.Resource) (any, error) { return s.ReadResource(ctx, r.URI) }),
		each(s.Prompts(ctx), func(p runtime.Prompt) (any, error) { return s.GetPrompt(ctx, p.Name, nil) }),
	)
}

func makeGivenCalls(ctx context.Context, s *runtime.Session, given input) error {
	for _, call := range given.ToolCalls {
		if _, err := s.CallTool(ctx, call.Name, call.Arguments); err != nil {
			return err
		}
	}
	return nil
}

func echoSchema(ctx context.Context, s *runtime.Session, _ input) error {
	tool, err := s.Tool(ctx, "json_schema_2020_12_tool")
	if err == nil {
		_, err = s.CallTool(ctx, "json_schema_echo", map[string]any{"schema": tool.InputSchema})
	}
	return err
}
