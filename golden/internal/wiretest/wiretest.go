// Package wiretest lets a golden case check the JSON that its client sends and accepts.
package wiretest

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// A Server answers every call from a script, and records what it was sent.
type Server struct {
	// Session is connected to the server.
	Session *runtime.Session

	t        *testing.T
	mu       sync.Mutex
	replies  []*runtime.ToolResult
	requests []*mcptest.Request
}

// Start serves tools on a socket until the test ends.
func Start(t *testing.T, tools []runtime.Tool, opts ...runtime.Option) *Server {
	t.Helper()
	s := &Server{t: t}
	complete := func(_, _, typed string) []string { return []string{typed + "…"} }
	server := &mcptest.Server{Intercept: s.intercept, Complete: complete}
	for _, tool := range tools {
		server.AddTool(tool, s.reply)
	}
	s.Session = server.Connect(t, mcptest.StreamableJSON, opts...)
	return s
}

func (s *Server) intercept(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
	if slices.Contains([]string{"tools/call", "resources/read", "prompts/get", "completion/complete"}, req.Method) {
		s.mu.Lock()
		s.requests = append(s.requests, req)
		s.mu.Unlock()
	}
	switch req.Method {
	case "resources/read":
		return map[string]any{"contents": []any{map[string]any{"uri": req.Name, "text": req.Name}}}, nil
	case "prompts/get":
		return map[string]any{"messages": []any{}}, nil
	}
	return next(ctx, req)
}

func (s *Server) reply(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.replies) == 0 {
		return runtime.TextResult("done"), nil
	}
	res := s.replies[0]
	s.replies = s.replies[1:]
	return res, nil
}

func (s *Server) queue(res *runtime.ToolResult) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = append(s.replies, res)
}

// Reply queues one result for each piece of structured content.
func (s *Server) Reply(structured ...string) {
	for _, content := range structured {
		s.queue(&runtime.ToolResult{Structured: json.RawMessage(content)})
	}
}

// ReplyText queues one result that has only text blocks.
func (s *Server) ReplyText(blocks ...string) {
	res := &runtime.ToolResult{}
	for _, block := range blocks {
		res.Content = append(res.Content, runtime.TextContent(block))
	}
	s.queue(res)
}

func (s *Server) take() []*mcptest.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// Sent checks the arguments of the requests since the last check, byte for byte.
func (s *Server) Sent(want ...string) {
	s.t.Helper()
	var got []string
	for _, req := range s.take() {
		got = append(got, string(req.Arguments))
	}
	Equal(s.t, got, want)
}

// SentTo checks the name in the latest request, and that its params contain each fragment.
func (s *Server) SentTo(name string, fragments ...string) {
	s.t.Helper()
	requests := s.take()
	if len(requests) == 0 {
		s.t.Fatal("nothing was sent")
	}
	last := requests[len(requests)-1]
	Equal(s.t, last.Name, name)
	for _, fragment := range fragments {
		if !strings.Contains(string(last.Params), fragment) {
			s.t.Errorf("sent %s, which lacks %s", last.Params, fragment)
		}
	}
}

// Must returns v, and panics on an error.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Equal checks that two values are deeply equal.
func Equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		gotJSON, _ := json.Marshal(got)
		wantJSON, _ := json.Marshal(want)
		t.Errorf("got %+v %s\nwant %+v %s", got, gotJSON, want, wantJSON)
	}
}

// Fails checks that an error's message contains want.
func Fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

// Departs checks that err is a DecodeError with exactly the given paths.
func Departs(t *testing.T, err error, paths ...string) {
	t.Helper()
	departure, ok := errors.AsType[*runtime.DecodeError](err)
	if !ok {
		t.Fatalf("got the error %v, want a DecodeError", err)
	}
	var got []string
	for _, p := range departure.Problems {
		got = append(got, p.Path)
	}
	Equal(t, got, paths)
}

// RoundTrip checks that JSON goes through T and comes back equal, with encoding/json at both ends.
func RoundTrip[T any](t *testing.T, text string) T {
	t.Helper()
	var v T
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	var got, want any
	encoded := Must(json.Marshal(v))
	if err := errors.Join(codec.Unmarshal(encoded, &got), codec.Unmarshal([]byte(text), &want)); err != nil {
		t.Fatal(err)
	}
	Equal(t, got, want)
	return v
}
