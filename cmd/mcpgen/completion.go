package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// newCompletionCommand stands in for cobra's own, which answers an unknown shell with exit code 0.
func newCompletionCommand(con *console) *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a script that completes mcpgen's commands and flags",
		Example: `  source <(mcpgen completion bash)
  mcpgen completion zsh > "${fpath[1]}/_mcpgen"
  mcpgen completion fish | source
  mcpgen completion powershell | Out-String | Invoke-Expression`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(con, true)
			case "zsh":
				return root.GenZshCompletion(con)
			case "fish":
				return root.GenFishCompletion(con, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(con)
			}
			return fmt.Errorf("unknown shell %q; choose bash, zsh, fish or powershell", args[0])
		},
	}
}

// completeWith makes a shell offer the values for one of cmd's flags.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	completions := cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, completions))
}
