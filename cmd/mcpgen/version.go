package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

func newVersionCommand(con *console) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print mcpgen's version",
		Example: "  mcpgen version",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { con.printf("mcpgen %s", version()) },
	}
}

const noVersion = "(devel)"

// version is the module's version, which the go command records when it builds from a repository.
func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Version == "" || info.Main.Replace != nil {
		return noVersion
	}
	return info.Main.Version
}
