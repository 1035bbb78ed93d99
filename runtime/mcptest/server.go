// Package mcptest is a small MCP server for tests. One set of handlers is
// served over stdio, WebSocket, HTTP+SSE and Streamable HTTP, in every protocol
// revision, on loopback.
//
// Handlers always run in the process that made the [Server], so they can share
// variables with the test. Over stdio the client still starts a real child: the
// test binary itself, which relays its standard streams to the server.
//
// It is not a server SDK: it validates no arguments, authenticates nobody and
// limits nothing.
package mcptest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

// Versions returns the protocol revisions that a [Server] can speak, oldest first.
func Versions() []string {
	return []string{"2024-11-05", "2025-03-26", "2025-06-18", tasksVersion, statelessVersion}
}

const (
	tasksVersion     = "2025-11-25"
	statelessVersion = "2026-07-28"
)

// Server is an MCP server. The zero value is ready to use. Set its fields
// before it serves; its methods are safe to call at any time, from any goroutine.
type Server struct {
	// Info names the server. The default is mcptest 1.0.0.
	Info runtime.Implementation
	// Instructions is the server's advice to the model.
	Instructions string
	// Versions limits the revisions spoken. The default is all of [Versions].
	Versions []string
	// PageSize is the most entries on one page of a listing. Zero means no limit.
	PageSize int
	// ListTTL is how long a client of 2026-07-28 may cache a listing, for any caller.
	// Zero means not at all.
	ListTTL time.Duration
	// Complete, if set, suggests values for an argument of the prompt or resource
	// template that ref names, given what has been typed.
	Complete func(ref, argument, typed string) []string
	// Intercept, if set, handles every request. It may answer by itself, or
	// call next for the usual answer.
	Intercept func(ctx context.Context, req *Request, next Handler) (any, error)
	// Observe, if set, sees every message from a client before it is handled.
	// Calls may be concurrent.
	Observe func(Message)
	// Middleware, if set, wraps the HTTP handler that [Server.Listen] serves:
	// the place to demand a token, or to script a fault.
	Middleware func(next http.Handler) http.Handler

	tools     registry[runtime.Tool]
	resources registry[runtime.Resource]
	templates registry[runtime.ResourceTemplate]
	prompts   registry[runtime.Prompt]

	mu       sync.Mutex
	closed   bool
	sockets  *sockets
	peers    map[string]*peer
	jobs     map[string]*job
	watchers map[*watcher]struct{}
	running  sync.WaitGroup
}

// Handler answers a request with a result that encoding/json can marshal. A
// [*runtime.RPCError] is sent as it is, and any other error as an internal
// error. The context ends when the client cancels or the server closes.
type Handler func(ctx context.Context, req *Request) (any, error)

// Message is one JSON-RPC message from a client.
type Message struct {
	// Method is empty for a response.
	Method string
	// Version is the revision that the message names, or else the one last in force on its link.
	Version string
	// Header is that of the HTTP request or WebSocket upgrade; nil over stdio.
	Header http.Header
	// JSON is the message as it was sent.
	JSON json.RawMessage
}

// Close stops listening, cuts every connection, cancels every handler and task,
// and waits for them to return.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	sockets, jobs := s.sockets, slices.Collect(maps.Values(s.jobs))
	s.mu.Unlock()

	if sockets != nil {
		sockets.close()
	}
	s.ExpireSessions()
	for _, j := range jobs { // last, so that no client gets a cancelled handler's result
		j.cancel()
	}
	s.running.Wait()
}

// ExpireSessions ends every session. A Streamable HTTP client gets a 404 for
// its next request; other links are closed. Tasks keep running.
func (s *Server) ExpireSessions() {
	s.mu.Lock()
	peers := s.peers
	s.peers = nil
	s.mu.Unlock()
	for _, p := range peers {
		p.close()
	}
}

// enter counts work that Close must wait for, unless the server has closed.
// The caller ends it with s.running.Done.
func (s *Server) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.running.Add(1)
	}
	return !s.closed
}

func (s *Server) info() runtime.Implementation {
	if s.Info.Name == "" {
		return runtime.Implementation{Name: "mcptest", Version: "1.0.0"}
	}
	return s.Info
}

func (s *Server) versions() []string {
	if len(s.Versions) == 0 {
		return Versions()
	}
	return s.Versions
}

func (s *Server) checkVersions() error {
	for _, version := range s.Versions {
		if !slices.Contains(Versions(), version) {
			return fmt.Errorf("mcptest: Versions holds %q; use some of %q", version, Versions())
		}
	}
	return nil
}

func (s *Server) speaks(version string) bool { return slices.Contains(s.versions(), version) }

// put stores into a map that may be nil, which keeps the zero Server usable.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
