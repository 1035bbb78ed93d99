package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/goapi"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/introspect"
)

const learnHelp = `Give typed outputs to tools that do not describe theirs. learn infers schemas from sample
replies, merges them into the folder's outputs.json, and regenerates. It stores shapes, never values.

  --all             call every tool that is marked read-only, and no other
  GLOB... --yes     call the matching tools of a server that marks none
  TOOL --args JSON  make exactly these calls
  --from FILE       call nothing: read a recording, or one reply that "mcpgen call --json" printed

Without --args, arguments come from --set, from the tool's schema and from earlier replies. Values,
calls and globs can also stand under "learn" in mcpgen.yaml. An operation is named TOOL:VALUE.

SOURCE defaults to the server in mcpgen.yaml.

` + sourceHelp

type learnCommand struct {
	con *console
	src *source

	all, yes, dryRun bool
	from             string
	args, set        []string

	folder *project.Folder
	client *learningClient
	// fetched is the catalogue of a folder that had none. A saved one stays: drift is for "check" to
	// show, and for a regeneration to take in.
	fetched *introspect.Catalog
	// declaredSamples teach no type, but a user's name in them shows that name to be data elsewhere.
	declaredSamples []learn.Sample
}

func newLearnCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "learn (--all | TOOL... | [TOOL] --from FILE) [--set NAME=VALUE]... -o FOLDER [SOURCE]",
		Short: "Type the outputs of tools from sample calls",
		Long:  learnHelp,
		Example: `  mcpgen learn --all --set owner=acme --set repo=widgets -o ./github
  mcpgen learn 'get_*' 'list_*' --yes --dry-run -o ./wiki
  mcpgen learn directory_tree --args '{"path": "."}' -o ./files -- mcp-server-filesystem .
  mcpgen learn --from testdata/triage.json -o ./github`,
	}
	c := &learnCommand{con: con}
	dir := addOutputFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&c.all, "all", false, "call every tool that is marked read-only")
	set := addSetFlag(cmd)
	given := addArgumentsFlag(cmd, "; repeat it for more calls")
	flags.StringVar(&c.from, "from", "", "learn from this recording or saved reply, a `FILE`")
	flags.BoolVar(&c.yes, "yes", false, "call the named tools though they are not marked read-only")
	flags.BoolVar(&c.dryRun, "dry-run", false, "list the calls, and make none")
	c.src = newSource(con, cmd)
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		names, err := c.parseOperands(cmd, args)
		if err != nil {
			return err
		}
		if flags.Changed("args") {
			c.args = *given
		}
		c.set = *set
		if err := c.checkUsage(names); err != nil {
			return err
		}
		return c.run(cmd.Context(), *dir, names)
	}
	return cmd
}

// parseOperands returns the tools' names, and leaves what follows -- to the source.
func (c *learnCommand) parseOperands(cmd *cobra.Command, args []string) ([]string, error) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, c.src.typed.Command = args[:dash], args[dash:]
	}
	if err := c.src.parseFlags(); err != nil {
		return nil, err
	}
	isSlip := func(word string) bool { return strings.ContainsAny(word, "{=") || strings.Contains(word, "://") }
	if i := slices.IndexFunc(args, isSlip); i >= 0 {
		return nil, checkOperands(cmd, args[i:], nil) // it explains these
	}
	return args, nil
}

func (c *learnCommand) checkUsage(names []string) error {
	switch {
	case c.all && len(names) > 0:
		return errors.New("--all takes no tool names; keep one or the other, and put -- before a server's command")
	case c.src.flags.Changed("from") && c.from == "":
		return errors.New("--from is empty; give it a file")
	case c.from != "" && (c.all || c.dryRun || c.args != nil || c.set != nil):
		return errors.New("--from calls nothing, so it takes no --all, --dry-run, --args or --set")
	case c.args != nil && len(names) != 1:
		return errors.New("--args is for one TOOL; give values for several with --set NAME=VALUE")
	case c.args != nil && c.set != nil:
		return errors.New("--args gives all of a call's arguments; put the values of --set there")
	}
	return nil
}

