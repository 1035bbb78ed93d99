package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime"
)

func newReadCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "read URI [--json] SOURCE",
		Short: "Read a resource",
		Long: "Read a resource and print it. A file or a pipe gets its exact bytes.\n\n" +
			sourceHelp + folderSourceHelp,
		Example: `  mcpgen read shop://hours --url https://host/mcp
  mcpgen read shop://logo --url https://host/mcp > logo.png`,
	}
	asJSON := cmd.Flags().Bool("json", false, "print the whole result as JSON")
	src := newSource(con, cmd, "URI").allowFolder(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		con.secrets.AddURL(args[0])
		return src.withSession(cmd.Context(), func(session *runtime.Session) error {
			result, err := session.ReadResource(cmd.Context(), args[0])
			if err != nil {
				return fmt.Errorf("cannot read %q: %w%s", redact.URL(args[0]), err, inspectHint(err))
			}
			if *asJSON {
				return con.printJSON(result)
			}
			for _, part := range result.Contents {
				printResource(con, part, con.stdoutWidth == 0 && len(result.Contents) == 1)
			}
			return nil
		})
	}
	return cmd
}

func printResource(con *console, part runtime.ResourceContents, exact bool) {
	switch {
	case exact && part.Blob != nil:
		_, _ = con.Write(part.Blob)
	case exact:
		fmt.Fprint(con, part.Text)
	case part.Blob != nil:
		con.printf("[%s %s, %s; --json prints it in base64]", part.URI, part.MIMEType, count(len(part.Blob), "byte"))
	default:
		con.printText(part.Text)
	}
}
