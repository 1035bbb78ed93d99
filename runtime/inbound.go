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

// A clientFeature is something that a server may ask of the client, given a handler.
type clientFeature struct{ capability, option string }

var (
	rootsFeature       = clientFeature{"roots", "WithRoots"}
	samplingFeature    = clientFeature{"sampling", "WithSampling"}
	elicitationFeature = clientFeature{"elicitation", "WithElicitation"}
	clientFeatures     = []clientFeature{rootsFeature, samplingFeature, elicitationFeature}
)

// A missingHandler is the name of the option that would have let a server's request be answered.
type missingHandler string

func (option missingHandler) Error() string {
	return fmt.Sprintf("the server needs a handler that was not given: connect with runtime.%s", string(option))
}

// capabilities declares the features whose handlers were given, as far as version has them.
func (c *sessionConfig) capabilities(version string) wire.Object {
	var declared, hosted wire.Object
	declare := func(feature clientFeature, given bool, old, withTasks, stateless string) {
		settings := old
		if version >= statelessVersion {
			settings = stateless
		} else if version >= tasksVersion {
			settings = withTasks
		}
		if given {
			declared = declared.With(feature.capability, wire.Value(settings))
		}
	}
	declare(rootsFeature, c.roots != nil, `{"listChanged":true}`, `{"listChanged":true}`, `{}`)
	declare(samplingFeature, c.sampling != nil, `{}`, `{"tools":{}}`, `{"tools":{}}`)
	// "urlElicitation" is how lauren-mcp spells "url".
	declare(elicitationFeature, c.elicitation != nil && version >= elicitationVersion,
		`{}`, `{"form":{},"url":{},"urlElicitation":true}`, `{"form":{},"url":{}}`)
	if c.sampling != nil {
		hosted = hosted.With("sampling", wire.Value(`{"createMessage":{}}`))
	}
	if c.elicitation != nil {
		hosted = hosted.With("elicitation", wire.Value(`{"create":{}}`))
	}
	if version == tasksVersion && hosted != nil {
		declared = declared.With("tasks", wire.Object{}.With("cancel", wire.Value(`{}`)).With("requests", hosted.JSON()).JSON())
	}
	return declared
}

// handle answers a request for roots, sampling or elicitation, in either era.
func (s *Session) handle(ctx context.Context, version, method string, params wire.Value) (response wire.Value, err error) {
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
	in.count, in.bytes, in.cancels[string(id)] = in.count+1, in.bytes+size, cancel
	return func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.count, in.bytes = in.count-1, in.bytes-size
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
	if c := l.pending[origin]; c != nil {
		// The server's own notice that it has stopped asking would come on a stream that is closed by then.
		context.AfterFunc(c.ctx, func() {
			if !errors.Is(context.Cause(c.ctx), errReplied) {
				cancel()
			}
		})
	}
	l.mu.Unlock()
	l.session.work.run(func() {
		defer release()
		defer cancel()
		result, err := l.answer(ctx, method, params, origin)
		if ctx.Err() != nil || l.terms().stateless {
			return // the server wants no answer, or may not be sent one
		}
		response := wire.Object{}.With("jsonrpc", wire.String("2.0")).With("id", id)
		if err != nil {
			response = response.With("error", errorObject(err))
		} else {
			response = response.With("result", result)
		}
		ctx, stop := context.WithTimeout(ctx, defaultTimeout)
		defer stop()
		select {
		case l.answering <- struct{}{}:
			defer func() { <-l.answering }()
		case <-ctx.Done():
			return
		}
		if err := l.send(ctx, "", response.JSON()); err != nil && !errors.Is(ctx.Err(), context.Canceled) {
			l.session.config.logger.Warn("mcp: the answer to a server's request was not sent", "method", method, "error", err)
		}
	})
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
		for _, op := range l.suspects(origin) {
			op.missing.Store(new(string(option)))
		}
		return nil, &RPCError{Code: CodeMethodNotFound, Message: err.Error()}
	}
	return withRelatedTask(result, params.At("_meta", metaRelatedTask)), err
}

// suspects returns the operations that may have caused a server's request. Only HTTP says which.
func (l *link) suspects(origin int64) (ops []*operation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c := l.pending[origin]; c != nil {
		return []*operation{c.op}
	}
	for _, c := range l.pending {
		ops = append(ops, c.op)
	}
	return ops
}

// holdCalls keeps calls from timing out while their server waits for a handler.
func (l *link) holdCalls(origin int64) (release func()) {
	ops := l.suspects(origin)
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
