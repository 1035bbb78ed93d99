package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

type callCommand struct {
	con        *console
	asJSON     bool
	noValidate bool
}

func newCallCommand(con *console) *cobra.Command {
	c := &callCommand{con: con}
	cmd := &cobra.Command{
		Use:   "call TOOL [--args JSON] [--json] SOURCE",
		Short: "Call a tool",
		Long: "Check the arguments against the tool's schema, call it, and print the result.\n" +
			"The exit code is 1 if the tool reports an error.\n\n" +
			sourceHelp + folderSourceHelp,
		Example: `  mcpgen call search_books --args '{"query": "go"}' --url https://host/mcp
  mcpgen call read_graph --json -- npx -y @modelcontextprotocol/server-memory`,
	}
	given := addArgumentsFlag(cmd, "")
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print the whole result as JSON")
	cmd.Flags().BoolVar(&c.noValidate, "no-validate", false,
		"call even if the server's listing has no such tool, or forbids the arguments")
	src := newSource(con, cmd, "TOOL").allowFolder(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		arguments, err := readSoleArguments(cmd.Context(), con, *given)
		if err != nil {
			return err
		}
		return src.withSession(cmd.Context(), func(session *runtime.Session) error {
			return c.call(cmd.Context(), session, args[0], arguments)
		})
	}
	return cmd
}

func (c *callCommand) call(
	ctx context.Context, session *runtime.Session, name string, arguments json.RawMessage,
) error {
	tool := runtime.Tool{Name: name}
	if !c.noValidate {
		var err error
		tool, err = findTool(ctx, session, name)
		if err != nil {
			return err
		}
		if err := checkArguments(tool, arguments); err != nil {
			return fmt.Errorf("%w; correct --args, or send them anyway with --no-validate", err)
		}
	}
	result, err := callWithProgress(ctx, c.con, session, name, arguments)
	if failure, ok := errors.AsType[*runtime.ToolError](err); ok {
		return c.printFailure(failure)
	}
	if err != nil {
		return err
	}
	if err := validate.Result(tool, result); err != nil {
		c.con.warnf("%v", err)
	}
	switch {
	case c.asJSON:
		return c.con.printJSON(result)
	case len(result.Content) == 0 && result.Structured != nil:
		return c.con.printJSON(result.Structured)
	}
	for _, block := range result.Content {
		printContent(c.con, block)
	}
	return nil
}

func (c *callCommand) printFailure(failure *runtime.ToolError) error {
	if text := strings.TrimSpace(failure.Result.Text()); text != "" {
		c.con.notef("mcpgen: tool %q failed: %s", failure.Tool, text) // whole, where the error has an excerpt
	} else {
		c.con.notef("mcpgen: %v", failure)
	}
	if c.asJSON {
		data, err := jsonfile.Encode(failure.Result)
		if err != nil {
			return err
		}
		fmt.Fprint(c.con, c.con.secrets.Credentials(string(data)))
	}
	return errAnswerIsNo
}

// findTool asks the session first, which keeps the listing for the call that follows.
func findTool(ctx context.Context, session *runtime.Session, name string) (runtime.Tool, error) {
	tool, err := session.Tool(ctx, name)
	if !errors.Is(err, runtime.ErrUnknownTool) || errors.Is(err, runtime.ErrToolDisabled) {
		return tool, err
	}
	tool, err = find(session.Tools(ctx), "tool", name, func(t runtime.Tool) string { return t.Name })
	if errors.Is(err, errNothingAlike) {
		err = fmt.Errorf("%w. If that shows the tool, it needs roots, sampling or elicitation, so call it from Go", err)
	}
	return tool, err
}

// callWithProgress calls a tool, and shows its progress on a terminal. It asks for progress in any
// case, since progress keeps a long call from timing out.
func callWithProgress(
	ctx context.Context, con *console, caller runtime.Caller, name string, arguments json.RawMessage,
) (*runtime.ToolResult, error) {
	stopWaiting := sync.OnceFunc(con.waiting(name))
	defer con.status("")
	defer stopWaiting()
	return caller.CallTool(ctx, name, arguments, runtime.WithProgress(func(p runtime.Progress) {
		stopWaiting()
		con.status(progressLine(name, p))
	}))
}

func progressLine(name string, p runtime.Progress) string {
	if p.Total > 0 {
		return fmt.Sprintf("%s: %.0f%% %s", name, 100*p.Progress/p.Total, p.Message)
	}
	return fmt.Sprintf("%s: %g %s", name, p.Progress, p.Message)
}
