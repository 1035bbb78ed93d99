package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/expand"
	"github.com/mcpgen/mcpgen/runtime/config"
)

const (
	transportStdio = string(config.Stdio)
	transportHTTP  = string(config.StreamableHTTP)
)

var transportNames = []string{transportHTTP, string(config.SSE), string(config.WebSocket), transportStdio}

var errNoLastingSession = errors.New("only a Streamable HTTP session outlives its connection; " +
	"give the server's http(s) --url, or leave out sessions")

// server returns the server to reach, as a URL or a command, with every variable expanded. Flags
// take precedence over mcpgen.yaml, and that over an editor's file.
func (s *source) server() (project.Server, error) {
	server, err := s.expanded(s.typed)
	if err != nil {
		return server, err
	}
	if !s.given() {
		if s.configured == nil {
			return server, errNoSource
		}
		configured, err := s.expanded(*s.configured)
		if err != nil {
			return server, fmt.Errorf("%s: %w", s.configured.Where, err)
		}
		server = overlay(configured, server)
	}
	if server.MCPConfig != "" {
		entry, err := editorServer(server.MCPConfig, server.Name)
		if err != nil {
			return server, err
		}
		server = overlay(entry, server)
	} else if server.Name != "" {
		return server, errors.New("--server names an entry of an editor's file; add --mcp-config FILE")
	}
	if err := checkServer(server); err != nil {
		return server, err
	}
	s.con.rememberSecrets(server)
	return server, nil
}

// expanded returns a copy of server with its variables replaced and its paths resolved.
func (s *source) expanded(server project.Server) (project.Server, error) {
	vars := expand.Expander{Lookup: func(name string) (string, bool) {
		value, ok := os.LookupEnv(name)
		s.con.secrets.AddValue(name, value)
		return value, ok
	}}
	url := server.URL
	server.URL = strings.TrimSpace(vars.Expand(url))
	server.Command = slices.Clone(server.Command)
	// On a command line the shell has had its turn, and what is left may be meant for sh -c.
	if server.Base != "" {
		for i, word := range server.Command {
			server.Command[i] = vars.Expand(word)
		}
	}
	server.Headers = expandValues(server.Headers, vars.Expand)
	server.Env = expandValues(server.Env, vars.Expand)
	server.OAuth = expandOAuth(server.OAuth, vars.Expand)
	locate := func(path string) string {
		path = filepath.FromSlash(path)
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(server.Base, path)
	}
	if key := server.OAuth.PrivateKey; key != "" && !isPEM(key) {
		server.OAuth.PrivateKey = locate(key)
	}
	if server.Cwd != "" || len(server.Command) > 0 {
		server.Cwd = locate(vars.Expand(server.Cwd))
	}
	if server.MCPConfig != "" {
		server.MCPConfig = locate(vars.Expand(server.MCPConfig))
	}
	if vars.Err() == nil && url != "" && server.URL == "" {
		return server, errors.New("the URL is empty once its variables are expanded; set them")
	}
	return server, vars.Err()
}

func expandValues(values map[string]string, expand func(string) string) map[string]string {
	expanded := map[string]string{}
	for name, value := range values {
		expanded[name] = expand(value)
	}
	return expanded
}

func merged(base, top map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, base)
	maps.Copy(both, top)
	return both
}

func editorServer(path, name string) (project.Server, error) {
	file, err := config.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s does not exist; give --mcp-config a file such as .mcp.json or .vscode/mcp.json", path)
	}
	if err != nil {
		return project.Server{}, err
	}
	entry, err := file.Server(name)
	if err != nil {
		if name == "" && len(file.Names()) > 1 {
			err = fmt.Errorf("%w with --server NAME", err)
		}
		return project.Server{}, err
	}
	return project.Server{
		URL:        entry.URL,
		Command:    entry.Command,
		Transport:  string(entry.Type),
		Headers:    entry.Headers,
		Env:        entry.Env,
		InheritEnv: entry.InheritEnv && len(entry.Command) > 0,
		Cwd:        entry.Dir,
		Entry:      *entry,
	}, nil
}

// overlay returns the server at base's address, with the settings that top has.
func overlay(base, top project.Server) project.Server {
	headers := map[string]string{}
	for _, layer := range []project.Server{base, top} {
		for _, name := range slices.Sorted(maps.Keys(layer.Headers)) {
			headers[http.CanonicalHeaderKey(name)] = layer.Headers[name]
		}
	}
	base.Headers = headers
	base.Env = merged(base.Env, top.Env)
	base.OAuth = overlayOAuth(base.OAuth, top.OAuth)
	base.Name = cmp.Or(top.Name, base.Name)
	base.Transport = cmp.Or(top.Transport, base.Transport)
	base.InheritEnv = top.InheritEnv || base.InheritEnv
	base.Cwd = cmp.Or(top.Cwd, base.Cwd)
	base.Timeout = cmp.Or(top.Timeout, base.Timeout)
	base.ProtocolVersion = cmp.Or(top.ProtocolVersion, base.ProtocolVersion)
	return base
}

// checkServer refuses settings that the server's transport would ignore.
func checkServer(server project.Server) error {
	isCommand := len(server.Command) > 0
	hasChildSettings := len(server.Env) > 0 || server.InheritEnv || server.Cwd != ""
	switch {
	case server.Transport != "" && !slices.Contains(transportNames, server.Transport):
		return fmt.Errorf("unknown transport %q; choose one of %s, or leave it out",
			server.Transport, strings.Join(transportNames, ", "))
	case server.Transport != "" && isCommand != (server.Transport == transportStdio):
		return fmt.Errorf("transport %s does not fit the server: a command takes stdio, and a URL the others",
			server.Transport)
	case isCommand && len(server.Headers) > 0:
		return errors.New("headers go to a URL, and this server is a command; pass it settings with --env")
	case !isCommand && hasChildSettings:
		return errors.New("--env, --inherit-env and --cwd apply to a command, and this server is a URL; " +
			"pass it settings with --header")
	}
	for name, value := range server.Headers {
		if strings.EqualFold(strings.TrimSpace(value), "Bearer") {
			return fmt.Errorf("header %s has no token after Bearer; set the variable that holds it", name)
		}
	}
	return checkOAuth(server)
}

func isStreamable(server project.Server) bool {
	if server.Transport != "" {
		return server.Transport == transportHTTP
	}
	return server.URL != "" && !strings.HasPrefix(strings.ToLower(server.URL), "ws")
}
