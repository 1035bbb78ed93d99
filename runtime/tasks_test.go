package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func taskTool(name, support string) runtime.Tool {
	return runtime.Tool{Name: name, Execution: &runtime.ToolExecution{TaskSupport: support}}
}

func testTaskAsACall(t *testing.T, p *pairing) {
	reports := inbox[runtime.Progress]()
	p.addTool(taskTool("survey", "required"), func(ctx context.Context, req *mcptest.Request) (string, error) {
		req.Progress(1, 2, "halfway")
		select {
		case report := <-reports:
			return report.Name + " was " + report.Message, nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	})
	wantText(t, p.connect(), "survey", "survey was halfway", runtime.WithProgress(into(reports)))
	equal(t, "calls", len(p.sent("tools/call")), 1)
}

func testTaskThatFails(t *testing.T, p *pairing) {
	p.addTool(taskTool("full", "required"), func(context.Context, *mcptest.Request) (string, error) {
		return "", errors.New("the depot is full")
	})
	p.addTool(taskTool("refuse", "required"), func(context.Context, *mcptest.Request) (string, error) {
		return "", &runtime.RPCError{Code: -32050, Message: "not today"}
	})
	session := p.connect()
	equal(t, "text", wantAs[*runtime.ToolError](t, callError(t, session, "full")).Result.Text(), "the depot is full")
	err := callError(t, session, "refuse")
	equal(t, "code", wantAs[*runtime.RPCError](t, err).Code, -32050)
	wantNot(t, err, runtime.ErrOutcomeUnknown)
	_, err = session.WaitTask(guard(t), "unheard-of")
	equal(t, "code", wantAs[*runtime.RPCError](t, err).Code, runtime.CodeInvalidParams)
}

func testTaskThatAsks(t *testing.T, p *pairing) {
	p.addTool(taskTool("plan", "required"), func(ctx context.Context, req *mcptest.Request) (string, error) {
		stay, err := askForStay(ctx, req)
		if err != nil {
			return "", err
		}
		return req.Sample(ctx, stay)
	})
	var asked atomic.Int32
	session := p.connect(runtime.WithElicitation(answerStay),
		runtime.WithSampling(func(_ context.Context, req *runtime.SamplingRequest) (*runtime.SamplingResult, error) {
			return sampled(fmt.Sprint(asked.Add(1), " ", req.Messages[0].Text())), nil
		}))
	wantText(t, session, "plan", "1 accept map[covered:true days:3]")
	for _, answer := range p.sent("") {
		if jsonAt(answer.JSON, "result", "_meta", "io.modelcontextprotocol/related-task", "taskId") == "" {
			t.Errorf("an answer does not name its task: %s", answer.JSON)
		}
	}
}

func testTaskIsCancelled(t *testing.T, p *pairing) {
	wait, began, ended := waiter()
	polled := inbox[bool]()
	p.server.Intercept = func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
		if req.Method == "tasks/get" {
			polled <- true
		}
		return next(ctx, req)
	}
	p.addTool(taskTool("wait", "required"), wait)
	session := p.connect()

	// Closing at once must not lose the cancellation: that is what a program does on Ctrl-C.
	ctx, cancel := context.WithCancel(guard(t))
	call := callInBackground(ctx, session, "wait")
	await(t, began, "the task")
	await(t, polled, "a poll")
	cancel()
	wantIs(t, await(t, call, "the cancelled call"), context.Canceled)
	must(t, session.Close())
	await(t, ended, "the task to be cancelled")

	session = p.connect()
	task, err := session.StartTask(guard(t), "wait", nil)
	must(t, err)
	must(t, session.CancelTask(guard(t), task.ID))
	_, err = session.WaitTask(guard(t), task.ID)
	wantIs(t, err, runtime.ErrTaskCancelled)
}

