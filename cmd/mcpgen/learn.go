package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

const learnHelp = `Give a typed Output to a tool that declares no output schema, or only a lone string.

learn calls the tool once for each --args, infers a schema from the replies, merges it into the
folder's outputs.json, and regenerates. It stores shapes, never values. Review what it prints; the
file is yours to edit. A tool that is not marked read-only needs --yes, or a yes on a terminal.

SOURCE defaults to the server in mcpgen.yaml.

` + sourceHelp

type learnCommand struct {
	con *console
	src *source
	yes bool
}

func newLearnCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "learn TOOL [--args JSON]... [--yes] -o FOLDER [SOURCE]",
		Short: "Type a tool's output from sample calls",
		Long:  learnHelp,
		Example: `  mcpgen learn directory_tree --args '{"path": "."}' -o ./files -- mcp-server-filesystem .
  mcpgen learn list_issues --args @open.json --args @closed.json -o ./github`,
	}
	c := &learnCommand{con: con}
	dir := addOutputFlag(cmd)
	given := addArgumentsFlag(cmd, "; repeat it for more calls")
	cmd.Flags().BoolVar(&c.yes, "yes", false, "call a tool that is not marked read-only")
	c.src = newSource(con, cmd, "TOOL")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		folder, err := openFolder(*dir, c.src)
		if err != nil {
			return err
		}
		return c.learn(cmd.Context(), folder, args[0], *given)
	}
	return cmd
}

func (c *learnCommand) learn(ctx context.Context, folder *project.Folder, name string, arguments []string) (err error) {
	samples := make([]learn.Sample, len(arguments))
	for i, value := range arguments {
		if samples[i].Args, err = readArguments(ctx, c.con, value); err != nil {
			return err
		}
	}
	// The saved catalogue stays: drift is for "check" to show and a regeneration to take in.
	var fresh *introspect.Catalog
	catalog, err := folder.Catalog()
	if !folder.HasCatalog() {
		fresh, err = c.src.catalog(ctx)
		catalog = fresh
	}
	if err != nil {
		return err
	}
	tool, err := learnable(ctx, folder, catalog, fresh, name)
	if err != nil {
		return err
	}
	if !learn.Applies(tool) {
		c.con.notef("notice: tool %q declares an output schema, which wins; nothing was called", name)
		return generate(ctx, c.con, folder, fresh)
	}
	if err := c.src.withSession(ctx, func(session *runtime.Session) error { return c.sample(ctx, session, name, samples) }); err != nil {
		return err
	}
	// While the calls ran, an editor or another run may have saved the file.
	if err := folder.ReloadOutputs(); err != nil {
		return err
	}
	earlier := folder.Outputs[name]
	schema, err := learn.Infer(earlier, samples, learn.Names(catalog.Tools))
	if err != nil {
		return err
	}
	if err := c.review(name, len(samples), earlier, schema); err != nil {
		return err
	}
	folder.SetOutput(name, schema)
	return generate(ctx, c.con, folder, fresh)
}

// learnable returns the catalogue's tool, unless what the calls teach could not be used.
func learnable(ctx context.Context, folder *project.Folder, catalog, fresh *introspect.Catalog, name string) (runtime.Tool, error) {
	var names []string
	for _, tool := range catalog.Tools {
		names = append(names, tool.Name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		return runtime.Tool{}, fmt.Errorf("%s has no tool %q (if it is new, regenerate first); %w", project.CatalogFile, name, suggestion(name, names))
	}
	tool := catalog.Tools[i]
	if err := folder.ReloadOutputs(); err != nil {
		return tool, err
	}
	plan, err := folder.Plan(ctx, fresh)
	switch {
	case err != nil && tool.ReadOnly():
		// The settings may be waiting for this very output, and a wasted call does no harm.
		return tool, nil
	case err == nil && !plan.Config.Includes(name):
		return tool, fmt.Errorf("the client's filters leave tool %q out; include it first", name)
	}
	return tool, err
}

// sample makes the calls, and fills in their replies.
func (c *learnCommand) sample(ctx context.Context, session *runtime.Session, name string, samples []learn.Sample) error {
	tool, err := findTool(ctx, session, name)
	if err != nil {
		return err
	}
	for _, sample := range samples {
		if err := checkArguments(tool, sample.Args); err != nil {
			return fmt.Errorf("%w; correct --args", err)
		}
	}
	if !tool.ReadOnly() && !c.yes {
		if err := c.confirm(ctx, name, len(samples)); err != nil {
			return err
		}
	}
	for i, sample := range samples {
		result, err := callWithProgress(ctx, c.con, session, name, sample.Args)
		if _, failed := errors.AsType[*runtime.ToolError](err); failed {
			c.con.notef("mcpgen: call %d of %d: %v; nothing was learned", i+1, len(samples), err)
			return errAnswerIsNo
		} else if err != nil {
			return err
		}
		if samples[i].Reply, err = learn.Reply(tool, result); err != nil {
			return fmt.Errorf("call %d of %d to tool %q: %w", i+1, len(samples), name, err)
		}
	}
	return nil
}

func (c *learnCommand) confirm(ctx context.Context, name string, calls int) error {
	if !c.con.interactive {
		return fmt.Errorf("tool %q is not marked read-only, so calling it may change data; add --yes to call it anyway", name)
	}
	c.con.notef("Tool %q is not marked read-only, so calling it may change data. Make %s? [y/N]", name, count(calls, "call"))
	answer, _ := interruptibly(ctx, func() (string, error) { return bufio.NewReader(c.con.stdin).ReadString('\n') })
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was called")
	}
	return nil
}

// review prints every position of the schema, and how it departs from the earlier one.
func (c *learnCommand) review(name string, calls int, earlier, schema json.RawMessage) error {
	lines, err := learn.Outline(schema)
	if err != nil {
		return err
	}
	c.con.printf("After %s, the output of %q is:", count(calls, "call"), name)
	width := 0
	for _, line := range lines {
		width = min(max(width, len(line.Path)), 60)
	}
	for _, line := range lines {
		c.con.printf("  %-*s  %s", width, line.Path, line.Type)
	}
	if slices.ContainsFunc(lines, func(line learn.Line) bool { return strings.HasSuffix(line.Path, ".*") }) {
		c.con.printf(`A * stands for keys that may be data. To make one a field, add it to "properties" in %s.`, project.OutputsFile)
	}
	if earlier != nil {
		with := func(output json.RawMessage) *introspect.Catalog {
			return &introspect.Catalog{Tools: []runtime.Tool{{Name: name, OutputSchema: output}}}
		}
		printChanges(c.con, introspect.Compare(with(earlier), with(schema)))
	}
	return nil
}
