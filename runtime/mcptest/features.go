package mcptest

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/mcpgen/mcpgen/internal/uritemplate"
	"github.com/mcpgen/mcpgen/runtime"
)

// A ToolHandler answers a tool call. A [*runtime.RPCError] is sent as it is; any
// other error becomes a result with isError set.
type ToolHandler func(ctx context.Context, req *Request) (*runtime.ToolResult, error)

// A ResourceHandler reads a resource. Contents without a URI get the request's.
type ResourceHandler func(ctx context.Context, req *Request) (*runtime.ResourceResult, error)

// A PromptHandler fills in a prompt.
type PromptHandler func(ctx context.Context, req *Request) (*runtime.PromptResult, error)

// AddTool adds a tool, or replaces the one of that name, and tells the clients.
// With no input schema the tool takes any object. If its Execution allows or
// requires a task, it runs as one whenever the client and the revision agree.
func (s *Server) AddTool(tool runtime.Tool, handler ToolHandler) {
	if tool.InputSchema == nil {
		tool.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	s.tools.add(tool.Name, tool, func(ctx context.Context, req *Request) (any, error) {
		result, err := handler(ctx, req)
		if _, ok := errors.AsType[*runtime.RPCError](err); ok {
			return nil, err
		}
		if err != nil {
			result = runtime.ErrorResult(err.Error())
		}
		reply := valueOf(result)
		reply.Content = nonNil(reply.Content)
		return reply, nil
	})
	s.toolsChanged()
}

// RemoveTool removes a tool, and tells the clients.
func (s *Server) RemoveTool(name string) {
	s.tools.remove(name)
	s.toolsChanged()
}

// AddResource adds a resource, or replaces the one at that URI, and tells the clients.
func (s *Server) AddResource(resource runtime.Resource, handler ResourceHandler) {
	s.resources.add(resource.URI, resource, handler.serve)
	s.resourcesChanged()
}

// AddResourceTemplate adds or replaces a template, and tells the clients. The
// handler gets the template's variables as its arguments.
func (s *Server) AddResourceTemplate(template runtime.ResourceTemplate, handler ResourceHandler) {
	s.templates.add(template.URITemplate, template, handler.serve)
	s.resourcesChanged()
}

// AddPrompt adds a prompt, or replaces the one of that name, and tells the clients.
func (s *Server) AddPrompt(prompt runtime.Prompt, handler PromptHandler) {
	s.prompts.add(prompt.Name, prompt, func(ctx context.Context, req *Request) (any, error) {
		result, err := handler(ctx, req)
		reply := valueOf(result)
		reply.Messages = nonNil(reply.Messages)
		return reply, err
	})
	s.promptsChanged()
}

func (h ResourceHandler) serve(ctx context.Context, req *Request) (any, error) {
	result, err := h(ctx, req)
	reply := valueOf(result)
	reply.Contents = nonNil(slices.Clone(reply.Contents))
	for i := range reply.Contents {
		if reply.Contents[i].URI == "" {
			reply.Contents[i].URI = req.Name
		}
	}
	return reply, err
}

func (s *Server) callTool(ctx context.Context, req *Request) (any, error) {
	tool, ok := s.tools.find(req.Name)
	if !ok {
		return nil, rpcError(codeInvalidParams, "unknown tool %q", req.Name)
	}
	return s.runTool(ctx, req, valueOf(tool.listing.Execution).TaskSupport, tool.handler)
}

func (s *Server) getPrompt(ctx context.Context, req *Request) (any, error) {
	prompt, ok := s.prompts.find(req.Name)
	if !ok {
		return nil, rpcError(codeInvalidParams, "unknown prompt %q", req.Name)
	}
	return s.run(ctx, req, prompt.handler)
}

func (s *Server) readResource(ctx context.Context, req *Request) (any, error) {
	if resource, ok := s.resources.find(req.Name); ok {
		return s.run(ctx, req, resource.handler)
	}
	for _, template := range s.templates.all() {
		if variables, ok := match(template.key, req.Name); ok {
			req.Arguments = mustJSON(variables)
			return s.run(ctx, req, template.handler)
		}
	}
	code := codeResourceNotFound
	if req.stateless() {
		code = codeInvalidParams
	}
	return nil, rpcError(code, "unknown resource %q", req.Name)
}

// match returns the variables that expand a template to uri. A broken template matches nothing.
func match(template, uri string) (object, bool) {
	parsed, err := uritemplate.Parse(template)
	if err != nil {
		return nil, false
	}
	values, matched := parsed.Match(uri)
	variables := object{}
	for name, list := range values {
		if len(list) == 1 {
			variables[name] = list[0]
		} else {
			variables[name] = list
		}
	}
	return variables, matched
}

func (s *Server) complete(req *Request) any {
	var values []string
	if p := req.in.params; s.Complete != nil {
		values = s.Complete(p.Ref.Name+p.Ref.URI, p.Argument.Name, p.Argument.Value)
	}
	const most = 100
	return object{"completion": object{
		"values": nonNil(values[:min(most, len(values))]), "total": len(values), "hasMore": len(values) > most,
	}}
}

// registry holds one kind of feature, in the order of adding.
type registry[T any] struct {
	mu      sync.Mutex
	entries []entry[T]
	index   map[string]int
}

type entry[T any] struct {
	key     string
	listing T
	handler Handler
}

func (r *registry[T]) add(key string, listing T, handler Handler) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i, ok := r.index[key]; ok {
		r.entries[i] = entry[T]{key, listing, handler}
		return
	}
	put(&r.index, key, len(r.entries))
	r.entries = append(r.entries, entry[T]{key, listing, handler})
}

func (r *registry[T]) remove(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries = slices.DeleteFunc(r.entries, func(e entry[T]) bool { return e.key == key })
	delete(r.index, key)
	for i, e := range r.entries {
		r.index[e.key] = i
	}
}

func (r *registry[T]) find(key string) (entry[T], bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i, ok := r.index[key]; ok {
		return r.entries[i], true
	}
	return entry[T]{}, false
}

func (r *registry[T]) all() []entry[T] {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.entries)
}

// page answers a listing request, with the entries under the given member.
func (r *registry[T]) page(member string, req *Request, size int) (any, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	start, end := 0, len(r.entries)
	if cursor := req.in.params.Cursor; cursor != "" {
		var err error
		start, err = strconv.Atoi(cursor)
		if err != nil || start < 0 || start > end {
			return nil, rpcError(codeInvalidParams, "unknown cursor %q", cursor)
		}
	}
	result := object{}
	if size > 0 && start+size < end {
		end = start + size
		result["nextCursor"] = strconv.Itoa(end)
	}
	listings := make([]T, 0, end-start)
	for _, e := range r.entries[start:end] {
		listings = append(listings, e.listing)
	}
	result[member] = listings
	return result, nil
}

func valueOf[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// nonNil keeps a required list from going out as null.
func nonNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
