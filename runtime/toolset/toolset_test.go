package toolset_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/toolset"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func echo(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
	return runtime.TextResult(req.Name + " " + string(req.Arguments)), nil
}

func offering(t *testing.T, server *mcptest.Server, tools ...string) *mcptest.Server {
	for _, name := range tools {
		server.AddTool(runtime.Tool{Name: name}, echo)
	}
	return server.Start(t)
}

func serve(t *testing.T, tools ...string) runtime.Transport {
	return offering(t, &mcptest.Server{}, tools...).Transport(mcptest.Streamable)
}

func start(t *testing.T, servers toolset.Servers, opts ...runtime.Option) *toolset.Set {
	set := toolset.Start(t.Context(), servers, opts...)
	t.Cleanup(func() {
		if err := set.Close(); err != nil {
			t.Error(err)
		}
	})
	return set
}

func wantTools(t *testing.T, set *toolset.Set, want ...string) {
	t.Helper()
	var got []string
	for _, tool := range set.Tools(t.Context()) {
		got = append(got, tool.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got tools %q, want %q", got, want)
	}
}

func session(t *testing.T, set *toolset.Set, name string) *runtime.Session {
	t.Helper()
	s, err := set.Session(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOneServerHoldsUpNoOther(t *testing.T) {
	release := make(chan struct{})
	slow := offering(t, &mcptest.Server{Intercept: func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return next(ctx, req)
	}}, "b")
	set := start(t, toolset.Servers{
		"a-slow": slow.Transport(mcptest.Streamable),
		"broken": runtime.Stdio([]string{"mcpgen-no-such-program"}),
		"quick":  serve(t, "a"),
	})
	session(t, set, "quick")
	wantTools(t, set, "quick__a")

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := set.Wait(ended); !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), `"a-slow": still starting`) || strings.Contains(err.Error(), "quick") {
		t.Errorf("got %v", err)
	}

	close(release)
	err := set.Wait(t.Context())
	if failed, ok := errors.AsType[*toolset.ServerError](err); !ok || failed.Server != "broken" || !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	wantTools(t, set, "a-slow__b", "quick__a")
}

