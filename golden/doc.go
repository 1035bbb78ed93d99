// Package golden holds the generator's end-to-end cases, one txtar archive each
// in testdata. An archive has:
//
//	catalog.json    the server's catalogue
//	config.json     a codegen.Config, if the defaults do not do
//	outputs.json    learned schemas by tool, if any
//	previous.json   an earlier catalogue, whose lock the run starts from
//	*.go            the user's files in the package; one declares Check(*testing.T)
//	types.go        among those, the types that a pagination looks into; it imports nothing
//	want/*          the expected diagnostics and files
//
// Every case is compiled, and its Check calls the client against a
// server. "go test ./golden -update" rewrites want/ with the declarations that
// users read, and with any other generated file that is already listed there.
package golden
