package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

const (
	defaultPollInterval = 500 * time.Millisecond
	minPollInterval     = 10 * time.Millisecond
	maxPollInterval     = time.Minute
)

// The statuses of a task, in both designs.
const (
	taskWorking       = "working"
	taskInputRequired = "input_required"
	taskCompleted     = "completed"
	taskFailed        = "failed"
	taskCancelled     = "cancelled"
)

var (
	// ErrTaskCancelled marks a task that was cancelled before it finished.
	ErrTaskCancelled = errors.New("the task was cancelled")

	errNoTasks = errors.New("the server does not run tasks; use CallTool")
)

// A Task is a tool call that runs on the server while the client does other things.
type Task struct {
	// ID is for [Session.WaitTask] and [Session.CancelTask]. It is empty if Result is set.
	ID string
	// Result is set if the server chose to answer at once.
	Result *ToolResult
}

// StartTask starts a tool as a task, and returns without waiting for it. The args may be a generated
// XParams. Interceptors see the call, and a result that holds only its [ToolResult.TaskID].
// To run a task and wait, [Session.CallTool] or a typed method is all it takes.
func (s *Session) StartTask(ctx context.Context, name string, args any, opts ...CallOption) (*Task, error) {
	task := new(Task)
	opts = append(slices.Clip(opts), callOption(func(c *callConfig) { c.started = task }))
	result, err := s.CallTool(ctx, name, args, opts...)
	if task.ID != "" {
		return task, nil // it is running whatever an interceptor says, and its id must not be lost
	}
	if err != nil {
		return nil, err
	}
	task.Result = result
	return task, nil
}

// startedTaskKey is the member of "_meta" that marks the result of a call that goes on as a task.
const startedTaskKey = "com.github.mcpgen/started-task"

// startedResult stands in for the result of a call that [Session.StartTask] has left running.
func startedResult(id string) wire.Result {
	meta := wire.Object{}.With(startedTaskKey, wire.String(id))
	return wire.Result{Object: wire.Object{}.With("_meta", meta.JSON()), Content: []wire.Object{}}
}

// TaskID returns, inside an interceptor, the id of the task that [Session.StartTask] has started.
// Such a result holds nothing else, so do not check or cache it. For any other result the id is "".
func (r ToolResult) TaskID() string { return wire.Parse(r.Meta).At(startedTaskKey).Text() }

// WaitTask waits for a task, which any session may have started, and returns its result as
// [Session.CallTool] would. Cancelling ctx stops the waiting, and leaves the task running.
// Before 2026-07-28, servers often tie a task to its session: join that with [WithSessionID].
func (s *Session) WaitTask(ctx context.Context, id string, opts ...CallOption) (*ToolResult, error) {
	op := &operation{name: id}
	if err := op.apply(opts); err != nil {
		return nil, err
	}
	defer s.finish(ctx, op)
	w := &taskWatch{session: s, op: op, id: id}
	result, err := w.await(ctx, nil)
	if err != nil {
		return nil, op.withAdvice(s.failure("waiting for task %q: %w", id, err))
	}
	return s.toolOutcome(op, result, nil)
}

// CancelTask asks the server to stop a task.
func (s *Session) CancelTask(ctx context.Context, id string) error {
	if _, err := s.request(ctx, taskRequest(nil, methodCancelTask, id)); err != nil {
		return s.failure("cancelling task %q: %w", id, err)
	}
	return nil
}

func taskRequest(op *operation, method, id string) request {
	return request{op: op, method: method, params: member("taskId", id), subject: id}
}

// runTask waits for the task that a call has become, and cancels it if the caller gives up.
func (s *Session) runTask(ctx context.Context, op *operation, created wire.Object) (wire.Result, error) {
	w := &taskWatch{session: s, op: op, id: created.Get("taskId").Text()}
	if w.id == "" {
		return wire.Result{}, fmt.Errorf("%w: the server made a task without an id", ErrOutcomeUnknown)
	}
	if op.started != nil {
		op.started.ID = w.id
		return startedResult(w.id), nil
	}
	if op.observation != nil {
		ctx = op.observation.ctx // the polls belong to the call
	}
	result, err := w.await(ctx, created)
	if err == nil || w.ended {
		return result, err
	}
	if w.lacksInput || ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
		w.cancelInBackground()
	}
	return wire.Result{}, fmt.Errorf("%w: task %q: %w", ErrOutcomeUnknown, w.id, err)
}

