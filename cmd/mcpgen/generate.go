package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
)

const generateHelp = `mcpgen writes a typed Go client for an MCP server's tools, resources and prompts.

` + sourceOrCatalogHelp + `

With no SOURCE, it regenerates offline from the folder's catalog.json, with the flags of the
last run; --refresh asks the server in the folder's mcpgen.yaml. With ./... in place of -o, it
does so for every client folder below.

Exit codes: 0 done; 1 check found drift, or a tool reported an error; 2 could not do it.`

type generateCommand struct {
	flags   *generationFlags
	refresh bool
}

func newGenerateCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcpgen -o FOLDER [SOURCE]",
		Short: "Write a typed Go client for an MCP server",
		Long:  generateHelp,
		Example: `  mcpgen --url https://host/mcp -o ./client
  mcpgen -o ./memory --fake -- npx -y @modelcontextprotocol/server-memory
  mcpgen --mcp-config .mcp.json --server github --read-only -o ./github
  mcpgen -o ./client --refresh
  mcpgen ./...`,
	}
	c := &generateCommand{}
	dir := addOutputFlag(cmd)
	cmd.Flags().BoolVar(&c.refresh, "refresh", false, "ask the server in the folder's mcpgen.yaml")
	c.flags = addGenerationFlags(cmd)
	src := newSource(con, cmd).allowCatalog()
	allowPatterns(cmd, "refresh", "timeout", "verbose")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().NFlag() == 0 && len(args) == 0 {
			return cmd.Help()
		}
		if patterns := patterns(cmd, args); len(patterns) > 0 {
			return c.regenerateAll(cmd.Context(), patterns, src)
		}
		folder, err := openFolder(*dir, src)
		if err != nil {
			return err
		}
		return c.regenerate(cmd.Context(), folder, src)
	}
	return cmd
}

func (c *generateCommand) regenerateAll(ctx context.Context, patterns []string, src *source) error {
	dirs, err := findFolders(src.con, patterns)
	if err != nil {
		return err
	}
	failed := forEachFolder(ctx, src, dirs, true, func(ctx context.Context, i int, src *source) error {
		folder, err := openFolder(dirs[i], src)
		if err != nil {
			return err
		}
		if c.refresh && src.configured == nil {
			warnNoServer(src.con, folder)
		}
		var catalog *introspect.Catalog
		if c.asksServer(folder, src) {
			catalog, err = src.catalog(ctx)
			if err != nil {
				return err
			}
		}
		return folder.InTurn(ctx, func() error { return generateAndAdvise(ctx, src.con, folder, catalog) })
	})
	return foldersFailed(failed, len(dirs))
}

// regenerate asks the server if need be, and then takes its turn to write the folder.
func (c *generateCommand) regenerate(ctx context.Context, folder *project.Folder, src *source) error {
	// A flag that contradicts mcpgen.yaml is refused before any server is started.
	if _, err := c.flags.apply(folder, src.given()); err != nil {
		return err
	}
	catalog, err := c.newCatalog(ctx, folder, src)
	if err != nil {
		return err
	}
	return folder.InTurn(ctx, func() error {
		dropped, err := c.flags.apply(folder, src.given())
		if err != nil {
			return err
		}
		if len(dropped) > 0 {
			src.con.notef("notice: the last run had %s, and this one does not; "+
				"to keep a setting for good, put it in %s",
				strings.Join(dropped, " and "), folder.Path(project.ConfigFile))
		}
		return generateAndAdvise(ctx, src.con, folder, catalog)
	})
}

func (c *generateCommand) asksServer(folder *project.Folder, src *source) bool {
	needsCatalog := c.refresh || !folder.HasCatalog()
	return needsCatalog && src.configured != nil
}

// newCatalog returns the catalogue that is to replace the folder's, or nil for an offline run.
func (c *generateCommand) newCatalog(
	ctx context.Context, folder *project.Folder, src *source,
) (*introspect.Catalog, error) {
	switch {
	case src.given(), c.asksServer(folder, src):
		return src.catalog(ctx)
	case c.refresh:
		return nil, fmt.Errorf(`--refresh needs a server in %s; run "mcpgen init -o %s SOURCE", or give a SOURCE here`,
			folder.Path(project.ConfigFile), folder.Dir)
	}
	return nil, src.refuseServerFlags()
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
	if _, isPattern := patternRoot(dir); isPattern {
		return nil, fmt.Errorf("-o takes one folder; to generate or check several, give %s without -o", dir)
	}
	folder, err := project.Open(dir)
	if err != nil {
		return nil, err
	}
	src.folder, src.configured = folder, folder.Config.Server
	return folder, nil
}

