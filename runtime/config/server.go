package config

import (
	"maps"
	"slices"

	"github.com/mcpgen/mcpgen/runtime"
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

// Server is one entry of a [File], with its variables expanded. Env, Headers
// and URL may hold secrets, so do not log it.
type Server struct {
	Name string
	Type Type

	// Command is a stdio server's program and arguments.
	Command []string
	// Env holds the entry's "env" over its "envFile".
	Env map[string]string
	// Dir is where the program starts; empty means the current folder.
	Dir string

	URL     string
	Headers map[string]string
}

// Transport returns a transport to the server. opts, such as an authorizer,
// apply after the entry's headers, and not at all to a stdio server.
func (s *Server) Transport(opts ...runtime.HTTPOption) runtime.Transport {
	if s.Type == Stdio {
		settings := []runtime.StdioOption{runtime.WithDir(s.Dir)}
		for _, name := range slices.Sorted(maps.Keys(s.Env)) {
			settings = append(settings, runtime.WithEnv(name, s.Env[name]))
		}
		return runtime.Stdio(s.Command, settings...)
	}
	var settings []runtime.HTTPOption
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		settings = append(settings, runtime.WithHeader(name, s.Headers[name]))
	}
	settings = append(settings, opts...)
	switch s.Type {
	case StreamableHTTP:
		return runtime.StreamableHTTP(s.URL, settings...)
	case SSE:
		return runtime.SSE(s.URL, settings...)
	case WebSocket:
		return runtime.WebSocket(s.URL, settings...)
	default:
		return runtime.URL(s.URL, settings...)
	}
}

// Transport returns a transport to the server that [File.Server] finds.
func (f *File) Transport(name string) (runtime.Transport, error) {
	server, err := f.Server(name)
	if err != nil {
		return nil, err
	}
	return server.Transport(), nil
}
