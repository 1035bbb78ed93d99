// Triage labels the issues in which a maintainer has yet to reply. Its server describes no output:
// the types in package tracker come from "mcpgen learn --all".
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/mcpgen/mcpgen/examples/triage/tracker"
	"github.com/mcpgen/mcpgen/runtime"
)

//go:generate go tool mcpgen -o tracker --refresh

var server = runtime.Stdio([]string{"go", "run", "github.com/mcpgen/mcpgen/examples/issueserver"})

func main() {
	ctx := context.Background()
	c, err := tracker.Connect(ctx, server)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	waiting, err := triage(ctx, c, "garden")
	if err != nil {
		log.Fatal(err)
	}
	for _, line := range waiting {
		fmt.Println(line)
	}
}

// triage labels each issue whose last word is not a maintainer's, and returns a line about each.
func triage(ctx context.Context, c *tracker.Client, repo string) ([]string, error) {
	var waiting []string
	for issue, err := range c.ListIssuesAll(ctx, tracker.ListIssuesParams{Repo: repo}) {
		if err != nil {
			return nil, err
		}
		last := issue.User
		comments := tracker.IssueReadGetCommentsParams{Repo: repo, IssueNumber: issue.Number}
		for comment, err := range c.IssueReadGetCommentsAll(ctx, comments) {
			if err != nil {
				return nil, err
			}
			last = comment.User
		}
		if last.Maintainer {
			continue
		}
		label := tracker.AddLabelParams{Repo: repo, IssueNumber: issue.Number, Label: "needs-reply"}
		if _, err := c.AddLabel(ctx, label); err != nil {
			return nil, err
		}
		waiting = append(waiting, fmt.Sprintf("#%d %s: %s is waiting", issue.Number, issue.Title, last.Login))
	}
	return waiting, nil
}
