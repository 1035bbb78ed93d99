package config

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// Type is a kind of transport.
type Type string

// The types of a [Server]. With Detect, the URL and the server decide.
const (
	Detect         Type = ""
	Stdio          Type = "stdio"
	StreamableHTTP Type = "http"
	SSE            Type = "sse"
	WebSocket      Type = "ws"
)

// Server is one entry of a [File], with its variables expanded. Env, Headers,
// OAuth and URL may hold secrets, so do not log it.
//
// Connect through [Server.Transport]. A transport that you build from the fields does not heed Tools or OAuth.
type Server struct {
	Name  string
	Type  Type
	Tools ToolFilter

	// Command is a stdio server's program and arguments.
	Command []string
	// Env holds the entry's "env" over its "envFile".
	Env map[string]string
	// InheritEnv gives the child this process's whole environment, as VS Code does.
	InheritEnv bool
	// UnsetEnv names the variables that the entry sets to null, which the child does not inherit.
	UnsetEnv []string
	// Dir is where the program starts; empty means the current folder.
	Dir string

	URL     string
	Headers map[string]string
	// OAuth holds the scopes and the client that the entry names.
	OAuth transport.LoginLimits
}

// Transport returns a transport to the server, on which the tools that are switched off do not exist.
// opts apply after the entry's headers, and not at all to a stdio server. An authorizer of
// package oauth among them takes the entry's client, and asks for no more than the entry's scopes.
func (s *Server) Transport(opts ...runtime.HTTPOption) runtime.Transport {
	if s.Type == Stdio {
		return s.StdioTransport()
	}
	var settings []runtime.HTTPOption
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		settings = append(settings, runtime.WithHeader(name, s.Headers[name]))
	}
	settings = append(settings, opts...)
	settings = append(settings, runtime.WithLoginLimits(s.OAuth))
	reach := runtime.URL
	switch s.Type {
	case StreamableHTTP:
		reach = runtime.StreamableHTTP
	case SSE:
		reach = runtime.SSE
	case WebSocket:
		reach = runtime.WebSocket
	}
	return s.Tools.Apply(reach(s.URL, settings...))
}

// StdioTransport is [Server.Transport] for a stdio server, with options such as [runtime.WithStderr].
func (s *Server) StdioTransport(opts ...runtime.StdioOption) runtime.Transport {
	settings := []runtime.StdioOption{runtime.WithDir(s.Dir), runtime.WithoutEnv(s.UnsetEnv...)}
	if s.InheritEnv {
		settings = append(settings, runtime.WithInheritedEnv())
	}
	command := slices.Clone(s.Command)
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		settings = append(settings, runtime.WithEnv(name, s.Env[name]))
		if strings.EqualFold(name, "PATH") && len(command) > 0 {
			command[0] = findProgram(command[0], s.Env[name])
		}
	}
	return s.Tools.Apply(runtime.Stdio(command, append(settings, opts...)...))
}

// findProgram looks for a bare name on the child's own PATH, as the editors do. Failing that, ours is searched later.
func findProgram(name, path string) string {
	if filepath.Base(name) != name {
		return name
	}
	for _, dir := range filepath.SplitList(path) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return program
		}
	}
	return name
}
