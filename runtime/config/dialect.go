package config

import (
	"regexp"
	"slices"
)

// The members of a file under which servers are listed.
const (
	underMCPServers = "mcpServers"
	underServers    = "servers"
	underMCP        = "mcp"
	underCodexTable = "mcp_servers"
)

// The ways to write a variable.
var (
	bracedVariable   = regexp.MustCompile(`\$\{[^{}]+\}`)
	shellVariable    = regexp.MustCompile(`\$\{[^{}]+\}|\$[A-Za-z_]\w*`)
	opencodeVariable = regexp.MustCompile(`\{(env|file):[^{}]+\}`)
)

// A dialect is what sets one editor's files apart. A field's other spellings are not part of it:
// "serverUrl" and "excludeTools" mean the same in any file, so [fields] reads them all.
type dialect struct {
	// userFiles serve whichever project is open, projectFiles the one that they lie in, and otherFiles none.
	// Each is a name, after a folder if that matters; "*" is any name.
	userFiles, projectFiles, otherFiles []string
	// lists are the members under which the editor lists servers.
	lists []string
	// settingsFiles can switch servers and tools off. They start from the home folder or the project.
	settingsFiles []string
	// variable matches a reference to a variable, and is nil if the editor expands none.
	variable *regexp.Regexp

	// splitsCommand says that "command" may hold a whole command line.
	splitsCommand bool
	// inheritsEnv says that a child gets the whole environment, and that an entry's PATH adds to it.
	inheritsEnv bool
	// expandsHomeInArgs says that ~ starts from the home folder in "args" too.
	expandsHomeInArgs bool
	// detectsTransport says that Streamable HTTP and then SSE are tried, whichever of the two is named.
	detectsTransport bool
}

var (
	claudeCode = &dialect{
		userFiles:    []string{".claude.json"},
		projectFiles: []string{".mcp.json"},
		lists:        []string{underMCPServers},
		settingsFiles: []string{
			"~/.claude.json", "~/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json",
			"${CLAUDE_CONFIG_DIR}/.claude.json", "${CLAUDE_CONFIG_DIR}/settings.json",
		},
		variable: bracedVariable,
	}
	claudeDesktop = &dialect{
		otherFiles: []string{"claude_desktop_config.json"},
		lists:      []string{underMCPServers},
		variable:   bracedVariable,
	}
	cursor = &dialect{
		userFiles:     []string{"~/.cursor/*"},
		projectFiles:  []string{".cursor/*"},
		lists:         []string{underMCPServers},
		variable:      bracedVariable,
		splitsCommand: true,
	}
	vsCode = &dialect{
		userFiles:         []string{"User/*"},
		projectFiles:      []string{".vscode/*"},
		lists:             []string{underServers},
		variable:          bracedVariable,
		inheritsEnv:       true,
		expandsHomeInArgs: true,
		detectsTransport:  true,
	}
	geminiCLI = &dialect{
		userFiles:     []string{"~/.gemini/*"},
		projectFiles:  []string{".gemini/*"},
		otherFiles:    []string{"settings.json", "gemini-extension.json"},
		lists:         []string{underMCPServers},
		settingsFiles: []string{"~/.gemini/settings.json", "~/.gemini/" + geminiEnablement, ".gemini/settings.json"},
		variable:      shellVariable,
	}
	windsurf = &dialect{
		userFiles: []string{"windsurf/mcp_config.json"},
		lists:     []string{underMCPServers},
		variable:  bracedVariable,
	}
	roo = &dialect{
		userFiles:    []string{"settings/mcp_settings.json"},
		projectFiles: []string{".roo/*"},
		lists:        []string{underMCPServers},
		variable:     bracedVariable,
	}
	codex = &dialect{
		userFiles:    []string{"~/.codex/*"},
		projectFiles: []string{".codex/*"},
		lists:        []string{underCodexTable},
	}
	opencode = &dialect{
		userFiles:     []string{"~/.config/opencode/*"},
		projectFiles:  []string{".opencode/*", "opencode.json", "opencode.jsonc"},
		lists:         []string{underMCP, underServers},
		settingsFiles: []string{"~/.config/opencode/opencode.json", "~/.config/opencode/opencode.jsonc"},
		variable:      opencodeVariable,
	}
	// common is for a file that no editor claims.
	common = &dialect{lists: []string{underMCPServers}, variable: bracedVariable, splitsCommand: true}
)

var dialects = []*dialect{claudeCode, claudeDesktop, cursor, vsCode, geminiCLI, windsurf, roo, codex, opencode}

// usualDialects say who lists servers under each member.
var usualDialects = map[string]*dialect{
	underMCPServers: common, underServers: vsCode, underMCP: opencode, underCodexTable: codex,
}

// under returns the dialect of the entries in one list of d's file.
func (d *dialect) under(list string) *dialect {
	if slices.Contains(d.lists, list) {
		return d
	}
	return usualDialects[list]
}
