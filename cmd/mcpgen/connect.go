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
	if s.folder != nil && !s.flags.Changed("session-id") {
		server.ProtocolVersion = cmp.Or(server.ProtocolVersion, recordedRevision(s.folder))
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

func (s *source) connectTo(
	ctx context.Context, server project.Server, opts ...runtime.Option,
) (*runtime.Session, error) {
	if s.sessionID != "" {
		if !isStreamable(server) {
			return nil, errNoLastingSession
		}
		s.con.secrets.Add(s.sessionID)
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
	gaveEmptyID := s.flags.Changed("session-id") && s.sessionID == ""
	if gaveEmptyID && session.ID() != "" {
		_ = session.Close()
		return nil, errors.New(`--session-id is empty, but the server keeps sessions; ` +
			`give the id that "mcpgen session open" printed`)
	}
	return session, nil
}

// transport starts from the editor's entry, if there is one, so that its restrictions hold.
func (s *source) transport(server project.Server) (runtime.Transport, error) {
	entry := server.Entry
	if len(server.Command) > 0 {
		entry.Command, entry.Dir = server.Command, server.Cwd
		entry.Env, entry.InheritEnv = server.Env, server.InheritEnv
		if s.verbose {
			return entry.StdioTransport(runtime.WithStderr(&childLog{con: s.con})), nil
		}
		return entry.StdioTransport(), nil
	}
	opts, err := authOptions(s.con, server)
	if err != nil {
		return nil, err
	}
	entry.Type, entry.URL, entry.Headers = config.Type(server.Transport), server.URL, server.Headers
	return entry.Transport(append(opts, runtime.WithSessionID(s.sessionID))...), nil
}
