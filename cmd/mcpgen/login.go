package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

func newLoginCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login --url URL",
		Short: "Log in to a server with the browser",
		Long: "Log in to a server with the browser, in place of any earlier login. Later commands use the\n" +
			"login, and so do Go programs that pass oauth.UserLogin(). With -o, the server and its oauth\n" +
			"settings are those of FOLDER/mcpgen.yaml.",
		Example: `  mcpgen login --url https://host/mcp
  mcpgen login -o ./client
  mcpgen login --url https://host/mcp --oauth-client-id my-app --oauth-redirect-url http://127.0.0.1:8976/callback`,
	}
	src := newSource(con, cmd).allowFolder(cmd)
	showOnly(cmd, "oauth-client-id", "oauth-client-secret", "oauth-issuer", "oauth-scope", "oauth-redirect-url",
		"oauth-resource", "oauth-param")
	cmd.Flag("oauth-client-secret").Usage = "that client's `SECRET`, as in '${SECRET}', if it has one"
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := src.loginServer()
		switch {
		case err != nil:
			return err
		case server.OAuth.PrivateKey != "":
			return errors.New("a service needs no login; give --oauth-private-key to the command that does the work")
		case con.stderrWidth == 0:
			return errors.New("mcpgen login needs a person" + credentialsAdvice)
		}
		opts := append(loginOptions(con, server.OAuth), oauth.WithLimits(server.Entry.OAuth))
		if err := oauth.Login(cmd.Context(), server.URL, opts...); err != nil {
			return err
		}
		con.printf("Logged in to %s.", con.secrets.Text(redact.URL(server.URL)))
		return nil
	}
	return cmd
}

// showOnly hides the SOURCE flags other than those that name a server, and those given. The hidden
// ones are still accepted, so that another command's SOURCE can be pasted.
func showOnly(cmd *cobra.Command, names ...string) {
	names = append(names, "url", "mcp-config", "server", "output")
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(names, flag.Name) })
}

func (s *source) loginServer() (project.Server, error) {
	server, err := s.server()
	switch {
	case errors.Is(err, errNoSource):
		return server, errors.New("no server was given; add --url URL, --mcp-config FILE or -o FOLDER")
	case err == nil && server.URL == "":
		return server, errStdioLogin
	}
	return server, err
}

var errStdioLogin = errors.New("OAuth is for a URL, and this server is a command; pass it credentials with --env")
