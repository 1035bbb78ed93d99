package models

import (
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/gosdk"
	"github.com/mcpgen/mcpgen/runtime/toolset"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

// The protocol's reference server, in TypeScript, reached through a session and through the official Go SDK.
func TestTheReferenceServersResultsReachAModel(t *testing.T) {
	ctx, address := t.Context(), referee.EverythingHTTP(t)
	own, err := runtime.Connect(ctx, runtime.URL(address))
	referee.Check(t, err)
	defer own.Close()
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	sdk, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: address}, nil)
	referee.Check(t, err)
	defer sdk.Close()
	callers := toolset.Callers{"own": own, "sdk": gosdk.Caller(sdk)}
	set := toolset.New(ctx, callers, validate.Interceptor())
	defer set.Close()

	for _, c := range []struct{ tool, args, blocks, holds string }{
		{"get-tiny-image", `{}`, "text image text", "image"},
		{"get-resource-reference", `{"resourceType":"Blob"}`, "text text text", "]\nResource 1"},
		{"get-resource-links", `{"count":1}`, "text text", "[Link to demo://"},
		{"get-structured-content", `{"location":"Chicago"}`, "text", "temperature"},
		{"get-sum", `{"a":1}`, "text", "/b: is missing"},
	} {
		for server := range callers {
			result, err := set.Call(ctx, server+"__"+c.tool, []byte(c.args))
			var blocks []string
			var text string
			for _, block := range toolset.AnthropicResult("1", result, err).Content {
				blocks = append(blocks, block.Type)
				text += block.Text
			}
			if strings.Join(blocks, " ") != c.blocks || !strings.Contains(text, c.holds) {
				t.Errorf("%s %s: got %v: %s", server, c.tool, blocks, text)
			}
		}
	}

	var reports string
	note := runtime.WithProgress(func(p runtime.Progress) { reports += fmt.Sprint(p.Progress) })
	_, err = set.Call(ctx, "sdk__trigger-long-running-operation", []byte(`{"duration":0.1,"steps":3}`), note)
	if err != nil || !strings.HasPrefix(reports, "12") { // the last report races with the reply
		t.Errorf("got %q, %v", reports, err)
	}
}
