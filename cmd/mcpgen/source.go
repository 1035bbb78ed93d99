package main

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpgen/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime"
)

const (
	sourceHelp = `SOURCE is one of:
  --url URL                          an http(s) or ws(s) server
  -- COMMAND [ARG...]                a stdio server; this goes last
  --mcp-config FILE [--server NAME]  a server from an editor's mcp.json`
	sourceOrCatalogHelp = sourceHelp + `
  --catalog FILE                     a saved catalogue`
)

var errNoSource = errors.New("no server was given; add --url URL, --mcp-config FILE, or -- and the server's command")

// A source is the SOURCE part of a command line.
type source struct {
	con   *console
	flags *pflag.FlagSet
	auth  authFlags

	// typed is the server as the flags give it.
	typed project.Server
	// configured is mcpgen.yaml's server. A command sets it to serve when SOURCE is left out.
	configured   *project.Server
	headers, env []string
	catalogFile  string
	sessionID    string
	verbose      bool
}

// newSource gives cmd the SOURCE flags, and checks that it gets the named operands. The operands
// come first in the args of cmd's RunE.
func newSource(con *console, cmd *cobra.Command, operands ...string) *source {
	s := &source{con: con, flags: cmd.Flags()}
	f, t := s.flags, &s.typed
	f.SortFlags = false
	f.StringVar(&t.URL, "url", "", "the server's `URL`; ${NAME} is expanded")
	f.StringVar(&t.MCPConfig, "mcp-config", "", "take the server from this `FILE` of Claude, Cursor or VS Code")
	f.StringVar(&t.Name, "server", "", "the server's `NAME` in --mcp-config, if that has several")
	f.StringVar(&t.Transport, "transport", "", "`KIND` of transport: "+strings.Join(transportNames, ", ")+" (default: detect)")
	f.StringArrayVarP(&s.headers, "header", "H", nil, "send a `HEADER`, as in 'Authorization: Bearer ${TOKEN}' (repeatable)")
	f.StringArrayVar(&s.env, "env", nil, "give the command a `VAR`: NAME=VALUE, or NAME to pass yours on (repeatable)")
	f.BoolVar(&t.InheritEnv, "inherit-env", false, "give the command your whole environment")
	f.StringVar(&t.Cwd, "cwd", "", "run the command in this `FOLDER`")
	f.DurationVar(&t.Timeout, "timeout", 0, "wait this long for the server (default 1m, and 5m for a silent tool)")
	f.StringVar(&t.ProtocolVersion, "protocol-version", "", "speak only this `REVISION` (default: the newest shared one)")
	f.StringVar(&s.sessionID, "session-id", "", "join the session with this `ID`, from \"mcpgen session open\"")
	f.BoolVarP(&s.verbose, "verbose", "v", false, "log the traffic to stderr")
	s.auth.register(f)
	completeWith(cmd, "transport", transportNames...)
	completeWith(cmd, "protocol-version", runtime.ProtocolVersions()...)

	cmd.DisableFlagsInUseLine = true
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args, t.Command = args[:dash], args[dash:]
		}
		// Flags come first: the stray half of an unquoted header must not be echoed as an operand.
		if err := s.parseFlags(); err != nil {
			return err
		}
		return checkOperands(cmd, args, operands)
	}
	return s
}

// allowCatalog adds --catalog, for a command that needs no live server.
func (s *source) allowCatalog() *source {
	s.flags.StringVar(&s.catalogFile, "catalog", "", "read this saved catalogue `FILE` instead of a server")
	return s
}

// given reports whether the command line has a SOURCE.
func (s *source) given() bool { return s.typed.Addresses() > 0 || s.catalogFile != "" }

func checkOperands(cmd *cobra.Command, got, want []string) error {
	if len(got) < len(want) {
		return fmt.Errorf("%s is missing; usage: %s", want[len(got)], cmd.UseLine())
	}
	if len(got) == len(want) {
		return nil
	}
	extra := got[len(want)]
	switch {
	case strings.HasPrefix(extra, "{") || strings.Contains(extra, "=") && !strings.Contains(extra, "://"):
		return fmt.Errorf("too many arguments; a tool's or prompt's go in --args, and variables in --env; usage: %s", cmd.UseLine())
	case strings.Contains(extra, "://"):
		return fmt.Errorf("unexpected argument %q; put --url before it", redact.URL(extra))
	}
	cmd.SuggestionsMinimumDistance = 2
	if similar := cmd.SuggestionsFor(extra); len(similar) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", extra, similar[0])
	}
	return fmt.Errorf("unexpected argument %q; see %q%s", extra, cmd.CommandPath()+" --help", dashHint(cmd))
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

func (s *source) parseFlags() error {
	t := &s.typed
	for _, name := range []string{"url", "mcp-config", "server", "catalog"} {
		if flag := s.flags.Lookup(name); flag != nil && flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return fmt.Errorf("--%s is empty; if its value comes from an environment variable, set that variable", name)
		}
	}
	switch {
	case s.flags.ArgsLenAtDash() >= 0 && (len(t.Command) == 0 || t.Command[0] == ""):
		return errors.New("no command follows --; add the one that starts the server")
	case t.Addresses()+min(len(s.catalogFile), 1) > 1:
		return errors.New("more than one source was given; keep one of --url, --mcp-config, --catalog and -- COMMAND")
	case s.flags.Changed("timeout") && t.Timeout <= 0:
		return errors.New("--timeout must be positive, such as 90s")
	}
	t.Headers, t.Env = map[string]string{}, map[string]string{}
	for i, header := range s.headers {
		name, value, found := strings.Cut(header, ":")
		if name, value = strings.TrimSpace(name), strings.TrimSpace(value); !found || !headerName.MatchString(name) || value == "" {
			return fmt.Errorf("header %d is not of the form -H 'Name: value'; quote it whole, and set any variable that it uses", i+1)
		}
		t.Headers[http.CanonicalHeaderKey(name)] = value
	}
	for _, variable := range s.env {
		name, value, found := strings.Cut(variable, "=")
		if name == "" {
			return errors.New("--env needs NAME=VALUE, or NAME to pass on a variable of yours")
		}
		if !found {
			value = "${" + name + "}"
		}
		t.Env[name] = value
	}
	return nil
}
