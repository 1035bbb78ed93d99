package typed_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/examples/books"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

const (
	sound  = `{"items":[{"id":"1","title":"Moss","author":"A","genre":"science","stock":1,"year":2000}]}`
	faulty = `{"items":[{"id":1,"title":"Moss","author":"A","genre":"science","stock":1,"year":2000}]}`
)

// shop answers a search with its query, as text.
func shop(t *testing.T, opts ...runtime.Option) *runtime.Session {
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: books.ToolSearch}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		var params books.SearchParams
		err := req.Bind(&params)
		return runtime.TextResult(params.Query), err
	})
	return server.Connect(t, mcptest.Streamable, opts...)
}

func search(t *testing.T, c runtime.Caller, reply string) (*books.SearchResult, error) {
	return books.New(c).Search(t.Context(), books.SearchParams{Query: reply})
}

func departs(err error) bool {
	_, ok := errors.AsType[*runtime.DecodeError](err)
	return ok
}

// after is an interceptor that hands what came back to change.
func after(change func(*runtime.ToolResult, error) (*runtime.ToolResult, error)) runtime.Interceptor {
	return runtime.InterceptTools(func(ctx context.Context, call runtime.ToolCall) (*runtime.ToolResult, error) {
		return change(call.Proceed(ctx))
	})
}

// optionless is a Caller that is no session, and hides the options from the one behind it.
type optionless struct{ runtime.Caller }

func (o optionless) CallTool(ctx context.Context, name string, args any, _ ...runtime.CallOption) (*runtime.ToolResult, error) {
	return o.Caller.CallTool(ctx, name, args)
}

func TestInterceptorsSeeADecodeError(t *testing.T) {
	var seen []bool
	watch := after(func(res *runtime.ToolResult, err error) (*runtime.ToolResult, error) {
		seen = append(seen, res != nil && departs(err))
		return res, err
	})
	cached := after(func(*runtime.ToolResult, error) (*runtime.ToolResult, error) { return runtime.TextResult(faulty), nil })
	for name, c := range map[string]struct {
		caller runtime.Caller
		reply  string
	}{
		"on a session":         {shop(t, runtime.WithInterceptor(watch, watch)), faulty},
		"on any Caller":        {runtime.Intercept(optionless{shop(t)}, watch, watch), faulty},
		"from the one beneath": {shop(t, runtime.WithInterceptor(watch, watch, cached)), sound},
	} {
		seen = nil
		res, err := search(t, c.caller, c.reply)
		if !cmp.Equal(seen, []bool{true, true}) || !departs(err) || res.Output.Items[0].Title != "Moss" {
			t.Errorf("%s: the interceptors saw %v, and the caller %v", name, seen, err)
		}
		if n := strings.Count(err.Error(), "/items/0/id"); n != 1 {
			t.Errorf("%s: the problem is told %d times: %v", name, n, err)
		}
	}
}

func TestTheOutputIsThatOfTheLastResult(t *testing.T) {
	for name, change := range map[string]func(*runtime.ToolResult, error) (*runtime.ToolResult, error){
		"rebuilt": func(_ *runtime.ToolResult, err error) (*runtime.ToolResult, error) {
			return runtime.TextResult(`{"items":[]}`), err
		},
		"changed in place": func(res *runtime.ToolResult, err error) (*runtime.ToolResult, error) {
			res.Content[0] = runtime.TextContent(`{"items":[]}`)
			return res, err
		},
	} {
		res, err := search(t, shop(t, runtime.WithInterceptor(after(change))), faulty)
		if err != nil || len(res.Output.Items) != 0 {
			t.Errorf("%s: got %v, %v", name, res.Output, err)
		}
	}
}

var rebuild = after(func(res *runtime.ToolResult, _ error) (*runtime.ToolResult, error) {
	return runtime.TextResult(res.Text() + " "), nil
})

func TestDroppingTheErrorHidesNothing(t *testing.T) {
	drop := after(func(res *runtime.ToolResult, _ error) (*runtime.ToolResult, error) { return res, nil })
	for _, interceptor := range []runtime.Interceptor{drop, rebuild} {
		if _, err := search(t, shop(t, runtime.WithInterceptor(interceptor)), faulty); !departs(err) {
			t.Errorf("got %v", err)
		}
	}
}

func TestLeniencySurvivesARebuiltResult(t *testing.T) {
	var log bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&log, nil))
	session := shop(t, runtime.WithLenientOutput(), runtime.WithLogger(logger), runtime.WithInterceptor(rebuild))
	res, err := search(t, runtime.Intercept(session, rebuild), faulty)
	if err != nil || len(res.Output.Items) != 1 || strings.Count(log.String(), "departs") != 1 {
		t.Errorf("got %v, %v and the log %q", res.Output, err, &log)
	}
}

func TestAnInterceptorMayProceedTwiceAtOnce(t *testing.T) {
	var losers sync.WaitGroup
	hedge := runtime.InterceptTools(func(ctx context.Context, call runtime.ToolCall) (*runtime.ToolResult, error) {
		other := call
		other.Args = books.SearchParams{Query: `{"items":[]}`}
		losers.Go(func() { _, _ = other.Proceed(ctx) })
		return call.Proceed(ctx)
	})
	session := shop(t, runtime.WithInterceptor(hedge))
	for range 20 {
		res, err := search(t, session, sound)
		losers.Wait()
		if err != nil || len(res.Output.Items) != 1 {
			t.Fatalf("got %v, %v", res.Output, err)
		}
	}
}

func TestQuotedWordsHoldNoSecret(t *testing.T) {
	const token = "Zq81LmT04xVb77"
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: books.ToolSearch}, func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
		return runtime.TextResult("Nobody has " + token + "\x1b[2J"), nil
	})
	server.Connect(t, mcptest.Streamable)
	session, err := runtime.Connect(t.Context(), runtime.URL(server.URL(mcptest.Streamable), runtime.WithBearerToken(token)))
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	res, err := search(t, session, "")
	for _, message := range []string{err.Error(), res.Decode(new(books.SearchOutput)).Error()} {
		if strings.Contains(message, token) || strings.Contains(message, "\x1b") {
			t.Errorf("got %q", message)
		}
	}
	if !strings.Contains(err.Error(), "Nobody has") {
		t.Errorf("the server is not quoted: %v", err)
	}
}

func TestResultsCanBeDiffed(t *testing.T) {
	session := shop(t)
	first, _ := search(t, session, sound)
	second, _ := search(t, session, sound)
	other, _ := search(t, session, sound+" ")
	if diff := cmp.Diff(first, second); diff != "" || cmp.Equal(first, other) {
		t.Errorf("equal results differ, or different ones do not:\n%s", diff)
	}
}
