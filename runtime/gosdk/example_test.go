package gosdk_test

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/examples/books"
	"github.com/mcpgen/mcpgen/runtime/gosdk"
	"github.com/mcpgen/mcpgen/runtime/toolset"
)

// newShop returns a server of the SDK with one tool.
func newShop() *mcp.Server {
	type input struct {
		Query string `json:"query"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "search"},
		func(context.Context, *mcp.CallToolRequest, input) (*mcp.CallToolResult, any, error) {
			return nil, books.SearchOutput{Items: []books.Book{{Title: "Emma", Genre: "fiction"}}}, nil
		})
	return server
}

func ExampleCaller() {
	ctx := context.Background()
	transport, serverEnd := mcp.NewInMemoryTransports()
	if _, err := newShop().Connect(ctx, serverEnd, nil); err != nil {
		log.Fatal(err)
	}

	client := mcp.NewClient(&mcp.Implementation{Name: "my-app"}, nil)
	session, err := client.Connect(ctx, transport, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	shop := books.New(gosdk.Caller(session))
	found, err := shop.Search(ctx, books.SearchParams{Query: "Austen"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Output.Items[0].Title)
	// Output: Emma
}

func ExampleTransport() {
	ctx, server := context.Background(), newShop()

	shop, err := books.Connect(ctx, gosdk.Transport(server))
	if err != nil {
		log.Fatal(err)
	}
	defer shop.Close()

	found, err := shop.Search(ctx, books.SearchParams{Query: "Austen"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Output.Items[0].Title)
	// Output: Emma
}

func ExampleServer() {
	ctx, servers := context.Background(), toolset.Servers{"shop": gosdk.Transport(newShop())}

	set := toolset.Start(ctx, servers)
	defer set.Close()

	clientEnd, serverEnd := mcp.NewInMemoryTransports()
	if _, err := gosdk.Server(set).Connect(ctx, serverEnd, nil); err != nil {
		log.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "my-agent"}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	for tool, err := range session.Tools(ctx, nil) {
		fmt.Println(tool.Name, err)
	}
	// Output: shop__search <nil>
}
