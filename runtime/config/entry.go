package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/runtime/transport"
)

// fields is an entry as written, in any editor's spelling. Other members belong to the editor.
type fields struct {
	onOff
	Type string `json:"type"`

	Command     textOrList         `json:"command"` // a list in opencode
	Args        []scalar           `json:"args"`
	Env         map[string]*scalar `json:"env"`
	Environment map[string]*scalar `json:"environment"` // opencode
	EnvVars     []string           `json:"env_vars"`    // Codex
	EnvFile     string             `json:"envFile"`
	Cwd         string             `json:"cwd"`

	URL            string            `json:"url"`
	HTTPURL        string            `json:"httpUrl"`   // Gemini CLI
	ServerURL      string            `json:"serverUrl"` // Windsurf
	BaseURL        string            `json:"baseUrl"`   // mcporter
	Headers        map[string]scalar `json:"headers"`
	HTTPHeaders    map[string]scalar `json:"http_headers"` // Codex, as are the next two
	EnvHeaders     map[string]string `json:"env_http_headers"`
	BearerVariable string            `json:"bearer_token_env_var"`

	OAuth  ifObject[oauthFields] `json:"oauth"`
	Auth   ifObject[oauthFields] `json:"auth"`   // Cursor
	Scopes textOrList            `json:"scopes"` // Codex

	IncludeTools       []string `json:"includeTools"` // Gemini CLI
	ExcludeTools       []string `json:"excludeTools"`
	DisabledTools      []string `json:"disabledTools"` // Windsurf, Roo
	CodexEnabledTools  []string `json:"enabled_tools"`
	CodexDisabledTools []string `json:"disabled_tools"`

	// Ignoring these two would start a server otherwise than its entry says.
	SandboxEnabled bool   `json:"sandboxEnabled"`
	HeadersHelper  string `json:"headersHelper"`
}

type oauthFields struct {
	Scopes             textOrList `json:"scopes"`
	Scope              textOrList `json:"scope"` // opencode
	ClientID           string     `json:"clientId"`
	ClientSecret       string     `json:"clientSecret"`
	CursorClientID     string     `json:"client_id"`
	CursorClientSecret string     `json:"client_secret"`
	RedirectURI        string     `json:"redirectUri"`  // Gemini CLI, opencode
	CallbackPort       scalar     `json:"callbackPort"` // Claude Code
}

func (f *fields) url() string { return cmp.Or(f.HTTPURL, f.URL, f.ServerURL, f.BaseURL) }

func (f *fields) hasCommand() bool { return f.Command.text != "" || len(f.Command.list) > 0 }

// looksLikeEntry tells a server from the settings around it.
func looksLikeEntry(raw json.RawMessage) bool {
	var written fields
	_ = json.Unmarshal(raw, &written) // a mistake in it is reported when the server is asked for
	return written.hasCommand() || written.url() != "" || written.Type != ""
}

var typeNames = map[string]Type{
	"": Detect, "remote": Detect, "stdio": Stdio, "local": Stdio, "sse": SSE, "ws": WebSocket, "websocket": WebSocket,
	"http": StreamableHTTP, "streamable-http": StreamableHTTP, "streamable_http": StreamableHTTP,
	"streamablehttp": StreamableHTTP,
}

