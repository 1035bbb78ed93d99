package explore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
	"github.com/mcpgen/mcpgen/runtime"
)

// A server answers the calls that it knows, by "TOOL ARGUMENTS", and fails the rest.
type server struct {
	runtime.Caller
	replies map[string]string
	// onCall runs first in each call, and may fail it.
	onCall func(ctx context.Context, tool string) error

	mu    sync.Mutex
	calls []string
}

func (s *server) CallTool(ctx context.Context, tool string, args any, _ ...runtime.CallOption) (*runtime.ToolResult, error) {
	call := fmt.Sprintf("%s %s", tool, args)
	s.mu.Lock()
	s.calls = append(s.calls, call)
	s.mu.Unlock()
	if s.onCall != nil {
		if err := s.onCall(ctx, tool); err != nil {
			return nil, err
		}
	}
	reply, known := s.replies[call]
	if !known {
		return nil, errors.New("not found")
	}
	return runtime.TextResult(reply), nil
}

// target makes a read-only tool from arguments such as `"id":{"type":"integer"}`, all of them
// required unless they start with a question mark.
func target(name string, arguments ...string) Target {
	var required, properties []string
	for _, argument := range arguments {
		property, isOptional := strings.CutPrefix(argument, "?")
		properties = append(properties, property)
		if name, _, _ := strings.Cut(property, ":"); !isOptional {
			required = append(required, name)
		}
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":[` + strings.Join(required, ",") + `]}`
	hints := &runtime.ToolAnnotations{ReadOnlyHint: new(true)}
	return Target{Key: name, Tool: runtime.Tool{Name: name, InputSchema: json.RawMessage(schema), Annotations: hints}}
}

func text(name string) string   { return `"` + name + `":{"type":"string"}` }
func number(name string) string { return `"` + name + `":{"type":"number"}` }

func explorer(set map[string][]string) *Explorer {
	return &Explorer{Read: learn.NewOutputs().Read, Set: set, Timeout: time.Minute, Progress: func(string) {}}
}

func TestArgumentsComeFromEarlierReplies(t *testing.T) {
	s := &server{replies: map[string]string{
		`list_issues {"state":"all"}`: `[{"id":900,"number":7,"comments":0,"user":{"id":3,"login":"ann"}},` +
			`{"id":901,"number":8,"comments":2,"user":{"id":3,"login":"ann"}}]`,
		`get_issue {"index":7}`:                                    `{"number":7}`,
		`list_comments {"issue_number":8}`:                         `[{"id":9007199254740993}]`,
		`get_comment {"id":9007199254740993}`:                      `{"body":"a"}`,
		`get_pin {"comment_id":9007199254740993,"issue_number":8}`: `{"at":1}`,
		`get_user {"username":"ann"}`:                              `{"customer_id":"c9","editor":"U1","ts":"17.1"}`,
		`get_customer {"id":"c9"}`:                                 `{"name":"a"}`,
		`get_thread {"editor_id":"U1","thread_ts":"17.1"}`:         `{"text":"a"}`,
		`list_reviews {"index":7}`:                                 `[]`,
		`list_reviews {"index":8}`:                                 `[{"id":55}]`,
		`get_review {"index":8,"review_id":"55"}`:                  `{"body":"a"}`,
		`search {"query":"go"}`:                                    `{"results":[{"id":"d1"}]}`,
		`fetch {"request":{"document_ids":["d1"]}}`:                `{"text":"a"}`,
	}}
	targets := []Target{
		target("list_issues", `?"state":{"enum":["open","all"]}`),
		target("get_issue", number("index")),
		target("list_comments", number("issue_number")),
		target("get_comment", number("id")),
		target("get_customer", text("id")),
		target("get_thread", text("thread_ts"), text("editor_id")),
		target("get_pin", "?"+number("issue_number"), "?"+number("comment_id"), "?"+number("page")),
		target("get_user", text("username")),
		target("list_reviews", `"index":{"type":"number","description":"of the issue"}`),
		target("get_review", `"index":{"type":"number","description":"of the issue"}`, text("review_id")),
		target("search", `"query":{"type":"string","examples":["go"]}`),
		target("fetch", `"request":{"type":"object","required":["document_ids"],`+
			`"properties":{"document_ids":{"type":"array","items":{"type":"string"}}}}`),
	}
	for _, outcome := range explorer(nil).Run(t.Context(), s, targets) {
		if outcome.Status != Typed || outcome.Made > maxAttempts {
			t.Errorf("%s has status %d after %d calls", outcome.Key, outcome.Status, outcome.Made)
		}
	}
	isComments := func(call string) bool { return strings.HasPrefix(call, "list_comments") }
	if first := s.calls[slices.IndexFunc(s.calls, isComments)]; first != `list_comments {"issue_number":8}` {
		t.Errorf("got %s, want the issue that has comments first", first)
	}
	if t.Failed() {
		t.Log(strings.Join(s.calls, "\n"))
	}
}

func TestNestedItemsLeaveRoomForAListing(t *testing.T) {
	s := &server{replies: map[string]string{`list_tags {}`: `[{"id":7}]`, `get_usage {"tag_id":7}`: `{"n":1}`}}
	var targets []Target
	for i := range maxPerNoun {
		name := fmt.Sprintf("get_post%d", i)
		targets = append(targets, target(name))
		s.replies[name+" {}"] = `{"tags":["a"]}`
	}
	targets = append(targets, target("list_tags"), target("get_usage", number("tag_id")))
	outcomes := explorer(nil).Run(t.Context(), s, targets)
	if last := outcomes[len(outcomes)-1]; last.Status != Typed {
		t.Errorf("%s has status %d, and misses %v", last.Key, last.Status, last.Missing)
	}
}

func TestAddressesAndCredentialsAreNotPassedOn(t *testing.T) {
	s := &server{replies: map[string]string{`get_hook {}`: `{"url":"http://127.0.0.1:1/","api_key":"k","token":"t"}`}}
	targets := []Target{target("get_hook"), target("a", text("url")), target("b", text("api_key")), target("c", text("token"))}
	outcomes := explorer(nil).Run(t.Context(), s, targets)
	if len(s.calls) != 1 || !slices.Equal(outcomes[1].Missing, []string{"url"}) {
		t.Errorf("calls %q, missing %q", s.calls, outcomes[1].Missing)
	}
}

func TestFirstCalls(t *testing.T) {
	e := explorer(map[string][]string{"issuenumber": {"7"}, "tags": {"go"}, "state": {"open"}, "owner": {"007"}})
	for want, argument := range map[string]string{
		`{"issueNumber":7}`:    number("issueNumber"),
		`{"issue_number":"7"}`: text("issue_number"),
		`{"owner":"007"}`:      "?" + text("owner"),
		`{"tags":["go"]}`:      `"tags":{"type":"array","items":{"type":"string"}}`,
		`{"state":"up"}`:       `"state":{"enum":["up"]}`,
		`{"v":2}`:              `"v":{"const":2}`,
		`{"city":"Oslo"}`:      `"city":{"type":"string","default":"Oslo"}`,
		`{"page":0}`:           `"page":{"type":"integer","minimum":0}`,
		`{"limit":5}`:          `"limit":{"type":"integer","maximum":5}`,
		`{"deep":false}`:       `"deep":{"type":"boolean"}`,
		`{}`:                   "?" + text("city"),
	} {
		if got := fmt.Sprintf("%s", e.FirstCalls(target("t", argument)).Calls); got != "["+want+"]" {
			t.Errorf("%s: got %s, want %s", argument, got, want)
		}
	}
}

func TestASilentToolFailsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{replies: map[string]string{`quick {}`: `[1]`}}
		s.onCall = func(ctx context.Context, tool string) error {
			if tool == "silent" {
				<-ctx.Done()
			}
			return ctx.Err()
		}
		outcomes := explorer(nil).Run(t.Context(), s, []Target{target("silent"), target("quick")})
		if outcomes[0].Status != Failed || outcomes[1].Status != Typed {
			t.Errorf("got %+v", outcomes)
		}
	})
}

