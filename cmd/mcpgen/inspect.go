package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/jsonscan"
	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

func newInspectCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect [--json] SOURCE",
		Short: "List a server's tools, resources and prompts",
		Long: "List a server's tools, resources and prompts. An argument marked ? is optional.\n\n" +
			sourceOrCatalogHelp + folderSourceHelp,
		Example: `  mcpgen inspect -- npx -y @modelcontextprotocol/server-memory
  mcpgen inspect --json --url https://host/mcp > catalog.json`,
	}
	asJSON := cmd.Flags().Bool("json", false, "print the catalogue, as catalog.json holds it")
	src := newSource(con, cmd).allowCatalog().allowFolder(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		src.onlyLooks = !*asJSON
		catalog, err := src.catalog(cmd.Context())
		if err != nil {
			return err
		}
		if !*asJSON {
			printCatalog(con, catalog)
			return nil
		}
		data, err := catalog.Marshal()
		_, _ = con.Write(data)
		return err
	}
	return cmd
}

func printCatalog(con *console, c *introspect.Catalog) {
	con.printf("%s: %s, %s, %s", serverName(c.ServerInfo), count(len(c.Tools), "tool"),
		count(len(c.Resources)+len(c.ResourceTemplates), "resource"), count(len(c.Prompts), "prompt"))

	tools := [][]string{{"TOOL", "ARGUMENTS", "OUTPUT", "EFFECT", "DESCRIPTION"}}
	operations := [][]string{{"OPERATION", "OUTPUT", "CHOSEN BY"}}
	for _, t := range c.Tools {
		output, description := outputColumn(t, codegen.Operation{}), cmp.Or(t.Description, t.Title)
		tools = append(tools, []string{t.Name, toolArguments(t.InputSchema), output, effect(t), description})
		for _, operation := range (codegen.Config{}).Operations(t) {
			operations = append(operations, []string{operation.Key, outputColumn(t, operation), operation.Selector})
		}
	}
	resources := [][]string{{"RESOURCE", "TYPE", "DESCRIPTION"}}
	for _, r := range c.Resources {
		resources = append(resources, []string{r.URI, r.MIMEType, cmp.Or(r.Description, r.Title, r.Name)})
	}
	for _, t := range c.ResourceTemplates {
		resources = append(resources, []string{t.URITemplate, t.MIMEType, cmp.Or(t.Description, t.Title, t.Name)})
	}
	prompts := [][]string{{"PROMPT", "ARGUMENTS", "DESCRIPTION"}}
	for _, p := range c.Prompts {
		prompts = append(prompts, []string{p.Name, argumentList(p.Arguments), cmp.Or(p.Description, p.Title)})
	}
	for _, table := range [][][]string{tools, operations, resources, prompts} {
		if len(table) > 1 {
			printTable(con, table)
		}
	}
}

// outputColumn does not call a schema typed that says only "an object" or "a string".
func outputColumn(t runtime.Tool, operation codegen.Operation) string {
	if codegen.Learnable(t, operation) {
		return "-"
	}
	return "typed"
}

// effect gives only what the server states, not the protocol's defaults.
func effect(t runtime.Tool) string {
	hints := cmp.Or(t.Annotations, &runtime.ToolAnnotations{})
	switch {
	case t.ReadOnly():
		return "reads"
	case hints.ReadOnlyHint == nil && hints.DestructiveHint == nil:
		return "-"
	case t.Destructive():
		return "destroys"
	}
	return "writes"
}

// toolArguments lists a schema's own properties, in order. A malformed part lists nothing.
func toolArguments(schema json.RawMessage) string {
	var object struct {
		Properties json.RawMessage
		Required   []string
	}
	_ = json.Unmarshal(schema, &object)
	var arguments []runtime.PromptArgument
	for key := range jsonscan.Members(object.Properties) {
		name := string(key)
		isRequired := slices.Contains(object.Required, name)
		arguments = append(arguments, runtime.PromptArgument{Name: name, Required: isRequired})
	}
	return argumentList(arguments)
}

const maxArgumentsWidth = 36

// argumentList puts required arguments first, so that a cut list still shows what a call needs.
func argumentList(arguments []runtime.PromptArgument) string {
	var required, optional []string
	for _, a := range arguments {
		if a.Required {
			required = append(required, a.Name)
		} else {
			optional = append(optional, a.Name+"?")
		}
	}
	return plaintext.Excerpt(strings.Join(slices.Concat(required, optional), ", "), maxArgumentsWidth)
}

const (
	// A longer cell pushes its own row aside, not the whole column.
	maxColumnWidth      = 60
	minDescriptionWidth = 24
	pipeWidth           = 160
)

// printTable aligns the columns, and cuts the last so that a row fits the terminal.
func printTable(con *console, rows [][]string) {
	last := len(rows[0]) - 1
	widths := make([]int, last)
	for _, row := range rows {
		for i := range widths {
			row[i] = cmp.Or(plaintext.Line(row[i]), "-")
			widths[i] = max(widths[i], min(utf8.RuneCountInString(row[i]), maxColumnWidth))
		}
	}
	con.printf("")
	for _, row := range rows {
		var line strings.Builder
		for i, width := range widths {
			line.WriteString(row[i] + strings.Repeat(" ", max(width-utf8.RuneCountInString(row[i]), 0)+2))
		}
		room := cmp.Or(con.stdoutWidth, pipeWidth) - utf8.RuneCountInString(line.String()) - 1
		line.WriteString(plaintext.Excerpt(plaintext.Line(row[last]), max(room, minDescriptionWidth)))
		con.printf("%s", strings.TrimRight(line.String(), " "))
	}
}
