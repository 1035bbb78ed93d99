package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/nearest"
	"github.com/mcpgen/mcpgen/internal/redact"
)

// serverFlag is the annotation of a flag that says how to reach the server.
const serverFlag = "server"

func isServerFlag(flag *pflag.Flag) bool {
	_, ok := flag.Annotations[serverFlag]
	return ok
}

// groupFlagsInHelp lists a command's own few flags apart from the many that all commands share.
func groupFlagsInHelp(root *cobra.Command) {
	cobra.AddTemplateFunc("grouped", func(flags *pflag.FlagSet) string {
		var own, shared pflag.FlagSet
		flags.VisitAll(func(flag *pflag.Flag) {
			if isServerFlag(flag) {
				shared.AddFlag(flag)
			} else {
				own.AddFlag(flag)
			}
		})
		if !shared.HasFlags() {
			return own.FlagUsages()
		}
		return own.FlagUsages() + "\nServer flags:\n" + shared.FlagUsages()
	})
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), ".LocalFlags.FlagUsages", "grouped .LocalFlags", 1))
}

// refuseRepeatedFlags fails if args give a flag twice that takes one value. The second would replace
// the first in silence.
func refuseRepeatedFlags(cmd *cobra.Command, args []string) error {
	// Parsing a copy of the set with ParseAll sets no value again.
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.AddFlagSet(cmd.Flags())
	seen := map[string]bool{}
	var repeated string
	_ = flags.ParseAll(args, func(flag *pflag.Flag, _ string) error { // cobra has reported what does not parse
		if _, repeatable := flag.Value.(pflag.SliceValue); seen[flag.Name] && !repeatable {
			repeated = flag.Name
		}
		seen[flag.Name] = true
		return nil
	})
	switch repeated {
	case "":
		return nil
	case "output":
		return errors.New("-o is repeated, but takes one folder; to generate or check several, give ./... in its place")
	}
	return fmt.Errorf("--%s is repeated; give it once", repeated)
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if err := mistypedCommand(cmd, cmd.Flags().Arg(0)); err != nil {
		return err
	}
	return fmt.Errorf("%w; see %q%s", err, cmd.CommandPath()+" --help", dashHint(cmd))
}

func checkOperands(cmd *cobra.Command, got, want []string) error {
	if len(got) < len(want) {
		return fmt.Errorf("%s is missing; usage: %s", want[len(got)], cmd.UseLine())
	}
	if len(got) == len(want) {
		return nil
	}
	extra := got[len(want)]
	isURL := strings.Contains(extra, "://")
	isAssignment := strings.Contains(extra, "=") && !isURL
	switch {
	case strings.HasPrefix(extra, "{"), isAssignment:
		return fmt.Errorf("too many arguments; a tool's or prompt's go in --args, and variables in --env; usage: %s",
			cmd.UseLine())
	case isURL:
		return fmt.Errorf("unexpected argument %q; put --url before it", redact.URL(extra))
	}
	if err := mistypedCommand(cmd, extra); err != nil {
		return err
	}
	info, err := os.Stat(extra)
	isFolder := err == nil && info.IsDir()
	if output := cmd.Flag("output"); isFolder && output != nil && !output.Changed {
		return fmt.Errorf("unexpected argument %q; put -o before it", extra)
	}
	return fmt.Errorf("unexpected argument %q; see %q%s", extra, cmd.CommandPath()+" --help", dashHint(cmd))
}

func mistypedCommand(parent *cobra.Command, word string) error {
	if word == "generate" && !parent.HasParent() {
		return fmt.Errorf("generating takes no command word; leave out %q", word)
	}
	var names []string
	for _, cmd := range parent.Commands() {
		names = append(names, cmd.Name())
	}
	if name, ok := nearest.Name(word, names); ok {
		return fmt.Errorf("unknown command %q; did you mean %q?", word, name)
	}
	return nil
}

func dashHint(cmd *cobra.Command) string {
	if cmd.Flags().Lookup("url") == nil {
		return ""
	}
	return ". A server's own command and flags go after --"
}
