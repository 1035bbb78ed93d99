// This program calls one tool through the Go SDK. It is built to be measured.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	ctx := context.Background()
	client := mcp.NewClient(&mcp.Implementation{Name: "onetool"}, nil)
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: os.Args[1]}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	res, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "gitlab_issue_get", Arguments: map[string]any{"project_id": "shop"}})
	if err != nil {
		log.Fatal(err)
	}
	var issue struct{ Title string }
	if err := json.Unmarshal([]byte(res.Content[0].(*mcp.TextContent).Text), &issue); err != nil {
		log.Fatal(err)
	}
	fmt.Println(issue.Title)
}
