package mcptest

import (
	"context"
	"encoding/json"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

// pollMillis is the interval that clients are told to poll a task at.
const pollMillis = 10

// runTool runs a tool as a task if its taskSupport, the revision and the client
// all allow it, and as a plain call if nothing requires a task.
func (s *Server) runTool(ctx context.Context, req *Request, support string, handler Handler) (any, error) {
	allowed := support == "optional" || support == "required"
	switch {
	case req.stateless():
		if allowed && req.declared("extensions", tasksExtension) {
			return s.startTask(ctx, req, handler)
		}
		if support == "required" {
			return nil, missingCapability("tasks", object{"extensions": object{tasksExtension: object{}}})
		}
	case req.Version != tasksVersion:
	case req.in.params.Task != nil && allowed:
		// The request's own stream ends with its reply.
		req.reroute(req.peer.push)
		return s.startTask(ctx, req, handler)
	case req.in.params.Task != nil:
		return nil, rpcError(codeMethodNotFound, "tool %q cannot run as a task", req.Name)
	case support == "required":
		return nil, rpcError(codeMethodNotFound, "tool %q runs only as a task", req.Name)
	}
	return s.run(ctx, req, handler)
}

func (s *Server) startTask(ctx context.Context, req *Request, handler Handler) (any, error) {
	if req.stateless() {
		req.reroute(func(message) {})
	}
	j, err := s.startJob(ctx, req, handler)
	if err != nil {
		return nil, err
	}
	task := j.describe(req, "working")
	if !req.stateless() {
		return object{"task": task}, nil
	}
	task["resultType"] = "task"
	return task, nil
}

func (s *Server) serveTask(ctx context.Context, req *Request) (any, error) {
	if req.stateless() && !req.declared("extensions", tasksExtension) {
		return nil, missingCapability("tasks", object{"extensions": object{tasksExtension: object{}}})
	}
	j := s.findJob(req.Name)
	switch {
	case j == nil:
		return nil, rpcError(codeInvalidParams, "unknown task %q", req.Name)
	case req.Method == "tasks/get":
		return j.report(req), nil
	case req.Method == "tasks/cancel":
		return j.cancelTask(req)
	case req.Method == "tasks/update" && req.stateless():
		j.answer(req.in.params.InputResponses)
		return object{}, nil
	case req.Method == "tasks/result" && !req.stateless():
		return j.await(ctx, req)
	}
	return nil, methodNotFound(req)
}

// state returns the task's status, and its questions if it waits for input.
func (j *job) state(req *Request) (string, map[string]*question) {
	j.mu.Lock()
	cancelled := j.cancelled
	j.mu.Unlock()
	if cancelled {
		return "cancelled", nil
	}
	select {
	case <-j.done:
		// Only the core design counts a tool's own error as a failed task.
		result, _ := j.result.(runtime.ToolResult)
		if j.err != nil || (result.IsError && !req.stateless()) {
			return "failed", nil
		}
		return "completed", nil
	default:
	}
	if open := j.openQuestions(); len(open) > 0 {
		return "input_required", open
	}
	return "working", nil
}

func (j *job) describe(req *Request, status string) object {
	task := object{
		"taskId":        j.id,
		"status":        status,
		"createdAt":     j.created.UTC().Format(time.RFC3339Nano),
		"lastUpdatedAt": time.Now().UTC().Format(time.RFC3339Nano),
	}
	if req.stateless() {
		task["ttlMs"], task["pollIntervalMs"] = nil, pollMillis
	} else {
		task["ttl"], task["pollInterval"] = nil, pollMillis
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.status != "" {
		task["statusMessage"] = j.status
	}
	return task
}

func (j *job) report(req *Request) object {
	status, questions := j.state(req)
	task := j.describe(req, status)
	if req.stateless() {
		switch status {
		case "input_required":
			task["inputRequests"] = questions
		case "completed":
			task["result"] = j.result
		case "failed":
			task["error"] = asRPCError(j.err)
		}
	}
	return task
}

func (j *job) cancelTask(req *Request) (any, error) {
	status, _ := j.state(req)
	live := status == "working" || status == "input_required"
	if live {
		j.mu.Lock()
		j.cancelled = true
		j.mu.Unlock()
		j.cancel()
	}
	switch {
	case req.stateless():
		return object{}, nil
	case live:
		return j.describe(req, "cancelled"), nil
	}
	return nil, rpcError(codeInvalidParams, "task %q is already %s", j.id, status)
}

// await serves tasks/result, which also carries the task's questions.
func (j *job) await(ctx context.Context, req *Request) (any, error) {
	send := req.exchange.Load().send
	j.req.reroute(send)
	related := object{"_meta": object{metaPrefix + "related-task": object{"taskId": j.id}}}
	for {
		for key, q := range j.openQuestions() {
			params, err := members(q.Params, related)
			if err != nil {
				return nil, err
			}
			answer, err := req.peer.ask(ctx, send, q.Method, params)
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			j.settle(key, answer, err)
		}
		select {
		case <-j.asked:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-j.done:
			if status, _ := j.state(req); status == "cancelled" {
				return nil, rpcError(codeInvalidParams, "task %q was cancelled", j.id)
			}
			if j.err != nil {
				return nil, j.err
			}
			return members(j.result, related)
		}
	}
}

func (j *job) settle(key string, answer json.RawMessage, err error) {
	switch q := j.take(key); {
	case q == nil:
	case err != nil:
		q.err <- err
	default:
		q.answer <- answer
	}
}
