package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// An ElicitMode says how a server wants to hear from the user.
type ElicitMode string

// The two modes.
const (
	// ElicitForm asks the user to fill in the fields of a schema.
	ElicitForm ElicitMode = "form"
	// ElicitURL asks the user to open a page. Show the whole address and get consent first,
	// and never fetch it yourself. The request is repeated when the handler returns,
	// so it is best to return once the user has finished there.
	ElicitURL ElicitMode = "url"
)

// An ElicitRequest is a server's question to the user.
type ElicitRequest struct {
	Mode    ElicitMode `json:"mode,omitempty"`
	Message string     `json:"message"`
	// Schema is the JSON Schema of a form: a flat object.
	Schema json.RawMessage `json:"requestedSchema,omitempty"`
	// URL is the page to open. Its scheme is http or https.
	URL string `json:"url,omitempty"`
}

// An ElicitAction is what the user did with a question.
type ElicitAction string

// The three actions. To cancel is to dismiss the question without choosing.
const (
	ElicitAccept  ElicitAction = "accept"
	ElicitDecline ElicitAction = "decline"
	ElicitCancel  ElicitAction = "cancel"
)

// An ElicitResult is the user's answer.
type ElicitResult struct {
	Action ElicitAction `json:"action"`
	// Content holds the fields of an accepted form. Those left out take the form's defaults.
	Content map[string]any `json:"content,omitzero"`
}

// WithElicitation lets the server put questions to the user, through handler. Several calls of it
// may run at once. It should show which server asks, and decline a mode that it cannot present.
func WithElicitation(handler func(context.Context, *ElicitRequest) (*ElicitResult, error)) Option {
	return sessionOption(func(c *sessionConfig) { c.elicitation = handler })
}

func elicitRequestFrom(params wire.Object) (*ElicitRequest, error) {
	req := &ElicitRequest{
		Mode:    ElicitMode(params.Get("mode").Text()),
		Message: params.Get("message").Text(),
		Schema:  params.Get("requestedSchema").Raw(),
		URL:     elicitedURL(params),
	}
	if req.Mode == "" && req.URL != "" && req.Schema == nil {
		req.Mode = ElicitURL
	}
	req.Mode = cmp.Or(req.Mode, ElicitForm)
	switch req.Mode {
	case ElicitForm:
		req.URL = ""
		return req, nil
	case ElicitURL:
		if page, err := url.Parse(req.URL); err == nil && (page.Scheme == "https" || page.Scheme == "http") {
			return req, nil
		}
		return nil, &RPCError{Code: CodeInvalidParams, Message: "the address to open is not an http or https URL"}
	}
	return nil, &RPCError{Code: CodeInvalidParams, Message: fmt.Sprintf("unknown elicitation mode %q", req.Mode)}
}

func (s *Session) elicit(ctx context.Context, params wire.Value) (wire.Value, error) {
	if s.config.elicitation == nil {
		return nil, missingHandler(elicitationFeature.option)
	}
	req, err := elicitRequestFrom(params.Object())
	if err != nil {
		return nil, err
	}
	given, err := s.config.elicitation(ctx, req)
	if err != nil {
		return nil, err
	}
	if given == nil || !slices.Contains([]ElicitAction{ElicitAccept, ElicitDecline, ElicitCancel}, given.Action) {
		return nil, errors.New("the elicitation handler's result needs an Action: " +
			"ElicitAccept, ElicitDecline or ElicitCancel")
	}
	result := ElicitResult{Action: given.Action}
	if given.Action == ElicitAccept && req.Mode == ElicitForm {
		result.Content = formDefaults(params.At("requestedSchema"))
		maps.Copy(result.Content, given.Content)
	}
	return codec.Append(nil, result)
}

func formDefaults(schema wire.Value) map[string]any {
	defaults := map[string]any{}
	for _, field := range schema.At("properties").Object() {
		if value := field.Value.At("default").Raw(); value != nil {
			defaults[string(field.Key)] = value
		}
	}
	return defaults
}
