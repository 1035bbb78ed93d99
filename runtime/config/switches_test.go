package config_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/config"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/toolset"
)

// A machine has a home folder and a repository, whose folder "sub" is the current one.
// It is given as pairs of a path and a text, in which REPO stands for the repository and URL for url.
// The first file is loaded.
func loadOnMachine(t *testing.T, url string, files []string) (*config.File, error) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", filepath.Join(dir, "home"))
	t.Setenv("USERPROFILE", filepath.Join(dir, "home"))
	write(t, dir, "repo/.git/HEAD", "")
	t.Chdir(filepath.Dir(write(t, dir, "repo/sub/file", "")))
	fill := strings.NewReplacer("REPO", filepath.ToSlash(filepath.Join(dir, "repo")), "URL", url)
	for pair := range slices.Chunk(files, 2) {
		write(t, dir, pair[0], fill.Replace(pair[1]))
	}
	return config.Load(filepath.Join(dir, files[0]))
}

func TestServersThatAreSwitchedOff(t *testing.T) {
	const (
		entries = `"on":{"command":"x"},"off":{"command":"x"}`
		list    = `"mcpServers":{` + entries + `}`
		both    = `{` + list + `}`
	)
	inProject := func(setting string) string { return `{"projects":{"REPO":{` + setting + `}}}` }
	for name, files := range map[string][]string{
		"disabled":         {"repo/.roo/mcp.json", `{"mcpServers":{"on":{"command":"x"},"off":{"command":"x","disabled":true}}}`},
		"opencode":         {"repo/opencode.json", `{"mcp":{"on":{"command":["x"]},"off":{"command":["x"],"enabled":false}}}`},
		"Codex":            {"home/.codex/config.toml", "[mcp_servers]\non = {command = 'x'}\noff = {command = 'x', enabled = false}"},
		"Claude, a user's": {"home/.claude.json", `{` + list + `,"projects":{"REPO":{"disabledMcpServers":["off"],"disabledMcpjsonServers":["on"]}}}`},
		"Claude, local":    {"home/.claude.json", inProject(list + `,"disabledMcpServers":["off"]`)},
		"Claude, refused":  {"repo/.mcp.json", both, "home/.claude.json", inProject(`"disabledMcpjsonServers":["off"]`)},
		"Claude, below the root": {"repo/sub/.mcp.json", both, "home/.claude.json",
			`{"projects":{"REPO":{"disabledMcpServers":["off"]},"/other":{"disabledMcpServers":["on"]}}}`},
		"Claude, in a worktree": {"tree/.mcp.json", both, "tree/.git", "gitdir: REPO/.git/worktrees/tree\n",
			"home/.claude.json", inProject(`"disabledMcpServers":["off"]`)},
		"Claude, local settings": {"repo/.mcp.json", both, "repo/.claude/settings.local.json", `{"disabledMcpjsonServers":["off"]}`},
		"Claude, user settings":  {"repo/.mcp.json", both, "home/.claude/settings.json", `{"disabledMcpjsonServers":["off"]}`},
		"Claude, a plugin's":     {"plugin/.mcp.json", `{` + entries + `}`, "home/.claude.json", inProject(`"disabledMcpServers":["plugin:p:off"]`)},
		"Gemini, excluded":       {"repo/.gemini/settings.json", `{"mcp":{"allowed":["on","off"],"excluded":[" OFF "]},` + list + `}`},
		"Gemini, not allowed":    {"copy.json", `{"mcp":{"allowed":["on"]},` + list + `}`},
		"Gemini, by the user":    {"repo/.gemini/settings.json", both, "home/.gemini/settings.json", `{"mcp":{"excluded":["off"]}}`},
		"Gemini, by command":     {"repo/.gemini/settings.json", both, "home/.gemini/mcp-server-enablement.json", `{"off":{"enabled":false}}`},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := loadOnMachine(t, "", files)
			if err != nil {
				t.Fatal(err)
			}
			if names := file.Names(); !slices.Equal(names, []string{"on"}) {
				t.Errorf("the names are %q", names)
			}
			if _, err := file.Transport("off"); !errors.Is(err, config.ErrDisabled) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestUnreadableSettingsAreNotPassedOver(t *testing.T) {
	for _, text := range []string{`{"disabledMcpjsonServers":["s"`, `{"disabledMcpjsonServers":"s"}`} {
		_, err := loadOnMachine(t, "", []string{"repo/.mcp.json", `{"mcpServers":{}}`, "repo/.claude/settings.json", text})
		if !strings.Contains(fmt.Sprint(err), "settings.json, which may switch servers off") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestToolsThatAreSwitchedOff(t *testing.T) {
	var runs atomic.Int32
	server := new(mcptest.Server).Start(t)
	tools := []string{"read", "drop.all"}
	for _, name := range tools {
		server.AddTool(runtime.Tool{Name: name}, func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
			runs.Add(1)
			return runtime.TextResult("done"), nil
		})
	}
	entry := func(more string) string { return `{"mcpServers":{"db":{"url":"URL"` + more + `}}}` }
	opencode := func(rules string) []string {
		return []string{"repo/opencode.json", `{"mcp":{"db":{"type":"remote","url":"URL"}},` + rules + `}`}
	}
	claude := func(rules string) []string {
		return []string{"repo/.mcp.json", entry(""), "repo/.claude/settings.json", `{"permissions":{"deny":[` + rules + `]}}`}
	}
	readOnly := tools[:1]
	for name, c := range map[string]struct{ files, want []string }{
		"excludeTools":        {[]string{"repo/.gemini/settings.json", entry(`,"includeTools":["read","drop.all"],"excludeTools":["drop.all"]`)}, readOnly},
		"includeTools":        {[]string{"repo/.gemini/settings.json", entry(`,"includeTools":["read(x)"]`)}, readOnly},
		"empty includeTools":  {[]string{"repo/.gemini/settings.json", entry(`,"includeTools":[]`)}, nil},
		"tools.exclude":       {[]string{"repo/.gemini/settings.json", entry(""), "home/.gemini/settings.json", `{"tools":{"exclude":["db__drop.all"]}}`}, readOnly},
		"disabledTools":       {[]string{"repo/.roo/mcp.json", entry(`,"disabledTools":["drop.all"]`)}, readOnly},
		"enabled_tools":       {[]string{"config.toml", "[mcp_servers.db]\nurl = 'URL'\nenabled_tools = ['read']"}, readOnly},
		"disabled_tools":      {[]string{"config.toml", "[mcp_servers.db]\nurl = 'URL'\ndisabled_tools = ['drop.all']"}, readOnly},
		"Claude, a tool":      {claude(`"Bash(rm *)","mcp__db__drop_all","mcp__db2","mcp__d"`), readOnly},
		"Claude, a server":    {claude(`"mcp__db"`), nil},
		"opencode tools":      {opencode(`"tools":{"bash":false,"db_drop*": false}`), readOnly},
		"opencode permission": {opencode(`"permission":{"*":"deny","db_*":{"*":"ask"},"db_d???_all":"deny","bash":{"db_read":"deny"}}`), readOnly},
	} {
		t.Run(name, func(t *testing.T) {
			// The server is on HTTP+SSE, to show that a restricted transport is still detected.
			file, err := loadOnMachine(t, server.URL(mcptest.SSE), c.files)
			if err != nil {
				t.Fatal(err)
			}
			transport, err := file.Transport("db")
			if err != nil {
				t.Fatal(err)
			}
			session, err := runtime.Connect(t.Context(), transport)
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()

			var listed []string
			for tool, err := range session.Tools(t.Context()) {
				if err != nil {
					t.Fatal(err)
				}
				listed = append(listed, tool.Name)
			}
			runs.Store(0)
			for _, name := range tools {
				_, err := session.CallTool(t.Context(), name, nil)
				if errors.Is(err, runtime.ErrToolDisabled) == slices.Contains(c.want, name) {
					t.Errorf("calling %s: %v", name, err)
				}
			}
			if !slices.Equal(listed, c.want) || int(runs.Load()) != len(c.want) {
				t.Errorf("listed %q and ran %d; want %q", listed, runs.Load(), c.want)
			}
		})
	}
}

func TestToolSetOffersOnlyWhatIsOn(t *testing.T) {
	server := new(mcptest.Server).Start(t)
	for _, name := range []string{"read", "drop_database"} {
		server.AddTool(runtime.Tool{Name: name}, nil)
	}
	file, err := loadOnMachine(t, server.URL(mcptest.Streamable), []string{"repo/.roo/mcp.json",
		`{"mcpServers":{"db":{"url":"URL","disabledTools":["drop_database"]},"off":{"url":"URL","disabled":true}}}`})
	if err != nil {
		t.Fatal(err)
	}
	set := toolset.Start(t.Context(), file)
	defer set.Close()
	if err := set.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	if tools := set.Tools(t.Context()); len(tools) != 1 || !strings.HasSuffix(tools[0].Name, "read") {
		t.Errorf("the set offers %v", tools)
	}
}
