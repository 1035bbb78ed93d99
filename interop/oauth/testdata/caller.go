// Command caller uses the generated client with the command line's login, across two expiries.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/oauth"

	"scratch/client"
)

func main() {
	ctx := context.Background()
	c, err := client.Connect(ctx, runtime.URL(os.Args[1], oauth.UserLogin()))
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	whoami := func() client.TokenOutput {
		res, err := c.Token(ctx, client.TokenParams{})
		if err != nil {
			log.Fatal(err)
		}
		return res.Output
	}

	first := whoami()
	time.Sleep(time.Until(time.Unix(first.ExpiresAt+1, 0)))
	second := whoami()
	fmt.Println("new token after its time ran out:", second.Digest != first.Digest)

	if _, err := c.ExpireToken(ctx, client.ExpireTokenParams{}); err != nil {
		log.Fatal(err)
	}
	third := whoami()
	fmt.Println("new token after the server ended it:", third.Digest != second.Digest)
	fmt.Println("one login throughout:", third.ClientID == first.ClientID)
}
