package codegen_test

import (
	"fmt"
	"log"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
)

func ExampleGenerate() {
	catalog, err := introspect.Parse([]byte(`{"tools": [{
		"name": "find_book",
		"inputSchema": {"type": "object", "properties": {"tag": {"$ref": "#/$defs/Tag"}}}
	}]}`))
	if err != nil {
		log.Fatal(err)
	}
	out, err := codegen.Generate(codegen.Input{Catalog: catalog, Config: codegen.Config{Package: "books"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range out.Files {
		fmt.Println(file.Name)
	}
	fmt.Println(out.Tools[0].Method, out.Diagnostics[0].Pointer)
	// Output:
	// client.go
	// definitions.go
	// mcpgen.lock
	// tools.go
	// tools_codec.go
	// FindBook /inputSchema/properties/tag
}
