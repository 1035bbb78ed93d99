package everything_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"

	"scratch/live"
	"scratch/stdio/everything"
)

// TestCalls shares one session among its parts, since the WebSocket gateway has only one.
func TestCalls(t *testing.T) {
	live.Each(t, nil, func(t *testing.T, s live.Server) {
		c := live.Connect(t, s, everything.Connect)
		live.Equal(t, c.Session().ProtocolVersion(), "2025-11-25")
		run := func(name string, part func(*testing.T, *everything.Client)) {
			t.Run(name, func(t *testing.T) { part(t, c) })
		}
		run("tools", testTools)
		run("resources", testResources)
		run("prompts", testPrompts)
		run("concurrency", testConcurrency)
		run("progress", testProgress)
		run("logging", testLogging)
		// Over HTTP, this reopens the stream that closed when the log handler was removed.
		run("subscription", testSubscription)
		run("task", testTask)
	})
}

func testTools(t *testing.T, c *everything.Client) {
	sum := live.Must(c.GetSum(t.Context(), everything.GetSumParams{A: 40, B: 2.5}))(t)
	live.Equal(t, sum.Text(), "The sum of 40 and 2.5 is 42.5.")

	weather := live.Must(c.GetStructuredContent(t.Context(), everything.GetStructuredContentParams{Location: "New York"}))(t)
	live.Equal(t, weather.Output, everything.GetStructuredContentOutput{Temperature: 33, Conditions: "Cloudy", Humidity: 82})

	image := live.Must(c.GetTinyImage(t.Context(), everything.GetTinyImageParams{}))(t)
	live.Contains(t, string(live.Must(image.Content[1].Data())(t)), "\x89PNG")

	_, err := c.GetStructuredContent(t.Context(), everything.GetStructuredContentParams{Location: "Atlantis"})
	if _, ok := errors.AsType[*runtime.ToolError](err); !ok {
		t.Errorf("a value outside the enum gave %v, want a ToolError", err)
	}
}

func testResources(t *testing.T, c *everything.Client) {
	text := live.Must(c.Resources.DynamicTextResource(t.Context(), everything.DynamicTextResourceParams{ResourceID: "7"}))(t)
	live.Contains(t, text.Text(), "Resource 7: This is a plaintext resource")

	blob := live.Must(c.Resources.DynamicBlobResource(t.Context(), everything.DynamicBlobResourceParams{ResourceID: "8"}))(t)
	live.Contains(t, string(blob.Contents[0].Blob), "Resource 8: This is a base64 blob")
}

func testPrompts(t *testing.T, c *everything.Client) {
	prompt := live.Must(c.Prompts.ArgsPrompt(t.Context(), everything.ArgsPromptParams{City: "Austin", State: new("Texas")}))(t)
	live.Equal(t, prompt.Text(), "What's weather in Austin, Texas?")

	departments := live.Must(c.Prompts.CompleteCompletablePromptDepartment(t.Context(), "S", everything.CompletablePromptParams{}))(t)
	live.Equal(t, departments.Values, []string{"Sales", "Support"})
	// The server knows three names for each department, and none without one.
	names := live.Must(c.Prompts.CompleteCompletablePromptName(t.Context(), "", everything.CompletablePromptParams{Department: "Sales"}))(t)
	live.Equal(t, len(names.Values), 3)
}

func testConcurrency(t *testing.T, c *everything.Client) {
	var wg sync.WaitGroup
	for i := range 32 {
		wg.Go(func() {
			message := fmt.Sprintf("caller %d says \"żółć\"\n😀", i)
			if res, err := c.Echo(t.Context(), everything.EchoParams{Message: message}); err != nil {
				t.Error(err)
			} else {
				live.Equal(t, res.Text(), "Echo: "+message)
			}
		})
	}
	wg.Wait()
}

func testProgress(t *testing.T, c *everything.Client) {
	reports := live.NewInbox[runtime.Progress]()
	params := everything.TriggerLongRunningOperationParams{Duration: new(0.3), Steps: new(3.0)}
	live.Must(c.TriggerLongRunningOperation(t.Context(), params, runtime.WithProgress(reports.Put)))(t)
	for step := range 3 {
		live.Equal(t, reports.Next(t), runtime.Progress{Name: "trigger-long-running-operation", Progress: float64(step + 1), Total: 3})
	}
}

func testLogging(t *testing.T, c *everything.Client) {
	logs := live.NewInbox[runtime.LogMessage]()
	defer c.Session().OnLog(logs.Put)()
	live.Check(t, c.Session().SetLogLevel(t.Context(), runtime.LogDebug))
	toggle := func() { live.Must(c.ToggleSimulatedLogging(t.Context(), everything.ToggleSimulatedLoggingParams{}))(t) }
	toggle()
	defer toggle()
	live.Contains(t, logs.Next(t).Text(), "level", "message")
}

func testSubscription(t *testing.T, c *everything.Client) {
	const uri = "demo://resource/dynamic/text/1"
	updates := live.NewInbox[string]()
	defer live.Must(c.Session().Subscribe(t.Context(), uri, updates.Put))(t)()
	toggle := func() {
		live.Must(c.ToggleSubscriberUpdates(t.Context(), everything.ToggleSubscriberUpdatesParams{}))(t)
	}
	toggle()
	defer toggle()
	live.Equal(t, updates.Next(t), uri)
}

func testTask(t *testing.T, c *everything.Client) {
	reports := live.NewInbox[runtime.Progress]()
	params := everything.SimulateResearchQueryParams{Topic: "tides"}
	report := live.Must(c.SimulateResearchQuery(t.Context(), params, runtime.WithProgress(reports.Put)))(t)
	live.Contains(t, report.Text(), "# Research Report: tides")
	live.Contains(t, reports.Next(t).Message, "ing ")
}
