package everything_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"

	"scratch/live"
	"scratch/stdio/everything"
)

// twoWay leaves out the WebSocket gateway, which loses a client's replies to its server.
var twoWay = []string{"stdio", "SSE", "HTTP"}

func TestSampling(t *testing.T) {
	live.Each(t, twoWay, func(t *testing.T, s live.Server) {
		c := live.Connect(t, s, everything.Connect, live.Model)
		res := live.Must(c.TriggerSamplingRequest(t.Context(), everything.TriggerSamplingRequestParams{Prompt: "hello"}))(t)
		live.Contains(t, res.Text(), "you said: ", "hello", `"model": "parrot"`)

		hosted := live.Must(c.TriggerSamplingRequestAsync(t.Context(), everything.TriggerSamplingRequestAsyncParams{Prompt: "later"}))(t)
		live.Contains(t, hosted.Text(), "you said: ", "later")
	})
}

func TestFormElicitation(t *testing.T) {
	live.Each(t, twoWay, func(t *testing.T, s live.Server) {
		c := live.Connect(t, s, everything.Connect, live.Form(map[string]any{"name": "tester", "interpretation": "snake"}))
		res := live.Must(c.TriggerElicitationRequest(t.Context(), everything.TriggerElicitationRequestParams{}))(t)
		live.Contains(t, res.Text(), `"name": "tester"`, `"integer": 42`, `"number": 3.14`)

		hosted := live.Must(c.TriggerElicitationRequestAsync(t.Context(), everything.TriggerElicitationRequestAsyncParams{}))(t)
		live.Contains(t, hosted.Text(), `"name": "tester"`)

		params := everything.SimulateResearchQueryParams{Topic: "python", Ambiguous: new(true)}
		live.Contains(t, live.Must(c.SimulateResearchQuery(t.Context(), params))(t).Text(), "# Research Report: python (snake)")
	})
}

func TestURLElicitation(t *testing.T) {
	live.Each(t, twoWay, func(t *testing.T, s live.Server) {
		const url = "https://shop.example/consent"
		shown := live.NewInbox[*runtime.ElicitRequest]()
		c := live.Connect(t, s, everything.Connect, runtime.WithElicitation(func(_ context.Context, req *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
			shown.Put(req)
			return &runtime.ElicitResult{Action: runtime.ElicitAccept}, nil
		}))
		// With errorPath, the server first refuses the call until another page has been shown.
		res := live.Must(c.TriggerURLElicitation(t.Context(), everything.TriggerURLElicitationParams{URL: url, ErrorPath: new(true)}))(t)
		live.Contains(t, res.Text(), "User completed the URL elicitation flow")
		live.Contains(t, shown.Next(t).Message, "prerequisite")
		second := shown.Next(t)
		live.Equal(t, second.Mode, runtime.ElicitURL)
		live.Equal(t, second.URL, url)
	})
}

func TestRoots(t *testing.T) {
	live.Each(t, twoWay, func(t *testing.T, s live.Server) {
		var moved atomic.Bool
		logs := live.NewInbox[runtime.LogMessage]()
		c := live.Connect(t, s, everything.Connect, runtime.WithLogHandler(logs.Put), runtime.WithRootsFunc(func(context.Context) ([]runtime.Root, error) {
			if moved.Load() {
				return []runtime.Root{{URI: "/srv/second"}, {URI: "/srv/third"}}, nil
			}
			return []runtime.Root{{URI: "/srv/first one", Name: "first"}}, nil
		}))
		roots := func() string {
			return live.Must(c.GetRootsList(t.Context(), everything.GetRootsListParams{}))(t).Text()
		}
		live.Contains(t, roots(), "1. first", "file:///srv/first%20one")

		moved.Store(true)
		live.Check(t, c.Session().NotifyRootsChanged(t.Context()))
		for !strings.Contains(logs.Next(t).Text(), "2 root(s)") {
		}
		live.Contains(t, roots(), "file:///srv/second", "file:///srv/third")
	})
}

func TestTaskOutlivesItsClient(t *testing.T) {
	live.Each(t, []string{"HTTP"}, func(t *testing.T, s live.Server) {
		first := live.Connect(t, s, everything.Connect).Session()
		task := live.Must(first.StartTask(t.Context(), "simulate-research-query", everything.SimulateResearchQueryParams{Topic: "moss"}))(t)
		id := first.ID()
		live.Check(t, first.Detach())

		second := live.Must(runtime.Connect(t.Context(), runtime.StreamableHTTP(s.URL, runtime.WithSessionID(id))))(t)
		live.Contains(t, live.Must(second.WaitTask(t.Context(), task.ID))(t).Text(), "# Research Report: moss")
		live.Check(t, second.Close())
	})
}

func TestCancelledTask(t *testing.T) {
	live.Each(t, []string{"HTTP"}, func(t *testing.T, s live.Server) {
		session := live.Connect(t, s, everything.Connect).Session()
		task := live.Must(session.StartTask(t.Context(), "simulate-research-query", everything.SimulateResearchQueryParams{Topic: "moss"}))(t)
		live.Check(t, session.CancelTask(t.Context(), task.ID))
		if _, err := session.WaitTask(t.Context(), task.ID); err == nil || !strings.Contains(err.Error(), "cancel") {
			t.Errorf("got %v, want to hear that the task was cancelled", err)
		}
	})
}

func TestOlderRevisions(t *testing.T) {
	live.Each(t, twoWay, func(t *testing.T, s live.Server) {
		for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18"} {
			c := live.Connect(t, s, everything.Connect, runtime.WithProtocolVersion(version))
			live.Equal(t, c.Session().ProtocolVersion(), version)
			testTools(t, c)
		}
	})
}
