package runtime

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// maxRounds stops a server that never has enough input.
const maxRounds = 32

// runRounds makes a tool, prompt or resource request, and sees it through every round
// in which the server asks for input, and through its task if it becomes one.
func (s *Session) runRounds(ctx context.Context, r request) (wire.Result, error) {
	if r.method == methodCallTool && !s.toolFilter.allows(r.op.name) {
		return wire.Result{}, ErrToolDisabled
	}
	if task := r.op.started; task != nil && task.ID != "" {
		return startedResult(task.ID), nil // an interceptor has repeated the call, and one task is enough
	}
	r.subject, r.hasRounds = r.op.name, true
	defer s.finish(ctx, r.op)
	var state rounds
	defer state.visits.end()
	for range maxRounds {
		result, err := s.request(ctx, r)
		switch {
		case err != nil:
			err = state.cureRefusal(ctx, s, &r, err)
		case r.op.askedForTask() && result.Get("task").Kind() == '{':
			return s.runTask(ctx, r.op, result.Get("task").Object())
		case isComplete(result):
			return result, nil
		case result.Get("resultType").Text() == "task" && r.method == methodCallTool:
			return s.runTask(ctx, r.op, result.Object)
		case needsInput(result):
			r.extra, err = state.answer(ctx, s, result)
		case r.method == methodCallTool:
			err = fmt.Errorf("%w: %w", ErrOutcomeUnknown, unknownResultType(result))
		default:
			err = unknownResultType(result)
		}
		if err != nil {
			return wire.Result{}, err
		}
	}
	return wire.Result{}, fmt.Errorf("the server still wants input after %d rounds", maxRounds)
}

// rounds holds what one operation remembers between its requests.
type rounds struct {
	// idle counts the rounds that asked for nothing.
	idle int
	// relisted says that the tools have been listed again, to correct the headers.
	relisted bool
	visits   urlVisits
}

// cureRefusal removes the cause of a refusal if it can, and then returns nil so that r is repeated.
func (state *rounds) cureRefusal(ctx context.Context, s *Session, r *request, refusal error) error {
	l := s.current.Load()
	mirrorsArgs := r.method == methodCallTool && l.era().mirrorsArgs(l)
	switch {
	case errors.Is(refusal, ErrOutcomeUnknown): // whatever its code, as in the body of a 5xx
		return refusal
	case hasCode(refusal, CodeURLElicitationRequired):
		return state.visits.visit(ctx, s, r.op, refusal)
	case hasCode(refusal, CodeHeaderMismatch) && mirrorsArgs && !state.relisted:
		s.tools.invalidate()
		state.relisted = true
		return nil
	}
	return refusal
}

// answer returns the members that answer an "input_required" result.
func (state *rounds) answer(ctx context.Context, s *Session, result wire.Result) ([]byte, error) {
	requests := result.Get("inputRequests").Object()
	if len(requests) == 0 { // the server is only being polled
		if err := s.sleep(ctx, backoff.Delay(state.idle)/10); err != nil {
			return nil, err
		}
		state.idle++
	}
	responses, err := s.gatherInput(ctx, requests)
	var members wire.Object
	if len(responses) > 0 {
		members = members.With("inputResponses", responses.JSON())
	}
	return members.With("requestState", wire.Value(result.Get("requestState").Raw())).AppendMembers(nil), err
}

func isComplete(result wire.Result) bool {
	kind := result.Get("resultType")
	return !kind.Present() || string(kind) == `"complete"`
}

func needsInput(result wire.Result) bool { return result.Get("resultType").Text() == "input_required" }

func unknownResultType(result wire.Result) error {
	kind := result.Get("resultType")
	return fmt.Errorf("the server's result has the type %q, which does not fit the request", kind.Text())
}

// finish lets the handlers see an operation's progress before its caller sees the result.
func (s *Session) finish(ctx context.Context, op *operation) {
	if op.askedForTask() {
		s.tracked.Delete(op.token)
	}
	if op.progressed.Load() {
		s.events.flush(ctx)
	}
}

// gatherInput puts each of the server's requests to its handler, in order.
func (s *Session) gatherInput(ctx context.Context, requests wire.Object) (wire.Object, error) {
	var responses wire.Object
	for _, input := range requests {
		response, err := s.awaitHandler(ctx, input.Value.At("method").Text(), input.Value.At("params"))
		if err != nil {
			return nil, err
		}
		responses = append(responses, wire.Member{Key: input.Key, Value: response})
	}
	return responses, nil
}

// awaitHandler runs a handler on a call's behalf.
// A handler that ignores its context holds up neither the call nor Close.
func (s *Session) awaitHandler(parent context.Context, method string, params wire.Value) (wire.Value, error) {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	var response wire.Value
	handled := make(chan error, 1)
	s.work.run(func() {
		var err error
		response, err = s.handle(ctx, s.ProtocolVersion(), method, params)
		handled <- err
	})
	select {
	case err := <-handled:
		return response, err
	case <-ctx.Done():
		return nil, contextError(parent)
	case <-s.ctx.Done():
		return nil, s.Err()
	}
}
