package replay_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/examples/books"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/replay"
)

// A trial stands in for a user's test, so that its failures can be examined.
type trial struct {
	testing.TB
	name     string
	mu       sync.Mutex
	failures []string
	cleanups []func()
}

func (t *trial) Name() string     { return t.name }
func (t *trial) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }
func (t *trial) Failed() bool     { return t.failures != nil }

func (t *trial) Errorf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failures = append(t.failures, fmt.Sprintf(format, args...))
}

func (t *trial) Fatalf(format string, args ...any) {
	t.Errorf(format, args...)
	goruntime.Goexit()
}

type connector = func(context.Context) (runtime.Caller, error)

// run opens path as a test called name would, recording if connect is given. It returns that test's failures.
func run(t *testing.T, name, path string, connect connector, body func(testing.TB, runtime.Caller)) string {
	t.Setenv(replay.RecordVariable, fmt.Sprint(connect != nil))
	user := &trial{TB: t, name: name}
	var done sync.WaitGroup
	done.Go(func() { body(user, replay.Open(user, path, connect)) })
	done.Wait()
	for _, cleanup := range slices.Backward(user.cleanups) {
		cleanup()
	}
	return strings.Join(user.failures, "\n")
}

const bearer, fromEnvironment = "Zq81LmT04xVb77", "Kd93PwQ51nHs28"

func shop(t *testing.T, opts ...runtime.Option) connector {
	var orders atomic.Int64
	server := &mcptest.Server{Middleware: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Mcp-Name") == "locked" {
				w.Header().Set("Set-Cookie", "sid=Xc55RtY19uJm62")
				http.Error(w, "not for "+bearer, http.StatusForbidden)
				return
			}
			next.ServeHTTP(w, r)
		})
	}}
	handlers := map[string]mcptest.ToolHandler{
		books.ToolOrder: func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
			return runtime.TextResult(fmt.Sprintf("order\n%d", orders.Add(1))), nil
		},
		books.ToolSearch: func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
			return runtime.TextResult(`{"items": [{"title": "Moss"}]}`), nil // required members are missing
		},
		books.ToolListBooks: func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
			return nil, errors.New("the shelf fell")
		},
	}
	for _, tool := range books.Tools() {
		server.AddTool(tool, handlers[tool.Name])
	}
	server.AddTool(runtime.Tool{Name: "echo"}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		return runtime.TextResult(string(req.Arguments)), nil
	})
	server.Connect(t, mcptest.Streamable)
	return func(ctx context.Context) (runtime.Caller, error) {
		return runtime.Connect(ctx, runtime.URL(server.URL(mcptest.Streamable), runtime.WithBearerToken(bearer)), opts...)
	}
}

func TestReplayRepeatsResultsAndErrors(t *testing.T) {
	var transcripts [][]string
	body := func(t testing.TB, caller runtime.Caller) {
		c, ctx := books.New(caller), t.Context()
		var seen []string
		for range 2 {
			res, err := c.Order(ctx, books.OrderParams{ID: "moss", Copies: 1 << 60})
			seen = append(seen, fmt.Sprint(res.Text(), err))
		}
		found, err := c.Search(ctx, books.SearchParams{Query: "moss"})
		_, departs := errors.AsType[*runtime.DecodeError](err)
		seen = append(seen, fmt.Sprint(found.Output, found.Text(), departs))

		_, err = c.ListBooks(ctx, books.ListBooksParams{})
		failure, _ := errors.AsType[*runtime.ToolError](err)
		seen = append(seen, failure.Result.Text())

		_, err = c.Resources.Hours(ctx)
		refusal, _ := errors.AsType[*runtime.RPCError](err)
		seen = append(seen, fmt.Sprint(refusal.Code, err))

		_, err = caller.CallTool(ctx, "locked", nil)
		status, _ := errors.AsType[*runtime.HTTPError](err)
		seen = append(seen, fmt.Sprint(status.StatusCode), fmt.Sprint(c.Verify(ctx), c.Verify(ctx)))
		transcripts = append(transcripts, seen)
	}
	path := filepath.Join(t.TempDir(), "testdata", "shop.json")
	if failures := run(t, "A", path, shop(t), body) + run(t, "A", path, nil, body); failures != "" {
		t.Fatal(failures)
	}
	if diff := cmp.Diff(transcripts[0], transcripts[1]); diff != "" || transcripts[0][1] != "order\n2<nil>" {
		t.Errorf("recorded %q\n%s", transcripts[0], diff)
	}
	file, _ := os.ReadFile(path)
	if n := strings.Count(string(file), `"list": "tools"`); n != 1 || !strings.Contains(string(file), `"title": "Moss"`) {
		t.Errorf("%d listings in\n%s", n, file)
	}
}

