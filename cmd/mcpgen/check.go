package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/explore"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/codegen"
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
	learned bool
	set     *[]string
	// several says that the run is over ./... .
	several bool
}

func newCheckCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check (-o FOLDER [SOURCE] | ./...) [--offline | --learned] [--fail-on CLASS] [--format FORMAT]",
		Short: "Report drift between a server, its saved catalogue and the code",
		Long:  checkHelp,
		Example: `  mcpgen check -o ./client --url https://host/mcp
  mcpgen check ./... --offline
  mcpgen check -o ./client --learned --set repo=widgets
  mcpgen check ./... --fail-on additive --format github`,
	}
	c := &checkCommand{}
	dir := addOutputFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&c.offline, "offline", false, "look only for stale code, which needs no server and no secret")
	flags.BoolVar(&c.learned, "learned", false,
		"also call the read-only tools, and compare their replies with outputs.json")
	c.set = addSetFlag(cmd)
	flags.TextVar(&c.failOn, "fail-on", introspect.Breaking,
		"the mildest `CLASS` that fails: breaking, additive or docs")
	flags.StringVar(&c.format, "format", formatText, "the report's `FORMAT`: text, json, or github for annotations")
	flags.BoolVar(&c.asJSON, "json", false, "short for --format json")
	completeWith(cmd, "fail-on", "breaking", "additive", "docs")
	completeWith(cmd, "format", checkFormats...)
	src := newSource(con, cmd).allowCatalog()
	src.onlyLooks = true
	allowPatterns(cmd, "offline", "learned", "set", "fail-on", "format", "json", "timeout", "verbose")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.settleFlags(src); err != nil {
			return err
		}
		if c.format == formatGitHub {
			con.stderr, con.stderrWidth = annotatingWriter{con.stderr}, 0
		}
		if patterns := patterns(cmd, args); len(patterns) > 0 {
			c.several = true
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
	case c.learned && c.offline, c.learned && src.catalogFile != "":
		return errors.New("--learned calls the server's tools, so it goes with neither --offline nor --catalog")
	case src.flags.Changed("set") && !c.learned:
		return errors.New("--set gives arguments to the calls that --learned makes; add --learned")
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
	var plan *project.Plan
	// In turn, so that another run's half-written folder does not pass for stale.
	err = folder.InTurn(ctx, func() error {
		plan, err = folder.Plan(ctx, nil)
		if err != nil {
			return err
		}
		report.addStale(folder, plan.Changes)
		return nil
	})
	if err != nil {
		return nil, err
	}

	asksServer := src.configured != nil && !c.offline
	switch {
	case src.given() || asksServer:
		if err := c.compare(ctx, src, folder, plan.Config, report); err != nil {
			return nil, err
		}
	case c.learned && len(folder.Outputs) > 0:
		return nil, fmt.Errorf("--learned needs a server; give a SOURCE, or name one in %s",
			folder.Path(project.ConfigFile))
	case !c.offline:
		warnNoServer(src.con, folder)
	}
	if !c.learned {
		report.NotCompared = len(folder.Outputs)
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

// compare adds to the report how the server departs from the folder.
func (c *checkCommand) compare(
	ctx context.Context, src *source, folder *project.Folder, config codegen.Config, report *checkReport,
) error {
	saved, err := folder.Catalog()
	if err != nil {
		return err
	}
	live, err := src.catalog(ctx)
	if err != nil {
		return err
	}
	changes := folder.Drift(config, saved, live)
	if c.learned {
		set := *c.set
		if c.several {
			set = valuesFor(saved, set)
		}
		report.inReplies, err = checkLearned(ctx, src.con, src, folder, set)
		if err != nil {
			return err
		}
		changes = append(changes, report.inReplies...)
		slices.SortStableFunc(changes, func(a, b introspect.Change) int { return cmp.Compare(b.Class, a.Class) })
	}
	report.addChanges(changes, folder.Config.Accept)
	if !c.learned {
		report.Unmatched = slices.DeleteFunc(report.Unmatched, folder.ConcernsLearned)
	}
	return nil
}

// valuesFor leaves out the values of --set that are for other folders' servers.
func valuesFor(catalog *introspect.Catalog, set []string) []string {
	isArgument := map[string]bool{}
	for _, tool := range catalog.Tools {
		for _, name := range explore.Arguments(tool) {
			isArgument[words.Fold(name)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(set), func(setting string) bool {
		name, _, wellFormed := strings.Cut(setting, "=")
		return wellFormed && !isArgument[words.Fold(name)]
	})
}
