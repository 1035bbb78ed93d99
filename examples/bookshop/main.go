// Bookshop is a small MCP server to try mcpgen on. It speaks on its standard streams, or with
// -listen over Streamable HTTP, HTTP+SSE and WebSocket.
//
//	mcpgen inspect -- go run ./examples/bookshop
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func main() {
	address := flag.String("listen", "", "serve on this loopback `address`, such as 127.0.0.1:8080")
	flag.Parse()
	if err := serve(newServer(), *address); err != nil {
		log.Fatal(err)
	}
}

func serve(server *mcptest.Server, address string) error {
	if address == "" {
		return server.ServeStdio()
	}
	if err := server.Listen(address); err != nil {
		return err
	}
	defer server.Close()
	for _, kind := range []mcptest.Kind{mcptest.Streamable, mcptest.SSE, mcptest.WebSocket} {
		fmt.Println(server.URL(kind))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	<-ctx.Done()
	return nil
}
