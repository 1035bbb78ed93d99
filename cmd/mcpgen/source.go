package main

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/runtime"
)

const (
	sourceHelp = `SOURCE is one of:
  --url URL                          an http(s) or ws(s) server
  -- COMMAND [ARG...]                a stdio server; this goes last
  --mcp-config FILE [--server NAME]  a server from an editor's mcp.json`
	sourceOrCatalogHelp = sourceHelp + `
  --catalog FILE                     a saved catalogue, or a saved listing of tools`
	folderSourceHelp = `
  -o FOLDER                          the server in that folder's mcpgen.yaml`
)

var errNoSource = errors.New("no server was given; add --url URL, --mcp-config FILE, or -- and the server's command")

// A source is the SOURCE part of a command line.
type source struct {
	con   *console
	flags *pflag.FlagSet

	// typed is the server as the flags give it.
	typed project.Server
	// folder is the client's folder, if the command is to reach the server as that client does.
	folder *project.Folder
	// configured is mcpgen.yaml's server. A command sets it to serve when SOURCE is left out.
	configured   *project.Server
	headers, env []string
	catalogFile  string
	sessionID    string
	verbose      bool
	// onlyLooks is set by a command that saves no catalogue, and so need not connect again for noteRevision.
	onlyLooks bool
}

// newSource gives cmd the SOURCE flags, and checks that it gets the named operands. The operands
// come first in the args of cmd's RunE.
func newSource(con *console, cmd *cobra.Command, operands ...string) *source {
	s := &source{con: con, flags: cmd.Flags()}
	f, t := pflag.NewFlagSet("", pflag.ContinueOnError), &s.typed
	f.SortFlags, s.flags.SortFlags = false, false
	f.StringVar(&t.URL, "url", "", "the server's `URL`; ${NAME} is expanded")
	f.StringVar(&t.MCPConfig, "mcp-config", "", "take the server from an editor's `FILE`, such as .mcp.json")
	f.StringVar(&t.Name, "server", "", "the server's `NAME` in --mcp-config, if that has several")
	f.StringVar(&t.Transport, "transport", "",
		"`KIND` of transport: "+strings.Join(transportNames, ", ")+" (default: detect)")
	f.StringArrayVarP(&s.headers, "header", "H", nil,
		"send a `HEADER`, as in 'Authorization: Bearer ${TOKEN}' (repeatable)")
	f.StringArrayVar(&s.env, "env", nil, "give the command a `VAR`: NAME=VALUE, or NAME to pass yours on (repeatable)")
	f.BoolVar(&t.InheritEnv, "inherit-env", false, "give the command your whole environment")
	f.StringVar(&t.Cwd, "cwd", "", "run the command in this `FOLDER`")
	f.DurationVar(&t.Timeout, "timeout", 0, "wait this long for the server (default 1m, and 5m for a silent tool)")
	f.StringVar(&t.ProtocolVersion, "protocol-version", "",
		"speak only this `REVISION` (default: the newest shared one)")
	f.StringVar(&s.sessionID, "session-id", "", "join the session with this `ID`, from \"mcpgen session open\"")
	f.BoolVarP(&s.verbose, "verbose", "v", false, "log the traffic to stderr")
	addOAuthFlags(f, &t.OAuth)
	f.VisitAll(func(flag *pflag.Flag) {
		flag.Annotations = map[string][]string{serverFlag: nil}
		s.flags.AddFlag(flag)
	})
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

// allowFolder adds -o, for a command that needs nothing of a folder but its server.
func (s *source) allowFolder(cmd *cobra.Command) *source {
	dir := addOutputFlag(cmd)
	cmd.Flag("output").Usage = "use the server in this `FOLDER`'s mcpgen.yaml, in place of SOURCE"
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !s.flags.Changed("output") {
			return nil
		}
		if s.given() {
			return errors.New("-o names a folder whose server to use, and the command line names another; " +
				"keep one of them")
		}
		folder, err := openFolder(*dir, s)
		if err == nil && s.configured == nil {
			return fmt.Errorf(`there is no server in %s; `+
				`run "mcpgen init -o %s SOURCE", or give a SOURCE in place of -o`,
				folder.Path(project.ConfigFile), *dir)
		}
		return err
	}
	return s
}

// given reports whether the command line has a SOURCE.
func (s *source) given() bool { return s.typed.Addresses() > 0 || s.catalogFile != "" }

// refuseServerFlags fails a run that reaches no server, but was told how to.
func (s *source) refuseServerFlags() (err error) {
	s.flags.Visit(func(flag *pflag.Flag) {
		if isServerFlag(flag) && flag.Name != "verbose" {
			err = fmt.Errorf("--%s is for reaching a server, and this run reads a saved catalogue; "+
				"drop it, or name the server", flag.Name)
		}
	})
	return err
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

func (s *source) parseFlags() error {
	t := &s.typed
	for _, name := range []string{"url", "mcp-config", "server", "catalog"} {
		flag := s.flags.Lookup(name)
		if flag == nil || !flag.Changed {
			continue
		}
		// An unquoted empty variable leaves the flag to swallow the next one.
		if value := strings.TrimSpace(flag.Value.String()); value == "" || value[0] == '-' {
			return fmt.Errorf("--%s is empty; if its value comes from an environment variable, set that variable", name)
		}
	}
	hasCommand := len(t.Command) > 0 && t.Command[0] != ""
	switch {
	case s.flags.ArgsLenAtDash() >= 0 && !hasCommand:
		return errors.New("no command follows --; add the one that starts the server")
	case t.Addresses() > 1, t.Addresses() == 1 && s.catalogFile != "":
		return errors.New("more than one source was given; keep one of --url, --mcp-config, --catalog and -- COMMAND")
	case s.flags.Changed("timeout") && t.Timeout <= 0:
		return errors.New("--timeout must be positive, such as 90s")
	}
	return s.parseHeadersAndEnv()
}

func (s *source) parseHeadersAndEnv() error {
	t := &s.typed
	t.Headers, t.Env = map[string]string{}, map[string]string{}
	for i, header := range s.headers {
		name, value, found := strings.Cut(header, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || !headerName.MatchString(name) || value == "" {
			return fmt.Errorf("header %d is not of the form -H 'Name: value'; "+
				"quote it whole, and set any variable that it uses", i+1)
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
