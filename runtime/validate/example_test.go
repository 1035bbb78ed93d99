package validate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

func ExampleInterceptor() {
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{
		Name:        "search",
		InputSchema: json.RawMessage(`{"type":"object","properties":{"limit":{"maximum":50}},"required":["query"]}`),
	}, nil)
	if err := server.Listen("127.0.0.1:0"); err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	ctx, transport := context.Background(), server.Transport(mcptest.Streamable)

	session, err := runtime.Connect(ctx, transport, runtime.WithInterceptor(validate.Interceptor()))
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	_, err = session.CallTool(ctx, "search", map[string]any{"limit": 500})
	fmt.Println(err)
	// Output:
	// invalid arguments for tool "search": /limit: got 500, want 50 (maximum); /query: is missing (required)
}
