package toolset_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/toolset"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

func Example() {
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: "greet"}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		return runtime.TextResult("Hello, " + req.Arg("name")), nil
	})
	if err := server.Listen("127.0.0.1:0"); err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	ctx, url := context.Background(), server.URL(mcptest.Streamable)

	set := toolset.Start(ctx, toolset.Servers{"demo": runtime.URL(url)})
	defer set.Close()
	if err := set.Wait(ctx); err != nil {
		log.Print(err) // the other servers are usable
	}

	tools, _ := json.Marshal(set.Tools(ctx).Anthropic())
	fmt.Println(string(tools))

	res, err := set.Call(ctx, "demo__greet", json.RawMessage(`{"name": "world"}`))
	answer, _ := json.Marshal(toolset.AnthropicResult("toolu_1", res, err)) // an error goes to the model too
	fmt.Println(string(answer))
	// Output:
	// [{"name":"demo__greet","input_schema":{"type":"object","properties":{}}}]
	// {"type":"tool_result","tool_use_id":"toolu_1","content":[{"type":"text","text":"Hello, world"}]}
}

func ExampleOpenAIResult() {
	result := runtime.TextResult("A long list of books")
	fmt.Println(toolset.OpenAIResult("call_1", result, nil, toolset.WithMaxText(11)).Content)
	// Output:
	// A long list
	// [Cut here: 9 more bytes of text pass the limit of 11. Ask for less at a time.]
}

func ExampleSet_Wait() {
	ctx := context.Background()
	servers := toolset.Servers{
		"shop":  runtime.URL("https://host/mcp"),
		"notes": runtime.Stdio([]string{"./notes-server"}),
	}
	set := toolset.Start(ctx, servers, runtime.WithInterceptor(validate.Interceptor()))
	defer set.Close()
	if err := set.Wait(ctx); err != nil {
		log.Println("Going on without:", err)
	}
}
