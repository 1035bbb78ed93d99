module github.com/mcpgen/mcpgen/interop

go 1.26.0

require github.com/mcpgen/mcpgen v0.0.0

require (
	github.com/mark3labs/mcp-go v1.6.0 // indirect
	github.com/modelcontextprotocol/go-sdk v1.8.0 // indirect
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.3 // indirect
	go.uber.org/goleak v1.3.0 // indirect
	golang.org/x/text v0.42.0 // indirect
)

replace github.com/mcpgen/mcpgen => ../
