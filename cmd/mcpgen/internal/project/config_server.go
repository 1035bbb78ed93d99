package project

import (
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// A Server says how to reach a server, with its ${NAME} references not yet expanded. Exactly one of
// URL, Command and MCPConfig is set.
type Server struct {
	URL       string            `yaml:"url,omitempty"`
	Command   []string          `yaml:"command,omitempty,flow"`
	MCPConfig string            `yaml:"mcp_config,omitempty"`
	Name      string            `yaml:"name,omitempty"`
	Transport string            `yaml:"transport,omitempty"`
	Headers   map[string]string `yaml:"headers,omitempty"`
	Env       map[string]string `yaml:"env,omitempty"`
	// InheritEnv passes the whole environment to the command.
	InheritEnv      bool          `yaml:"inherit_env,omitempty"`
	Cwd             string        `yaml:"cwd,omitempty"`
	Timeout         time.Duration `yaml:"timeout,omitempty"`
	ProtocolVersion string        `yaml:"protocol_version,omitempty"`

	// Base is the folder that Cwd and MCPConfig start from, and where a command runs by default.
	Base string `yaml:"-"`
	// Where is the position of the settings in their file.
	Where string `yaml:"-"`
}

func (r *reader) server(n *yaml.Node) *Server {
	s := &Server{Base: filepath.Dir(r.path), Where: r.where(n)}
	faults := len(r.faults)
	r.object(n, fields{
		"url":              r.textInto(&s.URL),
		"command":          func(n *yaml.Node) { s.Command = r.command(n) },
		"mcp_config":       r.textInto(&s.MCPConfig),
		"name":             r.textInto(&s.Name),
		"transport":        r.textInto(&s.Transport),
		"headers":          r.mapInto(&s.Headers),
		"env":              r.mapInto(&s.Env),
		"inherit_env":      func(n *yaml.Node) { s.InheritEnv = r.boolean(n) },
		"cwd":              r.textInto(&s.Cwd),
		"timeout":          func(n *yaml.Node) { s.Timeout = r.duration(n) },
		"protocol_version": r.textInto(&s.ProtocolVersion),
	})
	if len(r.faults) == faults && s.Addresses() != 1 {
		r.failf(n, "the server needs exactly one of url, command and mcp_config")
	}
	return s
}

// Addresses counts how many of URL, Command and MCPConfig are set.
func (s *Server) Addresses() int {
	return min(len(s.URL), 1) + min(len(s.Command), 1) + min(len(s.MCPConfig), 1)
}

func (r *reader) command(n *yaml.Node) []string {
	if line := resolved(n); line.Kind == yaml.ScalarNode && strings.Contains(line.Value, " ") {
		r.failf(n, "no shell splits the command; write it as a list, such as [npx, -y, some-server]")
	}
	var words []string
	for _, item := range r.items(n) {
		words = append(words, r.text(item))
	}
	return words
}
