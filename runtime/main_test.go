package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

const (
	stateless = "2026-07-28"
	handshake = "2025-11-25"
)

// hangLimit is how long a test waits for something that is due at once.
var hangLimit = 45 * time.Second

func TestMain(m *testing.M) {
	if len(os.Args) >= 4 && os.Args[1] == puppetFlag {
		// Unlike os.Exit, this skips the race detector's one-second wait.
		syscall.Exit(runPuppet(os.Args[2], os.Args[3]))
	}
	flag.DurationVar(&hangLimit, "hang", hangLimit, "how long a test waits before it reports a hang")
	// Several tests wait out a timeout, and two cores would queue them up.
	if err := flag.Set("test.parallel", "12"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

// record saves a message that the client sent, for interop/spec to validate.
func record(t *testing.T, version string, message []byte) {
	dir := os.Getenv("MCPGEN_TEST_TRAFFIC")
	if dir == "" {
		return
	}
	line, err := json.Marshal(struct{ Test, Version, Message string }{t.Name(), version, string(message)})
	if err != nil {
		panic(err)
	}
	recording.Lock()
	defer recording.Unlock()
	file, err := os.OpenFile(filepath.Join(dir, fmt.Sprint(os.Getpid(), ".jsonl")), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		_, err = file.Write(append(line, '\n'))
	}
	if err := errors.Join(err, file.Close()); err != nil {
		panic(err)
	}
}

var recording sync.Mutex

// guard returns a context that turns a hang into a failure.
func guard(t *testing.T) context.Context {
	ctx, done := guardOne(t)
	t.Cleanup(done)
	return ctx
}

// guardOne is guard for one call, which ends it with done.
func guardOne(t *testing.T) (ctx context.Context, done func()) {
	ctx, cancel := context.WithTimeoutCause(t.Context(), hangLimit, errHung)
	return ctx, func() {
		if cancel(); errors.Is(context.Cause(ctx), errHung) {
			t.Error(errHung)
		}
	}
}

// expiring returns a context that times out when the test says so.
func expiring(t *testing.T) (ctx context.Context, expire func()) {
	ctx, cancel := context.WithCancelCause(guard(t))
	return ctx, func() { cancel(context.DeadlineExceeded) }
}

var errHung = errors.New("the test hung")

func await[T any](t *testing.T, ch <-chan T, what string) T {
	t.Helper()
	select {
	case value := <-ch:
		return value
	case <-time.After(hangLimit):
		t.Fatalf("still waiting for %s", what)
		panic("unreachable")
	}
}

// inbox collects what handlers report, without ever blocking them.
func inbox[T any]() chan T { return make(chan T, 4096) }

// background runs f in a goroutine, and delivers its error.
func background(f func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- f() }()
	return done
}

// callInBackground calls a tool without arguments, and delivers the error.
func callInBackground(ctx context.Context, s *runtime.Session, tool string, opts ...runtime.CallOption) <-chan error {
	return background(func() error {
		_, err := s.CallTool(ctx, tool, nil, opts...)
		return err
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantIs(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got error %v, want one that is %q", err, target)
	}
}

func wantNot(t *testing.T, err, target error) {
	t.Helper()
	if err == nil || errors.Is(err, target) {
		t.Errorf("got error %v, want one that is not %q", err, target)
	}
}

func wantAs[E error](t *testing.T, err error) E {
	t.Helper()
	target, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got error %v, want a %T", err, target)
	}
	return target
}

// wantMention checks that an error's message tells the user each of the facts.
func wantMention(t *testing.T, err error, facts ...string) {
	t.Helper()
	for _, fact := range facts {
		if err == nil || !strings.Contains(err.Error(), fact) {
			t.Errorf("got error %.2000v, want one that mentions %q", err, fact)
		}
	}
}

// wantText calls a tool without arguments, and checks its text.
func wantText(t *testing.T, s *runtime.Session, tool, want string, opts ...runtime.CallOption) {
	t.Helper()
	ctx, done := guardOne(t)
	defer done()
	result, err := s.CallTool(ctx, tool, nil, opts...)
	must(t, err)
	if got := result.Text(); got != want {
		t.Errorf("%s gave %d bytes, %.200q; want %d bytes, %.200q", tool, len(got), got, len(want), want)
	}
}

func callError(t *testing.T, s *runtime.Session, tool string, opts ...runtime.CallOption) error {
	t.Helper()
	ctx, done := guardOne(t)
	defer done()
	_, err := s.CallTool(ctx, tool, nil, opts...)
	if err == nil {
		t.Fatalf("%s succeeded", tool)
	}
	return err
}

func connectOver(t *testing.T, transport runtime.Transport, opts ...runtime.Option) *runtime.Session {
	t.Helper()
	// Connecting hangs by the same measure as everything else.
	opts = append([]runtime.Option{runtime.WithConnectTimeout(hangLimit)}, opts...)
	ctx, done := guardOne(t)
	defer done()
	session, err := runtime.Connect(ctx, transport, opts...)
	must(t, err)
	t.Cleanup(func() { _ = await(t, background(session.Close), "Close") })
	return session
}

func connectError(t *testing.T, transport runtime.Transport, opts ...runtime.Option) error {
	t.Helper()
	opts = append([]runtime.Option{runtime.WithConnectTimeout(2 * hangLimit)}, opts...)
	ctx, done := guardOne(t)
	defer done()
	session, err := runtime.Connect(ctx, transport, opts...)
	if err == nil {
		_ = session.Close()
		t.Fatal("Connect succeeded")
	}
	return err
}

// listed drains a listing, and returns one member of each entry.
func listed[T any](t *testing.T, listing iter.Seq2[T, error], key func(T) string) []string {
	t.Helper()
	var keys []string
	for entry, err := range listing {
		must(t, err)
		keys = append(keys, key(entry))
	}
	return keys
}

func listedTools(t *testing.T, s *runtime.Session) []string {
	t.Helper()
	return listed(t, s.Tools(guard(t)), func(tool runtime.Tool) string { return tool.Name })
}

// jsonAt returns the JSON at a path of member names, or "" if nothing is there.
func jsonAt(data []byte, path ...string) string {
	for _, name := range path {
		var members map[string]json.RawMessage
		if json.Unmarshal(data, &members) != nil {
			return ""
		}
		data = members[name]
	}
	return string(data)
}

// overKinds runs a test in parallel over each kind of transport.
func overKinds(t *testing.T, kinds []mcptest.Kind, test func(*testing.T, mcptest.Kind)) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

// overCases runs a test in parallel for each named case.
func overCases[T any](t *testing.T, cases map[string]T, test func(*testing.T, T)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

var (
	allKinds = mcptest.Kinds()
	// streamKinds can carry several messages in answer to one request.
	streamKinds = []mcptest.Kind{mcptest.Stdio, mcptest.WebSocket, mcptest.SSE, mcptest.Streamable}
	// linkKinds have one long-lived connection, whose end is the session's.
	linkKinds = []mcptest.Kind{mcptest.Stdio, mcptest.WebSocket, mcptest.SSE}
	// probedKinds start with server/discover on a two-way link.
	probedKinds = []mcptest.Kind{mcptest.Stdio, mcptest.WebSocket}
	eventKinds  = []mcptest.Kind{mcptest.SSE, mcptest.Streamable}
	webKinds    = []mcptest.Kind{mcptest.WebSocket, mcptest.SSE, mcptest.Streamable}
)
