package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/introspect"
)

const checkHelp = `Compare the server with the folder's catalog.json, and the folder's code with what that
catalogue generates. Nothing is written. Each change is one line:

  breaking   a Go type or name changes, or valid calls or results become invalid
  additive   callers keep compiling and working
  docs       only comments change

The exit code is 1 for stale code, or for a change of the --fail-on class or worse. It is 2 if the
server cannot be reached. SOURCE defaults to the server in mcpgen.yaml; with neither, only the
code is checked.

` + sourceOrCatalogHelp

// A checkReport is what check found, in the form that --json prints.
type checkReport struct {
	OK bool `json:"ok"`
	// Compared is false if there was no server to ask.
	Compared bool                `json:"compared"`
	Changes  []introspect.Change `json:"changes"`
	Stale    []string            `json:"stale"`
}

func newCheckCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check -o FOLDER [--fail-on CLASS] [--json] [SOURCE]",
		Short: "Report drift between a server, its saved catalogue and the code",
		Long:  checkHelp,
		Example: `  mcpgen check -o ./client --url https://host/mcp
  mcpgen check -o ./client --fail-on additive --json`,
	}
	dir := addOutputFlag(cmd)
	failOn := introspect.Breaking
	cmd.Flags().TextVar(&failOn, "fail-on", failOn, "the mildest `CLASS` that fails: breaking, additive or docs")
	completeWith(cmd, "fail-on", "breaking", "additive", "docs")
	asJSON := cmd.Flags().Bool("json", false, "print the report as JSON")
	src := newSource(con, cmd).allowCatalog()
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		folder, err := openFolder(*dir, src)
		if err != nil {
			return err
		}
		report, err := check(cmd.Context(), folder, src, failOn)
		if err != nil {
			return err
		}
		if *asJSON {
			err = con.printJSON(report)
		} else {
			report.print(con, folder)
		}
		if err == nil && !report.OK {
			return errAnswerIsNo
		}
		return err
	}
	return cmd
}

func check(ctx context.Context, folder *project.Folder, src *source, failOn introspect.Class) (*checkReport, error) {
	saved, err := folder.Catalog()
	if err != nil {
		return nil, err
	}
	plan, err := folder.Plan(ctx, nil)
	if err != nil {
		return nil, err
	}
	report := &checkReport{Compared: src.given() || src.configured != nil, Changes: []introspect.Change{}, Stale: []string{}}
	for _, file := range plan.Changes {
		report.Stale = append(report.Stale, file.Name)
	}
	if report.Compared {
		live, err := src.catalog(ctx)
		if err != nil {
			return nil, err
		}
		report.Changes = append(report.Changes, folder.Drift(plan.Config, saved, live)...)
	} else {
		src.con.warnf("no server was asked; give a SOURCE, or name one in %s", folder.Path(project.ConfigFile))
	}
	report.OK = len(report.Stale) == 0 &&
		!slices.ContainsFunc(report.Changes, func(c introspect.Change) bool { return c.Class >= failOn })
	return report, nil
}

func (r *checkReport) print(con *console, folder *project.Folder) {
	printChanges(con, r.Changes)
	for _, name := range r.Stale {
		con.printf("%-8s  %s", "stale", folder.Path(name))
	}
	switch {
	case len(r.Stale) > 0:
		con.printf(`The code is not what %s generates; run "mcpgen -o %s".`, project.CatalogFile, folder.Dir)
	case len(r.Changes) > 0:
		con.printf("To take the changes in, generate from the server again.")
	case r.Compared:
		con.printf("No drift: the server, %s and the code agree.", project.CatalogFile)
	default:
		con.printf("The code is what %s generates.", project.CatalogFile)
	}
}

// printChanges prints a line for each change and a total, or nothing if there are none.
func printChanges(con *console, changes []introspect.Change) {
	counts := map[introspect.Class]int{}
	for _, change := range changes {
		con.printf("%s", change)
		counts[change.Class]++
	}
	var totals []string
	for class := introspect.Breaking; class >= introspect.Docs; class-- {
		if counts[class] > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", counts[class], class))
		}
	}
	if totals != nil {
		con.printf("%s: %s.", count(len(changes), "change"), strings.Join(totals, ", "))
	}
}
