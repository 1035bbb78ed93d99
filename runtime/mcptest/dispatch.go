package mcptest

import (
	"context"
	"slices"
	"strings"
)

// answer runs a request and returns its response.
func (s *Server) answer(ctx context.Context, req *Request) message {
	var result any
	var err error
	if s.Intercept != nil {
		result, err = s.Intercept(ctx, req, s.dispatch)
	} else {
		result, err = s.dispatch(ctx, req)
	}
	if err != nil {
		return failure(req.in.ID, err)
	}

	defaults := object{}
	if req.stateless() {
		defaults["resultType"] = "complete"
		isListing := strings.HasSuffix(req.Method, "/list")
		if isListing || req.Method == "server/discover" || req.Method == "resources/read" {
			defaults["ttlMs"], defaults["cacheScope"] = 0, "private"
		}
		if isListing && s.ListTTL > 0 {
			defaults["ttlMs"], defaults["cacheScope"] = s.ListTTL.Milliseconds(), "public"
		}
	}
	all, err := members(result, defaults)
	if err != nil {
		return failure(req.in.ID, err)
	}
	return message{ID: req.in.ID, Result: mustJSON(all)}
}

func (s *Server) dispatch(ctx context.Context, req *Request) (any, error) {
	switch {
	case req.Method == "initialize":
		return s.initialize(req)
	case req.stateless() && !s.speaks(req.Version):
		return nil, s.badVersion(req.Version)
	case req.Version == "" && req.Method != "ping":
		return nil, rpcError(codeInvalidRequest, "%s before initialize", req.Method)
	}

	switch req.Method {
	case "tools/list":
		return s.tools.page("tools", req, s.PageSize)
	case "resources/list":
		return s.resources.page("resources", req, s.PageSize)
	case "resources/templates/list":
		return s.templates.page("resourceTemplates", req, s.PageSize)
	case "prompts/list":
		return s.prompts.page("prompts", req, s.PageSize)
	case "tools/call":
		return s.callTool(ctx, req)
	case "resources/read":
		return s.readResource(ctx, req)
	case "prompts/get":
		return s.getPrompt(ctx, req)
	case "completion/complete":
		return s.complete(req), nil
	case "tasks/get", "tasks/result", "tasks/update", "tasks/cancel":
		return s.serveTask(ctx, req)
	}
	if req.stateless() {
		return s.dispatchStateless(ctx, req)
	}
	return s.dispatchHandshake(req)
}

func (s *Server) dispatchStateless(ctx context.Context, req *Request) (any, error) {
	switch req.Method {
	case "server/discover":
		result := s.describe(req.Version)
		result["supportedVersions"] = s.versions()
		result["_meta"] = object{metaPrefix + "serverInfo": s.info()}
		return result, nil
	case "subscriptions/listen":
		return nil, s.listen(ctx, req)
	}
	return nil, methodNotFound(req)
}

func (s *Server) dispatchHandshake(req *Request) (any, error) {
	p := req.peer
	switch req.Method {
	case "ping":
	case "logging/setLevel":
		p.mu.Lock()
		defer p.mu.Unlock()
		p.logLevel = req.in.params.Level
	case "resources/subscribe":
		p.watcher.subscribe(req.Name, true)
	case "resources/unsubscribe":
		p.watcher.subscribe(req.Name, false)
	default:
		return nil, methodNotFound(req)
	}
	return object{}, nil
}

func (s *Server) initialize(req *Request) (any, error) {
	version := req.in.params.ProtocolVersion
	if version >= statelessVersion || !s.speaks(version) {
		offered := slices.DeleteFunc(slices.Clone(s.versions()), func(v string) bool { return v >= statelessVersion })
		if len(offered) == 0 {
			return nil, s.badVersion(version)
		}
		version = slices.Max(offered)
	}

	p := req.peer
	p.mu.Lock()
	p.version, p.capabilities, p.logLevel = version, req.in.params.Capabilities, "debug"
	p.mu.Unlock()
	p.watcher.mu.Lock()
	p.watcher.send, p.watcher.wants = p.push, interests{Tools: true, Prompts: true, Resources: true}
	p.watcher.mu.Unlock()
	s.watch(&p.watcher)

	result := s.describe(version)
	result["protocolVersion"], result["serverInfo"] = version, s.info()
	return result, nil
}

// describe returns what initialize and server/discover both report.
func (s *Server) describe(version string) object {
	capabilities := object{
		"tools":       object{"listChanged": true},
		"prompts":     object{"listChanged": true},
		"resources":   object{"listChanged": true, "subscribe": true},
		"logging":     object{},
		"completions": object{},
	}
	if version == tasksVersion {
		capabilities["tasks"] = object{"cancel": object{}, "requests": object{"tools": object{"call": object{}}}}
	}
	if version >= statelessVersion {
		capabilities["extensions"] = object{tasksExtension: object{}}
	}
	result := object{"capabilities": capabilities}
	if s.Instructions != "" {
		result["instructions"] = s.Instructions
	}
	return result
}

func (s *Server) badVersion(requested string) error {
	err := rpcError(codeBadVersion, "unsupported protocol version %q", requested)
	err.Data = mustJSON(object{"supported": s.versions(), "requested": requested})
	return err
}

func methodNotFound(req *Request) error {
	return rpcError(codeMethodNotFound, "method not found: %s", req.Method)
}

func missingCapability(name string, required object) error {
	err := rpcError(codeMissingCapability, "the client lacks the %s capability", name)
	err.Data = mustJSON(object{"requiredCapabilities": required})
	return err
}