func TestCalls(t *testing.T) {
	long := strings.Repeat("x", 70)
	names := []string{"plain", "a.b/c", "検索", "取得", long + "1", long + "2"}
	set := start(t, toolset.Servers{"my server": serve(t, names...)})
	if err := set.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	tools := set.Tools(t.Context())
	if len(tools) != len(names) {
		t.Fatalf("got %v", tools)
	}
	const args = `{"id":9007199254740993}`
	for _, tool := range tools {
		if !regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`).MatchString(tool.Name) {
			t.Errorf("providers refuse %q", tool.Name)
		}
		if res, err := set.Call(t.Context(), tool.Name, json.RawMessage(args)); err != nil || res.Text() != tool.Definition.Name+" "+args {
			t.Errorf("%s: got %v, %v", tool.Name, res, err)
		}
	}
	for args, want := range map[string]string{"": "plain {}", "null": "plain {}", "{\n}": "plain {}", `{"a":`: "", `[]`: ""} {
		res, err := set.Call(t.Context(), "my_server__plain", json.RawMessage(args))
		if (err != nil) != (want == "") || err == nil && res.Text() != want {
			t.Errorf("arguments %q: got %v, %v", args, res, err)
		}
	}
	if _, err := set.Call(t.Context(), "plain", nil); !errors.Is(err, runtime.ErrUnknownTool) {
		t.Errorf("got %v", err)
	}
	if err := set.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := set.Call(t.Context(), "my_server__plain", nil); !errors.Is(err, runtime.ErrClosed) {
		t.Errorf("got %v", err)
	}
	wantTools(t, set)
}

func TestCollisionsAreRefused(t *testing.T) {
	set := start(t, toolset.Servers{"a": serve(t, "b__c", "fine"), "a__b": serve(t, "c")})
	waitErr := set.Wait(t.Context())
	_, callErr := set.Call(t.Context(), "a__b__c", nil)
	for _, err := range []error{waitErr, callErr} {
		if clash, ok := errors.AsType[*toolset.CollisionError](err); !ok || !slices.Equal(clash.Tools, []string{"a/b__c", "a__b/c"}) {
			t.Errorf("got %v", err)
		}
	}
	wantTools(t, set, "a__fine")
}

func TestListChangesAreFollowed(t *testing.T) {
	for _, kind := range mcptest.Kinds() {
		t.Run(string(kind), func(t *testing.T) {
			var failing atomic.Bool
			var listings atomic.Int32
			server := offering(t, &mcptest.Server{ListTTL: time.Hour, Intercept: func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
				if req.Method == "tools/list" {
					listings.Add(1)
					if failing.Load() {
						return nil, errors.New("out of order")
					}
				}
				return next(ctx, req)
			}}, "a")
			set := start(t, toolset.Servers{"s": server.Transport(kind)})
			// Handlers run in order, so the set has heard by the time that this one has.
			heard := make(chan runtime.List, 8)
			session(t, set, "s").OnListChanged(func(list runtime.List) { heard <- list })
			wantTools(t, set, "s__a")
			if listings.Load() != 1 {
				t.Errorf("listed %d times with no change", listings.Load())
			}

			server.AddTool(runtime.Tool{Name: "b"}, echo)
			<-heard
			if _, err := set.Call(t.Context(), "s__b", nil); err != nil {
				t.Error(err)
			}

			failing.Store(true)
			server.RemoveTool("a")
			<-heard
			wantTools(t, set, "s__a", "s__b")
			if err := set.Wait(t.Context()); err == nil || !strings.Contains(err.Error(), "out of order") {
				t.Errorf("got %v", err)
			}

			failing.Store(false)
			wantTools(t, set, "s__b")
			if err := set.Wait(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAnEndedSessionLosesItsTools(t *testing.T) {
	server := offering(t, &mcptest.Server{}, "a")
	set := start(t, toolset.Servers{"gone": server.Transport(mcptest.WebSocket), "here": serve(t, "a")}, runtime.WithMaxRetries(0))
	if err := set.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	server.Disconnect()
	<-session(t, set, "gone").Done()
	wantTools(t, set, "here__a")
	if failed, ok := errors.AsType[*toolset.ServerError](set.Wait(t.Context())); !ok || failed.Server != "gone" {
		t.Errorf("got %v", failed)
	}
}

func TestCloseWhileStarting(t *testing.T) {
	asked := make(chan struct{}, 8)
	silent := offering(t, &mcptest.Server{Intercept: func(ctx context.Context, _ *mcptest.Request, _ mcptest.Handler) (any, error) {
		asked <- struct{}{}
		<-ctx.Done()
		return nil, ctx.Err()
	}})
	set := toolset.Start(t.Context(), toolset.Servers{"s": silent.Transport(mcptest.WebSocket)})
	<-asked
	if err := set.Close(); err != nil {
		t.Error(err)
	}
	if _, err := set.Session(t.Context(), "s"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAToolListedTwiceIsNoCollision(t *testing.T) {
	server := &mcptest.Server{Intercept: func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
		if req.Method == "tools/list" {
			return json.RawMessage(`{"tools":[{"name":"a","description":"Old."},{"name":"a","description":"New."}]}`), nil
		}
		return next(ctx, req)
	}}
	set := start(t, toolset.Servers{"s": offering(t, server, "a").Transport(mcptest.Streamable)})
	if err := set.Wait(t.Context()); err != nil {
		t.Error(err)
	}
	wantTools(t, set, "s__a")
}

// library is a Caller that is no session. Each user, named in the context, has a tool of that name.
type library struct{ runtime.Caller }

type userKey struct{}

func (library) Tools(ctx context.Context) iter.Seq2[runtime.Tool, error] {
	return func(yield func(runtime.Tool, error) bool) {
		user, _ := ctx.Value(userKey{}).(string)
		if user == "banned" {
			yield(runtime.Tool{}, errors.New("forbidden"))
			return
		}
		yield(runtime.Tool{Name: cmp.Or(user, "guest"), InputSchema: json.RawMessage(`{"required":["id"]}`)}, nil)
	}
}

func (library) CallTool(ctx context.Context, name string, _ any, _ ...runtime.CallOption) (*runtime.ToolResult, error) {
	return runtime.TextResult(runtime.ServerName(ctx) + "/" + name), nil
}

func TestAnyCallerJoinsASet(t *testing.T) {
	own := offering(t, &mcptest.Server{}, "a").Connect(t, mcptest.WebSocket)
	callers := toolset.Callers{"lib": library{}, "own": own, "mute": struct{ runtime.Caller }{}}
	set := toolset.New(t.Context(), callers, validate.Interceptor())
	if err := set.Wait(t.Context()); !errors.Is(err, runtime.ErrCannotList) {
		t.Errorf("got %v", err)
	}
	wantTools(t, set, "lib__guest", "own__a")
	if _, err := set.Call(t.Context(), "lib__guest", nil); !errors.As(err, new(*validate.Error)) {
		t.Errorf("got %v", err)
	}
	if result, err := set.Call(t.Context(), "lib__guest", []byte(`{"id":1}`)); err != nil || result.Text() != "lib/guest" {
		t.Errorf("got %v, %v", result, err)
	}
	if _, err := set.Session(t.Context(), "lib"); err == nil || session(t, set, "own") != own {
		t.Errorf("got %v", err)
	}

	for _, c := range []struct{ user, first string }{{"ann", "lib__ann"}, {"banned", "own__a"}} {
		if got := set.Tools(context.WithValue(t.Context(), userKey{}, c.user)); got[0].Name != c.first {
			t.Errorf("%s is offered %s", c.user, got[0].Name)
		}
	}
	if err := errors.Join(set.Close(), own.Err()); err != nil {
		t.Errorf("closing the set: %v", err)
	}
}

func TestInterceptorsSeeTheServersName(t *testing.T) {
	tell := runtime.InterceptTools(func(_ context.Context, call runtime.ToolCall) (*runtime.ToolResult, error) {
		return runtime.TextResult(call.Server), nil
	})
	set := start(t, toolset.Servers{"one": serve(t, "a"), "two": serve(t, "a")}, runtime.WithInterceptor(tell))
	if result, err := session(t, set, "one").CallTool(t.Context(), "a", nil); err != nil || result.Text() != "one" {
		t.Errorf("got %v, %v", result, err)
	}
	session(t, set, "two")
	if result, err := set.Call(t.Context(), "two__a", nil); err != nil || result.Text() != "two" {
		t.Errorf("got %v, %v", result, err)
	}
}
