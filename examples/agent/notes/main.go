// Notes is the agent example's second server: a list of notes in memory, on its standard streams.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"sync"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func main() {
	var mu sync.Mutex
	notes := []string{"Water the plants"}
	server := &mcptest.Server{Info: runtime.Implementation{Name: "notes", Version: "1.0.0"}}

	server.AddTool(runtime.Tool{
		Name:        "add",
		Description: "Adds a note, and returns them all.",
		Annotations: &runtime.ToolAnnotations{DestructiveHint: new(false)},
		InputSchema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`),
	}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		mu.Lock()
		defer mu.Unlock()
		notes = append(notes, req.Arg("text"))
		return runtime.TextResult(strings.Join(notes, "; ")), nil
	})

	server.AddTool(runtime.Tool{
		Name:        "clear",
		Description: "Deletes every note.",
		Annotations: &runtime.ToolAnnotations{DestructiveHint: new(true)},
	}, func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
		mu.Lock()
		defer mu.Unlock()
		deleted := len(notes)
		notes = nil
		return runtime.TextResult(fmt.Sprintf("Deleted %d.", deleted)), nil
	})

	if err := server.ServeStdio(); err != nil {
		log.Fatal(err)
	}
}
