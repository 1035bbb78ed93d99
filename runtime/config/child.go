package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/mattn/go-shellwords"

	"github.com/mcpgen/mcpgen/internal/textfile"
)

// readChild fills in a stdio server.
func (f *fields) readChild(s *Server, vars *variables) error {
	workspace := vars.file.workspace
	if f.Cwd != "" || workspace.project {
		s.Dir = workspace.locate(vars.expand(f.Cwd))
	}
	f.readEnv(s, vars)
	if err := f.readCommand(s, vars); err != nil {
		return err
	}
	envFile := workspace.locate(vars.expand(f.EnvFile))
	if err := vars.err(); err != nil {
		return err
	}
	if s.Command[0] == "" {
		return errors.New(`"command" is empty once its variables are expanded`)
	}
	if f.EnvFile == "" {
		return nil
	}
	env, err := readEnvFile(envFile)
	if err != nil {
		return fmt.Errorf(`"envFile": %w`, err)
	}
	for _, name := range s.UnsetEnv {
		delete(env, name)
	}
	maps.Copy(env, s.Env)
	s.Env = env
	return nil
}

func (f *fields) readEnv(s *Server, vars *variables) {
	s.Env = map[string]string{}
	s.InheritEnv = vars.dialect.inheritsEnv
	for _, name := range f.EnvVars {
		if value, set := os.LookupEnv(name); set {
			s.Env[name] = value
		}
	}
	written := map[string]*scalar{}
	maps.Copy(written, f.Env)
	maps.Copy(written, f.Environment)
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if written[name] == nil {
			s.UnsetEnv = append(s.UnsetEnv, name)
			continue
		}
		value := vars.expand(string(*written[name]))
		if s.InheritEnv && strings.EqualFold(name, "PATH") && os.Getenv(name) != "" {
			value = os.Getenv(name) + string(os.PathListSeparator) + value
		}
		s.Env[name] = value
	}
}

func (f *fields) readCommand(s *Server, vars *variables) error {
	var words []string
	for _, word := range f.Command.list {
		words = append(words, string(word))
	}
	if f.holdsCommandLine(s.Dir, vars) {
		split, err := splitCommandLine(f.Command.text)
		if err != nil {
			return err
		}
		words = split
	}
	if len(words) == 0 {
		words = []string{f.Command.text}
	}
	for _, arg := range f.Args {
		words = append(words, string(arg))
	}

	s.Command = []string{expandHome(vars.expand(words[0]))}
	runsBridge := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "mcp-remote") })
	// mcp-remote expands ${NAME} in its own arguments, from the entry's "env", as a shell would.
	// That keeps a token out of the list of processes.
	leftToChild := func(name string) bool {
		_, childHasIt := s.Env[name]
		_, weHaveIt := os.LookupEnv(name)
		return childHasIt && (runsBridge || !weHaveIt)
	}
	for _, word := range words[1:] {
		arg := vars.expandExcept(word, leftToChild)
		if vars.dialect.expandsHomeInArgs {
			arg = expandHome(arg)
		}
		s.Command = append(s.Command, arg)
	}
	return nil
}

// holdsCommandLine tells "npx -y server" from "/opt/My Tools/server".
func (f *fields) holdsCommandLine(dir string, vars *variables) bool {
	words := strings.Fields(f.Command.text)
	if !vars.dialect.splitsCommand || len(words) < 2 {
		return false
	}
	if startsAsPath := strings.ContainsAny(words[0], `/\`); startsAsPath && len(f.Args) > 0 {
		return false
	}
	// A missing variable is reported later, and only if the child is not meant to expand it.
	whole := vars.file.newVariables(vars.dialect).expand(f.Command.text)
	return !exists(workspace{root: dir}.locate(whole))
}

// splitCommandLine heeds quotes. No shell runs, so its operators are plain text.
func splitCommandLine(line string) ([]string, error) {
	if filepath.Separator == '\\' {
		line = strings.ReplaceAll(line, `\`, `\\`)
	}
	var parser shellwords.Parser
	parser.SetExcludeSeparators([]rune(";&|<>()`")...)
	words, err := parser.Parse(line)
	if err != nil {
		return nil, errors.New(`"command" has a quote that is not closed; close it, or put the arguments in "args"`)
	}
	return words, nil
}

// The editors expand nothing in an envFile, and unescape only \n and \r. godotenv would cut "pa$SWORD"
// to "pa" and "C:\Users" to "C:Users", so it sees such characters in disguise. textfile admits no NUL.
var (
	disguise   = strings.NewReplacer("\r", "\n", `\n`, `\n`, `\r`, `\r`, "$", "\x00d", `\"`, "\x00q", `\`, "\x00b")
	undisguise = strings.NewReplacer("\x00d", "$", "\x00q", `\"`, "\x00b", `\`)
	// In "C:\dir\" the last quote does end the value.
	closingQuote = regexp.MustCompile(`(?m)\x00q([ \t]*)$`)
)

func readEnvFile(path string) (map[string]string, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	text := closingQuote.ReplaceAllString(disguise.Replace(string(data)), "\x00b\"$1")
	settings, err := godotenv.Unmarshal(text + "\n")
	if _, nameless := settings[""]; err != nil || nameless {
		// The library's message quotes the file, secrets included.
		return nil, fmt.Errorf("%s has a line that is not NAME=VALUE, or a quote that is not closed", path)
	}
	for name, value := range settings {
		settings[name] = undisguise.Replace(value)
	}
	return settings, nil
}
