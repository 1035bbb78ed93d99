// Package servers tests mcpgen, as its users run it, against real MCP servers.
// Each test has the command generate a client from a live server into a scratch
// module, and then runs there the tests in testdata that use this client.
package servers
