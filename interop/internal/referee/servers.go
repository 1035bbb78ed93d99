package referee

import (
	"strings"
	"testing"
)

// EverythingHTTP starts server-everything over Streamable HTTP and returns its URL.
func EverythingHTTP(tb testing.TB) string {
	tb.Helper()
	return "http://" + serveEverything(tb, "streamableHttp").Addr + "/mcp"
}

// EverythingSSE starts server-everything over HTTP+SSE and returns its URL.
func EverythingSSE(tb testing.TB) string {
	tb.Helper()
	return "http://" + serveEverything(tb, "sse").Addr + "/sse"
}

func serveEverything(tb testing.TB, transport string) *Server {
	tb.Helper()
	argv := Command(tb, Everything, transport)
	return Serve(tb, func(port string) []string { return WithEnv(argv, "PORT="+port) })
}

// WebSocket puts a stdio server behind supergateway and returns its URL. All
// clients of that URL share one child, and their replies to its requests are lost.
func WebSocket(tb testing.TB, stdio []string) string {
	tb.Helper()
	argv := Command(tb, Supergateway, "--stdio", ShellLine(stdio),
		"--outputTransport", "ws", "--messagePath", "/message", "--logLevel", "none", "--port")
	return "ws://" + Serve(tb, func(port string) []string { return append(argv, port) }).Addr + "/message"
}

// GoServerHTTP starts the Go SDK's server over Streamable HTTP and returns its
// URL. With the flag -stateless=false it has sessions and lacks 2026-07-28.
func GoServerHTTP(tb testing.TB, flags ...string) string {
	tb.Helper()
	argv := Command(tb, GoServer, flags...)
	server := Serve(tb, func(port string) []string { return append(argv, "-http", "127.0.0.1:"+port) })
	return "http://" + server.Addr + "/mcp"
}

// FastMCPStdio returns the command line of the pantry server, assets/pantry.py.
func FastMCPStdio(tb testing.TB) []string {
	tb.Helper()
	script := must(tb, func() (string, error) { return asset("pantry.py") })
	return Command(tb, FastMCP, "run", script, "--no-banner")
}

// FastMCPHTTP starts the pantry server over Streamable HTTP and returns its URL.
func FastMCPHTTP(tb testing.TB) string {
	tb.Helper()
	argv := append(FastMCPStdio(tb), "--transport", "http", "--host", "127.0.0.1", "--port")
	return "http://" + Serve(tb, func(port string) []string { return append(argv, port) }).Addr + "/mcp"
}

// ShellLine quotes argv for programs that hand a command to a POSIX shell.
func ShellLine(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}
