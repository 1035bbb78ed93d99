package project

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/mcpgen/mcpgen/codegen"
)

// A Config is the content of mcpgen.yaml.
type Config struct {
	// Server is nil if the file names none.
	Server *Server
	// Generate holds the other settings.
	Generate codegen.Config

	// where gives the position of each top-level key that has a value.
	where map[string]string
}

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

func parseConfig(path string, text []byte) (Config, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return Config{}, nil
	} else if err != nil {
		return Config{}, syntaxError(path, err)
	}
	r := &reader{path: path}
	var extra yaml.Node
	if err := decoder.Decode(&extra); err != nil && !errors.Is(err, io.EOF) {
		return Config{}, syntaxError(path, err)
	} else if err == nil && !isNull(extra.Content[0]) {
		r.failf(&extra, "a second YAML document starts here; remove the --- line")
	}
	config := r.config(document.Content[0])
	return config, errors.Join(r.faults...)
}

var yamlPosition = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func syntaxError(path string, err error) error {
	position := yamlPosition.FindStringSubmatch(err.Error())
	message := yamlPosition.ReplaceAllString(err.Error(), "")
	if position != nil && position[1] != "" {
		path += ":" + position[1]
	}
	return fmt.Errorf("%s: not valid YAML: %s; indent with spaces, and quote any text that starts with * or holds a colon, or ${…} inside [ ]", path, message)
}

func (r *reader) config(root *yaml.Node) Config {
	c := Config{where: map[string]string{}}
	g := &c.Generate
	known := fields{
		"server":      func(n *yaml.Node) { c.Server = r.server(n) },
		"package":     r.textInto(&g.Package),
		"trim_prefix": r.textInto(&g.TrimPrefix),
		"include":     func(n *yaml.Node) { g.Include = r.patterns(n) },
		"exclude":     func(n *yaml.Node) { g.Exclude = r.patterns(n) },
		"fake":        func(n *yaml.Node) { g.Fake = r.boolean(n) },
		"rename":      func(n *yaml.Node) { g.Renames = r.renames(n) },
		"bind":        func(n *yaml.Node) { g.Bindings = r.bindings(n) },
		"bind_output": func(n *yaml.Node) { g.OutputBindings = r.bindings(n) },
		"paginate":    func(n *yaml.Node) { g.Paginate = r.paginations(n) },
	}
	for key, read := range known {
		known[key] = func(n *yaml.Node) {
			c.where[key] = r.where(n)
			read(n)
		}
	}
	r.object(root, known)
	return c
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

func (r *reader) patterns(n *yaml.Node) []codegen.Pattern {
	var patterns []codegen.Pattern
	for _, item := range r.items(n) {
		patterns = append(patterns, codegen.Pattern{Glob: r.text(item), Where: r.where(item)})
	}
	return patterns
}

func (r *reader) renames(n *yaml.Node) []codegen.Rename {
	var renames []codegen.Rename
	for key, value := range r.pairs(n) {
		renames = append(renames, codegen.Rename{Target: key.Value, Name: r.text(value), Where: r.where(key)})
	}
	return renames
}

func (r *reader) bindings(n *yaml.Node) []codegen.Binding {
	var bindings []codegen.Binding
	for key, value := range r.pairs(n) {
		bindings = append(bindings, codegen.Binding{Glob: key.Value, Type: r.text(value), Where: r.where(key)})
	}
	return bindings
}

func (r *reader) paginations(n *yaml.Node) []codegen.Pagination {
	var paginations []codegen.Pagination
	for key, value := range r.pairs(n) {
		p := codegen.Pagination{Tool: key.Value, Where: r.where(key)}
		r.object(value, fields{
			"argument": r.textInto(&p.Argument),
			"next":     r.textInto(&p.Next),
			"items":    r.textInto(&p.Items),
			"more":     r.textInto(&p.More),
		})
		paginations = append(paginations, p)
	}
	return paginations
}
