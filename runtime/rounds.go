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
	r.subject = r.op.name
	defer s.finish(ctx, r.op)
	var relisted bool
	var visits urlVisits
	defer func() {
		for id, completed := range visits {
			s.completions.CompareAndDelete(id, completed)
		}
	}()
	for round, idle := 0, 0; round < maxRounds; round++ {
		result, err := s.request(ctx, r)
		switch kind := result.Get("resultType"); {
		case err == nil && result.Get("task").Kind() == '{' && r.op.token != 0:
			return s.runTask(ctx, r.op, result.Get("task").Object())
		case err == nil && (!kind.Present() || string(kind) == `"complete"`):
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
			err = fmt.Errorf("the server's result has the unknown type %q", kind.Text())
		case hasCode(err, CodeHeaderMismatch) && r.method == methodCallTool && !relisted && !errors.Is(err, ErrOutcomeUnknown):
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

// urlVisits are the pages to which one call has sent its user, in the design of 2025-11-25.
// Each id maps to a channel that is closed when the server says that the visit is complete.
type urlVisits map[string]chan struct{}

// make has the user visit the pages that refusal lists, and returns nil if the call may be repeated.
func (v *urlVisits) make(ctx context.Context, s *Session, op *operation, refusal error) error {
	if s.config.elicitation == nil {
		return fmt.Errorf("%w; %w", refusal, missingHandler(elicitationFeature.option))
	}
	if *v == nil {
		*v = urlVisits{}
	}
	rpcErr, _ := errors.AsType[*RPCError](refusal)
	pages := wire.Value(rpcErr.Data).At("elicitations").Objects()
	if len(pages) == 0 {
		return refusal
	}
	for _, page := range pages {
		if err := v.visit(ctx, s, op, page); err != nil {
			return fmt.Errorf("%w: %w", refusal, err)
		}
	}
	return nil
}

func (v urlVisits) visit(ctx context.Context, s *Session, op *operation, page wire.Object) error {
	id := page.Get("elicitationId").Text()
	completed, asked := v[id]
	if !asked {
		v[id] = make(chan struct{})
		s.completions.Store(id, v[id])
		answer, err := s.awaitHandler(ctx, methodElicit, page.JSON())
		if err == nil && answer.At("action").Text() != string(ElicitAccept) {
			return errors.New("the user did not agree to open the page")
		}
		return err
	}
	// Consent is not completion: the user is still on the page.
	ctx, cancel := s.clock.withTimeout(ctx, s.patience(ctx, op), "WithTimeout")
	defer cancel()
	select {
	case <-completed:
		return nil
	case <-ctx.Done():
		return contextError(ctx)
	case <-s.ctx.Done():
		return s.Err()
	}
}