// check returns the entry's type, if its fields suit it.
func (f *fields) check() (Type, error) {
	kind, known := typeNames[strings.ToLower(f.Type)]
	untyped, hasURL := f.Type == "", f.url() != ""
	switch {
	case !known:
		return "", fmt.Errorf(`"type" is %q; want "stdio", "http", "sse" or "ws"`, f.Type)
	case f.SandboxEnabled:
		return "", errors.New(`"sandboxEnabled" is set, and mcpgen has no sandbox; remove it to run without one`)
	case f.HeadersHelper != "":
		return "", errors.New(`"headersHelper" is not supported; use "headers" with ${NAME}`)
	case kind == Stdio && !f.hasCommand():
		return "", errors.New(`"command" is missing; a stdio server needs one`)
	case untyped && f.hasCommand() && hasURL:
		return "", errors.New(`it has both "command" and "url"; remove one, or set "type"`)
	case untyped && f.hasCommand():
		return Stdio, nil
	case untyped && !hasURL:
		return "", errors.New(`it needs a "command" or a "url"`)
	case kind != Stdio && !hasURL:
		return "", fmt.Errorf(`"url" is missing; a server of type %q needs one`, f.Type)
	case kind != Stdio && f.HTTPURL != "":
		return StreamableHTTP, nil
	}
	return kind, nil
}

func (f *File) resolve(name string) (*Server, error) {
	if err := f.checkEnabled(name); err != nil {
		return nil, err
	}
	e := f.entries[name]
	var written fields
	if err := decode(e.raw, &written); err != nil {
		return nil, err
	}
	kind, err := written.check()
	if err != nil {
		return nil, err
	}
	s := &Server{Name: name, Type: kind, Tools: written.toolFilter()}
	s.Tools.Rules = f.switches.toolRules(name)
	vars := f.newVariables(e.dialect)
	if kind == Stdio {
		return s, written.readChild(s, vars)
	}
	if e.dialect.detectsTransport && kind != WebSocket {
		s.Type = Detect
	}
	return s, written.readRemote(s, vars)
}

func (f *fields) toolFilter() ToolFilter {
	filter := ToolFilter{Except: slices.Concat(f.ExcludeTools, f.DisabledTools, f.CodexDisabledTools)}
	if f.IncludeTools != nil || f.CodexEnabledTools != nil {
		filter.Only = []string{}
	}
	for _, name := range slices.Concat(f.IncludeTools, f.CodexEnabledTools) {
		name, _, _ = strings.Cut(name, "(") // Gemini CLI passes over what follows
		filter.Only = append(filter.Only, name)
	}
	return filter
}

func (f *fields) readRemote(s *Server, vars *variables) error {
	s.URL = vars.expand(f.url())
	s.Headers = map[string]string{}
	written := map[string]scalar{}
	maps.Copy(written, f.Headers)
	maps.Copy(written, f.HTTPHeaders)
	for name, value := range written {
		s.Headers[name] = vars.expand(string(value))
	}
	for name, variable := range f.EnvHeaders {
		if value := os.Getenv(variable); value != "" {
			s.Headers[name] = value
		}
	}
	if f.BearerVariable != "" {
		s.Headers["Authorization"] = "Bearer " + vars.value(f.BearerVariable)
	}
	s.OAuth = f.loginLimits(vars)
	if err := vars.err(); err != nil {
		return err
	}
	if s.URL == "" {
		return errors.New(`"url" is empty once its variables are expanded`)
	}
	return nil
}

func (f *fields) loginLimits(vars *variables) transport.LoginLimits {
	oauth, auth := f.OAuth.value, f.Auth.value
	limits := transport.LoginLimits{
		ClientID:     vars.expand(cmp.Or(oauth.ClientID, oauth.CursorClientID, auth.ClientID, auth.CursorClientID)),
		ClientSecret: vars.expand(cmp.Or(oauth.ClientSecret, auth.ClientSecret, auth.CursorClientSecret)),
		RedirectURL:  vars.expand(oauth.RedirectURI),
	}
	if limits.RedirectURL == "" && oauth.CallbackPort != "" {
		limits.RedirectURL = "http://localhost:" + vars.expand(string(oauth.CallbackPort)) + "/callback"
	}
	for _, scopes := range []textOrList{oauth.Scopes, oauth.Scope, auth.Scopes, f.Scopes} {
		for _, text := range append(scopes.list, scalar(scopes.text)) {
			limits.Scopes = append(limits.Scopes, strings.Fields(vars.expand(string(text)))...)
		}
	}
	return limits
}
