package runtime

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// engine is the Caller beneath a session's interceptors.
type engine struct{ *Session }

func (e engine) CallTool(ctx context.Context, name string, args any, opts ...CallOption) (*ToolResult, error) {
	op := &operation{name: name}
	result, err := e.invoke(ctx, op, methodCallTool, args, opts)
	return e.toolOutcome(op, result, err)
}

// toolOutcome turns the end of a tool call, or of its task, into what the caller sees.
func (s *Session) toolOutcome(op *operation, result wire.Result, err error) (*ToolResult, error) {
	res, err := s.decodeToolResult(op, result, err)
	if op.observation != nil {
		op.observation.end(Outcome{Err: err, Result: res})
	}
	return res, err
}

func (s *Session) decodeToolResult(op *operation, result wire.Result, err error) (*ToolResult, error) {
	if err != nil {
		return nil, op.withAdvice(s.failure("calling tool %q: %w", op.name, err))
	}
	res, err := readToolResult(result)
	if err != nil {
		return nil, s.failure("calling tool %q: %w: %w", op.name, ErrOutcomeUnknown, unusableReply(err))
	}
	l := s.current.Load()
	if res.IsError {
		return nil, op.withAdvice(&ToolError{Tool: op.name, Result: res, redact: l.redact})
	}
	if res.Structured == nil && l.era().nullIsAValue() {
		res.Structured = []byte(result.Get("structuredContent"))
	}
	if op.decoder != nil {
		return res, op.decoder.DecodeResult(op.name, res, nil)
	}
	return res, nil
}

func (e engine) ReadResource(ctx context.Context, uri string, opts ...CallOption) (*ResourceResult, error) {
	op := &operation{name: uri}
	res, err := e.readResource(ctx, op, opts)
	if err != nil {
		return nil, op.withAdvice(e.failure("reading resource %q: %w", redact.URL(uri), err))
	}
	return res, nil
}

func (s *Session) readResource(ctx context.Context, op *operation, opts []CallOption) (*ResourceResult, error) {
	if err := op.apply(opts); err != nil {
		return nil, err
	}
	result, err := s.runRounds(ctx, resourceRequest(op, methodReadResource, op.name))
	if err != nil {
		return nil, err
	}
	return resourceResultFrom(result)
}

func (e engine) GetPrompt(
	ctx context.Context, name string, args map[string]string, opts ...CallOption,
) (res *PromptResult, err error) {
	op := &operation{name: name}
	result, err := e.invoke(ctx, op, methodGetPrompt, args, opts)
	if err == nil {
		res, err = promptResultFrom(result)
	}
	if err != nil {
		return nil, op.withAdvice(e.failure("getting prompt %q: %w", name, err))
	}
	return res, nil
}

// invoke makes a request whose parameters are a name and arguments.
func (s *Session) invoke(
	ctx context.Context, op *operation, method string, args any, opts []CallOption,
) (wire.Result, error) {
	if err := op.apply(opts); err != nil {
		return wire.Result{}, err
	}
	params := append(make([]byte, 0, 192), `"name":`...)
	params = wire.AppendString(params, op.name)
	params = append(params, `,"arguments":`...)
	start := len(params)
	params, err := appendObject(params, args)
	if err != nil {
		return wire.Result{}, fmt.Errorf("the arguments %w", err)
	}
	return s.runRounds(ctx, request{op: op, method: method, params: params, args: params[start:]})
}

// member returns one member of a request's parameters.
func member(key, value string) []byte {
	return wire.Object{}.With(key, wire.String(value)).AppendMembers(nil)
}

// Ping checks that the server answers, reconnecting first if it must.
func (s *Session) Ping(ctx context.Context) error {
	if _, err := s.request(ctx, request{method: methodPing}); err != nil {
		return s.failure("pinging the server: %w", err)
	}
	return nil
}

// A CompleteRequest asks for the values that an argument could take. Set Prompt or Template.
type CompleteRequest struct {
	// Prompt is the name of a prompt.
	Prompt string
	// Template is a resource's URI template.
	Template string
	// Argument names the argument, and Value is what has been typed of it.
	Argument, Value string
	// Context holds the arguments that are already settled.
	Context map[string]string
}

// A Completion holds a server's suggestions.
type Completion struct {
	Values []string `json:"values"`
	// Total is the number of matches, if the server says.
	Total   int  `json:"total,omitempty"`
	HasMore bool `json:"hasMore,omitempty"`
}

// Complete asks the server to suggest values for an argument of a prompt or a resource template.
func (s *Session) Complete(ctx context.Context, req CompleteRequest, opts ...CallOption) (*Completion, error) {
	if (req.Prompt == "") == (req.Template == "") {
		return nil, errors.New("completing an argument: set exactly one of Prompt and Template")
	}
	ref := map[string]string{"type": "ref/prompt", "name": req.Prompt}
	if req.Prompt == "" {
		ref = map[string]string{"type": "ref/resource", "uri": req.Template}
	}
	params := wire.Object{}.With("ref", stringMap(ref)).
		With("argument", stringMap(map[string]string{"name": req.Argument, "value": req.Value}))
	if len(req.Context) > 0 {
		params = params.With("context", wire.Object{}.With("arguments", stringMap(req.Context)).JSON())
	}
	completion, err := s.complete(ctx, params, opts)
	if err != nil {
		return nil, s.failure("completing argument %q: %w", req.Argument, err)
	}
	return completion, nil
}

func (s *Session) complete(ctx context.Context, params wire.Object, opts []CallOption) (*Completion, error) {
	op := new(operation)
	if err := op.apply(opts); err != nil {
		return nil, err
	}
	result, err := s.request(ctx, request{op: op, method: "completion/complete", params: params.AppendMembers(nil)})
	if err != nil {
		return nil, err
	}
	members := result.Get("completion").Object()
	values, err := textsFrom(members.Get("values"))
	total, _ := members.Get("total").Int()
	return &Completion{Values: values, Total: int(total), HasMore: members.Get("hasMore").Bool()}, err
}

func stringMap(m map[string]string) wire.Value {
	data, _ := codec.Append(nil, m) // strings always encode
	return data
}
