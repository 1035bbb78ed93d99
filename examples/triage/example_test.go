package main

import (
	"context"
	"fmt"
	"log"
	"os/exec"
	"testing"

	"github.com/mcpgen/mcpgen/examples/triage/tracker"
)

func Example() {
	ctx := context.Background()
	c, err := tracker.Connect(ctx, server)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	res, err := c.ListIssues(ctx, tracker.ListIssuesParams{Repo: "garden"})
	if err != nil {
		log.Fatal(err)
	}
	for _, issue := range res.Output {
		fmt.Println(issue.Number, issue.Title, issue.User.Login)
	}
	// Output:
	// 1 The sprinkler runs at noon visitor
	// 2 Plant more thyme neighbour
}

func TestClientIsNotStale(t *testing.T) {
	check := exec.CommandContext(t.Context(), "go", "tool", "mcpgen", "check", "--learned", "--fail-on", "docs", "./...")
	if output, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v; run go generate ./examples/...\n%s", err, output)
	}
}
