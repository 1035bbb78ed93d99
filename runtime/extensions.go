package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/remedy"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// WithExtension declares that the client supports the extension called name, such as
// "io.modelcontextprotocol/ui". Its settings must encode to a JSON object, or be nil.
// The server's own extensions are in [Capabilities.Raw].
func WithExtension(name string, settings any) Option {
	encoded, err := appendObject(nil, settings)
	return sessionOption(func(c *sessionConfig) {
		if err != nil {
			c.err = fmt.Errorf("WithExtension(%q): the settings %w", name, err)
		}
		c.extensions = setMember(c.extensions, name, encoded)
	})
}

// Request sends a request of any method, such as an extension's, and returns its result as it came.
// The params must encode to a JSON object or be nil; give their "_meta" with [WithMeta].
//
// The request is treated like a tool call: it is sent again only if it provably did not run, and
// may fail with [ErrOutcomeUnknown]. Interceptors do not see it, so it cannot call a tool.
func (s *Session) Request(ctx context.Context, method string, params any, opts ...CallOption) (json.RawMessage, error) {
	result, err := s.requestRaw(ctx, method, params, opts)
	if err != nil {
		return nil, s.failure("sending %q: %w", method, err)
	}
	return json.RawMessage(slices.Clip(result)), nil
}

func (s *Session) requestRaw(ctx context.Context, method string, params any, opts []CallOption) (wire.Value, error) {
	members, err := s.rawParams(method, params)
	if err != nil {
		return nil, err
	}
	op := &operation{name: method}
	if err := op.apply(opts); err != nil {
		return nil, err
	}
	defer s.finish(ctx, op)
	reply, err := s.request(ctx, request{op: op, method: method, params: members, custom: true})
	if err != nil {
		return nil, op.withAdvice(err)
	}
	result := reply.Get("result")
	if needsInput(wire.Result{Object: result.Object()}) {
		return nil, errors.New("the server asks for input, which only CallTool, ReadResource and GetPrompt can give")
	}
	return result, nil
}

// Notify sends a notification of any method. The params must encode to a JSON object or be nil.
func (s *Session) Notify(ctx context.Context, method string, params any) error {
	members, err := s.rawParams(method, params)
	if err == nil {
		err = s.onReadyLink(ctx, func(ctx context.Context, l *link) error { return l.notify(ctx, method, members) })
	}
	if err != nil {
		return s.failure("sending %q: %w", method, err)
	}
	return nil
}

// onReadyLink runs send, which makes no request, within the session's timeout.
func (s *Session) onReadyLink(ctx context.Context, send func(context.Context, *link) error) error {
	op := new(operation)
	l, err := s.ready(ctx, op)
	if err != nil {
		return err
	}
	ctx, cancel := s.clock.withTimeout(ctx, s.idleTimeout(ctx, op), remedy.Timeout)
	defer cancel()
	return send(ctx, l)
}

// OnNotification adds a handler for the server's notifications of one method, such as an
// extension's, and returns its remover. It runs as those of [Session.OnProgress] do.
//
// A server of 2026-07-28 sends notifications only in answer to a request. If the extension has a
// filter for "subscriptions/listen", send that with [Session.Request] and WithTimeout(0). It blocks meanwhile.
func (s *Session) OnNotification(method string, handler func(params json.RawMessage)) (remove func()) {
	removeHandler := s.listeners.byMethod.add(method, handler)
	return s.listening(handlerWait, func() { removeHandler() })
}

func (s *Session) reportByMethod(method string, params wire.Value) {
	if wanting := s.listeners.byMethod.get(method); wanting != nil {
		s.events.add(&event{size: len(params), run: func() { wanting.emit(s, params.Raw()) }})
	}
}

// rawParams checks a message that the user has made, and returns the members of its params, or nil.
func (s *Session) rawParams(method string, params any) ([]byte, error) {
	needsEscape := func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }
	switch {
	case method == "" || strings.ContainsFunc(method, needsEscape):
		return nil, errors.New("a method's name must be printable ASCII, without spaces, quotes or backslashes")
	case method == methodInitialize:
		return nil, errors.New("the session shakes hands itself; use Reconnect")
	case method == methodCallTool:
		return nil, errors.New("use CallTool, so that interceptors see the call")
	case method == toolListing.method && s.toolFilter != nil:
		return nil, errors.New("some of this server's tools are switched off; use Tools")
	}
	encoded, err := appendObject(nil, params)
	if err != nil {
		return nil, fmt.Errorf("the params %w", err)
	}
	members := wire.Value(encoded).Object()
	if members.Get("_meta") != nil {
		return nil, errors.New(`the session writes "_meta" itself; add to that of a request with WithMeta`)
	}
	return members.AppendMembers(nil), nil
}

var errNotAnObject = errors.New("must encode to a JSON object; pass a struct, a map or a json.RawMessage")

// appendObject appends v as a JSON object, where nil is an empty one. Its error reads on from what v is.
func appendObject(dst []byte, v any) ([]byte, error) {
	start := len(dst)
	dst, err := codec.Append(dst, v)
	if err != nil {
		return nil, fmt.Errorf("cannot be encoded: %w", err)
	}
	switch dst[start] {
	case '{':
		return dst, nil
	case 'n':
		return append(dst[:start], "{}"...), nil
	}
	return nil, errNotAnObject
}
