package gosdk_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/gosdk"
)

func TestTransportCarriesEveryRevision(t *testing.T) {
	started, stopped := make(chan struct{}), make(chan struct{})
	server := serving(map[string]mcp.ToolHandler{
		"echo": echo,
		"hang": func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			started <- struct{}{}
			<-ctx.Done()
			stopped <- struct{}{}
			return nil, ctx.Err()
		},
	})
	for _, version := range runtime.ProtocolVersions() {
		dialling, cancel := context.WithCancel(t.Context())
		session, err := runtime.Connect(dialling, gosdk.Transport(server), runtime.WithProtocolVersion(version))
		cancel()
		if err != nil {
			t.Fatal(err)
		}
		args := `{"id":` + bigID + `,"text":"` + strings.Repeat("x", 100_000) + `"}`
		if result, err := session.CallTool(t.Context(), "echo", json.RawMessage(args)); err != nil || string(result.Structured) != args {
			t.Errorf("%s: %v", version, err)
		}

		go func() {
			<-started
			_ = session.Close()
		}()
		if _, err := session.CallTool(t.Context(), "hang", nil); !errors.Is(err, runtime.ErrClosed) {
			t.Errorf("%s: got %v", version, err)
		}
		<-stopped // closing the session ends the server's work
	}
}