func TestLeniencyIsReplayed(t *testing.T) {
	body := func(t testing.TB, caller runtime.Caller) {
		if _, err := books.New(caller).Search(t.Context(), books.SearchParams{}); err != nil {
			t.Errorf("%v", err)
		}
	}
	path := filepath.Join(t.TempDir(), "lenient.json")
	connect := shop(t, runtime.WithLenientOutput(), runtime.WithLogger(slog.New(slog.DiscardHandler)))
	if failures := run(t, "A", path, connect, body) + run(t, "A", path, nil, body); failures != "" {
		t.Error(failures)
	}
}

func echo(arguments ...map[string]any) func(testing.TB, runtime.Caller) {
	return func(t testing.TB, caller runtime.Caller) {
		var calls sync.WaitGroup
		for _, args := range arguments {
			calls.Go(func() { _, _ = caller.CallTool(t.Context(), "echo", args) })
		}
		calls.Wait()
	}
}

func TestCredentialsAreMaskedAndStillMatch(t *testing.T) {
	t.Setenv("DEPLOY_TOKEN", fromEnvironment)
	path := filepath.Join(t.TempDir(), "secrets.json")
	with := func(a, b string) map[string]any {
		return map[string]any{"note": "use " + a, "also": b, "password": "hunter2!" + a[:2], "db": "postgres://app:Vn40sEc77@db/shop"}
	}
	record := func(t testing.TB, caller runtime.Caller) {
		echo(with(bearer, fromEnvironment))(t, caller)
		_, _ = caller.CallTool(t.Context(), "locked", nil)
	}
	if failures := run(t, "A", path, shop(t), record) + run(t, "A", path, nil, echo(with("another", ""))); failures != "" {
		t.Error(failures)
	}
	file, _ := os.ReadFile(path)
	for _, secret := range []string{bearer, fromEnvironment, "hunter2", "Vn40sEc77", "Xc55RtY19uJm62"} {
		if strings.Contains(string(file), secret) {
			t.Errorf("%s is in\n%s", secret, file)
		}
	}
}

func TestAMissFailsTheTestAndShowsTheNearestCall(t *testing.T) {
	path := filepath.Join(t.TempDir(), "miss.json")
	moss, fern := map[string]any{"q": "moss", "n": 1}, map[string]any{"q": "fern", "n": 2}
	run(t, "A", path, shop(t), echo(moss, fern))
	first, _ := os.ReadFile(path)
	run(t, "A", path, shop(t), echo(fern, moss))
	if second, _ := os.ReadFile(path); string(first) != string(second) {
		t.Errorf("the order of calls changed the file:\n%s\n%s", first, second)
	}
	for want, body := range map[string]func(testing.TB, runtime.Caller){
		"The nearest is\n\t" + `tool "echo" with {"n":1,"q":"moss"}`: echo(map[string]any{"q": "moose", "n": 1}),
		"This is call 2 like that, and the recording has 1":          echo(fern, fern),
	} {
		if failures := run(t, "A", path, nil, body); !strings.Contains(failures, want) {
			t.Errorf("got %q, want %q", failures, want)
		}
	}
	if failures := run(t, "A", path+".other", nil, echo()); !strings.Contains(failures, "MCPGEN_RECORD=1") {
		t.Errorf("with no file: got %q", failures)
	}
}

func TestNoRecordingIsLost(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kept.json")
	run(t, "A", path, shop(t), echo(map[string]any{"n": 1}))
	good, _ := os.ReadFile(path)

	run(t, "A", path, shop(t), func(t testing.TB, _ runtime.Caller) { t.Fatalf("it broke early") })
	unreachable := func(context.Context) (runtime.Caller, error) { return nil, errors.New("no route") }
	if failures := run(t, "A", path, unreachable, echo()); !strings.Contains(failures, "no route") {
		t.Errorf("got %q", failures)
	}
	if failures := run(t, "B", path, shop(t), echo()); !strings.Contains(failures, "a file of its own") {
		t.Errorf("a second test with the same file: got %q", failures)
	}
	if now, _ := os.ReadFile(path); string(now) != string(good) {
		t.Errorf("the recording became\n%s", now)
	}
}
