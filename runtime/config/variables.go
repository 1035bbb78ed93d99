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

	"github.com/mcpgen/mcpgen/internal/expand"
	"github.com/mcpgen/mcpgen/internal/textfile"
)

// variables expands the references of one entry, and collects what is wrong with them.
type variables struct {
	file       *File
	dialect    *dialect
	expander   expand.Expander
	editorOnly map[string]bool
	fileErr    error
}

func (f *File) newVariables(d *dialect) *variables {
	v := &variables{file: f, dialect: d, editorOnly: map[string]bool{}}
	v.expander.Lookup = v.lookup
	return v
}

func (v *variables) expand(s string) string {
	return v.expandExcept(s, func(string) bool { return false })
}

// expandExcept leaves a reference as it is written if keep accepts what is between its braces.
func (v *variables) expandExcept(s string, keep func(name string) bool) string {
	if v.dialect.variable == nil {
		return s
	}
	return v.dialect.variable.ReplaceAllStringFunc(s, func(reference string) string {
		inner := strings.Trim(reference, "${}")
		if keep(inner) {
			return reference
		}
		if path, isFile := strings.CutPrefix(inner, "file:"); isFile {
			return v.fileText(path)
		}
		if id, isInput := strings.CutPrefix(inner, "input:"); isInput {
			return v.value(inputVariable(id))
		}
		return v.value(inner)
	})
}

// value returns the value of ${inner}.
func (v *variables) value(inner string) string { return v.expander.Expand("${" + inner + "}") }

// fileText serves opencode's {file:PATH}, which starts from the folder of the file that it stands in.
func (v *variables) fileText(path string) string {
	text, err := textfile.Read(workspace{root: v.file.folder}.locate(path))
	v.fileErr = errors.Join(v.fileErr, err)
	return strings.TrimSpace(string(text))
}

var notInName = regexp.MustCompile(`[^A-Z0-9]`)

// inputVariable names the variable that stands in for VS Code's prompt: MCP_INPUT_API_KEY for ${input:api-key}.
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
	switch name {
	case "CLAUDE_PLUGIN_ROOT", "extensionPath":
		return v.file.folder, true
	case "CLAUDE_PROJECT_DIR":
		return root, true
	}
	value, hasDefault := v.file.inputs[name]
	return value, hasDefault
}

func (v *variables) err() error {
	if len(v.editorOnly) > 0 {
		return fmt.Errorf("only the editor knows %q; use ${env:NAME}", slices.Sorted(maps.Keys(v.editorOnly)))
	}
	return errors.Join(v.fileErr, v.expander.Err())
}
