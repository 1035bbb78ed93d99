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

// converse makes a tool, prompt or resource request, and sees it through every round
// in which the server asks for input, and through its task if it becomes one.
func (s *Session) converse(ctx context.Context, r request) (wire.Result, error) {
	r.subject, r.converses = r.op.name, true
	defer s.finish(ctx, r.op)
	var relisted bool
	var visits urlVisits
	defer visits.end()
	for round, idle := 0, 0; round < maxRounds; round++ {
		result, err := s.request(ctx, r)
		switch kind := result.Get("resultType"); {
		case err == nil && result.Get("task").Kind() == '{' && r.op.token != 0:
			return s.runTask(ctx, r.op, result.Get("task").Object())
		case err == nil && isComplete(result):
			return result, nil
		case err == nil && kind.Text() == "task" && r.method == methodCallTool:
			return s.runTask(ctx, r.op, result.Object)
		case err == nil && kind.Text() == "input_required":
			if len(result.Get("inputRequests").Object()) == 0 {
				err = s.sleep(ctx, backoff.Delay(idle)/10)
				idle++
			}
			if err == nil {
				r.extra, err = s.nextRound(ctx, result)
			}
		case err == nil:
			if err = unknownResultType(kind); r.method == methodCallTool {
				err = fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
			}
		case hasCode(err, CodeHeaderMismatch) && r.method == methodCallTool && !relisted && s.current.Load().mirrorsArgs() && !errors.Is(err, ErrOutcomeUnknown):
			s.tools.invalidate()
			relisted, err = true, nil
		case hasCode(err, CodeURLElicitationRequired) && !errors.Is(err, ErrOutcomeUnknown):
			err = visits.make(ctx, s, r.op, err)
		}
		if err != nil {
			return wire.Result{}, err
		}
	}
	return wire.Result{}, fmt.Errorf("the server still wants input after %d rounds", maxRounds)
}

func isComplete(result wire.Result) bool {
	kind := result.Get("resultType")
	return !kind.Present() || string(kind) == `"complete"`
}

func unknownResultType(kind wire.Value) error {
	return fmt.Errorf("the server's result has the type %q, which does not fit the request", kind.Text())
}

// finish lets the handlers see an operation's progress before its caller sees the result.
func (s *Session) finish(ctx context.Context, op *operation) {
	if op.token != 0 {
		s.tracked.Delete(op.token)
	}
	if op.progressed.Load() {
		s.events.flush(ctx)
	}
}

// nextRound returns the members that answer an "input_required" result.
func (s *Session) nextRound(ctx context.Context, result wire.Result) ([]byte, error) {
	responses, err := s.gatherInput(ctx, result.Get("inputRequests").Object())
	var members wire.Object
	if len(responses) > 0 {
		members = members.With("inputResponses", responses.JSON())
	}
	return members.With("requestState", wire.Value(result.Get("requestState").Raw())).AppendMembers(nil), err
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

// awaitHandler runs a handler on a call's behalf. A handler that ignores its context holds up neither the call nor Close.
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
