package introspect_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func ExampleFetch() {
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: "search"}, nil)
	server.AddTool(runtime.Tool{Name: "order"}, nil)
	if err := server.Listen("127.0.0.1:0"); err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	ctx := context.Background()
	session, err := runtime.Connect(ctx, runtime.URL(server.URL(mcptest.Streamable)))
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	catalog, err := introspect.Fetch(ctx, session)
	if err != nil {
		log.Fatal(err)
	}
	for _, tool := range catalog.Tools {
		fmt.Println(tool.Name)
	}
	// Output:
	// order
	// search
}

func ExampleCatalog_Marshal() {
	catalog, err := introspect.Parse([]byte(`{"tools": [{"name": "search", "inputSchema": {"type": "object"}}]}`))
	if err != nil {
		log.Fatal(err)
	}
	catalog.ServerInfo = runtime.Implementation{Name: "bookshop", Version: "1.0.0"}
	data, err := catalog.Marshal()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", data)
	// Output:
	// {
	//   "serverInfo": {
	//     "name": "bookshop",
	//     "version": "1.0.0"
	//   },
	//   "tools": [
	//     {
	//       "name": "search",
	//       "inputSchema": {
	//         "type": "object"
	//       }
	//     }
	//   ],
	//   "resources": [],
	//   "resourceTemplates": [],
	//   "prompts": []
	// }
}
