package runtime

import (
	"context"
	"crypto/rand"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// hostedTaskTTL is how long a task that the client runs is kept, from its creation.
const hostedTaskTTL = time.Hour

// hostedTasks are sampling and elicitation requests that a server of 2025-11-25 asked to poll for.
type hostedTasks struct {
	mu    sync.Mutex
	tasks map[string]*hostedTask
}

type hostedTask struct {
	id               string
	created, updated time.Time
	status           string
	cancel           context.CancelFunc
	// done is closed when status is final. Result and err hold the handler's answer.
	done   chan struct{}
	result wire.Value
	err    error
}

// hostTask runs a handler in the background, and returns the result that tells the server so.
func (l *link) hostTask(method string, params wire.Value) (wire.Value, error) {
	h, now := &l.hosted, time.Now()
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.tasks, func(_ string, t *hostedTask) bool {
		makesRoom := len(h.tasks) >= maxInbound && t.status != taskWorking
		return makesRoom || now.Sub(t.created) > hostedTaskTTL
	})
	if len(h.tasks) >= maxInbound {
		return nil, &RPCError{Code: CodeInternalError, Message: "too many tasks at once"}
	}
	if h.tasks == nil {
		h.tasks = map[string]*hostedTask{}
	}
	ctx, cancel := context.WithTimeout(l.ctx, hostedTaskTTL)
	t := &hostedTask{
		id: rand.Text(), created: now, updated: now, status: taskWorking, cancel: cancel, done: make(chan struct{}),
	}
	h.tasks[t.id] = t
	release := l.holdCalls(0)
	l.session.work.run(func() {
		defer release()
		result, err := l.session.handle(ctx, l.terms().version, method, params)
		h.mu.Lock()
		defer h.mu.Unlock()
		if err != nil {
			t.end(taskFailed, nil, err)
		} else {
			t.end(taskCompleted, result, nil)
		}
	})
	return wire.Object{}.With("task", t.state()).JSON(), nil
}

// end settles the task, and reports whether it was still open.
func (t *hostedTask) end(status string, result wire.Value, err error) bool {
	if t.status != taskWorking {
		return false
	}
	t.status, t.updated, t.result, t.err = status, time.Now(), result, err
	t.cancel()
	close(t.done)
	return true
}

func (t *hostedTask) state() wire.Value {
	millis := func(d time.Duration) wire.Value { return strconv.AppendInt(nil, d.Milliseconds(), 10) }
	return wire.Object{}.With("taskId", wire.String(t.id)).With("status", wire.String(t.status)).
		With("createdAt", wire.String(t.created.Format(time.RFC3339Nano))).
		With("lastUpdatedAt", wire.String(t.updated.Format(time.RFC3339Nano))).
		With("ttl", millis(hostedTaskTTL)).With("pollInterval", millis(defaultPollInterval)).JSON()
}

// serve answers the server's tasks/get, tasks/cancel and tasks/result.
func (h *hostedTasks) serve(ctx context.Context, method, id string) (wire.Value, error) {
	t, state := h.find(id, method == methodCancelTask)
	if t == nil {
		return nil, &RPCError{Code: CodeInvalidParams, Message: "no such task is running"}
	}
	if method != methodTaskResult {
		return state, nil
	}
	select {
	case <-t.done:
		return withRelatedTask(t.result, wire.Object{}.With("taskId", wire.String(id)).JSON()), t.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// find returns a task and its state, after cancelling it if asked. It returns nil if it cannot do that.
func (h *hostedTasks) find(id string, cancel bool) (*hostedTask, wire.Value) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.tasks[id]
	if t == nil {
		return nil, nil
	}
	if cancel {
		if wasOpen := t.end(taskCancelled, nil, ErrTaskCancelled); !wasOpen {
			return nil, nil
		}
	}
	return t, t.state()
}

// withRelatedTask marks a result as belonging to a task, if there is one.
func withRelatedTask(result, task wire.Value) wire.Value {
	if result == nil || !task.Present() || result.At("_meta") != nil {
		return result
	}
	return result.Object().With("_meta", wire.Object{}.With(metaRelatedTask, task).JSON()).JSON()
}
