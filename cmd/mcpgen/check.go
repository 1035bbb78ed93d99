package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/introspect"
)

const checkHelp = `Compare the server with the folder's catalog.json, and the folder's code with what that
catalogue generates. With ./... in place of -o, check every client folder below. Each change is one line:

  breaking   callers stop compiling or behave otherwise, or a tool is no longer marked as safe
  additive   callers compile and behave as before
  docs       only comments change

The exit code is 1 for stale code, or for a change of the --fail-on class or worse that mcpgen.yaml
does not list under "accept". It is 2 if a server cannot be reached. SOURCE defaults to the server in
mcpgen.yaml; with neither, or with --offline, only the code is checked.

` + sourceOrCatalogHelp

const (
	formatText   = "text"
	formatJSON   = "json"
	formatGitHub = "github"
)

var checkFormats = []string{formatText, formatJSON, formatGitHub}

type checkCommand struct {
	failOn  introspect.Class
	format  string
	asJSON  bool
	offline bool
}

func newCheckCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check (-o FOLDER [SOURCE] | ./...) [--offline] [--fail-on CLASS] [--format FORMAT]",
		Short: "Report drift between a server, its saved catalogue and the code",
		Long:  checkHelp,
		Example: `  mcpgen check -o ./client --url https://host/mcp
  mcpgen check ./... --offline
  mcpgen check ./... --fail-on additive --format github`,
	}
	c := &checkCommand{}
	dir := addOutputFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&c.offline, "offline", false, "look only for stale code, which needs no server and no secret")
	flags.TextVar(&c.failOn, "fail-on", introspect.Breaking, "the mildest `CLASS` that fails: breaking, additive or docs")
	flags.StringVar(&c.format, "format", formatText, "the report's `FORMAT`: text, json, or github for annotations")
	flags.BoolVar(&c.asJSON, "json", false, "short for --format json")
	completeWith(cmd, "fail-on", "breaking", "additive", "docs")
	completeWith(cmd, "format", checkFormats...)
	src := newSource(con, cmd).allowCatalog()
	src.onlyLooks = true
	allowPatterns(cmd, "offline", "fail-on", "format", "json", "timeout", "verbose")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.settleFlags(src); err != nil {
			return err
		}
		if c.format == formatGitHub {
			con.stderr, con.stderrWidth = annotatingWriter{con.stderr}, 0
		}
		if patterns := patterns(cmd, args); len(patterns) > 0 {
			return c.checkAll(cmd.Context(), patterns, src)
		}
		return c.checkOne(cmd.Context(), *dir, src)
	}
	return cmd
}

func (c *checkCommand) settleFlags(src *source) error {
	if c.asJSON && !src.flags.Changed("format") {
		c.format = formatJSON
	}
	switch {
	case !slices.Contains(checkFormats, c.format):
		return fmt.Errorf("unknown format %q; choose one of %s", c.format, strings.Join(checkFormats, ", "))
	case c.asJSON && c.format != formatJSON:
		return fmt.Errorf("--json contradicts --format %s; keep one of them", c.format)
	case c.offline && src.typed.Addresses() > 0:
		return errors.New("--offline asks no server, and the command line names one; keep one of them")
	}
	return nil
}

func (c *checkCommand) checkOne(ctx context.Context, dir string, src *source) error {
	report, err := c.check(ctx, dir, src)
	if err != nil {
		return err
	}
	if c.format == formatJSON {
		err = src.con.printJSON(report)
	}
	if err == nil && !report.OK {
		return errAnswerIsNo
	}
	return err
}

// A repositoryReport is what --format json prints for ./... .
type repositoryReport struct {
	OK      bool           `json:"ok"`
	Folders []*checkReport `json:"folders"`
}

func (c *checkCommand) checkAll(ctx context.Context, patterns []string, src *source) error {
	dirs, err := findFolders(src.con, patterns)
	if err != nil {
		return err
	}
	reports := make([]*checkReport, len(dirs))
	label := c.format == formatText // an annotation must begin its line, and names the folder itself
	failed := forEachFolder(ctx, src, dirs, label, func(ctx context.Context, i int, src *source) error {
		report, err := c.check(ctx, dirs[i], src)
		if err != nil {
			report = newCheckReport(dirs[i])
			report.Error = src.con.secrets.Text(inFlagTerms(err))
		}
		reports[i] = report
		return err
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	passed := len(slices.DeleteFunc(slices.Clone(reports), func(r *checkReport) bool { return !r.OK }))
	if c.format == formatJSON {
		err = src.con.printJSON(repositoryReport{OK: passed == len(dirs), Folders: reports})
	} else {
		src.con.printf("%d of %s passed.", passed, count(len(dirs), "folder"))
	}
	err = errors.Join(err, foldersFailed(failed, len(dirs)))
	if err == nil && passed < len(dirs) {
		return errAnswerIsNo
	}
	return err
}

// check checks one folder, and prints the report unless it is wanted as JSON.
func (c *checkCommand) check(ctx context.Context, dir string, src *source) (*checkReport, error) {
	folder, err := openFolder(dir, src)
	if err != nil {
		return nil, err
	}
	if !folder.HasCatalog() {
		_, err := folder.Catalog()
		return nil, err
	}
	report := newCheckReport(dir)
	var saved *introspect.Catalog
	var plan *project.Plan
	// In turn, so that another run's half-written folder does not pass for stale.
	err = folder.InTurn(ctx, func() error {
		if saved, err = folder.Catalog(); err != nil {
			return err
		}
		if plan, err = folder.Plan(ctx, nil); err != nil {
			return err
		}
		report.addStale(folder, plan.Changes)
		return nil
	})
	if err != nil {
		return nil, err
	}

	asksServer := src.configured != nil && !c.offline
	if src.given() || asksServer {
		live, err := src.catalog(ctx)
		if err != nil {
			return nil, err
		}
		report.addChanges(folder.Drift(plan.Config, saved, live), folder.Config.Accept)
	} else if !c.offline {
		warnNoServer(src.con, folder)
	}
	fails := func(change introspect.Change) bool { return change.Class >= c.failOn }
	report.OK = len(report.Stale) == 0 && !slices.ContainsFunc(report.Changes, fails)

	switch c.format {
	case formatText:
		report.print(src.con)
	case formatGitHub:
		report.annotate(src.con, c.failOn)
	}
	return report, nil
}
