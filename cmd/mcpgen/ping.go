package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/runtime"
)

func newPingCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ping SOURCE",
		Short: "Check that a server answers",
		Long: "Connect to a server, ping it, and print its name, the protocol revision and the round trip.\n\n" +
			sourceHelp + folderSourceHelp,
		Example: "  mcpgen ping --url https://host/mcp",
	}
	src := newSource(con, cmd).allowFolder(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return src.withSession(cmd.Context(), func(session *runtime.Session) error {
			start := time.Now()
			if err := session.Ping(cmd.Context()); err != nil {
				return fmt.Errorf("the server connected, but failed the ping: %w", err)
			}
			took := time.Since(start).Round(10 * time.Microsecond)
			if src.sessionID != "" { // joining tells nothing about the server
				con.printf("The session answered in %s", took)
			} else {
				con.printf("%s answered in %s (protocol %s)",
					serverName(session.ServerInfo()), took, session.ProtocolVersion())
			}
			return nil
		})
	}
	return cmd
}

func serverName(info runtime.Implementation) string {
	return plaintext.Line(strings.TrimSpace(cmp.Or(info.Name, "unnamed server") + " " + info.Version))
}
