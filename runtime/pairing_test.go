package runtime_test

import (
	"bytes"
	"context"
	"io"
	"log"
	"log/slog"
	"slices"
	"sync"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// A pairing is a well-behaved server that speaks one revision, and one way to reach it.
type pairing struct {
	t       *testing.T
	kind    mcptest.Kind
	version string
	server  *mcptest.Server

	mu       sync.Mutex
	messages []mcptest.Message
}

// newPairing returns a pairing whose server has one tool, "hello".
func newPairing(t *testing.T, kind mcptest.Kind, version string) *pairing {
	p := &pairing{t: t, kind: kind, version: version}
	p.server = &mcptest.Server{Versions: []string{version}, Observe: func(m mcptest.Message) {
		record(t, m.Version, m.JSON)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.messages = append(p.messages, m)
	}}
	p.tool("hello", func(context.Context, *mcptest.Request) (string, error) { return "hello", nil })
	return p
}

// overPairings runs a test in parallel on every transport, in every revision.
func overPairings(t *testing.T, test func(*testing.T, *pairing)) {
	overVersions(t, mcptest.Versions(), test)
}

// overEras is overPairings for the newest revision of each era.
func overEras(t *testing.T, test func(*testing.T, *pairing)) {
	overVersions(t, []string{handshake, stateless}, test)
}

func overVersions(t *testing.T, versions []string, test func(*testing.T, *pairing)) {
	t.Parallel()
	eachPairing(t, versions, func(t *testing.T, p *pairing) {
		t.Parallel()
		test(t, p)
	})
}

func eachPairing(t *testing.T, versions []string, test func(*testing.T, *pairing)) {
	for _, kind := range pairedKinds {
		for _, version := range versions {
			if kind != mcptest.SSE || version != stateless {
				t.Run(string(kind)+"/"+version, func(t *testing.T) { test(t, newPairing(t, kind, version)) })
			}
		}
	}
}

func (p *pairing) start() *mcptest.Server { return p.server.Start(p.t) }

func (p *pairing) connect(opts ...runtime.Option) *runtime.Session {
	p.t.Helper()
	return connectOver(p.t, p.transport(), opts...)
}

// tool adds a tool that answers with text.
func (p *pairing) tool(name string, run func(context.Context, *mcptest.Request) (string, error)) {
	p.addTool(runtime.Tool{Name: name}, run)
}

func (p *pairing) addTool(tool runtime.Tool, run func(context.Context, *mcptest.Request) (string, error)) {
	p.server.AddTool(tool, func(ctx context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		text, err := run(ctx, req)
		return runtime.TextResult(text), err
	})
}

// waiter is a tool that runs until it is cancelled, and reports both ends of that.
func waiter() (run func(context.Context, *mcptest.Request) (string, error), began, ended chan bool) {
	began, ended = inbox[bool](), inbox[bool]()
	return func(ctx context.Context, _ *mcptest.Request) (string, error) {
		began <- true
		<-ctx.Done()
		ended <- true
		return "", ctx.Err()
	}, began, ended
}

// sent returns the messages of one method that the server has received.
func (p *pairing) sent(method string) []mcptest.Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.messages), func(m mcptest.Message) bool { return m.Method != method })
}

// handshakes returns n, or 0 in the era that has none.
func (p *pairing) handshakes(n int) int {
	if p.version == stateless {
		return 0
	}
	return n
}

func (p *pairing) streamable() bool {
	return p.kind == mcptest.Streamable || p.kind == mcptest.StreamableJSON || p.kind == handlerKind
}

// A logBuffer collects text from several goroutines.
type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func (b *logBuffer) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(b, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

var quietLog = log.New(io.Discard, "", 0)

// withWarnings delivers the text of each warning that the session logs.
func withWarnings() (runtime.Option, <-chan string) {
	warnings := inbox[string]()
	lines := writerFunc(func(p []byte) (int, error) {
		warnings <- string(p)
		return len(p), nil
	})
	return runtime.WithLogger(slog.New(slog.NewTextHandler(lines, &slog.HandlerOptions{Level: slog.LevelWarn}))), warnings
}
