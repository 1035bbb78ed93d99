package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// catalogServer lists a catalogue file's entries in the file's order. It answers for the entry NAME
// with the result in the file NAME.reply beside it, or else repeats the arguments. The tool
// "whereabouts" tells its folder, its variable $SETTING and the caller's session.
func catalogServer(path string) (*mcptest.Server, error) {
	var catalog introspect.Catalog
	data, err := os.ReadFile(path)
	if err := errors.Join(err, json.Unmarshal(data, &catalog)); err != nil {
		return nil, err
	}
	reply := func(name string) string { return filepath.Join(filepath.Dir(path), name+".reply") }
	server := &mcptest.Server{Info: catalog.ServerInfo, PageSize: 2}
	for _, tool := range catalog.Tools {
		server.AddTool(tool, replyWith(reply(tool.Name), func(req *mcptest.Request) *runtime.ToolResult {
			if tool.Name == "whereabouts" {
				dir, _ := os.Getwd()
				return runtime.TextResult(fmt.Sprintf("folder=%s setting=%s session=%s", filepath.Base(dir), os.Getenv("SETTING"), req.Header.Get("Mcp-Session-Id")))
			}
			return runtime.TextResult(string(req.Arguments))
		}))
	}
	repeatURI := func(req *mcptest.Request) *runtime.ResourceResult {
		return &runtime.ResourceResult{Contents: []runtime.ResourceContents{{Text: req.Name}}}
	}
	for _, resource := range catalog.Resources {
		server.AddResource(resource, replyWith(reply(resource.Name), repeatURI))
	}
	for _, template := range catalog.ResourceTemplates {
		server.AddResourceTemplate(template, replyWith(reply(template.Name), repeatURI))
	}
	for _, prompt := range catalog.Prompts {
		server.AddPrompt(prompt, replyWith(reply(prompt.Name), func(req *mcptest.Request) *runtime.PromptResult {
			return &runtime.PromptResult{Messages: []runtime.PromptMessage{{Role: runtime.RoleUser, Content: runtime.TextContent(string(req.Arguments))}}}
		}))
	}
	return server, nil
}

func replyWith[T any](path string, otherwise func(*mcptest.Request) *T) func(context.Context, *mcptest.Request) (*T, error) {
	return func(_ context.Context, req *mcptest.Request) (*T, error) {
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return otherwise(req), nil
		}
		result := new(T)
		return result, errors.Join(err, json.Unmarshal(data, result))
	}
}

// serveCommand starts a catalogServer for the rest of a script.
func serveCommand(ts *testscript.TestScript, _ bool, args []string) {
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	version := flags.String("version", "", "speak only this revision")
	token := flags.String("token", "", "answer 401 to a request without this bearer token")
	page := flags.Bool("html", false, "answer every request with a web page")
	refuse := flags.Bool("refuse", false, "stop listening at once")
	ts.Check(flags.Parse(args))
	server, err := catalogServer(ts.MkAbs(flags.Arg(0)))
	ts.Check(err)
	server.Versions = strings.Fields(*version)
	server.Middleware = func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case *page:
				fmt.Fprint(w, "<!DOCTYPE html><title>Welcome</title>")
			case *token != "" && r.Header.Get("Authorization") != "Bearer "+*token:
				http.Error(w, "rejected: "+r.Header.Get("Authorization")+" "+r.RequestURI, http.StatusUnauthorized)
			default:
				next.ServeHTTP(w, r)
			}
		})
	}
	ts.Check(server.Listen("127.0.0.1:0"))
	ts.Defer(server.Close)
	for name, kind := range map[string]mcptest.Kind{"HTTP": mcptest.Streamable, "JSON": mcptest.StreamableJSON, "SSE": mcptest.SSE, "WS": mcptest.WebSocket} {
		ts.Setenv(name, server.URL(kind))
	}
	if *refuse {
		server.Close()
	}
}

// stdioServer is the scripts' "server" program.
func stdioServer() {
	crash := flag.Bool("crash", false, "complain, with $API_TOKEN, and exit")
	silent := flag.Bool("silent", false, "say nothing on stdout")
	lifeline := flag.String("lifeline", "", "say nothing, ignore stdin, and live as long as a connection to this `address`")
	flag.String("api-key", "", "ignored")
	flag.Func("copy", "first copy a file, given as `FROM=TO`", func(paths string) error {
		from, to, _ := strings.Cut(paths, "=")
		data, err := os.ReadFile(from)
		return errors.Join(err, os.WriteFile(to, data, 0o666))
	})
	flag.Parse()
	switch {
	case *crash:
		fmt.Fprintf(os.Stderr, "\x1b[31mcannot log in with %q\n", os.Getenv("API_TOKEN"))
		syscall.Exit(3)
	case *silent:
		fmt.Fprintln(os.Stderr, "still loading")
		_, _ = io.Copy(io.Discard, os.Stdin)
	case *lifeline != "":
		conn, err := net.Dial("tcp", *lifeline)
		if err != nil {
			log.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, conn)
	default:
		server, err := catalogServer(flag.Arg(0))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Fprintln(os.Stderr, "ready")
		_ = server.ServeStdio()
	}
	syscall.Exit(0) // unlike os.Exit, this skips the race detector's wait
}
