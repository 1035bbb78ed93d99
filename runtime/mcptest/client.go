package mcptest

import (
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
)

// Connect starts the server as [Server.Start] does, and returns a session with
// it that is closed when the test ends.
func (s *Server) Connect(t testing.TB, kind Kind, opts ...runtime.Option) *runtime.Session {
	t.Helper()
	session, err := runtime.Connect(t.Context(), s.Start(t).Transport(kind), opts...)
	if err != nil {
		t.Fatalf("mcptest: connecting over %s: %v", kind, err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// Transport returns a transport to a server that is listening. For one with
// options, build it from [Server.URL] or [Server.Command].
func (s *Server) Transport(kind Kind) runtime.Transport {
	switch kind {
	case Stdio:
		return runtime.Stdio(s.Command())
	case WebSocket:
		return runtime.WebSocket(s.URL(kind))
	case SSE:
		return runtime.SSE(s.URL(kind))
	default:
		return runtime.StreamableHTTP(s.URL(kind))
	}
}
