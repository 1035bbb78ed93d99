package project

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/mcpgen/mcpgen/runtime/config"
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
	OAuth           OAuth         `yaml:"oauth,omitempty"`

	// Base is the folder that Cwd and MCPConfig start from, and where a command runs by default.
	Base string `yaml:"-"`
	// Where is the position of the settings in their file.
	Where string `yaml:"-"`
	// Entry is the editor's entry that MCPConfig names, once it is read. It holds the editor's restrictions.
	Entry config.Server `yaml:"-"`
}

// OAuth says how to log in to a server. Each member is also a flag.
type OAuth struct {
	Issuer       string `yaml:"issuer,omitempty"`
	ClientID     string `yaml:"client_id,omitempty"`
	ClientSecret string `yaml:"client_secret,omitempty"`
	// PrivateKey is a PEM file's path, or its text.
	PrivateKey  string            `yaml:"private_key,omitempty"`
	KeyID       string            `yaml:"key_id,omitempty"`
	RedirectURL string            `yaml:"redirect_url,omitempty"`
	Resource    string            `yaml:"resource,omitempty"`
	Scopes      []string          `yaml:"scopes,omitempty,flow"`
	Params      map[string]string `yaml:"params,omitempty"`
}

// Texts returns the members that are single strings, always in the same order.
func (o *OAuth) Texts() []*string {
	return []*string{&o.Issuer, &o.ClientID, &o.ClientSecret, &o.PrivateKey, &o.KeyID, &o.RedirectURL, &o.Resource}
}

// IsZero reports whether nothing is set.
func (o OAuth) IsZero() bool {
	hasText := slices.ContainsFunc(o.Texts(), func(text *string) bool { return *text != "" })
	return !hasText && len(o.Scopes) == 0 && len(o.Params) == 0
}

// IsService reports whether the client has a credential with which it can act with no person.
func (o OAuth) IsService() bool { return o.ClientSecret != "" || o.PrivateKey != "" }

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
		"oauth":            func(n *yaml.Node) { s.OAuth = r.oauth(n) },
	})
	if len(r.faults) == faults && s.Addresses() != 1 {
		r.failf(n, "the server needs exactly one of url, command and mcp_config")
	}
	return s
}

// Addresses counts how many of URL, Command and MCPConfig are set.
func (s *Server) Addresses() int {
	count := 0
	for _, isSet := range []bool{s.URL != "", len(s.Command) > 0, s.MCPConfig != ""} {
		if isSet {
			count++
		}
	}
	return count
}

func (r *reader) oauth(n *yaml.Node) OAuth {
	var o OAuth
	r.object(n, fields{
		"issuer":        r.textInto(&o.Issuer),
		"client_id":     r.textInto(&o.ClientID),
		"client_secret": r.textInto(&o.ClientSecret),
		"private_key":   r.textInto(&o.PrivateKey),
		"key_id":        r.textInto(&o.KeyID),
		"redirect_url":  r.textInto(&o.RedirectURL),
		"resource":      r.textInto(&o.Resource),
		"scopes":        func(n *yaml.Node) { o.Scopes = r.words(n) },
		"params":        r.mapInto(&o.Params),
	})
	return o
}

func (r *reader) command(n *yaml.Node) []string {
	if line := resolved(n); line.Kind == yaml.ScalarNode && strings.Contains(line.Value, " ") {
		r.failf(n, "no shell splits the command; write it as a list, such as [npx, -y, some-server]")
	}
	return r.words(n)
}

func (r *reader) words(n *yaml.Node) []string {
	var words []string
	for _, item := range r.items(n) {
		words = append(words, r.text(item))
	}
	return words
}
