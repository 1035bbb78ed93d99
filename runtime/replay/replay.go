// Package replay lets a test run against a real server once, and offline ever after.
//
//	c := tracker.New(replay.Open(t, "testdata/triage.json", connect))
//
// Run the test with MCPGEN_RECORD=1 to record, and commit the file. Without that variable, the
// test gets the recorded results and errors, and no server is reached.
package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"strconv"
	"testing"

	"github.com/mcpgen/mcpgen/internal/recording"
	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/typedcall"
)

// RecordVariable is the environment variable that makes [Open] record, when it is 1 or true.
const RecordVariable = "MCPGEN_RECORD"

// ErrNotRecorded marks a call that the recording does not hold.
var ErrNotRecorded = errors.New("the call is not in the recording")

// Open returns a Caller that answers from the recording at path. It is safe for concurrent use,
// and is a [runtime.ToolLister] too.
//
// A call matches by its name and arguments, in any order; equal calls get their answers in the
// order of recording. A call with no match fails the test and shows the nearest one. Call options
// have no effect.
//
// If [RecordVariable] is set, Open calls connect instead, and passes each call on to what that
// returns. When the test ends, it closes that Caller and writes the file, with credentials masked.
// A test that fails or is skipped leaves an earlier recording as it was. Each test needs its own file.
func Open(t testing.TB, path string, connect func(context.Context) (runtime.Caller, error)) runtime.Caller {
	t.Helper()
	setting := os.Getenv(RecordVariable)
	records, err := strconv.ParseBool(setting)
	if err != nil && setting != "" {
		t.Fatalf("replay: %s is %q; set it to 1 to record, or unset it to replay", RecordVariable, setting)
	}
	if records {
		return startRecorder(t, path, connect)
	}
	return startPlayer(t, path)
}

// A player is the Caller that replays.
type player struct{ *deck }

func (p player) CallTool(
	ctx context.Context, name string, args any, opts ...runtime.CallOption,
) (*runtime.ToolResult, error) {
	call, err := p.answer(ctx, recording.Call{Tool: name}, args, opts)
	if err != nil {
		return nil, err
	}
	if decoder := typedcall.In[*runtime.ToolResult](opts); decoder != nil && call.Lenient {
		decoder.UseSession(nil, slog.Default())
	}
	res, err := outcome[runtime.ToolResult](call)
	if err == nil && res.IsError {
		return nil, &runtime.ToolError{Tool: name, Result: res}
	}
	return res, err
}

func (p player) ReadResource(
	ctx context.Context, uri string, opts ...runtime.CallOption,
) (*runtime.ResourceResult, error) {
	call, err := p.answer(ctx, recording.Call{Resource: uri}, nil, opts)
	if err != nil {
		return nil, err
	}
	return outcome[runtime.ResourceResult](call)
}

func (p player) GetPrompt(
	ctx context.Context, name string, args map[string]string, opts ...runtime.CallOption,
) (*runtime.PromptResult, error) {
	call, err := p.answer(ctx, recording.Call{Prompt: name}, args, opts)
	if err != nil {
		return nil, err
	}
	return outcome[runtime.PromptResult](call)
}

func (p player) Tools(ctx context.Context) iter.Seq2[runtime.Tool, error] {
	return listing(func() ([]runtime.Tool, error) {
		call, err := p.answer(ctx, recording.Call{List: recording.ToolListing}, nil, nil)
		if err != nil {
			return nil, err
		}
		tools, err := outcome[[]runtime.Tool](call)
		if tools == nil {
			return nil, err
		}
		return *tools, err
	})
}

// listing yields the tools that fetch returns, and then its error.
func listing(fetch func() ([]runtime.Tool, error)) iter.Seq2[runtime.Tool, error] {
	return func(yield func(runtime.Tool, error) bool) {
		tools, err := fetch()
		for _, tool := range tools {
			if !yield(tool, nil) {
				return
			}
		}
		if err != nil {
			yield(runtime.Tool{}, err)
		}
	}
}

// answer returns the recorded call that matches one being made.
func (p player) answer(
	ctx context.Context, call recording.Call, args any, opts []runtime.CallOption,
) (recording.Call, error) {
	if _, err := runtime.ReadCallOptions(opts...); err != nil {
		return call, err
	}
	call, err := request(call, args, nil)
	if err != nil {
		return call, err
	}
	// A test of cancellation cancels in replay too, whatever the recording says.
	if err := ctx.Err(); err != nil {
		return call, fmt.Errorf("%s: %w", call.Subject(), err)
	}
	return p.take(call)
}

// request completes what identifies a call. Known masks the credentials that only a recorder can know.
func request(call recording.Call, args any, known func(string) string) (recording.Call, error) {
	if known != nil {
		call.Resource = known(call.Resource)
	}
	call.Resource = redact.Text(call.Resource)
	data, err := maskedJSON(args, known)
	if err == nil {
		call.Arguments, err = recording.Canonical(data)
	}
	if err != nil {
		return call, fmt.Errorf("%s: %w", call.Subject(), err)
	}
	return call, nil
}

func maskedJSON(v any, known func(string) string) ([]byte, error) {
	data, err := codec.Append(nil, v)
	if err != nil {
		return nil, err
	}
	return redact.JSON(data, known)
}

// outcome returns a recorded call's result and error. Each caller gets a result of its own.
func outcome[R any](call recording.Call) (*R, error) {
	var res *R
	if call.Result != nil {
		if err := json.Unmarshal(call.Result, &res); err != nil {
			return nil, fmt.Errorf("the recorded result of %s cannot be read: %w; record it again", call.Subject(), err)
		}
	}
	return res, restoreError(call.Error)
}
