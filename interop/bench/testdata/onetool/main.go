// This program calls one tool through a generated client. It is built to be measured.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/mcpgen/mcpgen/runtime"

	"scratch/client"
)

func main() {
	ctx := context.Background()
	c, err := client.Connect(ctx, runtime.StreamableHTTP(os.Args[1]))
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	res, err := c.GitLabIssueGet(ctx, client.GitLabIssueGetParams{ProjectID: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Output.Title)
}
