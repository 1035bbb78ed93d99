package config_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/config"
)

func ExampleLoad() {
	file, err := config.Load("testdata/mcp.json")
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range file.Names() {
		server, err := file.Server(name)
		if missing, ok := errors.AsType[*runtime.MissingEnvError](err); ok {
			fmt.Println(name, "needs", missing.Names)
		} else if err == nil {
			fmt.Println(name, "runs", server.Command) // server.Transport() connects to it
		}
	}
	// Output:
	// files runs [mcp-server-filesystem docs]
	// search needs [EXAMPLE_SEARCH_TOKEN]
}

func ExampleFile_Transport() {
	file, err := config.Load(".vscode/mcp.json")
	if err != nil {
		log.Fatal(err)
	}
	server, err := file.Transport("memory")
	if err != nil {
		log.Fatal(err)
	}
	session, err := runtime.Connect(context.Background(), server) // or a generated package's Connect
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
}
