package toolset_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/toolset"
)

// listingOne returns a server that lists the one tool that name gives, and announces no change.
func listingOne(caching string, name func(*mcptest.Request) (string, error), opts ...runtime.HTTPOption) runtime.Transport {
	server := &mcptest.Server{Intercept: func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
		switch req.Method {
		case "tools/call":
			return echo(ctx, req)
		case "tools/list":
			tool, err := name(req)
			return json.RawMessage(fmt.Sprintf(`{"tools":[{"name":%q}],%s}`, tool, caching)), err
		}
		return next(ctx, req)
	}}
	return runtime.Handler(server, opts...)
}

func TestAListingExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var listings atomic.Int32
		transport := listingOne(`"ttlMs":5000,"cacheScope":"public"`, func(*mcptest.Request) (string, error) {
			return fmt.Sprint("v", listings.Add(1)), nil
		})
		set := start(t, toolset.Servers{"s": transport})
		session(t, set, "s")
		time.Sleep(4 * time.Second)
		wantTools(t, set, "s__v1")
		time.Sleep(2 * time.Second)
		wantTools(t, set, "s__v2")
	})
}

func TestAChangeIsHeardBeforeAListingExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &mcptest.Server{ListTTL: time.Hour}
		server.AddTool(runtime.Tool{Name: "a"}, echo)
		set := start(t, toolset.Servers{"s": runtime.Handler(server)})
		session(t, set, "s")
		server.AddTool(runtime.Tool{Name: "b"}, echo)
		synctest.Wait()
		wantTools(t, set, "s__a", "s__b")
	})
}

const privately = `"ttlMs":60000,"cacheScope":"private"`

func toolOfUser(req *mcptest.Request) (string, error) {
	if req.Header.Get("Authorization") == "banned" {
		return "", errors.New("forbidden")
	}
	return "of-" + req.Header.Get("Authorization"), nil
}

func TestAPrivateListingStaysWithItsCaller(t *testing.T) {
	set := start(t, toolset.Servers{"s": listingOne(privately, toolOfUser)})
	session(t, set, "s")
	as := func(user string) runtime.CallOption { return runtime.WithHeader("Authorization", user) }

	for _, user := range []string{"ann", "bob", "ann"} {
		if tools := set.Tools(t.Context(), as(user)); len(tools) != 1 || tools[0].Name != "s__of-"+user {
			t.Errorf("%s is offered %v", user, tools)
		}
	}
	if _, err := set.Call(t.Context(), "s__of-ann", nil, as("bob")); !errors.Is(err, runtime.ErrUnknownTool) {
		t.Errorf("got %v", err)
	}
	if _, err := set.Call(t.Context(), "s__of-ann", nil, as("ann")); err != nil {
		t.Error(err)
	}
	if tools := set.Tools(t.Context(), as("banned")); len(tools) != 0 {
		t.Errorf("a failed listing gave %v", tools)
	}
}

// tenantAuthorizer takes each request's credentials from its context.
type tenantAuthorizer struct{}

func (tenantAuthorizer) Authorize(
	_ *url.URL, req *http.Request, send func(*http.Request) (*http.Response, error),
) (*http.Response, error) {
	user, _ := req.Context().Value(userKey{}).(string)
	req.Header.Set("Authorization", user)
	return send(req)
}

func TestAPrivateListingStaysWithItsContext(t *testing.T) {
	set := start(t, toolset.Servers{"s": listingOne(privately, toolOfUser, runtime.WithAuthorizer(tenantAuthorizer{}))})
	session(t, set, "s")
	as := func(user string) context.Context { return context.WithValue(t.Context(), userKey{}, user) }

	if tools := set.Tools(as("ann")); len(tools) != 1 || tools[0].Name != "s__of-ann" {
		t.Errorf("got %v", tools)
	}
	if _, err := set.Call(as("bob"), "s__of-ann", nil); !errors.Is(err, runtime.ErrUnknownTool) {
		t.Errorf("got %v", err)
	}
	if tools := set.Tools(as("banned")); len(tools) != 0 {
		t.Errorf("a failed listing gave %v", tools)
	}
}

func TestACallsHeaderReachesNoOtherServer(t *testing.T) {
	other := listingOne(`"ttlMs":0`, func(req *mcptest.Request) (string, error) {
		if got := req.Header.Get("Authorization"); got != "" {
			t.Errorf("the other server got %q", got)
		}
		return "a", nil
	})
	set := start(t, toolset.Servers{"meant": serve(t, "a"), "other": other})
	if err := set.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	_, err := set.Call(t.Context(), "meant__unlisted", nil, runtime.WithHeader("Authorization", "secret"))
	if !errors.Is(err, runtime.ErrUnknownTool) {
		t.Errorf("got %v", err)
	}
}
