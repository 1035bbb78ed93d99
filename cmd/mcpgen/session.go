package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/runtime"
)

const sessionExample = `  id=$(mcpgen session open --url https://host/mcp)
  mcpgen call add_to_cart --args '{"id": "frankenstein"}' --session-id "$id" --url https://host/mcp
  mcpgen session close --session-id "$id" --url https://host/mcp`

func newSessionCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "session open|close SOURCE",
		Short: "Keep one server session across several commands",
		Long: "Keep one session of a Streamable HTTP server across several commands.\n" +
			"On other transports a session ends with its connection.",
		Example: sessionExample,
		RunE: func(*cobra.Command, []string) error {
			return errors.New(`say "mcpgen session open" or "mcpgen session close"`)
		},
	}
	cmd.AddCommand(newSessionOpenCommand(con), newSessionCloseCommand(con))
	return cmd
}

func newSessionOpenCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "open SOURCE",
		Short:   "Start a session and print its id, for --session-id",
		Example: sessionExample,
	}
	src := newSource(con, cmd).allowFolder(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if src.sessionID != "" {
			return errors.New("--session-id joins a session that is open; leave it out to start one")
		}
		session, err := connectLasting(cmd.Context(), src)
		if err != nil {
			return err
		}
		if id := session.ID(); id != "" {
			con.printf("%s", plaintext.Line(id))
		} else {
			con.notef("The server keeps no sessions, so there is no id. " +
				"Commands work without one, or with an empty --session-id.")
		}
		return session.Detach()
	}
	return cmd
}

func newSessionCloseCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "close --session-id ID SOURCE",
		Short:   "End a session",
		Example: sessionExample,
	}
	src := newSource(con, cmd).allowFolder(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !src.flags.Changed("session-id") {
			return errors.New(`--session-id is missing; give the id that "mcpgen session open" printed`)
		}
		session, err := connectLasting(cmd.Context(), src)
		if err != nil {
			return err
		}
		if err := session.Close(); err != nil {
			return fmt.Errorf("cannot end the session: %w", err)
		}
		return nil
	}
	return cmd
}

// connectLasting connects over the one transport whose sessions outlive a connection.
func connectLasting(ctx context.Context, src *source) (*runtime.Session, error) {
	server, err := src.server()
	if err != nil {
		return nil, err
	}
	if !isStreamable(server) {
		return nil, errNoLastingSession
	}
	server.Transport = transportHTTP
	return src.connectTo(ctx, server)
}
