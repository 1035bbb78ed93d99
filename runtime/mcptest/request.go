package mcptest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcpgen/mcpgen/runtime"
)

// Request is a client's request, and a handler's way to talk back while it runs.
// Its methods behave alike in every revision and on every transport.
type Request struct {
	Method string
	// Name is the tool's or prompt's name, the resource's URI or the task's id.
	Name string
	// Arguments are those of a tool or prompt, or the variables of a resource template.
	Arguments json.RawMessage
	// Params is the whole params object.
	Params json.RawMessage
	// Meta is the params' _meta.
	Meta map[string]json.RawMessage
	// Version is the revision in force, and empty before a handshake.
	Version string
	// Header is that of the HTTP request or WebSocket upgrade; nil over stdio.
	Header http.Header

	in           *incoming
	peer         *peer
	capabilities json.RawMessage
	job          *job
	exchange     atomic.Pointer[exchange]
}

// exchange is where a handler's messages go. A job's changes with each request that joins it.
type exchange struct {
	send          sender
	progressToken json.RawMessage
	logLevel      string
}

func (p *peer) newRequest(in *incoming, header http.Header, send sender) *Request {
	req := &Request{
		Method: in.Method, Name: in.subject(), Arguments: in.params.Arguments,
		Params: in.Params, Meta: in.params.Meta, Header: header, in: in, peer: p,
	}
	ex := &exchange{send: send, progressToken: req.Meta["progressToken"]}
	if version := in.meta("protocolVersion"); version != "" && p.server.speaks(statelessVersion) {
		req.Version = version
		req.capabilities = req.Meta[metaPrefix+"clientCapabilities"]
		ex.logLevel = in.meta("logLevel")
	} else {
		p.mu.Lock()
		req.Version, req.capabilities, ex.logLevel = p.version, p.capabilities, p.logLevel
		p.mu.Unlock()
	}
	req.exchange.Store(ex)
	return req
}

// subject returns what a request is about, which is also its Mcp-Name header.
func (in *incoming) subject() string {
	switch {
	case strings.HasPrefix(in.Method, "resources/"):
		return in.params.URI
	case strings.HasPrefix(in.Method, "tasks/"):
		return in.params.TaskID
	}
	return in.params.Name
}

func (r *Request) stateless() bool { return r.Version >= statelessVersion }

func (r *Request) reroute(send sender) {
	ex := *r.exchange.Load()
	ex.send = send
	r.exchange.Store(&ex)
}

// declared reports whether the client's capabilities hold the member at path.
func (r *Request) declared(path ...string) bool {
	value := r.capabilities
	for _, name := range path {
		var all map[string]json.RawMessage
		if json.Unmarshal(value, &all) != nil || all[name] == nil {
			return false
		}
		value = all[name]
	}
	return true
}

// Bind decodes the arguments into v. Its error, if returned by the handler,
// reaches the client as invalid params.
func (r *Request) Bind(v any) error {
	if r.Arguments == nil {
		return nil
	}
	if err := json.Unmarshal(r.Arguments, v); err != nil {
		return rpcError(codeInvalidParams, "bad arguments: %v", err)
	}
	return nil
}

// Arg returns one argument: a string as it is, any other value as JSON, and "" if it is absent.
func (r *Request) Arg(name string) string {
	var all map[string]json.RawMessage
	_ = r.Bind(&all)
	var text string
	if json.Unmarshal(all[name], &text) != nil {
		return string(all[name])
	}
	return text
}

// Notify sends the client any notification.
func (r *Request) Notify(method string, params any) {
	r.exchange.Load().send(notification(method, params))
}

// Progress reports progress, if the client asked for it. A zero total or an
// empty message is left out. In a task, the message also becomes its status.
func (r *Request) Progress(progress, total float64, message string) {
	if j := r.job; j != nil {
		j.mu.Lock()
		j.status = message
		j.mu.Unlock()
	}
	token := r.exchange.Load().progressToken
	if token == nil {
		return
	}
	r.Notify("notifications/progress", struct {
		Token    json.RawMessage `json:"progressToken"`
		Progress float64         `json:"progress"`
		Total    float64         `json:"total,omitempty"`
		Message  string          `json:"message,omitempty"`
	}{token, progress, total, message})
}

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// Log sends a log message at a level such as "info", unless the client has
// asked for a higher one or, in the stateless era, for none.
func (r *Request) Log(level string, data any) {
	threshold := slices.Index(logLevels, r.exchange.Load().logLevel)
	if threshold >= 0 && slices.Index(logLevels, level) >= threshold {
		r.Notify("notifications/message", object{"level": level, "data": data})
	}
}

// Roots asks the client for its roots, and returns their URIs.
func (r *Request) Roots(ctx context.Context) ([]string, error) {
	var result struct {
		Roots []struct{ URI string }
	}
	if err := r.Ask(ctx, "roots/list", object{}, &result); err != nil {
		return nil, err
	}
	uris := make([]string, len(result.Roots))
	for i, root := range result.Roots {
		uris[i] = root.URI
	}
	return uris, nil
}

// Sample asks the client's model to answer a prompt, and returns its text.
func (r *Request) Sample(ctx context.Context, prompt string) (string, error) {
	var result runtime.PromptMessage
	err := r.Ask(ctx, "sampling/createMessage", object{
		"messages":  []runtime.PromptMessage{{Role: runtime.RoleUser, Content: runtime.TextContent(prompt)}},
		"maxTokens": 1000,
	}, &result)
	return result.Content.Text(), err
}

// Elicit asks the client's user to fill in a form with the given JSON Schema.
// It returns "accept", "decline" or "cancel", and decodes what was entered into form.
func (r *Request) Elicit(ctx context.Context, message, schema string, form any) (action string, err error) {
	result := struct {
		Action  string
		Content any
	}{Content: form}
	params := object{"message": message, "requestedSchema": json.RawMessage(schema)}
	err = r.Ask(ctx, "elicitation/create", params, &result)
	return result.Action, err
}

// Ask sends the client any request, waits, and decodes the answer into result
// unless that is nil. In the stateless era the question travels as an
// input_required result while the handler waits here, so it still runs only once.
// If the client has not declared the roots, sampling or elicitation capability
// that method needs, the error is a [*runtime.RPCError] that says so.
func (r *Request) Ask(ctx context.Context, method string, params, result any) error {
	feature, _, _ := strings.Cut(method, "/")
	if slices.Contains([]string{"roots", "sampling", "elicitation"}, feature) && !r.declared(feature) {
		return missingCapability(feature, object{feature: object{}})
	}

	var answer json.RawMessage
	var err error
	switch {
	case r.job != nil:
		answer, err = r.job.ask(ctx, method, params)
	case r.stateless():
		err = fmt.Errorf("mcptest: in %s, only the handler of a tool, resource or prompt can ask for %s",
			r.Version, method)
	default:
		answer, err = r.peer.ask(ctx, r.exchange.Load().send, method, params)
	}
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(answer, result)
}
