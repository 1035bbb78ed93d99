package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"strconv"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// An Observer watches a session, for tracing and metrics. Package otelmcp is built on one.
// Either function may be nil. Both must be safe for concurrent use, and should not block.
type Observer struct {
	// Session is called by [Connect]. The function that it returns, if any, is called once when the
	// session ends. Its error is nil after [Session.Close], and else says why the session broke or
	// could not connect.
	Session func(ctx context.Context) (ended func(Peer, error))
	// Request is called before each JSON-RPC request: the handshake, each page of a listing, each
	// resend, each poll of a task and each ping. The request is sent with the context that it returns,
	// which must derive from ctx. The function that it returns, if any, is called once with the outcome.
	//
	// The last request of a tool call ends when the call does: after its task, if it became one, and
	// after a typed call has decoded the result.
	Request func(ctx context.Context, req *ObservedRequest) (context.Context, func(Outcome))
}

// WithObserver adds an observer to the session. The first given is outermost.
func WithObserver(observer Observer) Option {
	return sessionOption(func(c *sessionConfig) { c.observers = append(c.observers, observer) })
}

// A Peer describes the connection to a server. What is not known is left zero.
type Peer struct {
	// ProtocolVersion is empty until the handshake has agreed one.
	ProtocolVersion string
	// Network is "pipe" for a child process, and "tcp" for HTTP and WebSocket.
	Network string
	Host    string
	Port    int
	// SessionID is [Session.ID]. Guard it like a credential.
	SessionID string
}

// An ObservedRequest is a JSON-RPC request that is about to be sent.
type ObservedRequest struct {
	Method string
	ID     int64
	// Name is that of the tool or the prompt, if the request is about one.
	Name string
	// URI is that of the resource, without credentials, if the request is about one.
	URI string
	// Arguments are the tool's or the prompt's. They must not be changed.
	Arguments json.RawMessage
	// Background marks a request that the session makes to stay connected: a ping,
	// or a subscriptions/listen, which lasts as long as its subscription.
	Background bool
	Peer       Peer

	meta wire.Object
}

// SetMeta adds a member to the request's "_meta". It does nothing if the key is already set,
// by [WithMeta] or by another observer, or if the protocol itself uses it.
func (r *ObservedRequest) SetMeta(key, value string) {
	if r.meta.Get(key) == nil && !isReservedMetaKey(key) {
		r.meta = r.meta.With(key, wire.String(value))
	}
}

// An Outcome is how a request ended.
type Outcome struct {
	// Err is what the request failed with. For a tool call it may be a [*ToolError] or a [*DecodeError].
	Err error
	// Result is set for a tool call that succeeded, or whose error is a [*DecodeError].
	Result *ToolResult
}

// An observation is a request whose observers have not yet been told its outcome.
type observation struct {
	ctx  context.Context
	ends []func(Outcome)
}

func (o *observation) end(outcome Outcome) {
	for _, end := range slices.Backward(o.ends) {
		end(outcome)
	}
}

// observedRoundTrip is [link.roundTrip] for a session that has observers.
func (l *link) observedRoundTrip(ctx context.Context, r request, id int64) (wire.Result, fate, error) {
	observed := l.describeRequest(&r, id)
	o := &observation{ctx: ctx}
	for _, observer := range l.session.config.observers {
		if observer.Request == nil {
			continue
		}
		var end func(Outcome)
		o.ctx, end = observer.Request(o.ctx, observed)
		if end != nil {
			o.ends = append(o.ends, end)
		}
	}
	r.meta = observed.meta

	result, fate, err := l.sendAndWait(o.ctx, r, id)
	if err == nil && r.method == methodCallTool && !needsInput(result) {
		r.op.observation = o // toolOutcome ends it
	} else {
		o.end(Outcome{Err: err})
	}
	return result, fate, err
}

func (l *link) describeRequest(r *request, id int64) *ObservedRequest {
	observed := &ObservedRequest{
		Method:     r.method,
		ID:         id,
		Arguments:  r.args.Raw(),
		Background: r.keepsAlive,
		Peer:       l.peer(),
		meta:       slices.Clip(r.meta),
	}
	switch r.method {
	case methodCallTool, methodGetPrompt:
		observed.Name = r.op.name
	case methodReadResource, methodSubscribe, methodUnsubscribe:
		observed.URI = redact.URL(r.subject)
	}
	if r.terms != nil {
		observed.Peer.ProtocolVersion = r.terms.version
	}
	return observed
}

func (l *link) peer() Peer {
	peer := Peer{ProtocolVersion: l.terms().version, Network: l.profile.Network}
	peer.SessionID, _ = l.sessionID()
	if host, port, err := net.SplitHostPort(l.profile.Address); err == nil {
		peer.Host = host
		peer.Port, _ = strconv.Atoi(port) // one that is not a number stays unknown
	}
	return peer
}

// observeSession tells the observers that the session begins, and arranges to tell them of its end.
func (s *Session) observeSession(ctx context.Context) {
	for _, observer := range s.config.observers {
		if observer.Session == nil {
			continue
		}
		if ended := observer.Session(ctx); ended != nil {
			s.work.run(func() { s.reportEnd(ended) })
		}
	}
}

func (s *Session) reportEnd(ended func(Peer, error)) {
	<-s.ctx.Done()
	var peer Peer
	if l := s.current.Load(); l != nil {
		peer = l.peer()
	}
	err := s.Err()
	if errors.Is(err, ErrClosed) {
		err = nil
	}
	ended(peer, err)
}
