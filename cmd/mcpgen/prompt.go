package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/runtime"
)

func newPromptCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prompt NAME [--args JSON] [--json] SOURCE",
		Short: "Get a prompt",
		Long: "Fill in a prompt and print its messages, each under its role.\n\n" +
			sourceHelp + folderSourceHelp,
		Example: `  mcpgen prompt review --args '{"id": "frankenstein", "tone": "dry"}' --url https://host/mcp`,
	}
	rawArguments := addArgumentsFlag(cmd, "")
	asJSON := cmd.Flags().Bool("json", false, "print the whole result as JSON")
	src := newSource(con, cmd, "NAME").allowFolder(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, name := cmd.Context(), args[0]
		arguments, err := readPromptArguments(ctx, con, *rawArguments)
		if err != nil {
			return err
		}
		return src.withSession(ctx, func(session *runtime.Session) error {
			if err := checkPrompt(ctx, session, name, arguments); err != nil {
				return err
			}
			result, err := session.GetPrompt(ctx, name, arguments)
			if err != nil {
				return fmt.Errorf("cannot get prompt %q: %w", name, err)
			}
			if *asJSON {
				return con.printJSON(result)
			}
			for _, message := range result.Messages {
				con.printf("%s:", plaintext.Line(string(message.Role)))
				printContent(con, message.Content)
			}
			return nil
		})
	}
	return cmd
}

// readPromptArguments gives each value as a string, which is all that a prompt takes.
func readPromptArguments(ctx context.Context, con *console, values []string) (map[string]string, error) {
	object, err := readSoleArguments(ctx, con, values)
	if err != nil {
		return nil, err
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); err != nil {
		return nil, err
	}
	arguments := map[string]string{}
	for name, raw := range members {
		var text *string
		if json.Unmarshal(raw, &text) != nil {
			arguments[name] = string(raw)
		} else if text != nil {
			arguments[name] = *text
		}
	}
	return arguments, nil
}

// checkPrompt catches a mistyped name or argument, which many servers would ignore.
func checkPrompt(ctx context.Context, session *runtime.Session, name string, given map[string]string) error {
	prompt, err := find(session.Prompts(ctx), "prompt", name, func(p runtime.Prompt) string { return p.Name })
	if err != nil {
		return err
	}
	var known []string
	for _, argument := range prompt.Arguments {
		known = append(known, argument.Name)
	}
	for _, argument := range slices.Sorted(maps.Keys(given)) {
		if len(known) > 0 && !slices.Contains(known, argument) {
			return fmt.Errorf("prompt %q has no argument %q; %w", name, argument, suggestion(argument, known))
		}
	}
	for _, argument := range prompt.Arguments {
		if _, ok := given[argument.Name]; argument.Required && !ok {
			return fmt.Errorf("prompt %q needs the argument %q; add it to --args", name, argument.Name)
		}
	}
	return nil
}
