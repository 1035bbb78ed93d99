// Agent runs a tool-calling loop over two servers, with a scripted model in place of a real one.
// It validates each call, and asks before a destructive tool. From the repository's root:
//
//	go run ./examples/agent
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/config"
	"github.com/mcpgen/mcpgen/runtime/toolset"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

func main() {
	path := flag.String("config", "examples/agent/mcp.json", "the `file` that lists the servers")
	flag.Parse()
	if err := run(context.Background(), *path, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string, in io.Reader, out io.Writer) error {
	servers, err := config.Load(path)
	if err != nil {
		return err
	}
	set := toolset.Start(ctx, servers,
		runtime.WithConnectTimeout(2*time.Minute), // a first start may build or download
		runtime.WithInterceptor(validate.Interceptor()),
		runtime.WithInterceptor(askFirst(bufio.NewReader(in), out)),
	)
	defer set.Close()
	if err := set.Wait(ctx); err != nil {
		fmt.Fprintln(out, "Going on without:", err)
	}
	return loop(ctx, set, scriptedModel, out)
}

// loop lets the model call tools until it has an answer.
func loop(ctx context.Context, set *toolset.Set, model model, out io.Writer) error {
	const maxTurns = 20
	var answers []toolset.OpenAIToolMessage
	for range maxTurns {
		reply := model(set.Tools(ctx).OpenAI(), answers)
		if reply.Tool == "" {
			fmt.Fprintln(out, reply.Text)
			return nil
		}
		fmt.Fprintf(out, "-> %s %s\n", reply.Tool, reply.Args)

		result, err := set.Call(ctx, reply.Tool, reply.Args)
		answer := toolset.OpenAIResult(reply.ID, result, err) // an error too: the model may do better next time
		answers = append(answers, answer)
		fmt.Fprintf(out, "<- %q\n", answer.Content)
	}
	return errors.New("the model did not finish")
}

// askFirst lets a tool that may destroy data run only if the user agrees.
func askFirst(in *bufio.Reader, out io.Writer) runtime.Interceptor {
	var oneAtATime sync.Mutex
	return runtime.InterceptTools(func(ctx context.Context, call runtime.ToolCall) (*runtime.ToolResult, error) {
		tool, err := call.Definition(ctx)
		if err != nil {
			return nil, err
		}
		if tool.Destructive() {
			oneAtATime.Lock()
			fmt.Fprintf(out, "Allow %q on %q? [y/N]\n", call.Name, call.Server)
			answer, _ := in.ReadString('\n')
			oneAtATime.Unlock()
			if !strings.EqualFold(strings.TrimSpace(answer), "y") {
				return nil, errors.New("the user declined")
			}
		}
		return call.Proceed(ctx)
	})
}