func (c *learnCommand) run(ctx context.Context, dir string, names []string) (err error) {
	c.folder, err = openFolder(dir, c.src)
	if err != nil {
		return err
	}
	if err := c.folder.CanSaveLearned(); err != nil {
		return err
	}
	saysWhich := c.all || c.from != "" || len(names) > 0
	settings := c.folder.Config.Learn
	if !saysWhich && settings.Tools == nil && settings.Calls == nil {
		return errors.New("say which tools to learn: --all for the read-only ones, a TOOL, or globs such as 'get_*'")
	}
	catalog, err := c.folder.Catalog()
	if !c.folder.HasCatalog() {
		c.fetched, err = c.src.catalog(ctx)
		catalog = c.fetched
	}
	if err != nil {
		return err
	}
	c.client, err = newLearningClient(c.folder, catalog)
	if err != nil {
		return err
	}
	switch {
	case c.from != "":
		return c.learnFrom(ctx, names)
	case len(names) == 1 && c.isOneCallable(names[0]):
		return c.learnOne(ctx, names[0])
	default:
		return c.learnMany(ctx, names)
	}
}

// confirm asks before tools that are not marked read-only get calls, which are counted in words.
func (c *learnCommand) confirm(ctx context.Context, tools []string, calls string) error {
	if len(tools) == 0 || c.yes {
		return nil
	}
	warning := fmt.Sprintf("%q is not marked read-only, so calling it may change data", tools[0])
	if len(tools) > 1 {
		warning = fmt.Sprintf("%q and %d more are not marked read-only, so calling them may change data",
			tools[0], len(tools)-1)
	}
	if !c.con.interactive {
		return fmt.Errorf("tool %s; see the calls with --dry-run, and add --yes to make them", warning)
	}
	c.con.notef("Tool %s. Make %s? [y/N]", warning, calls)
	answer, _ := interruptibly(ctx, func() (string, error) { return bufio.NewReader(c.con.stdin).ReadString('\n') })
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		return errors.New("nothing was called")
	}
	return nil
}

// save merges samples into the folder's schemas and regenerates. It calls review in between.
func (c *learnCommand) save(ctx context.Context, samples map[string][]learn.Sample, review func()) error {
	// The turn reads the folder again, since an editor or another run may have saved it during the calls.
	return c.folder.InTurn(ctx, func() error {
		if err := c.folder.CanSaveLearned(); err != nil {
			return err
		}
		if c.folder.HasCatalog() {
			c.fetched = nil
		}
		before := c.exports()
		if len(samples) > 0 {
			c.folder.Learned.Learn(samples, c.client.catalog.Tools, c.declaredSamples...)
			c.folder.SaveLearned()
		}
		review()
		if err := generate(ctx, c.con, c.folder, c.fetched); err != nil {
			return err
		}
		if before != nil {
			c.printGoChanges(before)
		}
		return nil
	})
}

// exports returns what the client on disk exports, or nil if there is none that can be read.
func (c *learnCommand) exports() goapi.API {
	files, err := c.folder.GeneratedFiles()
	if err != nil || len(files) == 0 {
		return nil
	}
	api, _ := goapi.Read(files)
	return api
}

func (c *learnCommand) printGoChanges(before goapi.API) {
	after := c.exports()
	losses := slices.DeleteFunc(before.Losses(after), func(loss goapi.Loss) bool {
		// The JSON methods go only with a change to their type, which has its own line.
		isCodec := strings.HasSuffix(loss.Name, ".MarshalJSON") || strings.HasSuffix(loss.Name, ".UnmarshalJSON")
		// An operation's result stops being an alias of its tool's when it gains an Output, as was asked for.
		output := loss.Name + ".Output"
		gainsOutput := before.IsType(loss.Name) && before[output] == nil && after[output] != nil
		return isCodec || gainsOutput
	})
	if len(losses) == 0 {
		return
	}
	c.con.printf("This changed %s, so code that uses the client may need an edit:", count(len(losses), "Go name"))
	for _, loss := range losses {
		c.con.printf("  %s", loss)
	}
}

// printOutlines prints every position of the schemas that the samples have widened.
func (c *learnCommand) printOutlines(samples map[string][]learn.Sample) {
	hasMaps := false
	for _, key := range slices.Sorted(maps.Keys(samples)) {
		lines := c.folder.Learned.Outline(key)
		width := 0
		for _, line := range lines {
			width = min(max(width, len(line.Path)), 60)
			hasMaps = hasMaps || strings.HasSuffix(line.Path, ".*")
		}
		c.con.printf("From %s, the output of %q is:", count(len(samples[key]), "sample"), key)
		for _, line := range lines {
			c.con.printf("  %-*s  %s", width, line.Path, line.Type)
		}
	}
	if hasMaps {
		c.con.printf(`A * stands for keys that are data. To make one a field, add it to "properties" in %s.`,
			project.OutputsFile)
	}
}
