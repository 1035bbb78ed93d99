package replay

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/natefinch/atomic"

	"github.com/mcpgen/mcpgen/internal/recording"
	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/typedcall"
)

// A recorder is the Caller that passes calls on and notes them. It has no Unwrap, so that a client
// is as much without a session while recording as it is in replay.
type recorder struct {
	t    testing.TB
	path string
	live runtime.Caller
	// environment holds the credentials in the test's own variables, which it may pass as arguments.
	environment redact.Set

	mu sync.Mutex
	// calls are in the order of their start. An entry is nil until its call ends.
	calls []*recording.Call
}

// writers maps the path of each recording to the name of the test that makes it.
var writers sync.Map

// claim fails the test if its recording would overwrite another that this process makes.
func claim(t testing.TB, path string) {
	t.Helper()
	absolute, err := filepath.Abs(path)
	if err != nil {
		t.Fatalf("replay: %v", err)
	}
	earlier, taken := writers.Swap(absolute, t)
	if !taken {
		return
	}
	// Under -count, a test of the same name runs again.
	if other := earlier.(testing.TB); other == t || other.Name() != t.Name() {
		t.Fatalf("replay: %s already records to %s; give each call of Open a file of its own", other.Name(), path)
	}
}

func startRecorder(t testing.TB, path string, connect func(context.Context) (runtime.Caller, error)) *recorder {
	t.Helper()
	if connect == nil {
		t.Fatalf("replay: %s cannot be recorded, as Open was given no way to connect", path)
	}
	claim(t, path)
	r := &recorder{t: t, path: path}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		r.environment.AddValue(name, value)
	}
	live, err := connect(t.Context())
	if err != nil {
		t.Fatalf("replay: connecting to record %s: %v", path, err)
	}
	r.live = live
	t.Cleanup(r.finish)
	return r
}

func (r *recorder) finish() {
	if closer, ok := r.live.(io.Closer); ok {
		_ = closer.Close() // the recording is good whatever becomes of the server
	} else if session := runtime.SessionOf(r.live); session != nil {
		_ = session.Close()
	}
	path := r.path
	if _, err := os.Stat(path); err == nil && (r.t.Failed() || r.t.Skipped()) {
		path += ".new"
		r.t.Logf("replay: the test did not pass, so %s is kept; this run's calls are in %s", r.path, path)
	}
	if err := r.save(path); err != nil {
		r.t.Errorf("replay: saving %s: %v", path, err)
	}
}

func (r *recorder) save(path string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var calls []recording.Call
	for _, call := range r.calls {
		if call != nil {
			calls = append(calls, *call)
		}
	}
	data, err := recording.Marshal(withoutRepeatedListings(calls))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(data))
}

// withoutRepeatedListings drops the listings after the last change, since in replay the last one stands.
// Validation lists the tools before every call.
func withoutRepeatedListings(calls []recording.Call) []recording.Call {
	var listings, others []recording.Call
	for _, call := range calls {
		if call.List == "" {
			others = append(others, call)
		} else {
			listings = append(listings, call)
		}
	}
	for n := len(listings); n > 1 && reflect.DeepEqual(listings[n-1], listings[n-2]); n-- {
		listings = listings[:n-1]
	}
	return slices.Concat(listings, others)
}

// record makes one call with send, which returns its result or nil, and notes it.
func (r *recorder) record(
	ctx context.Context, call recording.Call, args any, send func(context.Context, *recording.Call) (any, error),
) {
	r.mu.Lock()
	place := len(r.calls)
	r.calls = append(r.calls, nil)
	r.mu.Unlock()

	neverStarted := ctx.Err() != nil
	ctx, connection := redact.Observe(ctx)
	known := func(text string) string { return r.environment.Credentials(connection(text)) }
	result, failure := send(ctx, &call)
	call, err := request(call, args, known)
	if err != nil || neverStarted {
		return // replay fails such a call in the same way, before it looks for it
	}
	call.Error = saveError(failure, known)
	if result != nil {
		call.Result, err = maskedJSON(result, known)
	}
	if err != nil {
		r.t.Errorf("replay: the result of %s cannot be recorded: %v", call.Subject(), err)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls[place] = &call
}

// orNil keeps a nil pointer from becoming an interface that is not nil.
func orNil[R any](res *R) any {
	if res == nil {
		return nil
	}
	return res
}

func (r *recorder) CallTool(
	ctx context.Context, name string, args any, opts ...runtime.CallOption,
) (res *runtime.ToolResult, err error) {
	r.record(ctx, recording.Call{Tool: name}, args, func(ctx context.Context, call *recording.Call) (any, error) {
		res, err = r.live.CallTool(ctx, name, args, opts...)
		if decoder := typedcall.In[*runtime.ToolResult](opts); decoder != nil {
			call.Lenient = decoder.Lenient()
		}
		if failure, ok := errors.AsType[*runtime.ToolError](err); ok && failure.Result != nil {
			reported := *failure.Result
			reported.IsError = true
			return &reported, nil
		}
		if _, departs := errors.AsType[*runtime.DecodeError](err); departs && res != nil {
			return res, nil // replay decodes it afresh, with the types of that day
		}
		return orNil(res), err
	})
	return res, err
}

func (r *recorder) ReadResource(
	ctx context.Context, uri string, opts ...runtime.CallOption,
) (res *runtime.ResourceResult, err error) {
	r.record(ctx, recording.Call{Resource: uri}, nil, func(ctx context.Context, _ *recording.Call) (any, error) {
		res, err = r.live.ReadResource(ctx, uri, opts...)
		return orNil(res), err
	})
	return res, err
}

func (r *recorder) GetPrompt(
	ctx context.Context, name string, args map[string]string, opts ...runtime.CallOption,
) (res *runtime.PromptResult, err error) {
	r.record(ctx, recording.Call{Prompt: name}, args, func(ctx context.Context, _ *recording.Call) (any, error) {
		res, err = r.live.GetPrompt(ctx, name, args, opts...)
		return orNil(res), err
	})
	return res, err
}

// Tools reads the whole listing at once, since replay may read further than this caller does.
func (r *recorder) Tools(ctx context.Context) iter.Seq2[runtime.Tool, error] {
	return listing(func() (tools []runtime.Tool, err error) {
		call := recording.Call{List: recording.ToolListing}
		r.record(ctx, call, nil, func(ctx context.Context, _ *recording.Call) (any, error) {
			tools, err = listAll(ctx, r.live)
			return tools, err
		})
		return tools, err
	})
}

func listAll(ctx context.Context, c runtime.Caller) ([]runtime.Tool, error) {
	tools := []runtime.Tool{}
	lister := runtime.ListerOf(c)
	if lister == nil {
		return tools, runtime.ErrCannotList
	}
	for tool, err := range lister.Tools(ctx) {
		if err != nil {
			return tools, err
		}
		tools = append(tools, tool)
	}
	return tools, nil
}
