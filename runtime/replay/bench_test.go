package replay_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/replay"
)

// pages answers each call at once, with some 10 KB of JSON as text.
type pages struct{ runtime.Caller }

var page = "[" + strings.Repeat(`{"id":1,"title":"The gate squeaks","url":"https://tracker.example/issues/1"},`, 130) + "{}]"

func (pages) CallTool(context.Context, string, any, ...runtime.CallOption) (*runtime.ToolResult, error) {
	return runtime.TextResult(page), nil
}

// BenchmarkTest times a whole test: opening the recording, the calls, and saving it.
func BenchmarkTest(b *testing.B) {
	connect := func(context.Context) (runtime.Caller, error) { return pages{}, nil }
	for _, calls := range []int{100, 1000} {
		path := filepath.Join(b.TempDir(), "pages.json")
		for _, mode := range []string{"record", "replay"} {
			b.Run(fmt.Sprint(mode, "/", calls), func(b *testing.B) {
				b.Setenv(replay.RecordVariable, fmt.Sprint(mode == "record"))
				for b.Loop() {
					user := &trial{TB: b}
					caller := replay.Open(user, path, connect)
					for i := range calls {
						if _, err := caller.CallTool(b.Context(), "list", map[string]any{"page": i}); err != nil {
							b.Fatal(err)
						}
					}
					for _, cleanup := range user.cleanups {
						cleanup()
					}
				}
			})
		}
	}
}
