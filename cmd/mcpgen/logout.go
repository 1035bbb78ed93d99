package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

func newLogoutCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "logout --url URL",
		Short:   "Delete the saved login for a server",
		Long:    "Delete the saved login for a server, and ask its provider to revoke it.",
		Example: "  mcpgen logout --url https://host/mcp",
	}
	src := newSource(con, cmd).allowFolder(cmd)
	showOnly(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := src.loginServer()
		if err != nil {
			return err
		}
		had, err := oauth.Logout(cmd.Context(), server.URL)
		if err != nil {
			return err
		}
		shown := con.secrets.Text(redact.URL(server.URL))
		if had {
			con.printf("Logged out of %s.", shown)
		} else {
			con.printf("There is no saved login for %s.", shown)
		}
		return nil
	}
	return cmd
}
