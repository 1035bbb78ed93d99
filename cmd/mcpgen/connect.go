package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/config"
)

// A cold npx takes far longer than the library's default allows.
const defaultTimeout = time.Minute

// withSession connects, calls use, and ends the session, unless it is one that the user opened.
func (s *source) withSession(ctx context.Context, use func(*runtime.Session) error, opts ...runtime.Option) error {
	server, err := s.server()
	if err != nil {
		return err
	}
	session, err := s.connectTo(ctx, server, opts...)
	if err != nil {
		return err
	}
	end := session.Close
	if s.sessionID != "" {
		end = session.Detach
	}
	defer func() { _ = end() }() // the command's outcome is settled by then
	return use(session)
}

func (s *source) connectTo(ctx context.Context, server project.Server, opts ...runtime.Option) (*runtime.Session, error) {
	if s.sessionID != "" {
		if !isStreamable(server) {
			return nil, errNoLastingSession
		}
		s.con.secrets.all.Add(s.sessionID)
	}
	transport, err := s.transport(server)
	if err != nil {
		return nil, err
	}
	opts = append(opts,
		runtime.WithConnectTimeout(cmp.Or(server.Timeout, defaultTimeout)),
		runtime.WithProtocolVersion(server.ProtocolVersion),
		runtime.WithLogger(slog.New(logHandler{con: s.con, verbose: s.verbose})),
	)
	if server.Timeout > 0 {
		opts = append(opts, runtime.WithTimeout(server.Timeout))
	}
	awaited := redact.URL(server.URL) + " to answer"
	if len(server.Command) > 0 {
		awaited = strings.Join(server.Command, " ") + " to start"
	}
	done := s.con.waiting(awaited)
	session, err := runtime.Connect(ctx, transport, opts...)
	done()
	if err != nil {
		return nil, adviseOnConnecting(err, server)
	}
	// An empty id is what "session open" gives for a stateless server, and else an unset variable.
	if s.flags.Changed("session-id") && s.sessionID == "" && session.ID() != "" {
		_ = session.Close()
		return nil, errors.New(`--session-id is empty, but the server keeps sessions; give the id that "mcpgen session open" printed`)
	}
	return session, nil
}

func (s *source) transport(server project.Server) (runtime.Transport, error) {
	if len(server.Command) > 0 {
		if s.auth.given() {
			return nil, errStdioLogin
		}
		opts := []runtime.StdioOption{runtime.WithDir(server.Cwd)}
		if server.InheritEnv {
			opts = append(opts, runtime.WithInheritedEnv())
		}
		for name, value := range server.Env {
			opts = append(opts, runtime.WithEnv(name, value))
		}
		if s.verbose {
			opts = append(opts, runtime.WithStderr(&childLog{con: s.con}))
		}
		return runtime.Stdio(server.Command, opts...), nil
	}
	opts, err := s.auth.options(s.con, server)
	if err != nil {
		return nil, err
	}
	remote := config.Server{Type: config.Type(server.Transport), URL: server.URL, Headers: server.Headers}
	return remote.Transport(append(opts, runtime.WithSessionID(s.sessionID))...), nil
}
