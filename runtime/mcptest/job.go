package mcptest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"strconv"
	"sync"
	"time"
)

// job is a handler that outlives the request that started it: a task, or a call
// that waits between the rounds of the stateless era. Either way the handler
// runs once, and its questions look like blocking calls to it.
type job struct {
	id      string
	req     *Request
	created time.Time
	cancel  context.CancelFunc
	// asked is signalled when questions gains an entry.
	asked chan struct{}
	// done is closed once result and err are set.
	done   chan struct{}
	result any
	err    error

	mu        sync.Mutex
	questions map[string]*question
	count     int
	cancelled bool
	status    string
}

// question is a handler's request to the client.
type question struct {
	Method string `json:"method"`
	Params any    `json:"params,omitempty"`
	answer chan json.RawMessage
	err    chan error
}

func (s *Server) startJob(ctx context.Context, req *Request, handler Handler) (*job, error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	j := &job{
		id: rand.Text(), req: req, created: time.Now(), cancel: cancel,
		asked: make(chan struct{}, 1), done: make(chan struct{}),
	}
	req.job = j

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		cancel()
		return nil, rpcError(codeInternal, "the server is closing")
	}
	put(&s.jobs, j.id, j)
	s.running.Go(func() {
		defer cancel()
		defer close(j.done)
		j.result, j.err = handler(ctx, req)
	})
	return j, nil
}

func (s *Server) findJob(id string) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.jobs[id]
}

func (s *Server) dropJob(j *job) {
	j.cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.jobs, j.id)
}

// run calls the handler of a tool, resource or prompt. In the stateless era it
// returns input_required when the handler asks something, and the client's
// retry carries on from there.
func (s *Server) run(ctx context.Context, req *Request, handler Handler) (any, error) {
	if !req.stateless() {
		return handler(ctx, req)
	}
	j, err := s.startOrResume(ctx, req, handler)
	if err != nil {
		return nil, err
	}
	for {
		if open := j.openQuestions(); len(open) > 0 {
			return object{"resultType": "input_required", "requestState": j.id, "inputRequests": open}, nil
		}
		select {
		case <-j.asked:
		case <-j.done:
			s.dropJob(j)
			return j.result, j.err
		case <-ctx.Done():
			s.dropJob(j)
			return nil, ctx.Err()
		}
	}
}

func (s *Server) startOrResume(ctx context.Context, req *Request, handler Handler) (*job, error) {
	state := req.in.params.RequestState
	if state == "" {
		return s.startJob(ctx, req, handler)
	}
	j := s.findJob(state)
	if j == nil {
		return nil, rpcError(codeInvalidParams, "unknown requestState %q", state)
	}
	j.req.exchange.Store(req.exchange.Load())
	j.answer(req.in.params.InputResponses)
	return j, nil
}

func (j *job) ask(ctx context.Context, method string, params any) (json.RawMessage, error) {
	q := &question{Method: method, Params: params, answer: make(chan json.RawMessage, 1), err: make(chan error, 1)}
	j.mu.Lock()
	j.count++
	key := "q" + strconv.Itoa(j.count)
	put(&j.questions, key, q)
	j.mu.Unlock()
	select {
	case j.asked <- struct{}{}:
	default:
	}

	select {
	case answer := <-q.answer:
		return answer, nil
	case err := <-q.err:
		return nil, err
	case <-ctx.Done():
		j.take(key)
		return nil, ctx.Err()
	}
}

func (j *job) openQuestions() map[string]*question {
	j.mu.Lock()
	defer j.mu.Unlock()
	return maps.Clone(j.questions)
}

// take removes an open question, or returns nil if it has been answered.
func (j *job) take(key string) *question {
	j.mu.Lock()
	defer j.mu.Unlock()
	q := j.questions[key]
	delete(j.questions, key)
	return q
}

func (j *job) answer(responses map[string]json.RawMessage) {
	for key, response := range responses {
		if q := j.take(key); q != nil {
			q.answer <- response
		}
	}
}
