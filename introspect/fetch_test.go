package introspect_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func pagedServer(names ...string) *mcptest.Server {
	server := &mcptest.Server{PageSize: 2}
	for _, name := range names {
		server.AddTool(runtime.Tool{Name: name, InputSchema: []byte(`{"type":"object","properties":{"z":{},"a":{"title":"<é>"}}}`)}, nil)
		server.AddResource(runtime.Resource{Name: name, URI: "db://app:hunter2@host/" + name}, nil)
		server.AddResourceTemplate(runtime.ResourceTemplate{Name: name, URITemplate: "x://" + name + "/{id}"}, nil)
		server.AddPrompt(runtime.Prompt{Name: name}, nil)
	}
	return server
}

func TestFetchGivesTheSameBytesOverEveryTransportAndOrder(t *testing.T) {
	var want string
	for _, server := range []*mcptest.Server{pagedServer("a", "b", "c", "d", "e"), pagedServer("d", "a", "e", "c", "b")} {
		for _, kind := range mcptest.Kinds() {
			c, err := introspect.Fetch(t.Context(), server.Connect(t, kind))
			if err != nil {
				t.Fatal(err)
			}
			got := marshal(t, c)
			if sizes := fmt.Sprint(len(c.Tools), len(c.Resources), len(c.ResourceTemplates), len(c.Prompts)); sizes != "5 5 5 5" || strings.Contains(got, "hunter2") {
				t.Fatalf("%s: got %s", kind, got)
			}
			if want == "" {
				want = got
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: %s", kind, diff)
			}
		}
	}
}

func TestFetchTellsAMissingListingFromAFailingOne(t *testing.T) {
	for _, c := range []struct {
		name, capabilities string
		code               int
		fails              bool
	}{
		{"declared but unknown", `{"prompts":{}}`, runtime.CodeMethodNotFound, false},
		{"undeclared and refused", `{}`, runtime.CodeInternalError, false},
		{"declared and failing", `{"prompts":{}}`, runtime.CodeInternalError, true},
	} {
		server := pagedServer("a")
		server.Versions = []string{"2025-11-25"}
		server.Intercept = func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
			switch req.Method {
			case "prompts/list":
				return nil, &runtime.RPCError{Code: c.code, Message: "no"}
			case "initialize":
				result, err := next(ctx, req)
				return withMember(t, result, "capabilities", c.capabilities), err
			}
			return next(ctx, req)
		}
		catalog, err := introspect.Fetch(t.Context(), server.Connect(t, mcptest.Streamable))
		if _, refused := errors.AsType[*runtime.RPCError](err); refused != c.fails || !c.fails && (len(catalog.Tools) != 1 || len(catalog.Prompts) != 0) {
			t.Errorf("%s: got %+v, %v", c.name, catalog, err)
		}
	}
}

func withMember(t *testing.T, object any, name, value string) map[string]json.RawMessage {
	t.Helper()
	var members map[string]json.RawMessage
	data, err := json.Marshal(object)
	if err := errors.Join(err, json.Unmarshal(data, &members)); err != nil {
		t.Error(err)
	}
	members[name] = json.RawMessage(value)
	return members
}
