package runtime_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func ExampleSession_Request() {
	server := &mcptest.Server{Intercept: func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
		if req.Method == "bays/count" {
			return map[string]int{"free": 7}, nil
		}
		return next(ctx, req)
	}}
	defer server.Close()
	ctx, transport := context.Background(), runtime.Handler(server)

	session, err := runtime.Connect(ctx, transport, runtime.WithExtension("com.example/bays", nil))
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	result, err := session.Request(ctx, "bays/count", map[string]int{"floor": 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(result))
	// Output: {"free":7,"resultType":"complete"}
}
