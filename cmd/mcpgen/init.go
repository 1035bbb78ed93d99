package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/expand"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/config"
)

const initHelp = `Write FOLDER/mcpgen.yaml, which names the server and holds filters, renames, type bindings
and pagination. Secrets are written as ${NAME}. The server is not contacted.

With --all, start a folder under FOLDER for every server in the editor's file.

` + sourceHelp

func newInitCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init -o FOLDER [--all] [SOURCE]",
		Short: "Start a folder's mcpgen.yaml",
		Long:  initHelp,
		Example: `  mcpgen init -o ./client --url https://host/mcp -H 'Authorization: Bearer ${TOKEN}'
  mcpgen init -o ./memory --fake -- npx -y @modelcontextprotocol/server-memory
  mcpgen init -o ./mcp --all --mcp-config .mcp.json`,
	}
	dir := addOutputFlag(cmd)
	all := cmd.Flags().Bool("all", false, "start a folder under FOLDER for every server in --mcp-config")
	flags := addGenerationFlags(cmd)
	src := newSource(con, cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *dir == "" {
			return errNoFolder
		}
		if *all {
			return startEveryFolder(cmd.Context(), *dir, src, flags.Flags)
		}
		if err := startFolder(cmd.Context(), *dir, src, flags.Flags); err != nil {
			return err
		}
		next := "Run"
		if !src.given() {
			next = "Name the server there, then run"
		}
		con.printf("Wrote %s. %s: mcpgen -o %s --refresh", filepath.Join(*dir, project.ConfigFile), next, *dir)
		return nil
	}
	return cmd
}

func startFolder(ctx context.Context, dir string, src *source, flags codegen.Flags) error {
	folder, err := project.Open(dir)
	if err != nil {
		return err
	}
	if err := folder.CheckCanStart(); err != nil {
		return err
	}
	var server *project.Server
	vars := variables{}
	if src.given() {
		server, err = serverToSave(src.typed, dir, vars)
		if err != nil {
			return err
		}
	}
	if err := folder.StartConfig(ctx, server, flags); err != nil {
		return err
	}
	if len(vars) > 0 {
		src.con.notef("Values that may be secret were left out. Set these variables to them:")
		for _, name := range slices.Sorted(maps.Keys(vars)) {
			src.con.notef("  %s: %s", name, vars[name])
		}
	}
	return nil
}

// startEveryFolder starts a folder for each server of an editor's file. It leaves the folders that
// are started already, so it can be run again when the file has gained a server.
func startEveryFolder(ctx context.Context, parent string, src *source, flags codegen.Flags) error {
	if src.typed.MCPConfig == "" {
		return errors.New("--all needs an editor's file; add --mcp-config FILE")
	}
	err := refuseOtherFlags(src.flags, "--all",
		"all", "output", "mcp-config", "fake", "read-only", "timeout", "verbose")
	if err != nil {
		return err
	}
	file, err := config.Load(src.typed.MCPConfig)
	if err != nil {
		return err
	}
	names := file.Names()
	if len(names) == 0 {
		return fmt.Errorf("%s has no server that is switched on", src.typed.MCPConfig)
	}
	dirs := make([]string, len(names))
	for i, name := range names {
		dirs[i] = filepath.Join(parent, project.FolderName(name))
		if first := slices.Index(dirs[:i], dirs[i]); first >= 0 {
			return fmt.Errorf("servers %q and %q would share %s; start each with its own -o and --server NAME",
				names[first], name, dirs[i])
		}
	}
	failed := forEachFolder(ctx, src, dirs, true, func(ctx context.Context, i int, src *source) error {
		if _, err := os.Lstat(filepath.Join(dirs[i], project.ConfigFile)); err == nil {
			src.con.printf("%s exists already, and is left as it is.", project.ConfigFile)
			return nil
		}
		src.typed.Name = names[i]
		if err := startFolder(ctx, dirs[i], src, flags); err != nil {
			return err
		}
		src.con.printf("Wrote %s for server %q.", project.ConfigFile, names[i])
		return nil
	})
	if failed < len(dirs) {
		src.con.printf("Run: mcpgen %s/...", filepath.Clean(parent))
	}
	return foldersFailed(failed, len(dirs))
}

// serverToSave returns the server as mcpgen.yaml in dir should have it: with variables in place of
// secrets, and with paths that start from dir.
func serverToSave(server project.Server, dir string, vars variables) (*project.Server, error) {
	err := checkToSave(server)
	if err != nil {
		return nil, err
	}
	if server.MCPConfig != "" {
		server.MCPConfig, err = relativeTo(dir, server.MCPConfig)
		if err != nil {
			return nil, err
		}
	}
	if server.Cwd != "" || len(server.Command) > 0 {
		server.Cwd, err = relativeTo(dir, server.Cwd)
		if err != nil {
			return nil, err
		}
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	vars.hideSecrets(&server, filepath.Base(absolute))
	if isFile(server.OAuth.PrivateKey) {
		server.OAuth.PrivateKey, err = relativeTo(dir, server.OAuth.PrivateKey)
	}
	return &server, err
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
