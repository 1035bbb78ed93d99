package mcptest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// In a test, [mcptest.Server.Connect] does the listening, connecting and closing.
func Example() {
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: "greet"}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		return runtime.TextResult("Hello, " + req.Arg("name")), nil
	})
	if err := server.Listen("127.0.0.1:0"); err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	ctx := context.Background()
	for _, kind := range mcptest.Kinds() {
		session, err := runtime.Connect(ctx, server.Transport(kind))
		if err != nil {
			log.Fatal(err)
		}
		res, err := session.CallTool(ctx, "greet", map[string]any{"name": kind})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(res.Text())
		session.Close()
	}
	// Output:
	// Hello, stdio
	// Hello, websocket
	// Hello, sse
	// Hello, streamable
	// Hello, streamable-json
}

// The same handler serves both eras, although only one has requests from the server.
func ExampleRequest_Elicit() {
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: "reserve"}, func(ctx context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		var form struct{ Days int }
		action, err := req.Elicit(ctx, "How long?", `{"type":"object","properties":{"days":{"type":"integer"}}}`, &form)
		return runtime.TextResult(fmt.Sprintf("%s, %d days", action, form.Days)), err
	})
	if err := server.Listen("127.0.0.1:0"); err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	ctx := context.Background()
	user := runtime.WithElicitation(func(context.Context, *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
		return &runtime.ElicitResult{Action: runtime.ElicitAccept, Content: map[string]any{"days": 3}}, nil
	})
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		session, err := runtime.Connect(ctx, server.Transport(mcptest.Streamable), user, runtime.WithProtocolVersion(version))
		if err != nil {
			log.Fatal(err)
		}
		res, err := session.CallTool(ctx, "reserve", nil)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(version, res.Text())
		session.Close()
	}
	// Output:
	// 2025-11-25 accept, 3 days
	// 2026-07-28 accept, 3 days
}
