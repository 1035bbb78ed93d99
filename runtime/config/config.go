// Package config reads the MCP server lists that editors and agents keep:
// Claude's .mcp.json, ~/.claude.json and claude_desktop_config.json, Cursor's
// .cursor/mcp.json, and VS Code's .vscode/mcp.json and settings.json.
//
// A file may have comments, trailing commas and a byte-order mark. Each entry
// is checked when it is asked for, so a bad one affects that server alone.
package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
)

// File is a list of servers. It is safe for concurrent use.
type File struct {
	path      string
	workspace workspace
	entries   map[string]entry
	inputs    map[string]string // the defaults of VS Code's inputs, by variable
}

type entry struct {
	raw    json.RawMessage
	vsCode bool
}

// section is the part of a file that lists servers.
type section struct {
	MCPServers map[string]json.RawMessage `json:"mcpServers"`
	Servers    map[string]json.RawMessage `json:"servers"`
	Inputs     []struct {
		ID      string  `json:"id"`
		Default *scalar `json:"default"`
	} `json:"inputs"`
}

// Load reads the file at path. It fails only if the file is unreadable or has
// no list of servers; [File.Server] reports what is wrong with an entry.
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
	text, err := jsonfile.Decode(data)
	if err != nil {
		return err
	}
	var doc struct {
		section
		Settings section            `json:"mcp"`      // VS Code's settings.json
		Projects map[string]section `json:"projects"` // ~/.claude.json
	}
	if err := decode(text, &doc); err != nil {
		return err
	}
	if f.workspace, err = workspaceOf(f.path); err != nil {
		return err
	}
	project := doc.Projects[filepath.ToSlash(f.workspace.root)]
	found := false
	for _, s := range []section{doc.Settings, doc.section, project} {
		found = found || s.Servers != nil || s.MCPServers != nil
		for name, raw := range s.Servers {
			f.entries[name] = entry{raw: raw, vsCode: true}
		}
		for name, raw := range s.MCPServers {
			f.entries[name] = entry{raw: raw}
		}
		for _, input := range s.Inputs {
			if input.Default != nil {
				f.inputs[inputVariable(input.ID)] = string(*input.Default)
			}
		}
	}
	if !found {
		return errNoList
	}
	return nil
}

// Names returns the names of the servers, sorted, without those marked
// "disabled".
func (f *File) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.entries)), func(name string) bool {
		var flags struct {
			Disabled bool `json:"disabled"`
		}
		return json.Unmarshal(f.entries[name].raw, &flags) == nil && flags.Disabled
	})
}

// Server returns the entry called name, with its variables expanded and its
// envFile read. An empty name means the file's only server.
//
// The error for a bad entry names the field. If variables are unset, it wraps
// a [*runtime.MissingEnvError] that names them all.
func (f *File) Server(name string) (*Server, error) {
	e, found := f.entries[name]
	if !found {
		switch names := f.Names(); {
		case len(names) == 0:
			return nil, fmt.Errorf("%s lists no enabled server", f.path)
		case name != "":
			return nil, fmt.Errorf("%s has no server %q; it has %q", f.path, name, names)
		case len(names) > 1:
			return nil, fmt.Errorf("%s has several servers; name one of %q", f.path, names)
		default:
			name, e = names[0], f.entries[names[0]]
		}
	}
	server, err := f.resolve(e)
	if err != nil {
		return nil, fmt.Errorf("%s: server %q: %w", f.path, name, err)
	}
	server.Name = name
	return server, nil
}
