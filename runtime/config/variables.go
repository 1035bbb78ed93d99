package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/mcpgen/mcpgen/internal/expand"
	"github.com/mcpgen/mcpgen/internal/textfile"
)

// workspace is the folder that a file's relative paths start from.
type workspace struct {
	root string
	// project is set for a project's own file, whose servers start in root.
	project bool
}

func workspaceOf(path string) (workspace, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return workspace{}, err
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	folder := filepath.Base(dir)
	switch {
	case name == ".claude.json", folder == "User", dir == expandHome("~/.cursor"):
		// A user's file serves whichever project is open.
		root, err := os.Getwd()
		return workspace{root: root}, err
	case folder == ".vscode", folder == ".cursor":
		return workspace{root: filepath.Dir(dir), project: true}, nil
	default:
		return workspace{root: dir, project: name == ".mcp.json"}, nil
	}
}

func (w workspace) locate(path string) string {
	if path = expandHome(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.root, path)
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}

// variables expands the references of one entry.
type variables struct {
	expand.Expander
	file       *File
	editorOnly map[string]bool
}

func (f *File) newVariables() *variables {
	v := &variables{file: f, editorOnly: map[string]bool{}}
	v.Lookup = v.lookup
	return v
}

var (
	inputReference = regexp.MustCompile(`\$\{input:([^{}]+)\}`)
	notInName      = regexp.MustCompile(`[^A-Z0-9]`)
)

// Expand also turns VS Code's ${input:api-key}, for which the editor would
// prompt, into a reference to MCP_INPUT_API_KEY.
func (v *variables) Expand(s string) string {
	return v.Expander.Expand(inputReference.ReplaceAllStringFunc(s, func(ref string) string {
		return "${" + inputVariable(inputReference.FindStringSubmatch(ref)[1]) + "}"
	}))
}

func inputVariable(id string) string {
	return "MCP_INPUT_" + notInName.ReplaceAllString(strings.ToUpper(id), "_")
}

func (v *variables) lookup(name string) (string, bool) {
	root := v.file.workspace.root
	switch name {
	case "workspaceFolder", "workspaceRoot", "cwd", "workspaceFolder:" + filepath.Base(root):
		return root, true
	case "workspaceFolderBasename":
		return filepath.Base(root), true
	case "pathSeparator", "/":
		return string(filepath.Separator), true
	case "userHome":
		home, err := os.UserHomeDir()
		return home, err == nil
	}
	if strings.Contains(name, ":") {
		v.editorOnly["${"+name+"}"] = true
		return "", true
	}
	if value, set := os.LookupEnv(name); set {
		return value, true
	}
	value, hasDefault := v.file.inputs[name]
	return value, hasDefault
}

func (v *variables) err() error {
	if len(v.editorOnly) > 0 {
		return fmt.Errorf("only the editor knows %q; use ${env:NAME}", slices.Sorted(maps.Keys(v.editorOnly)))
	}
	return v.Err()
}

// readEnvFile returns the values as written. The editors expand nothing there,
// and godotenv would cut "pa$SWORD" to "pa", so it never sees a dollar sign.
func readEnvFile(path string) (map[string]string, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	const dollar = "\x00" // textfile admits no NUL
	settings, err := godotenv.Unmarshal(strings.NewReplacer("$", dollar, "\r", "\n").Replace(string(text)) + "\n")
	if _, nameless := settings[""]; err != nil || nameless {
		// The library's message quotes the file, secrets included.
		return nil, fmt.Errorf("%s has a line that is not NAME=VALUE, or a quote that is not closed", path)
	}
	for name, value := range settings {
		settings[name] = strings.ReplaceAll(value, dollar, "$")
	}
	return settings, nil
}
