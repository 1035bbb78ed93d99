package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

var errNoList = errors.New(`no "mcpServers" or "servers" object; put the servers in one, by name`)

// fields is an entry as written. Other members belong to the editor.
type fields struct {
	Type    string             `json:"type"`
	Command string             `json:"command"`
	Args    []scalar           `json:"args"`
	Env     map[string]*scalar `json:"env"`
	EnvFile string             `json:"envFile"`
	Cwd     string             `json:"cwd"`
	URL     string             `json:"url"`
	Headers map[string]scalar  `json:"headers"`

	// Ignoring these two would start a server otherwise than its entry says.
	SandboxEnabled bool   `json:"sandboxEnabled"`
	HeadersHelper  string `json:"headersHelper"`
}

// scalar is a string, or a number or boolean that stands for its own text.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.IndexByte(`"{[`, data[0]) >= 0 {
		return json.Unmarshal(data, (*string)(s))
	}
	if string(data) != "null" {
		*s = scalar(data)
	}
	return nil
}

// decode words a wrong type for the file's author, and quotes no value.
func decode(data []byte, v any) error {
	err := json.Unmarshal(data, v)
	wrong, isWrong := errors.AsType[*json.UnmarshalTypeError](err)
	if !isWrong {
		return err
	}
	kinds := map[reflect.Kind]string{reflect.String: "a string", reflect.Slice: "a list", reflect.Bool: "true or false"}
	want := cmp.Or(kinds[wrong.Type.Kind()], "an object")
	got, _, _ := strings.Cut(wrong.Value, " ")
	if wrong.Field == "" {
		return fmt.Errorf("found a JSON %s; want %s", got, want)
	}
	return fmt.Errorf("%q holds a JSON %s; want %s", strings.TrimPrefix(wrong.Field, "section."), got, want)
}

var typeNames = map[string]Type{
	"": Detect, "stdio": Stdio, "local": Stdio, "sse": SSE, "ws": WebSocket, "websocket": WebSocket,
	"http": StreamableHTTP, "streamable-http": StreamableHTTP, "streamable_http": StreamableHTTP, "streamablehttp": StreamableHTTP,
}

// check returns the entry's type, if its fields suit it.
func (f *fields) check() (Type, error) {
	kind, known := typeNames[strings.ToLower(f.Type)]
	switch {
	case !known:
		return "", fmt.Errorf(`"type" is %q; want "stdio", "http", "sse" or "ws"`, f.Type)
	case f.SandboxEnabled:
		return "", errors.New(`"sandboxEnabled" is set, and mcpgen has no sandbox; remove it to run the server without one`)
	case f.HeadersHelper != "":
		return "", errors.New(`"headersHelper" is not supported; use "headers" with ${NAME}`)
	case kind == Stdio && f.Command == "":
		return "", errors.New(`"command" is missing; a stdio server needs one`)
	case kind == Detect && f.Command != "" && f.URL != "":
		return "", errors.New(`it has both "command" and "url"; remove one, or set "type"`)
	case kind == Detect && f.Command != "":
		return Stdio, nil
	case kind == Detect && f.URL == "":
		return "", errors.New(`it needs a "command" or a "url"`)
	case kind != Stdio && f.URL == "":
		return "", fmt.Errorf(`"url" is missing; a server of type %q needs one`, f.Type)
	}
	return kind, nil
}

func (f *File) resolve(e entry) (*Server, error) {
	var written fields
	if err := decode(e.raw, &written); err != nil {
		return nil, err
	}
	kind, err := written.check()
	if err != nil {
		return nil, err
	}
	if kind == Stdio {
		return f.local(&written, e.vsCode)
	}
	// VS Code tries Streamable HTTP and then SSE, whichever of the two is named.
	if e.vsCode && kind != WebSocket {
		kind = Detect
	}
	vars := f.newVariables()
	s := &Server{Type: kind, URL: vars.Expand(written.URL), Headers: map[string]string{}}
	for name, value := range written.Headers {
		s.Headers[name] = vars.Expand(string(value))
	}
	if err := vars.err(); err != nil {
		return nil, err
	}
	if s.URL == "" {
		return nil, errors.New(`"url" is empty once its variables are expanded`)
	}
	return s, nil
}

func (f *File) local(written *fields, vsCode bool) (*Server, error) {
	vars := f.newVariables()
	s := &Server{Type: Stdio, Command: []string{expandHome(vars.Expand(written.Command))}, Env: map[string]string{}}
	for _, arg := range written.Args {
		expanded := vars.Expand(string(arg))
		if vsCode {
			expanded = expandHome(expanded)
		}
		s.Command = append(s.Command, expanded)
	}
	for name, value := range written.Env {
		if value != nil {
			s.Env[name] = vars.Expand(string(*value))
		}
	}
	if written.Cwd != "" || f.workspace.project {
		s.Dir = f.workspace.locate(vars.Expand(written.Cwd))
	}
	envFile := f.workspace.locate(vars.Expand(written.EnvFile))
	if err := vars.err(); err != nil {
		return nil, err
	}
	if s.Command[0] == "" {
		return nil, errors.New(`"command" is empty once its variables are expanded`)
	}
	if written.EnvFile == "" {
		return s, nil
	}
	settings, err := readEnvFile(envFile)
	if err != nil {
		return nil, fmt.Errorf(`"envFile": %w`, err)
	}
	for name, value := range settings {
		if _, overridden := written.Env[name]; !overridden {
			s.Env[name] = value
		}
	}
	return s, nil
}
