package models

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/gosdk"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/toolset"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

const readSchema = `{"type":"object","properties":{"path":{"type":"string"}},"required":["path"],"additionalProperties":false}`

var dot = func() []byte {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 1, 1))) // a buffer takes any write
	return data.Bytes()
}()

// startSet connects to two servers: "repo" is built on the official SDK, and "shop" is over HTTP.
func startSet(t *testing.T) *toolset.Set {
	repo := mcp.NewServer(&mcp.Implementation{Name: "repo"}, nil)
	repo.AddTool(&mcp.Tool{Name: "read", Description: "Reads.", InputSchema: json.RawMessage(readSchema)},
		func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{
				&mcp.TextContent{Text: "Read " + gjson.GetBytes(req.Params.Arguments, "path").Str},
				&mcp.ImageContent{Data: dot, MIMEType: "image/png"},
				&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "repo://a.go", Text: "package a"}},
			}}, nil
		})
	shop := &mcptest.Server{}
	shop.AddTool(runtime.Tool{Name: "order"}, func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
		return runtime.ErrorResult("Out of stock."), nil
	})
	servers := toolset.Servers{"repo": gosdk.Transport(repo), "shop": shop.Start(t).Transport(mcptest.Streamable)}
	set := toolset.Start(t.Context(), servers, runtime.WithInterceptor(validate.Interceptor()))
	t.Cleanup(func() { _ = set.Close() })
	referee.Check(t, set.Wait(t.Context()))
	return set
}

// eachCall writes the model's three calls in a provider's form, which takes an id, a name and arguments.
// The first succeeds, the second fails in the tool, and the third fails validation.
func eachCall(form string) string {
	return strings.Join([]string{
		fmt.Sprintf(form, "1", "repo__read", `{"path":"a.go"}`),
		fmt.Sprintf(form, "2", "shop__order", `{}`),
		fmt.Sprintf(form, "3", "repo__read", `{}`),
	}, ",")
}

// An endpoint stands in for a provider. It gives its replies in turn, and keeps the last request.
type endpoint struct {
	*httptest.Server
	mu   sync.Mutex
	last []byte
}

func startEndpoint(t *testing.T, replies ...string) *endpoint {
	e := &endpoint{}
	e.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.mu.Lock()
		defer e.mu.Unlock()
		if len(replies) == 0 {
			http.Error(w, "the script has ended", http.StatusBadRequest)
			return
		}
		e.last, _ = io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, replies[0])
		replies = replies[1:]
	}))
	t.Cleanup(e.Close)
	return e
}

var expand = strings.NewReplacer(
	"DOT_SIZE", fmt.Sprint(len(dot)),
	"DOT", base64.StdEncoding.EncodeToString(dot),
	"READ_SCHEMA", readSchema,
	"NO_ARGUMENTS", `{"type":"object","properties":{}}`,
	"INVALID", `invalid arguments for tool \"read\": /path: is missing (required)`,
)

// want checks the JSON at a path of the last request.
func (e *endpoint) want(t *testing.T, path, want string) {
	t.Helper()
	e.mu.Lock()
	defer e.mu.Unlock()
	want = expand.Replace(want)
	if !gjson.Valid(want) {
		t.Fatalf("the test's own JSON is invalid: %s", want)
	}
	if diff := cmp.Diff(gjson.Parse(want).Value(), gjson.GetBytes(e.last, path).Value()); diff != "" {
		t.Errorf("%s (-want +got):\n%s\nin %s", path, diff, e.last)
	}
}