func testTaskFromAnotherSession(t *testing.T, p *pairing) {
	finish := make(chan struct{})
	p.addTool(taskTool("survey", "optional"), func(ctx context.Context, req *mcptest.Request) (string, error) {
		select {
		case <-finish:
			return "surveyed " + req.Arg("site"), nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	})
	first := p.connect()
	task, err := first.StartTask(guard(t), "survey", map[string]string{"site": "north"})
	must(t, err)
	// Giving up the wait leaves the task running.
	ctx, cancel := context.WithTimeout(guard(t), 30*time.Millisecond)
	defer cancel()
	_, err = first.WaitTask(ctx, task.ID)
	wantIs(t, err, context.DeadlineExceeded)
	must(t, first.Close())

	close(finish)
	result, err := p.connect().WaitTask(guard(t), task.ID)
	must(t, err)
	equal(t, "result", result.Text(), "surveyed north")
}

func testTaskToolAddedLater(t *testing.T, p *pairing) {
	// Nothing listens for changes, so on HTTP the client never hears of the new tool.
	session := p.connect()
	wantText(t, session, "hello", "hello")
	p.addTool(taskTool("survey", "required"), func(context.Context, *mcptest.Request) (string, error) { return "surveyed", nil })
	wantText(t, session, "survey", "surveyed")
}

// taskScript is a server of either design whose one tool, "survey", becomes task t1 and completes.
func taskScript(version string, changes script) script {
	steps := script{
		"initialize": func(x *exchange) {
			x.greet(handshake, `{"tools":{},"tasks":{"cancel":{},"requests":{"tools":{"call":{}}}}}`)
		},
		"tools/list":   replying(`{"tools":[{"name":"survey","inputSchema":{"type":"object"},"execution":{"taskSupport":"required"}}]}`),
		"tools/call":   replying(`{"task":` + taskState("working", "") + `}`),
		"tasks/get":    replying(taskState("completed", `,"result":`+textJSON("surveyed"))),
		"tasks/result": replying(textJSON("surveyed")),
		"tasks/update": replying(`{}`),
	}
	if version == stateless {
		steps[discover] = func(x *exchange) {
			x.discover(`{"tools":{},"extensions":{"io.modelcontextprotocol/tasks":{}}}`)
		}
		steps["tools/call"] = replying(taskState("working", `,"resultType":"task"`))
	}
	maps.Copy(steps, changes)
	return steps
}

func taskState(status, more string) string {
	return `{"taskId":"t1","status":"` + status + `","pollInterval":1,"pollIntervalMs":1` + more + `}`
}

var eras = map[string]string{handshake: handshake, stateless: stateless}

func TestTaskOutlivesAFailedPoll(t *testing.T) {
	overCases(t, eras, func(t *testing.T, version string) {
		for _, blip := range []func(*exchange){(*exchange).drop, responding(502, "text/html", "Bad Gateway"), responding(429, "text/plain", "")} {
			steps := taskScript(version, nil)
			for _, method := range []string{"tasks/get", "tasks/result"} {
				steps[method] = firstThen(blip, steps[method])
			}
			st := play(t, mcptest.Streamable, steps)
			wantText(t, st.connect(), "survey", "surveyed")
			st.wantCount("tools/call", 1)
		}
	})
}

func TestTaskLostWithItsServer(t *testing.T) {
	overCases(t, map[string][2]string{
		"while polling":             {handshake, "tasks/get"},
		"while polling, stateless":  {stateless, "tasks/get"},
		"while fetching its result": {handshake, "tasks/result"},
	}, func(t *testing.T, c [2]string) {
		st := play(t, mcptest.WebSocket, taskScript(c[0], script{
			c[1]: firstThen((*exchange).drop, failing(runtime.CodeInvalidParams, "unknown task")),
		}))
		err := callError(t, st.connect(), "survey")
		wantIs(t, err, runtime.ErrOutcomeUnknown)
		wantMention(t, err, "t1")
		st.wantCount("tools/call", 1)
	})
}

func TestTaskWhosePollsGoUnansweredIsCancelled(t *testing.T) {
	overCases(t, eras, func(t *testing.T, version string) {
		cancelled, steps := inbox[string](), taskScript(version, nil)
		steps["tasks/get"] = (*exchange).hold
		steps["tasks/cancel"] = func(x *exchange) {
			cancelled <- x.text("taskId")
			x.reply(`{}`)
		}
		err := callError(t, play(t, mcptest.WebSocket, steps).connect(), "survey", runtime.WithTimeout(2*time.Second))
		wantIs(t, err, context.DeadlineExceeded)
		wantIs(t, err, runtime.ErrOutcomeUnknown)
		wantNext(t, cancelled, "t1")
	})
}

func TestTaskInputThatRepeatsAcrossPolls(t *testing.T) {
	t.Parallel()
	steps := taskScript(stateless, nil)
	completed := steps["tasks/get"]
	steps["tasks/get"] = func(x *exchange) {
		if x.n > 3 {
			completed(x)
			return
		}
		x.reply(taskState("input_required", `,"inputRequests":{"stay":{"method":"elicitation/create","params":{"message":"","requestedSchema":`+stayForm+`}}}`))
	}
	st := play(t, mcptest.WebSocket, steps)
	wantText(t, st.connect(runtime.WithElicitation(answerStay)), "survey", "surveyed")
	st.wantCount("tasks/update", 1)
}

func TestTaskIsNotAskedOfAServerWithoutThem(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, taskScript(handshake, script{
		"initialize": (*exchange).usual,
		"tools/call": func(x *exchange) { x.replyText("task: " + jsonAt(x.params, "task")) },
	}))
	session := st.connect()
	wantText(t, session, "survey", "task: ")
	_, err := session.StartTask(guard(t), "survey", nil)
	wantMention(t, err, "CallTool")
	st.wantCount("tools/call", 1)
}

