// Issueserver is a small issue tracker to try "mcpgen learn" on. Like most real servers, it describes
// no output, sends JSON as text, types its ids "number", and has one tool that does several things.
// It speaks on its standard streams, and forgets its changes when it ends.
//
//	mcpgen call list_issues --args '{"repo": "garden"}' -- go run ./examples/issueserver
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

const (
	repoSchema   = `"repo": {"type": "string", "description": "The repository's name."}`
	numberSchema = `"issue_number": {"type": "number"}`
	pageSchema   = `"page": {"type": "number", "minimum": 1}`
)

// arguments are those of all three tools.
type arguments struct {
	Repo        string `json:"repo"`
	Operation   string `json:"method"`
	IssueNumber int    `json:"issue_number"`
	Page        int    `json:"page"`
	Label       string `json:"label"`
}

func main() {
	t, server := newTracker(), &mcptest.Server{Info: runtime.Implementation{Name: "issueserver"}}
	readOnly := &runtime.ToolAnnotations{ReadOnlyHint: new(true)}
	server.AddTool(runtime.Tool{
		Name:        "list_issues",
		Description: "Lists a repository's open issues, a page at a time.",
		InputSchema: object(`"repo"`, repoSchema+","+pageSchema),
		Annotations: readOnly,
	}, asText(t.list))
	server.AddTool(runtime.Tool{
		Name:        "issue_read",
		Description: "Reads an issue, or a page of its comments.",
		InputSchema: object(`"method", "repo", "issue_number"`,
			`"method": {"enum": ["get", "get_comments"]},`+repoSchema+","+numberSchema+","+pageSchema),
		Annotations: readOnly,
	}, asText(t.read))
	server.AddTool(runtime.Tool{
		Name:        "add_label",
		Description: "Puts a label on an issue.",
		InputSchema: object(`"repo", "issue_number", "label"`, `"label": {"type": "string"},`+repoSchema+","+numberSchema),
	}, asText(t.addLabel))
	if err := server.ServeStdio(); err != nil {
		log.Fatal(err)
	}
}

func object(required, properties string) json.RawMessage {
	return json.RawMessage(`{"type": "object", "required": [` + required + `], "properties": {` + properties + `}}`)
}

func asText(tool func(arguments) (any, error)) mcptest.ToolHandler {
	return func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		var args arguments
		if err := req.Bind(&args); err != nil {
			return nil, err
		}
		if args.Repo != repository {
			return nil, fmt.Errorf("there is no repository %q; try %q", args.Repo, repository)
		}
		value, err := tool(args)
		if err != nil {
			return nil, err
		}
		text, err := json.Marshal(value)
		return runtime.TextResult(string(text)), err
	}
}