func TestAnInterruptionKeepsTheSamples(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := &server{replies: map[string]string{`list_issues {}`: `[{"id":1},{"id":2}]`}}
	s.onCall = func(ctx context.Context, tool string) error {
		if tool == "get_issue" {
			cancel()
		}
		return ctx.Err()
	}
	outcomes := explorer(nil).Run(ctx, s, []Target{target("list_issues"), target("get_issue", number("id"))})
	if len(outcomes[0].Samples) != 1 || outcomes[1].Status != Skipped || len(s.calls) != 2 {
		t.Errorf("got %+v after %q", outcomes, s.calls)
	}
}

func TestPaging(t *testing.T) {
	s := &server{replies: map[string]string{
		`from_one {}`: `[{"id":1,"views":1}]`, `from_one {"page":1}`: `[{"id":1,"views":2}]`,
		`from_zero {}`: `{"rows":[{"id":1}],"has_more":true}`, `from_zero {"page":1}`: `{"rows":[{"id":2}]}`,
		`from_zero {"page":0}`: `{"rows":[{"id":1}]}`, `start {"startAt":0}`: `[1,2]`,
		`signed {}`: `["a?at=1"]`, `signed {"page":1}`: `["a?at=2"]`, `signed {"page":0}`: `["a?at=3"]`,
		`cursor {}`: `{"nodes":[1],"pageInfo":{"endCursor":"a","hasNextPage":true}}`,
		`offset {}`: `[1]`,
		`start {}`:  `[1,2]`, `start {"startAt":1}`: `[2]`,
		`record {}`: `{"number":1,"labels":[1]}`,
		`all {}`:    `[1]`,
	}}
	page := "?" + number("page")
	e := explorer(nil)
	e.FindsPaging = func(string) bool { return true }
	var got []string
	for _, outcome := range e.Run(t.Context(), s, []Target{
		target("from_one", page), target("from_zero", page), target("cursor", page, "?"+text("after")),
		target("offset", "?"+number("offset")), target("record", page), target("all"),
		target("start", "?"+number("startAt")), target("signed", page),
	}) {
		if p := outcome.Paging; p != nil {
			got = append(got, fmt.Sprint(p.Tool, " ", p.Argument, " ", p.Items, " ", p.Next, " ", p.More, " ", textOf(p.First)))
		}
	}
	want := []string{
		"from_one page    1", "from_zero page rows  has_more 0",
		"cursor after nodes pageInfo.endCursor pageInfo.hasNextPage null", "offset offset    null",
		"start startAt    0", "signed page    null",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
