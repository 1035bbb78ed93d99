package mcptest_test

import (
	"context"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestTemplateVariableWithAHyphen(t *testing.T) {
	server := new(mcptest.Server)
	arguments := make(chan string, 1)
	server.AddResourceTemplate(runtime.ResourceTemplate{Name: "user", URITemplate: "users://{user-id}"},
		func(_ context.Context, req *mcptest.Request) (*runtime.ResourceResult, error) {
			arguments <- string(req.Arguments)
			return &runtime.ResourceResult{}, nil
		})
	if _, err := server.Connect(t, mcptest.Streamable).ReadResource(t.Context(), "users://a%20b"); err != nil {
		t.Fatal(err)
	}
	if got := <-arguments; got != `{"user-id":"a b"}` {
		t.Errorf("got %s", got)
	}
}
