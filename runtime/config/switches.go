package config

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/expand"
	"github.com/mcpgen/mcpgen/internal/jsonfile"
	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// geminiEnablement is the file that "gemini mcp disable" writes.
const geminiEnablement = "mcp-server-enablement.json"

// switches are the settings outside a server's entry that turn it, or some of its tools, off.
type switches struct {
	// off says which setting turned a server off, by the server's folded name.
	off map[string]string
	// tools holds rules whose Prefix has serverPlaceholder for the server's name.
	tools []ToolRule
}

const serverPlaceholder = "SERVER"

// foldName drops what Gemini CLI ignores when it compares servers' names.
func foldName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// onOff holds the switch in a server's own entry.
type onOff struct {
	Disabled bool  `json:"disabled"`
	Enabled  *bool `json:"enabled"` // Codex, opencode
}

func (o onOff) isOff() bool {
	if o.Enabled != nil && !*o.Enabled {
		return true
	}
	return o.Disabled
}

// serverSwitches are Claude Code's lists, which stand in a project's part of ~/.claude.json or in a settings file.
type serverSwitches struct {
	Disabled        []string `json:"disabledMcpServers"`
	DisabledMCPJSON []string `json:"disabledMcpjsonServers"`
}

// settings are the switches of one file, whichever editor's it is.
type settings struct {
	serverSwitches
	Projects    map[string]serverSwitches         `json:"projects"`
	Permissions ifObject[struct{ Deny []string }] `json:"permissions"`

	// Gemini CLI's, in its present layout and in its first.
	MCP          struct{ Allowed, Excluded []string } `json:"mcp"`
	Allowed      []string                             `json:"allowMCPServers"`
	Excluded     []string                             `json:"excludeMCPServers"`
	ExcludeTools []string                             `json:"excludeTools"`

	// Tools is Gemini CLI's or opencode's, and Permission opencode's.
	Tools      json.RawMessage `json:"tools"`
	Permission json.RawMessage `json:"permission"`
}

// checkEnabled returns [ErrDisabled], and where to undo that, for a server that is switched off.
func (f *File) checkEnabled(name string) error {
	var own onOff
	_ = json.Unmarshal(f.entries[name].raw, &own) // a mistake in it is reported with the rest of the entry
	if own.isOff() {
		return fmt.Errorf("%w in its entry; enable it there to use it", ErrDisabled)
	}
	if where, off := f.switches.off[foldName(name)]; off {
		return fmt.Errorf("%w by %s; enable it there to use it", ErrDisabled, where)
	}
	return nil
}

// readSwitches reads the editor's settings files, and then the file's own text, whose rules come last.
func (f *File) readSwitches(own []byte, currentFolder string) error {
	f.switches.off = map[string]string{}
	project := f.workspace
	if f.plugin {
		project.root = currentFolder
	}
	folders := project.projectFolders()
	for _, path := range f.dialect.settingsPaths(folders) {
		if err := f.readSettingsFile(path, folders); err != nil {
			return fmt.Errorf("%s, which may switch servers off, cannot be read: %w", path, err)
		}
	}
	return f.readSettings(own, f.path, folders)
}

