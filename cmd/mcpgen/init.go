package main

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/expand"
	"github.com/mcpgen/mcpgen/runtime"
)

func newInitCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init -o FOLDER [SOURCE]",
		Short: "Start a folder's mcpgen.yaml",
		Long: "Write FOLDER/mcpgen.yaml, which names the server and holds filters, renames, type bindings\n" +
			"and pagination. Secrets are written as ${NAME}. The server is not contacted.\n\n" + sourceHelp,
		Example: `  mcpgen init -o ./client --url https://host/mcp -H 'Authorization: Bearer ${TOKEN}'
  mcpgen init -o ./memory --fake -- npx -y @modelcontextprotocol/server-memory`,
	}
	dir := addOutputFlag(cmd)
	flags := addGenerationFlags(cmd)
	src := newSource(con, cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if src.auth.given() {
			return errors.New(`mcpgen.yaml holds no --oauth settings; give them to "mcpgen login", which saves them, or to each command`)
		}
		folder, err := openFolder(*dir, src)
		if err != nil {
			return err
		}
		if err := folder.CheckCanStart(); err != nil {
			return err
		}
		var server *project.Server
		vars := variables{}
		if src.given() {
			if server, err = serverToSave(src.typed, folder.Dir, vars); err != nil {
				return err
			}
		}
		if err := folder.StartConfig(cmd.Context(), server, flags.Flags); err != nil {
			return err
		}
		if len(vars) > 0 {
			con.notef("Values that may be secret were left out. Set these variables to them:")
			for _, name := range slices.Sorted(maps.Keys(vars)) {
				con.notef("  %s: %s", name, vars[name])
			}
		}
		next := "Run"
		if server == nil {
			next = "Name the server there, then run"
		}
		con.printf("Wrote %s. %s: mcpgen -o %s --refresh", folder.Path(project.ConfigFile), next, folder.Dir)
		return nil
	}
	return cmd
}

// serverToSave returns the server as mcpgen.yaml in dir should have it: with variables in place of
// secrets, and with paths that start from dir.
func serverToSave(server project.Server, dir string, vars variables) (*project.Server, error) {
	err := checkToSave(server)
	if err != nil {
		return nil, err
	}
	if server.MCPConfig != "" {
		if server.MCPConfig, err = relativeTo(dir, server.MCPConfig); err != nil {
			return nil, err
		}
	}
	if server.Cwd != "" || len(server.Command) > 0 {
		if server.Cwd, err = relativeTo(dir, server.Cwd); err != nil {
			return nil, err
		}
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	vars.hideSecrets(&server, filepath.Base(absolute))
	return &server, nil
}

// checkToSave finds the mistakes that show before any variable is set.
func checkToSave(server project.Server) error {
	if server.MCPConfig == "" {
		return checkServer(server)
	}
	if expand.Literal(server.MCPConfig) != server.MCPConfig {
		return nil
	}
	_, err := editorServer(server.MCPConfig, server.Name)
	if _, unset := errors.AsType[*runtime.MissingEnvError](err); unset {
		return nil
	}
	return err
}

func relativeTo(dir, path string) (string, error) {
	if filepath.IsAbs(path) || strings.HasPrefix(path, "${") {
		return path, nil
	}
	from, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	to, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(from, to)
	if err != nil {
		return "", fmt.Errorf("%w; give an absolute path", err)
	}
	return filepath.ToSlash(relative), nil
}
