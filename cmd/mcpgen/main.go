// Mcpgen writes a typed Go client for a live MCP server. It also inspects a server, calls it, and
// checks it for drift.
//
//	mcpgen --url https://host/mcp -o ./client
//	mcpgen -o ./client -- npx -y some-server
//
// Run "mcpgen help" for the commands. The exit code is 0 when the work is done, 1 when check
// found drift or a tool reported an error, and 2 when the work could not be done.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/internal/redact"
)

const (
	exitDone   = 0
	exitNo     = 1
	exitFailed = 2
)

// errAnswerIsNo ends a command with exit code 1. The command has already said why.
var errAnswerIsNo = errors.New("the answer is no")

func main() {
	// Neither a signal nor a closed pipe may end the process before it has ended its child.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	code := run(ctx, newConsole(), os.Args[1:])
	stop()
	os.Exit(code)
}

func run(ctx context.Context, con *console, args []string) int {
	root := newRootCommand(con)
	root.SetArgs(args)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return refuseRepeatedFlags(cmd, args) }
	err := root.ExecuteContext(redact.Collect(ctx, &con.secrets))
	if err == nil {
		err = con.outputError()
	}
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errAnswerIsNo):
		return exitNo
	case ctx.Err() != nil:
		con.notef("mcpgen: %s", interruption(err))
	default:
		con.notef("mcpgen: %s", inFlagTerms(err))
	}
	return exitFailed
}

func newRootCommand(con *console) *cobra.Command {
	root := newGenerateCommand(con)
	root.SetIn(con.stdin)
	root.SetOut(con)
	root.SetErr(con.stderr)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.Version = version()
	root.SetVersionTemplate("mcpgen {{.Version}}\n")
	root.SetFlagErrorFunc(explainFlagError)
	groupFlagsInHelp(root)
	root.AddCommand(
		newCheckCommand(con),
		newLearnCommand(con),
		newInspectCommand(con),
		newCallCommand(con),
		newReadCommand(con),
		newPromptCommand(con),
		newPingCommand(con),
		newSessionCommand(con),
		newInitCommand(con),
		newLoginCommand(con),
		newLogoutCommand(con),
		newVersionCommand(con),
		newCompletionCommand(con),
	)
	return root
}
