package runtime_test

import (
	"context"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime"
)

func ExampleWithObserver() {
	watch := runtime.WithObserver(runtime.Observer{
		Request: func(ctx context.Context, req *runtime.ObservedRequest) (context.Context, func(runtime.Outcome)) {
			req.SetMeta("example.com/tenant", "north")
			return ctx, func(outcome runtime.Outcome) { fmt.Println(req.Method, "failed:", outcome.Err != nil) }
		},
	})
	session, _, stop := exampleSession(watch)
	defer stop()
	_, _ = session.CallTool(context.Background(), "stock", map[string]string{"item": "unicorns"})
	// Output:
	// server/discover failed: false
	// tools/list failed: false
	// tools/call failed: true
}
