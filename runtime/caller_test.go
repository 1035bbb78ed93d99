package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/runtime"
)

// A kiosk is a Caller of the user's own, with one tool.
type kiosk struct{ runtime.Caller }

func (k kiosk) CallTool(_ context.Context, name string, _ any, opts ...runtime.CallOption) (*runtime.ToolResult, error) {
	settings, err := runtime.ReadCallOptions(opts...)
	if err != nil {
		return nil, err
	}
	if settings.Header != nil {
		return nil, errors.New("a kiosk cannot send headers")
	}
	return runtime.TextResult(name + ": done"), nil
}

func (kiosk) Tools(context.Context) iter.Seq2[runtime.Tool, error] {
	return func(yield func(runtime.Tool, error) bool) { yield(runtime.Tool{Name: "sell", Title: "Sell"}, nil) }
}

func ExampleIntercept() {
	var session runtime.Caller = kiosk{}
	audit := runtime.InterceptTools(func(ctx context.Context, call runtime.ToolCall) (*runtime.ToolResult, error) {
		call.Options = append(call.Options, runtime.WithMeta("example.com/tenant", "north"))
		res, err := call.Proceed(ctx)
		fmt.Println(call.Name, "failed:", err != nil)
		return res, err
	})
	caller := runtime.Intercept(session, audit)

	_, _ = caller.CallTool(context.Background(), "sell", nil)
	_, _ = caller.CallTool(context.Background(), "sell", nil, runtime.WithHeader("X-Till", "2"))
	// Output:
	// sell failed: false
	// sell failed: true
}

func TestInterceptorsWrapAnyCaller(t *testing.T) {
	withoutUnwrap := func(next runtime.Caller) runtime.Caller { return struct{ runtime.Caller }{next} }
	titled := runtime.InterceptTools(func(ctx context.Context, call runtime.ToolCall) (*runtime.ToolResult, error) {
		tool, err := call.Definition(ctx)
		if err != nil {
			return nil, err
		}
		res, err := call.Proceed(ctx)
		return runtime.TextResult(tool.Title + ": " + res.Text()), err
	})
	caller := runtime.Intercept(kiosk{}, withoutUnwrap, titled, withoutUnwrap)
	if res, err := caller.CallTool(t.Context(), "sell", nil); err != nil || res.Text() != "Sell: sell: done" {
		t.Errorf("got %v, %v", res, err)
	}
	if _, err := caller.CallTool(t.Context(), "buy", nil); !errors.Is(err, runtime.ErrUnknownTool) {
		t.Errorf("got %v", err)
	}
	if runtime.SessionOf(caller) != nil || runtime.ListerOf(caller) != (kiosk{}) {
		t.Errorf("found the session %v and the lister %v", runtime.SessionOf(caller), runtime.ListerOf(caller))
	}
	mute := runtime.Intercept(withoutUnwrap(kiosk{}), titled)
	if _, err := mute.CallTool(t.Context(), "sell", nil); !errors.Is(err, runtime.ErrCannotList) {
		t.Errorf("got %v", err)
	}
}

func TestReadCallOptions(t *testing.T) {
	var steps []float64
	step := runtime.WithProgress(func(p runtime.Progress) { steps = append(steps, p.Progress) })
	got, err := runtime.ReadCallOptions(step, step,
		runtime.WithTimeout(time.Second), runtime.WithHeader("x-tenant", "a"), runtime.WithMeta("id", int64(1<<53+1)))
	if err != nil {
		t.Fatal(err)
	}
	got.Progress(runtime.Progress{Progress: 1})
	got.Progress = nil
	want := runtime.CallSettings{
		Timeout: new(time.Second),
		Header:  http.Header{"X-Tenant": {"a"}},
		Meta:    map[string]json.RawMessage{"id": json.RawMessage("9007199254740993")},
	}
	if diff := cmp.Diff(want, got); diff != "" || len(steps) != 2 {
		t.Errorf("%d handlers ran\n%s", len(steps), diff)
	}
	if _, err := runtime.ReadCallOptions(runtime.WithMeta("progressToken", 1)); err == nil {
		t.Error("an invalid option gave no error")
	}
}
