package runtime

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// Past either limit a server's requests are dropped: even refusing each would take memory without bound.
const (
	maxInbound      = 4096
	maxInboundBytes = 2 * transport.MaxMessageSize
)

// maxAnswering is how many answers are sent at once. Over HTTP each takes a connection.
const maxAnswering = 16

// handle answers a request for roots, sampling or elicitation, in either era.
func (s *Session) handle(ctx context.Context, version, method string, params wire.Value) (_ wire.Value, err error) {
	defer s.recoverHandler(&err)
	switch method {
	case methodRoots:
		return s.listRoots(ctx)
	case methodSample:
		return s.sample(ctx, version, params)
	case methodElicit:
		return s.elicit(ctx, params)
	}
	return nil, &RPCError{Code: CodeMethodNotFound, Message: fmt.Sprintf("the client has no method %q", method)}
}

// inbound tracks the server's requests that are being answered.
type inbound struct {
	mu           sync.Mutex
	count, bytes int
	cancels      map[string]context.CancelFunc
}

func (in *inbound) admit(id wire.Value, size int, cancel context.CancelFunc) (release func(), ok bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.count >= maxInbound || in.bytes+size > maxInboundBytes {
		return nil, false
	}
	if in.cancels == nil {
		in.cancels = map[string]context.CancelFunc{}
	}
	in.count++
	in.bytes += size
	in.cancels[string(id)] = cancel
	return func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.count--
		in.bytes -= size
		delete(in.cancels, string(id))
	}, true
}

func (in *inbound) cancel(id wire.Value) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if cancel := in.cancels[string(id)]; cancel != nil {
		cancel()
	}
}

// receiveRequest answers a server's request in a goroutine of its own, so that a ping need not wait for a person.
func (l *link) receiveRequest(id wire.Value, method string, params wire.Value, origin int64) {
	ctx, cancel := context.WithCancel(l.ctx)
	release, ok := l.inbound.admit(id, len(id)+len(params), cancel)
	if !ok {
		cancel()
		return
	}
	l.mu.Lock()
	if p := l.pending[origin]; p != nil {
		// The server's own notice that it has stopped asking would come on a stream that is closed by then.
		context.AfterFunc(p.ctx, func() {
			if !errors.Is(context.Cause(p.ctx), errReplied) {
				cancel()
			}
		})
	}
	l.mu.Unlock()
	l.session.work.run(func() {
		defer release()
		defer cancel()
		result, err := l.answer(ctx, method, params, origin)
		if ctx.Err() != nil || !l.era().answersRequests() {
			return // the server wants no answer, or may not be sent one
		}
		response := wire.Object{}.With("jsonrpc", wire.String("2.0")).With("id", id)
		if err != nil {
			response = response.With("error", errorObject(err))
		} else {
			response = response.With("result", result)
		}
		l.respond(ctx, method, response.JSON())
	})
}

func (l *link) respond(ctx context.Context, method string, response []byte) {
	ctx, stop := context.WithTimeout(ctx, defaultTimeout)
	defer stop()
	select {
	case l.answering <- struct{}{}:
		defer func() { <-l.answering }()
	case <-ctx.Done():
		return
	}
	err := l.send(ctx, "", response)
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		l.session.config.logger.Warn("mcp: the answer to a server's request was not sent",
			"method", method, "error", err)
	}
}

func (l *link) answer(ctx context.Context, method string, params wire.Value, origin int64) (wire.Value, error) {
	switch method {
	case methodPing:
		return wire.Value(`{}`), nil
	case methodGetTask, methodCancelTask, methodTaskResult:
		return l.hosted.serve(ctx, method, params.At("taskId").Text())
	case methodSample, methodElicit:
		if params.At("task").Present() {
			return l.hostTask(method, params)
		}
		release := l.holdCalls(origin)
		defer release()
		defer context.AfterFunc(ctx, release)()
	}
	result, err := l.session.handle(ctx, l.terms().version, method, params)
	if option, ok := errors.AsType[missingHandler](err); ok {
		for _, op := range l.possibleCauses(origin) {
			op.missing.Store(new(string(option)))
		}
		return nil, &RPCError{Code: CodeMethodNotFound, Message: err.Error()}
	}
	return withRelatedTask(result, params.At("_meta", metaRelatedTask)), err
}

// possibleCauses returns the operations that may have caused a server's request. Only HTTP says which.
func (l *link) possibleCauses(origin int64) (ops []*operation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.pending[origin]; p != nil {
		return []*operation{p.op}
	}
	for _, p := range l.pending {
		ops = append(ops, p.op)
	}
	return ops
}

// holdCalls keeps calls from timing out while their server waits for a handler.
func (l *link) holdCalls(origin int64) (release func()) {
	ops := l.possibleCauses(origin)
	for _, op := range ops {
		op.held.Add(1)
	}
	return sync.OnceFunc(func() {
		for _, op := range ops {
			op.heard.Store(int64(l.session.clock.now()))
			op.held.Add(-1)
		}
	})
}

func errorObject(err error) wire.Value {
	if e, ok := errors.AsType[*RPCError](err); ok {
		if data, err := codec.Append(nil, e); err == nil {
			return data
		}
	}
	return fmt.Appendf(nil, `{"code":%d,"message":%s}`, CodeInternalError, wire.String(err.Error()))
}
