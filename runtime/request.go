package runtime

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// An operation is one thing that the user asked for. It may take several requests.
type operation struct {
	callConfig
	// name is that of the tool or prompt, the resource's URI, or a task's id.
	name string
	// background says that nobody is waiting, so that no login may start.
	background bool
	// token is the progress token, if it must outlive one request. Otherwise the request's id serves.
	token int64

	// heard is when, on the session's clock, the server last showed that it is working on this.
	heard atomic.Int64
	// held counts the handlers for which the server may be waiting.
	held atomic.Int32
	// reports says that the server sends progress, and progressed that a handler is due to see some.
	reports, progressed atomic.Bool
	// missing names the option for a handler that the server asked for meanwhile.
	missing atomic.Pointer[string]
}

// withAdvice adds to err the likely cause, if the server asked for a handler that was not given.
func (op *operation) withAdvice(err error) error {
	if option := op.missing.Load(); option != nil {
		return fmt.Errorf("%w; %w", err, missingHandler(*option))
	}
	return err
}

// patience returns how long the server may be silent about op, or 0 for no limit.
func (s *Session) patience(ctx context.Context, op *operation) time.Duration {
	if op.timeout != nil {
		return *op.timeout
	}
	if s.config.timeout != nil {
		return *s.config.timeout
	}
	if _, bounded := ctx.Deadline(); bounded {
		return 0
	}
	return defaultTimeout
}

// await receives from ready, for as long as op may wait.
func (s *Session) await(ctx context.Context, op *operation, ready <-chan struct{}) error {
	select {
	case <-ready:
		return nil
	default:
	}
	ctx, cancel := s.clock.withTimeout(ctx, s.patience(ctx, op), "WithTimeout")
	defer cancel()
	select {
	case <-ready:
		return nil
	case <-ctx.Done():
		return contextError(ctx)
	case <-s.ctx.Done():
		return s.Err()
	}
}

// A turn is a lock that can be taken with [Session.await], and is given back with release.
type turn chan struct{}

func newTurn() turn {
	t := make(turn, 1)
	t.release()
	return t
}

func (t turn) release() { t <- struct{}{} }

// untimed returns an operation that only its context bounds.
func untimed() *operation {
	return &operation{callConfig: callConfig{timeout: new(time.Duration)}, background: true}
}

// A request is one JSON-RPC request, before it has an id.
type request struct {
	op     *operation
	method string
	// params and extra hold members of the parameters, without braces. Extra belongs to one round.
	params, extra []byte
	// args are a tool's or a prompt's arguments, within params.
	args wire.Value
	// subject is the name, URI or task id that a gateway may route by.
	subject string
	// converses says that the caller can take a result that is not yet complete.
	converses bool
	// asTask asks for a task, in the design of 2025-11-25.
	asTask bool
	// mirrored are the arguments that also travel as headers.
	mirrored []mirroredArg
	// terms, if set, stand in for those that the link has yet to agree.
	terms *terms
	// onNotify takes the notifications of a subscriptions/listen.
	onNotify func(method string, params wire.Object)
}

var errNoHeaders = errors.New("this transport has no headers for a single call; give WithHeader to the transport, or use WithMeta")

// encode writes r for this link.
func (l *link) encode(m *transport.Message, r *request, id int64) error {
	t := r.terms
	if t == nil {
		t = l.terms()
	}
	if r.op.header != nil && !l.profile.Headers {
		return errNoHeaders
	}
	if t.stateless && r.method == methodPing {
		r.method = methodDiscover // there is no ping, and every server has this
	}
	data := make([]byte, 0, 160+len(r.params)+len(r.extra)+len(t.meta))
	data = strconv.AppendInt(append(data, `{"jsonrpc":"2.0","id":`...), id, 10)
	data = append(append(append(data, `,"method":"`...), r.method...), `","params":{`...)
	data = appendMembers(append(data, r.params...), r.extra)
	if r.asTask {
		data = append(data, `,"task":{}`...)
	}
	data = append(l.appendMeta(data, r, t, id), "}}"...)

	*m = transport.Message{Data: data, ID: id, Method: r.method, Version: t.version, Stateless: t.stateless, Header: r.op.header}
	if t.stateless && l.profile.Headers {
		m.Header = make(http.Header, 4)
		maps.Copy(m.Header, r.op.header)
		setRoutingHeaders(m.Header, r)
	}
	return nil
}

func (l *link) appendMeta(data []byte, r *request, t *terms, id int64) []byte {
	without := len(data)
	data = appendMembers(data, []byte(`"_meta":{`))
	empty := len(data)
	data = append(data, t.meta...)
	if level := l.session.listeners.logLevel(); t.stateless && level != "" {
		data = wire.AppendString(appendMembers(data, []byte(`"`+metaLogLevel+`":`)), string(level))
	}
	// A tool is always invited to report progress, since progress keeps its call from timing out.
	if r.method == methodCallTool || r.op.progress != nil || r.subject != "" && l.session.listeners.progress.any() {
		if r.op.token != 0 {
			id = r.op.token
		}
		data = strconv.AppendInt(appendMembers(data, []byte(`"progressToken":`)), id, 10)
	}
	if data = appendMembers(data, r.op.meta.AppendMembers(nil)); len(data) == empty {
		return data[:without]
	}
	return append(data, '}')
}

// appendMembers adds members to the object that data has begun.
func appendMembers(data, members []byte) []byte {
	if len(members) > 0 && data[len(data)-1] != '{' {
		data = append(data, ',')
	}
	return append(data, members...)
}
