// Package live connects tests to the servers that the outer test started.
package live

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/runtime"
)

// patience turns a hang into a failure. Nothing should come near it.
const patience = time.Minute

// A Server is one way to reach the server under test.
type Server struct {
	Name    string
	Command []string
	URL     string
}

// Each runs a parallel subtest on each named server, or on all.
func Each(t *testing.T, names []string, test func(*testing.T, Server)) {
	t.Parallel()
	var servers []Server
	if err := json.Unmarshal([]byte(os.Getenv("LIVE_SERVERS")), &servers); err != nil {
		t.Fatal(err)
	}
	if names != nil {
		servers = slices.DeleteFunc(servers, func(s Server) bool { return !slices.Contains(names, s.Name) })
		Equal(t, len(servers), len(names))
	}
	for _, s := range servers {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

// Transport leaves a URL's kind to be detected.
func (s Server) Transport() runtime.Transport {
	if s.URL != "" {
		return runtime.URL(s.URL)
	}
	return runtime.Stdio(s.Command)
}

// Connect calls a generated package's Connect, and closes the client when the test ends.
func Connect[C io.Closer](t *testing.T, s Server, connect func(context.Context, runtime.Transport, ...runtime.Option) (C, error), opts ...runtime.Option) C {
	t.Helper()
	opts = append(opts, runtime.WithConnectTimeout(patience), runtime.WithTimeout(patience))
	c := Must(connect(t.Context(), s.Transport(), opts...))(t)
	t.Cleanup(func() { Check(t, c.Close()) })
	return c
}

// Check ends the test on an error.
func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns a function that gives v, or ends the test on err.
func Must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		Check(t, err)
		return v
	}
}

// Equal fails the test unless got equals want.
func Equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Contains fails the test unless text holds every part.
func Contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %q", part, text)
		}
	}
}

// An Inbox collects what a handler is given.
type Inbox[T any] chan T

// NewInbox returns an inbox with more room than any test needs.
func NewInbox[T any]() Inbox[T] { return make(Inbox[T], 1000) }

// Put is the handler.
func (in Inbox[T]) Put(v T) { in <- v }

// Next waits for the next value.
func (in Inbox[T]) Next(t *testing.T) (v T) {
	t.Helper()
	select {
	case v = <-in:
	case <-time.After(patience):
		t.Fatalf("no %T arrived", v)
	}
	return v
}

// Model answers every sampling request by quoting its first message.
var Model = runtime.WithSampling(func(_ context.Context, req *runtime.SamplingRequest) (*runtime.SamplingResult, error) {
	return &runtime.SamplingResult{Model: "parrot", Content: []runtime.Content{runtime.TextContent("you said: " + req.Messages[0].Text())}}, nil
})

// Form accepts every elicitation, with those of the answers that its form asks for.
func Form(answers map[string]any) runtime.Option {
	return runtime.WithElicitation(func(_ context.Context, req *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
		var form struct{ Properties map[string]any }
		err := json.Unmarshal(req.Schema, &form)
		result := &runtime.ElicitResult{Action: runtime.ElicitAccept, Content: map[string]any{}}
		for field, answer := range answers {
			if form.Properties[field] != nil {
				result.Content[field] = answer
			}
		}
		return result, err
	})
}