var errNoFolder = errors.New("no output folder was given; add -o FOLDER, such as -o ./client, " +
	"before any --. To generate or check every client below, give ./... instead")

func warnNoServer(con *console, folder *project.Folder) {
	con.warnf("no server was asked, since %s names none", folder.Path(project.ConfigFile))
}

// generate is writePackage for the learn command, which needs no pointer to itself.
func generate(ctx context.Context, con *console, folder *project.Folder, catalog *introspect.Catalog) error {
	_, err := writePackage(ctx, con, folder, catalog)
	return err
}

// generateAndAdvise also says how to type the outputs that the server does not describe.
func generateAndAdvise(ctx context.Context, con *console, folder *project.Folder, catalog *introspect.Catalog) error {
	plan, err := writePackage(ctx, con, folder, catalog)
	if err != nil {
		return err
	}
	if catalog == nil {
		catalog, _ = folder.Catalog() // the plan was made from it
	}
	if hint := learnHint(folder, catalog, plan); hint != "" {
		con.printf("%s", hint)
	}
	return nil
}

// writePackage writes the package for a catalogue, or for the saved one if that is nil, and reports.
// The caller holds the folder's turn.
func writePackage(
	ctx context.Context, con *console, folder *project.Folder, catalog *introspect.Catalog,
) (*project.Plan, error) {
	saved, savedErr := folder.Catalog()
	if catalog == nil && savedErr == nil {
		con.warnAbout(saved)
	}
	plan, err := folder.Plan(ctx, catalog)
	if err != nil {
		return nil, err
	}
	for _, diagnostic := range plan.Diagnostics {
		con.notef("%s", diagnostic)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := plan.Commit(); err != nil {
		return nil, err
	}
	if catalog != nil && savedErr == nil {
		printChanges(con, folder.Drift(plan.Config, saved, catalog))
	}
	if hint := runtimeHint(folder.Dir); hint != "" {
		con.notef("%s", hint)
	}
	con.printf("%s", summary(folder.Dir, plan))
	return plan, nil
}

func summary(dir string, plan *project.Plan) string {
	dir = filepath.Clean(dir)
	what := fmt.Sprintf("Wrote package %s to %s", plan.Config.Package, dir)
	if len(plan.Changes) == 0 {
		what = fmt.Sprintf("Package %s in %s is up to date", plan.Config.Package, dir)
	}
	var operations []codegen.Tool
	for _, tool := range plan.Tools {
		operations = append(operations, tool.Operations...)
	}
	parts := []string{countTyped(plan.Tools, "tool")}
	if len(operations) > 0 {
		parts = append(parts, countTyped(operations, "operation"))
	}
	if n := plan.Resources + plan.ResourceTemplates; n > 0 {
		parts = append(parts, count(n, "resource"))
	}
	if plan.Prompts > 0 {
		parts = append(parts, count(plan.Prompts, "prompt"))
	}
	return what + ": " + strings.Join(parts, ", ") + "."
}

func countTyped(tools []codegen.Tool, noun string) string {
	typed := 0
	for _, tool := range tools {
		if hasTypedOutput(tool) {
			typed++
		}
	}
	return fmt.Sprintf("%s (%d with typed output)", count(len(tools), noun), typed)
}

// hasTypedOutput counts a tool whose operations have the types.
func hasTypedOutput(tool codegen.Tool) bool {
	return tool.Typed || slices.ContainsFunc(tool.Operations, hasTypedOutput)
}

// learnHint points to the learn command, when it writes untyped tools and nothing is learned yet.
func learnHint(folder *project.Folder, catalog *introspect.Catalog, plan *project.Plan) string {
	isUntyped := map[string]bool{}
	for _, tool := range plan.Tools {
		isUntyped[tool.Name] = !hasTypedOutput(tool)
	}
	var untyped, readOnly int
	for _, tool := range catalog.Tools {
		if isUntyped[tool.Name] {
			untyped++
		}
		if isUntyped[tool.Name] && tool.ReadOnly() {
			readOnly++
		}
	}
	where := "-o " + filepath.Clean(folder.Dir)
	if folder.Config.Server == nil {
		where += " SOURCE"
	}
	switch {
	case len(folder.Outputs) > 0 || len(plan.Changes) == 0:
		return ""
	case readOnly > 0:
		return fmt.Sprintf(`To type up to %d more from real replies, run "mcpgen learn --all %s".`, readOnly, where)
	case untyped > 0 && untyped == len(plan.Tools):
		return fmt.Sprintf(`"mcpgen learn --all" types only the tools marked read-only, and this server marks none. `+
			`Name those that are safe to call: mcpgen learn 'get_*' --yes %s`, where)
	}
	return ""
}