// A taskWatch follows one task to its end. The timeout applies to each poll, so a task may run for
// as long as its server answers them.
type taskWatch struct {
	session *Session
	op      *operation
	id      string
	// ended says that the task's outcome is known, and lacksInput that it needs input that will not come.
	ended, lacksInput bool

	// answered holds the keys of the input supplied so far, and is nil until some is asked for.
	answered map[string]bool
	// lastMessage is the last status message, and messages counts them.
	lastMessage string
	messages    int
}

func (w *taskWatch) cancelInBackground() {
	l := w.session.current.Load()
	op := w.op.sibling()
	op.background = true
	w.session.cancellations.run(func() {
		ctx, cancel := context.WithTimeout(l.ctx, cancelTimeout)
		defer cancel()
		_, _, _ = l.roundTrip(ctx, taskRequest(op, methodCancelTask, w.id))
	})
}

// await polls until the task ends, starting from state if that is known.
func (w *taskWatch) await(ctx context.Context, state wire.Object) (wire.Result, error) {
	for {
		var err error
		state, err = w.poll(ctx, state)
		if err != nil {
			return wire.Result{}, err
		}
		switch state.Get("status").Text() {
		case taskWorking:
			continue
		case taskCancelled:
			w.ended = true
			return wire.Result{}, ErrTaskCancelled
		}
		result, done, err := w.session.current.Load().era().advanceTask(ctx, w, state)
		if done {
			return result, err
		}
	}
}

// poll returns the task's next state. If the last leaves us nothing to do, it waits first.
func (w *taskWatch) poll(ctx context.Context, last wire.Object) (wire.Object, error) {
	w.reportStatus(last.Get("statusMessage").Text())
	status := last.Get("status").Text()
	hasItsInput := status == taskInputRequired && w.answered != nil
	if status == taskWorking || hasItsInput {
		if err := w.session.sleep(ctx, pollInterval(last)); err != nil {
			return nil, err
		}
	}
	polled, err := w.request(ctx, taskRequest(w.op.sibling(), methodGetTask, w.id))
	return polled.Object, err
}

// request rides out a gateway's passing failures: asking about a task twice does no harm, and losing one does.
func (w *taskWatch) request(ctx context.Context, r request) (wire.Result, error) {
	s := w.session
	for failures := 1; ; failures++ {
		result, err := s.request(ctx, r)
		if !httplink.Status(err).Transient() || failures > s.config.maxRetries {
			return result, err
		}
		if err := s.waitToRetry(ctx, s.idleTimeout(ctx, r.op), failures, err); err != nil {
			return result, err
		}
	}
}

func pollInterval(state wire.Object) time.Duration {
	ms := max(state.Get("pollInterval").Float(), state.Get("pollIntervalMs").Float())
	if ms <= 0 {
		return defaultPollInterval
	}
	return max(time.Duration(min(ms*float64(time.Millisecond), float64(maxPollInterval))), minPollInterval)
}

// reportStatus passes a new status message on as progress, where the server reports none of its own.
func (w *taskWatch) reportStatus(message string) {
	if message == "" || message == w.lastMessage || w.op.reports.Load() {
		return
	}
	w.lastMessage = message
	w.messages++
	w.session.deliverProgress(w.op, Progress{Progress: float64(w.messages), Message: message})
}

// supplyInput answers the requests that earlier polls have not already shown.
func (w *taskWatch) supplyInput(ctx context.Context, requests wire.Object) error {
	if w.answered == nil {
		w.answered = map[string]bool{}
	}
	requests = slices.DeleteFunc(requests, func(m wire.Member) bool { return w.answered[string(m.Key)] })
	responses, err := w.session.gatherInput(ctx, requests)
	if err != nil || len(responses) == 0 {
		return err
	}
	for _, m := range responses {
		w.answered[string(m.Key)] = true
	}
	update := taskRequest(w.op.sibling(), "tasks/update", w.id)
	update.extra = wire.Object{}.With("inputResponses", responses.JSON()).AppendMembers(nil)
	_, err = w.request(ctx, update)
	return err
}
