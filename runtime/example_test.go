package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// exampleServer starts the server that the examples talk to.
func exampleServer() (server *mcptest.Server, url string) {
	server = &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: "stock"}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		if req.Arg("item") != "nails" {
			return runtime.ErrorResult("no such item"), nil
		}
		return runtime.JSONResult(map[string]int{"count": 40})
	})
	server.AddTool(runtime.Tool{Name: "audit", Execution: &runtime.ToolExecution{TaskSupport: "required"}},
		func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
			return runtime.TextResult("all counted"), nil
		})
	server.AddTool(runtime.Tool{Name: "order"}, func(ctx context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		req.Progress(1, 2, "checking stock")
		var form struct{ Boxes int }
		_, err := req.Elicit(ctx, "How many boxes?", `{"type":"object","properties":{"boxes":{"type":"integer","default":3}}}`, &form)
		return runtime.TextResult(fmt.Sprint("ordered ", form.Boxes)), err
	})
	server.AddResource(runtime.Resource{URI: "depot://notice", Name: "notice"}, func(context.Context, *mcptest.Request) (*runtime.ResourceResult, error) {
		return &runtime.ResourceResult{Contents: []runtime.ResourceContents{{Text: "open"}}}, nil
	})
	if err := server.Listen("127.0.0.1:0"); err != nil {
		log.Fatal(err)
	}
	return server, server.URL(mcptest.Streamable)
}

func exampleSession(opts ...runtime.Option) (session *runtime.Session, server *mcptest.Server, stop func()) {
	server, url := exampleServer()
	session, err := runtime.Connect(context.Background(), runtime.URL(url), opts...)
	if err != nil {
		log.Fatal(err)
	}
	return session, server, func() {
		session.Close()
		server.Close()
	}
}

func ExampleConnect() {
	server, url := exampleServer()
	defer server.Close()
	ctx, token := context.Background(), "example-token"

	session, err := runtime.Connect(ctx, runtime.URL(url, runtime.WithBearerToken(token)))
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	for tool, err := range session.Tools(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(tool.Name)
	}

	res, err := session.CallTool(ctx, "stock", map[string]any{"item": "nails"})
	if err != nil {
		log.Fatal(err)
	}
	var stock struct{ Count int }
	err = res.Decode(&stock)
	fmt.Println(stock.Count, err, session.ProtocolVersion())
	// Unordered output:
	// audit
	// order
	// stock
	// 40 <nil> 2026-07-28
}

func ExampleToolError() {
	session, _, stop := exampleSession()
	defer stop()
	ctx := context.Background()

	_, err := session.CallTool(ctx, "stock", json.RawMessage(`{"item":"unicorns"}`))
	if failure, ok := errors.AsType[*runtime.ToolError](err); ok {
		fmt.Println("the tool said:", failure.Result.Text())
	} else if errors.Is(err, runtime.ErrOutcomeUnknown) {
		fmt.Println("find out whether it ran before calling again")
	}
	// Output: the tool said: no such item
}

func ExampleWithElicitation() {
	ask := runtime.WithElicitation(func(_ context.Context, req *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
		if req.Mode != runtime.ElicitForm {
			return &runtime.ElicitResult{Action: runtime.ElicitDecline}, nil
		}
		return &runtime.ElicitResult{Action: runtime.ElicitAccept}, nil // with the form's defaults
	})
	session, _, stop := exampleSession(ask)
	defer stop()

	res, err := session.CallTool(context.Background(), "order", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Text())
	// Output: ordered 3
}

func ExampleInterceptTools() {
	audit := runtime.WithInterceptor(runtime.InterceptTools(
		func(ctx context.Context, call runtime.ToolCall) (*runtime.ToolResult, error) {
			call.Options = append(call.Options, runtime.WithMeta("example.com/tenant", "north"))
			res, err := call.Proceed(ctx)
			fmt.Println(call.Name, "failed:", err != nil)
			return res, err
		}))
	session, _, stop := exampleSession(audit)
	defer stop()

	_, _ = session.CallTool(context.Background(), "stock", map[string]any{"item": "nails"})
	// Output: stock failed: false
}

func ExampleSession_StartTask() {
	session, _, stop := exampleSession()
	defer stop()
	ctx := context.Background()

	task, err := session.StartTask(ctx, "audit", nil)
	if err != nil {
		log.Fatal(err)
	}
	res := task.Result // set if the server chose to answer at once
	if res == nil {
		res, err = session.WaitTask(ctx, task.ID)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Text())
	// Output: all counted
}

func ExampleSession_Subscribe() {
	session, server, stop := exampleSession()
	defer stop()
	ctx := context.Background()

	changed := make(chan string, 1)
	unsubscribe, err := session.Subscribe(ctx, "depot://notice", func(uri string) { changed <- uri })
	if err != nil {
		log.Fatal(err)
	}
	defer unsubscribe()

	server.ResourceUpdated("depot://notice")
	fmt.Println(<-changed)
	// Output: depot://notice
}

func ExampleStdio() {
	server, _ := exampleServer()
	defer server.Close()
	command := server.Command() // such as []string{"npx", "-y", "some-server"}
	ctx := context.Background()

	session, err := runtime.Connect(ctx, runtime.Stdio(command, runtime.WithEnv("DEPOT_SITE", "north")))
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close() // ends the child, and whatever it has started

	res, err := session.CallTool(ctx, "stock", map[string]any{"item": "nails"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Text())
	// Output: {"count":40}
}
