package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
)

const generateHelp = `mcpgen writes a typed Go client for an MCP server's tools, resources and prompts.

` + sourceOrCatalogHelp + `

With no SOURCE, it regenerates offline from the folder's catalog.json, with the flags of the
last run; --refresh asks the server in the folder's mcpgen.yaml.

Exit codes: 0 done; 1 the answer is no (drift, a tool's error); 2 could not do it.`

func newGenerateCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcpgen -o FOLDER [SOURCE]",
		Short: "Write a typed Go client for an MCP server",
		Long:  generateHelp,
		Example: `  mcpgen --url https://host/mcp -o ./client
  mcpgen -o ./memory --fake -- npx -y @modelcontextprotocol/server-memory
  mcpgen --mcp-config .mcp.json --server github --include 'issue_*' -o ./github
  mcpgen -o ./client --refresh`,
	}
	dir := addOutputFlag(cmd)
	refresh := cmd.Flags().Bool("refresh", false, "ask the server in the folder's mcpgen.yaml")
	flags := addGenerationFlags(cmd)
	src := newSource(con, cmd).allowCatalog()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().NFlag() == 0 && len(args) == 0 {
			return cmd.Help()
		}
		folder, err := openFolder(*dir, src)
		if err != nil {
			return err
		}
		return regenerate(cmd.Context(), folder, src, flags, *refresh)
	}
	return cmd
}

// regenerate asks the server if need be, and then takes its turn to write the folder.
func regenerate(ctx context.Context, folder *project.Folder, src *source, flags *generationFlags, refresh bool) error {
	// A flag that contradicts mcpgen.yaml is refused before any server is started.
	if _, err := flags.apply(folder, src.given()); err != nil {
		return err
	}
	catalog, err := newCatalog(ctx, folder, src, refresh)
	if err != nil {
		return err
	}
	return folder.InTurn(ctx, func() error {
		dropped, err := flags.apply(folder, src.given())
		if err != nil {
			return err
		}
		if len(dropped) > 0 {
			src.con.notef("notice: the last run had %s, and this one does not; to keep a setting for good, put it in %s",
				strings.Join(dropped, " and "), folder.Path(project.ConfigFile))
		}
		return generate(ctx, src.con, folder, catalog)
	})
}

func addOutputFlag(cmd *cobra.Command) *string {
	dir := cmd.Flags().StringP("output", "o", "", "the client package's `FOLDER`")
	cobra.CheckErr(cmd.MarkFlagDirname("output"))
	return dir
}

// openFolder reads the output folder, and makes its mcpgen.yaml's server the default SOURCE.
func openFolder(dir string, src *source) (*project.Folder, error) {
	if dir == "" {
		return nil, errNoFolder
	}
	folder, err := project.Open(dir)
	if err != nil {
		return nil, err
	}
	src.configured = folder.Config.Server
	return folder, nil
}

var errNoFolder = errors.New("no output folder was given; add -o FOLDER, such as -o ./client, before any --")

// newCatalog returns the catalogue that is to replace the folder's, or nil for an offline run.
func newCatalog(ctx context.Context, folder *project.Folder, src *source, refresh bool) (*introspect.Catalog, error) {
	switch {
	case src.given():
		return src.catalog(ctx)
	case refresh && src.configured == nil:
		return nil, fmt.Errorf(`--refresh needs a server in %s; run "mcpgen init -o %s SOURCE", or give a SOURCE here`, folder.Path(project.ConfigFile), folder.Dir)
	case refresh, src.configured != nil && !folder.HasCatalog():
		return src.catalog(ctx)
	}
	return nil, src.refuseServerFlags()
}

// generate writes the package for a catalogue, or for the saved one if that is nil, and reports.
// The caller holds the folder's turn.
func generate(ctx context.Context, con *console, folder *project.Folder, catalog *introspect.Catalog) error {
	saved, savedErr := folder.Catalog()
	if catalog == nil && savedErr == nil {
		con.warnAbout(saved)
	}
	plan, err := folder.Plan(ctx, catalog)
	if err != nil {
		return err
	}
	for _, diagnostic := range plan.Diagnostics {
		con.notef("%s", diagnostic)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := plan.Commit(); err != nil {
		return err
	}
	if catalog != nil && savedErr == nil {
		printChanges(con, folder.Drift(plan.Config, saved, catalog))
	}
	for _, method := range plan.RemovedResources {
		con.printf("removed: method Resources.%s", method)
	}
	if hint := runtimeHint(folder.Dir); hint != "" {
		con.notef("%s", hint)
	}
	con.printf("%s", summary(folder.Dir, plan))
	return nil
}

func summary(dir string, plan *project.Plan) string {
	what := fmt.Sprintf("Wrote package %s to %s", plan.Config.Package, filepath.Clean(dir))
	if len(plan.Changes) == 0 {
		what = fmt.Sprintf("Package %s in %s is up to date", plan.Config.Package, filepath.Clean(dir))
	}
	parts := []string{fmt.Sprintf("%s (%d with typed output)", count(len(plan.Tools), "tool"), typedOutputs(plan.Tools))}
	if n := plan.Resources + plan.ResourceTemplates; n > 0 {
		parts = append(parts, count(n, "resource"))
	}
	if plan.Prompts > 0 {
		parts = append(parts, count(plan.Prompts, "prompt"))
	}
	return what + ": " + strings.Join(parts, ", ") + "."
}

func typedOutputs(tools []codegen.Tool) (n int) {
	for _, tool := range tools {
		if tool.Output != "" {
			n++
		}
	}
	return n
}
