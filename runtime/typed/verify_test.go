package typed_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/typed"
)

func TestVerify(t *testing.T) {
	tool := func(name, input, output string) runtime.Tool {
		return runtime.Tool{
			Name:         name,
			InputSchema:  json.RawMessage(`{"type":"object",` + input + `}`),
			OutputSchema: json.RawMessage(`{"type":"object","properties":{"n":` + output + `}}`),
		}
	}
	const id = `"properties":{"id":{"type":"string"}}`
	builtFor := []runtime.Tool{
		tool("relaxed", id+`,"required":["id"]`, `{"type":"number"}`),
		tool("stricter", id, `{"type":"integer"}`),
		tool("gone", id, `{}`),
	}
	server := &mcptest.Server{PageSize: 1}
	server.AddTool(tool("new", id, `{}`), nil)
	server.AddTool(tool("relaxed", id, `{"type":"integer"}`), nil)
	server.AddTool(tool("stricter", id+`,"required":["id"]`, `{"type":"number"}`), nil)
	session := server.Connect(t, mcptest.Streamable)

	if err := typed.Verify(t.Context(), session, builtFor[:1]); err != nil {
		t.Errorf("a built client still works with a relaxed tool: %v", err)
	}
	want := []string{
		`tool "stricter": input.id: is now required`,
		`tool "stricter": output.n: type changed from integer to number`,
		`tool "gone": not listed`,
	}
	err := typed.Verify(t.Context(), session, builtFor)
	if drift, ok := errors.AsType[*runtime.DriftError](err); !ok || !slices.Equal(drift.Changes, want) {
		t.Errorf("got %v", err)
	}
	if err := typed.Verify(t.Context(), runtime.Intercept(typed.NewFake()), builtFor); err != nil {
		t.Errorf("a fake cannot drift: %v", err)
	}
	opaque := struct{ runtime.Caller }{session}
	if err := typed.Verify(t.Context(), opaque, builtFor); !errors.Is(err, runtime.ErrCannotList) {
		t.Errorf("a Caller that cannot list: got %v", err)
	}
	lister := struct {
		runtime.Caller
		runtime.ToolLister
	}{opaque, session}
	if _, drifted := errors.AsType[*runtime.DriftError](typed.Verify(t.Context(), lister, builtFor)); !drifted {
		t.Error("a Caller that is no session, but lists, was not checked")
	}
	_ = session.Close()
	if err := typed.Verify(t.Context(), session, builtFor); !errors.Is(err, runtime.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestVerifyToolListedTwice(t *testing.T) {
	tools := []runtime.Tool{
		{Name: "update", InputSchema: json.RawMessage(`{"type":"object","required":["a"]}`)},
		{Name: "update", InputSchema: json.RawMessage(`{"type":"object","required":["b"]}`)},
	}
	server := &mcptest.Server{Intercept: func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
		if req.Method == "tools/list" {
			return map[string]any{"tools": tools}, nil
		}
		return next(ctx, req)
	}}
	session := server.Connect(t, mcptest.Streamable)
	for _, tool := range tools {
		if err := typed.Verify(t.Context(), session, []runtime.Tool{tool}); err != nil {
			t.Errorf("the server has not changed: %v", err)
		}
	}
}