// settingsPaths returns those of the editor's settings files that exist.
func (d *dialect) settingsPaths(projectFolders []string) []string {
	var paths []string
	for _, name := range d.settingsFiles {
		var vars expand.Expander
		name = vars.Expand(name)
		for _, folder := range projectFolders {
			path := workspace{root: folder}.locate(name)
			if vars.Err() == nil && exists(path) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (f *File) readSettingsFile(path string, projectFolders []string) error {
	data, err := os.ReadFile(path)
	if err != nil || len(data) == 0 {
		return err
	}
	text, err := jsonfile.Decode(data)
	if err != nil {
		return err
	}
	if filepath.Base(path) != geminiEnablement {
		return f.readSettings(text, path, projectFolders)
	}
	var servers map[string]onOff
	err = decode(text, &servers)
	for name, state := range servers {
		if state.isOff() {
			f.switchOff("enabled", path, name)
		}
	}
	return err
}

func (f *File) readSettings(text []byte, path string, projectFolders []string) error {
	var s settings
	if err := decode(text, &s); err != nil {
		return err
	}
	f.readClaudeLists(s.serverSwitches, path)
	for _, folder := range projectFolders {
		f.readClaudeLists(s.Projects[filepath.ToSlash(folder)], path)
	}
	for _, rule := range s.Permissions.value.Deny {
		if wholeServer := strings.Count(rule, "__") == 1; wholeServer {
			f.switches.deny(rule+"__*", "mcp__SERVER__")
		}
		f.switches.deny(rule, "mcp__SERVER__")
	}

	f.switchOff("mcp.excluded", path, s.MCP.Excluded...)
	f.switchOff("excludeMCPServers", path, s.Excluded...)
	f.allowOnly("mcp.allowed", path, s.MCP.Allowed)
	f.allowOnly("allowMCPServers", path, s.Allowed)
	var tools struct{ Exclude []string }
	_ = json.Unmarshal(s.Tools, &tools) // only Gemini CLI's has this shape
	for _, name := range slices.Concat(s.ExcludeTools, tools.Exclude) {
		f.switches.deny(name, "", "SERVER__", "mcp_SERVER_")
	}

	f.switches.readOpencodeRules("*", s.Tools)
	f.switches.readOpencodeRules("*", s.Permission)
	return nil
}

func (f *File) readClaudeLists(lists serverSwitches, path string) {
	for _, name := range lists.Disabled {
		if f.plugin && strings.HasPrefix(name, "plugin:") { // plugin:PLUGIN:SERVER
			name = name[strings.LastIndex(name, ":")+1:]
		}
		f.switchOff("disabledMcpServers", path, name)
	}
	// This list refuses a project's servers, and not the user's own of the same names.
	if filepath.Base(f.path) != ".claude.json" {
		f.switchOff("disabledMcpjsonServers", path, lists.DisabledMCPJSON...)
	}
}

func (f *File) switchOff(setting, path string, names ...string) {
	for _, name := range names {
		f.switches.off[foldName(name)] = fmt.Sprintf("%q in %s", setting, path)
	}
}

// allowOnly switches off the servers that are not in allowed, unless that is nil.
func (f *File) allowOnly(setting, path string, allowed []string) {
	if allowed == nil {
		return
	}
	listed := map[string]bool{}
	for _, name := range allowed {
		listed[foldName(name)] = true
	}
	for name := range f.entries {
		if !listed[foldName(name)] {
			f.switchOff(setting, path, name)
		}
	}
}

func (s *switches) deny(pattern string, prefixes ...string) {
	for _, prefix := range prefixes {
		s.tools = append(s.tools, ToolRule{Prefix: prefix, Pattern: pattern})
	}
}

// readOpencodeRules reads {"db_*": false} and {"db_*": "deny", "db_read": "allow"}, in which order matters.
// A rule may also be an object of rules about arguments, of which only "*" bears on an MCP tool.
func (s *switches) readOpencodeRules(pattern string, value []byte) {
	switch string(value) {
	case `false`, `"deny"`:
		s.deny(pattern, "SERVER_")
	case `true`, `"allow"`, `"ask"`:
		s.tools = append(s.tools, ToolRule{Prefix: "SERVER_", Pattern: pattern, Allow: true})
	default:
		for key, member := range jsonscan.Members(value) { // any other kind of value holds no rule
			if string(key) == "*" {
				s.readOpencodeRules(pattern, member)
			} else if pattern == "*" {
				s.readOpencodeRules(string(key), member)
			}
		}
	}
}

// toolRules returns the rules that can bear on one server's tools.
func (s *switches) toolRules(server string) []ToolRule {
	var rules []ToolRule
	for _, rule := range s.tools {
		rule.Prefix = strings.Replace(rule.Prefix, serverPlaceholder, editorSpelling(server), 1)
		if rule.canMatch() {
			rules = append(rules, rule)
		}
	}
	return rules
}
