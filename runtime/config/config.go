// Package config reads the MCP server lists that editors and agents keep: those of Claude Code,
// Claude Desktop, Cursor, VS Code, Gemini CLI, Windsurf, Roo, Codex and opencode.
//
// What the editor switches off stays off. A disabled server is neither listed nor started,
// and a server's transport hides and refuses its disabled tools, and limits its OAuth scopes.
//
// A JSON file may have comments, trailing commas and a byte-order mark. Each entry
// is checked when it is asked for, so a bad one affects that server alone.
package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpgen/mcpgen/runtime"
)

// ErrDisabled marks a server that its editor has switched off.
var ErrDisabled = errors.New("the server is switched off")

var errNoList = errors.New(`no "mcpServers" or "servers" object; put the servers in one, by name`)

// File is a list of servers. It is safe for concurrent use.
type File struct {
	path      string
	folder    string // the absolute path of the folder that holds it
	dialect   *dialect
	workspace workspace
	// plugin is set for the file of a Claude Code plugin.
	plugin   bool
	entries  map[string]entry
	inputs   map[string]string // the defaults of VS Code's inputs, by variable
	switches switches
}

type entry struct {
	raw     json.RawMessage
	dialect *dialect
}

// members are the members of a JSON object.
type members = map[string]json.RawMessage

// A section is a part of a file that lists servers.
type section struct {
	MCPServers members `json:"mcpServers"`
	Servers    members `json:"servers"`
	CodexTable members `json:"mcp_servers"`
	Inputs     []struct {
		ID      string  `json:"id"`
		Default *scalar `json:"default"`
	} `json:"inputs"`
}

// Load reads the file at path, and the editor's other settings files that can switch its servers off.
// It fails only if one of those is unreadable, or the file has no list of servers.
// [File.Server] reports what is wrong with an entry.
func Load(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, entries: map[string]entry{}, inputs: map[string]string{}}
	if err := f.parse(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *File) parse(data []byte) error {
	text, err := toJSON(f.path, data)
	if err != nil {
		return err
	}
	currentFolder, err := os.Getwd()
	if err != nil {
		return err
	}
	path, err := filepath.Abs(f.path)
	if err != nil {
		return err
	}
	f.folder = filepath.Dir(path)
	f.dialect, f.workspace = identify(path, currentFolder)

	found, err := f.readLists(text)
	if err != nil {
		return err
	}
	if !found {
		// A plugin may list its servers at the top level.
		listed := f.readLooseEntries(text, underMCPServers)
		if listed == 0 {
			return errNoList
		}
		f.plugin = true
		f.workspace = workspace{root: currentFolder}
	}
	if exists(filepath.Join(f.folder, ".claude-plugin")) {
		f.plugin = true
	}
	return f.readSwitches(text, currentFolder)
}

// readLists reads the servers in every place where an editor lists them, and reports whether there is a list.
func (f *File) readLists(text []byte) (found bool, err error) {
	var doc struct {
		section
		MCP      json.RawMessage    `json:"mcp"`      // VS Code's settings.json, and opencode
		Projects map[string]section `json:"projects"` // ~/.claude.json
	}
	if err := decode(text, &doc); err != nil {
		return false, err
	}
	var nested section
	if doc.MCP != nil {
		if err := decode(doc.MCP, &nested); err != nil {
			return false, fmt.Errorf(`"mcp": %w`, err)
		}
		found = f.readLooseEntries(doc.MCP, underMCP) > 0
	}
	sections := []section{nested, doc.section}
	for _, folder := range f.workspace.projectFolders() {
		sections = append(sections, doc.Projects[filepath.ToSlash(folder)])
	}
	for _, s := range sections {
		f.add(s.Servers, underServers)
		f.add(s.CodexTable, underCodexTable)
		f.add(s.MCPServers, underMCPServers)
		found = found || s.Servers != nil || s.CodexTable != nil || s.MCPServers != nil
		for _, input := range s.Inputs {
			if input.Default != nil {
				f.inputs[inputVariable(input.ID)] = string(*input.Default)
			}
		}
	}
	return found, nil
}

// readLooseEntries reads the servers of an object that may hold other settings too, and counts them.
func (f *File) readLooseEntries(object []byte, list string) int {
	var servers members
	_ = json.Unmarshal(object, &servers) // it has been decoded as an object before
	maps.DeleteFunc(servers, func(_ string, raw json.RawMessage) bool { return !looksLikeEntry(raw) })
	f.add(servers, list)
	return len(servers)
}

func (f *File) add(servers members, list string) {
	for name, raw := range servers {
		f.entries[name] = entry{raw, f.dialect.under(list)}
	}
}

// Names returns the names of the servers, sorted, without those that the editor has switched off.
func (f *File) Names() []string {
	names := slices.Sorted(maps.Keys(f.entries))
	return slices.DeleteFunc(names, func(name string) bool { return f.checkEnabled(name) != nil })
}

// Server returns the entry called name, with its variables expanded and its
// envFile read. An empty name means the file's only server.
//
// The error for a bad entry names the field. If variables are unset, it wraps a
// [*runtime.MissingEnvError] that names them all. For a server that is switched off, it wraps [ErrDisabled].
func (f *File) Server(name string) (*Server, error) {
	if _, found := f.entries[name]; !found {
		switch names := f.Names(); {
		case len(names) == 0:
			return nil, fmt.Errorf("%s lists no enabled server", f.path)
		case name != "":
			return nil, fmt.Errorf("%s has no server %q; it has %q", f.path, name, names)
		case len(names) > 1:
			return nil, fmt.Errorf("%s has several servers; name one of %q", f.path, names)
		default:
			name = names[0]
		}
	}
	server, err := f.resolve(name)
	if err != nil {
		return nil, fmt.Errorf("%s: server %q: %w", f.path, name, err)
	}
	return server, nil
}

// Transport returns a transport to the server that [File.Server] finds.
func (f *File) Transport(name string) (runtime.Transport, error) {
	server, err := f.Server(name)
	if err != nil {
		return nil, err
	}
	return server.Transport(), nil
}
