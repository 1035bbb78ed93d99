package typed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/mcpgen/mcpgen/internal/uritemplate"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// CallPrompt is the body of each generated prompt method.
func CallPrompt(
	ctx context.Context, c runtime.Caller, name string, params any, opts ...runtime.CallOption,
) (*runtime.PromptResult, error) {
	values, err := argumentValues(params)
	if err != nil {
		return nil, fmt.Errorf("prompt %q: %w", name, err)
	}
	return c.GetPrompt(ctx, name, joinValues(values), opts...)
}

// ReadTemplate is the body of each generated resource template method. It
// expands the template as RFC 6570 says, and reads that resource.
func ReadTemplate(
	ctx context.Context, c runtime.Caller, template string, params any, opts ...runtime.CallOption,
) (*runtime.ResourceResult, error) {
	parsed, err := uritemplate.Parse(template)
	var values map[string][]string
	if err == nil {
		values, err = argumentValues(params)
	}
	if err != nil {
		return nil, fmt.Errorf("resource template %q: %w", template, err)
	}
	ctx = context.WithValue(ctx, expansionKey{}, expansion{template, params})
	return c.ReadResource(ctx, parsed.Expand(values), opts...)
}

// An expansion tells a fake where a URI came from, which the URI alone cannot.
type (
	expansion struct {
		template string
		params   any
	}
	expansionKey struct{}
)

// CompleteArgument is the body of each generated completion method. The
// arguments that params sets become the request's Context.
func CompleteArgument(
	ctx context.Context, c runtime.Caller, req runtime.CompleteRequest, params any, opts ...runtime.CallOption,
) (*runtime.Completion, error) {
	session := runtime.SessionOf(c)
	if session == nil {
		return nil, errors.New("completion needs a client with a session, and this one has none")
	}
	values, err := argumentValues(params)
	if err != nil {
		return nil, err
	}
	req.Context = joinValues(values)
	maps.DeleteFunc(req.Context, func(name, value string) bool { return name == req.Argument || value == "" })
	return session.Complete(ctx, req, opts...)
}

// argumentValues returns the strings, and lists of strings, that params sets.
func argumentValues(params any) (map[string][]string, error) {
	var members map[string]any
	if err := recode(params, &members); err != nil {
		return nil, err
	}
	values := make(map[string][]string, len(members))
	for name, member := range members {
		list, ok := member.([]any)
		if !ok {
			list = []any{member}
		}
		for _, item := range list {
			values[name] = append(values[name], fmt.Sprint(item))
		}
	}
	return values, nil
}

func joinValues(values map[string][]string) map[string]string {
	joined := make(map[string]string, len(values))
	for name, list := range values {
		joined[name] = strings.Join(list, ",")
	}
	return joined
}

// recode sends from through JSON into to.
func recode(from, to any) error {
	data, err := codec.Append(nil, from)
	if err != nil {
		return err
	}
	return codec.Unmarshal(data, to)
}