func TestTaskThatTheServerRunsAtOnce(t *testing.T) {
	overCases(t, eras, func(t *testing.T, version string) {
		st := play(t, mcptest.WebSocket, taskScript(version, script{"tools/call": (*exchange).usual}))
		task, err := st.connect().StartTask(guard(t), "survey", nil)
		must(t, err)
		equal(t, "task", task.ID+task.Result.Text(), "ok")
	})
}

func TestTaskResultForAnotherMethodIsInvalid(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, taskScript(stateless, script{
		"prompts/get":  replying(taskState("working", `,"resultType":"task"`)),
		"prompts/list": replying(taskState("working", `,"resultType":"task"`)),
	}))
	session := st.connect()
	_, err := session.GetPrompt(guard(t), "any", nil)
	wantMention(t, err, "task")

	err = nil
	for _, err = range session.Prompts(guard(t)) {
	}
	wantMention(t, err, "task")
}

func TestTaskHostedByTheClient(t *testing.T) {
	overVersions(t, []string{handshake}, func(t *testing.T, p *pairing) {
		p.tool("delegate", func(ctx context.Context, req *mcptest.Request) (string, error) {
			var created struct {
				Task struct{ TaskID, Status string }
			}
			ask := map[string]any{"task": struct{}{}, "messages": []string{}, "maxTokens": 1}
			if err := req.Ask(ctx, "sampling/createMessage", ask, &created); err != nil {
				return "", err
			}
			id := map[string]string{"taskId": created.Task.TaskID}
			var answer runtime.SamplingResult
			var state struct{ Status string }
			if err := errors.Join(req.Ask(ctx, "tasks/result", id, &answer), req.Ask(ctx, "tasks/get", id, &state)); err != nil {
				return "", err
			}
			return fmt.Sprint(created.Task.Status, " ", answer.Content[0].Text(), " ", state.Status), nil
		})
		session := p.connect(runtime.WithSampling(func(context.Context, *runtime.SamplingRequest) (*runtime.SamplingResult, error) {
			return sampled("thought"), nil
		}))
		wantText(t, session, "delegate", "working thought completed")
	})
}

func TestTaskHostedByTheClientIsCancelled(t *testing.T) {
	t.Parallel()
	p := newPairing(t, mcptest.WebSocket, handshake)
	p.tool("delegate", func(ctx context.Context, req *mcptest.Request) (string, error) {
		var created struct{ Task struct{ TaskID string } }
		var state struct{ Status string }
		err := req.Ask(ctx, "sampling/createMessage", map[string]any{"task": struct{}{}, "messages": []string{}, "maxTokens": 1}, &created)
		err = errors.Join(err, req.Ask(ctx, "tasks/cancel", map[string]string{"taskId": created.Task.TaskID}, &state))
		return state.Status, err
	})
	stopped := inbox[bool]()
	session := p.connect(runtime.WithSampling(func(ctx context.Context, _ *runtime.SamplingRequest) (*runtime.SamplingResult, error) {
		<-ctx.Done()
		stopped <- true
		return nil, ctx.Err()
	}))
	wantText(t, session, "delegate", "cancelled")
	await(t, stopped, "the handler's context to end")
}

func TestQuietTaskRunsForAsLongAsItIsPolled(t *testing.T) {
	overRemotes(t, []mcptest.Kind{mcptest.WebSocket}, func(t *testing.T, r *remote) {
		r.addTool(taskTool("survey", "required"), func(ctx context.Context, req *mcptest.Request) (string, error) {
			time.Sleep(3 * time.Second)
			_, err := req.Elicit(ctx, "", stayForm, new(map[string]any))
			time.Sleep(3 * time.Second)
			return "surveyed", err
		})
		wantText(t, r.connect(runtime.WithElicitation(answerStay)), "survey", "surveyed", runtime.WithTimeout(time.Second))
		equal(t, "cancellations", len(r.sent("tasks/cancel")), 0)
	})
}

func testTaskUnderARetryingInterceptor(t *testing.T, p *pairing) {
	p.addTool(taskTool("survey", "optional"), func(context.Context, *mcptest.Request) (string, error) { return "surveyed", nil })
	seen := inbox[string]()
	twice := runtime.InterceptTools(func(ctx context.Context, call runtime.ToolCall) (res *runtime.ToolResult, err error) {
		for range 2 {
			res, err = call.Proceed(ctx)
			must(t, err)
			seen <- res.TaskID()
		}
		return res, err
	})
	session := p.connect(runtime.WithInterceptor(twice))
	task, err := session.StartTask(guard(t), "survey", nil)
	must(t, err)
	wantNext(t, seen, task.ID, task.ID)
	equal(t, "runs", len(p.sent("tools/call")), 1)
	result, err := session.WaitTask(guard(t), task.ID)
	must(t, err)
	equal(t, "result", result.Text()+result.TaskID(), "surveyed")
}
