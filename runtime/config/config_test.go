package config_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/config"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// TestMain keeps the tests from reading the settings of whoever runs them.
func TestMain(m *testing.M) {
	for _, name := range []string{"HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR"} {
		if err := os.Setenv(name, filepath.Join(os.DevNull, "home")); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, dir, name, text string) *config.File {
	t.Helper()
	file, err := config.Load(write(t, dir, name, text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func wantServer(t *testing.T, file *config.File, want config.Server) {
	t.Helper()
	got, err := file.Server("")
	if err != nil {
		t.Fatal(err)
	}
	want.Name = "s"
	if diff := cmp.Diff(&want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

type (
	settings = map[string]string
	limits   = transport.LoginLimits
)

func TestEditors(t *testing.T) {
	home, root, open := t.TempDir(), t.TempDir(), t.TempDir()
	t.Chdir(open)
	for name, value := range (settings{"HOME": home, "USERPROFILE": home, "TOKEN": "t0k", "MCP_INPUT_API_KEY": "k3y", "SPACED": "x y", "DOLLAR": "$TOKEN"}) {
		t.Setenv(name, value)
	}
	write(t, root, ".env", "# note\rB='two words'\rexport A=file\nC=pa$SWORD\nD=file\n")
	write(t, root, "windows.env", `A="C:\Users\me\"`+"\n"+`B=C:\new`+"\n"+`C="1\n2\r\t\"3"`+"\n"+`D='\\host\n'`)
	write(t, root, "My Tools/x", "text\n")

	for _, tc := range []struct {
		name, dir, file, text string
		want                  config.Server
	}{
		{"Claude Desktop", root, "claude_desktop_config.json",
			`{"globalShortcut":"","mcpServers":{"s":{"command":"npx","args":["-y","$1",8080],"env":{"A":"b"}}}}`,
			config.Server{Type: config.Stdio, Command: []string{"npx", "-y", "$1", "8080"}, Env: settings{"A": "b"}}},
		{"Claude project", root, ".mcp.json",
			`{"mcpServers":{"s":{"command":"${BIN_UNSET:-./server}"}}}`,
			config.Server{Type: config.Stdio, Command: []string{"./server"}, Dir: root}},
		{"Claude remote", root, ".mcp.json",
			`{"mcpServers":{"s":{"type":"http","url":"${BASE_UNSET:-https://example.com}/mcp","headers":{"Authorization":"Bearer ${TOKEN}"}}}}`,
			config.Server{Type: config.StreamableHTTP, URL: "https://example.com/mcp", Headers: settings{"Authorization": "Bearer t0k"}}},
		{"Claude local scope wins", home, ".claude.json",
			fmt.Sprintf(`{"mcpServers":{"s":{"command":"user"}},"projects":{"/other":{"mcpServers":{"x":{}}},%q:{"mcpServers":{"s":{"type":"sse","url":"u"}}}}}`, filepath.ToSlash(open)),
			config.Server{Type: config.SSE, URL: "u"}},
		{"Cursor project", root, ".cursor/mcp.json",
			`{"mcpServers":{"s":{"command":"${userHome}${/}x","args":["${workspaceFolder}","${workspaceFolderBasename}"],"env":{"A":"${env:TOKEN}"}}}}`,
			config.Server{Type: config.Stdio, Command: []string{filepath.Join(home, "x"), root, filepath.Base(root)}, Env: settings{"A": "t0k"}, Dir: root}},
		{"Cursor global", home, ".cursor/mcp.json",
			`{"mcpServers":{"s":{"command":"x","args":["${workspaceFolder}"]},"off":{"command":"y","disabled":true}}}`,
			config.Server{Type: config.Stdio, Command: []string{"x", open}}},
		{"Cursor remote", root, ".cursor/mcp.json", `{"mcpServers":{"s":{"url":"u"}}}`, config.Server{URL: "u"}},
		{"VS Code", root, ".vscode/mcp.json",
			`{"inputs":[{"id":"api-key","password":true},{"id":"region","default":"eu"}], // prompts
			"servers":{"s":{"type":"stdio","command":"~/x","args":["${input:api-key}","${input:region}","~"],"cwd":"sub",
			"envFile":"${workspaceFolder}/.env","env":{"A":1,"D":null,},},},}`,
			config.Server{Type: config.Stdio, Command: []string{filepath.Join(home, "x"), "k3y", "eu", home},
				Env: settings{"A": "1", "B": "two words", "C": "pa$SWORD"}, InheritEnv: true, UnsetEnv: []string{"D"}, Dir: filepath.Join(root, "sub")}},
		{"VS Code falls back to SSE", root, ".vscode/settings.json", `{"mcp":{"servers":{"s":{"type":"http","url":"u"}}}}`, config.Server{URL: "u"}},
		{"Claude OAuth", root, ".mcp.json",
			`{"mcpServers":{"s":{"url":"u","oauth":{"scopes":"read list","clientId":"c","callbackPort":8080}}}}`,
			config.Server{URL: "u", OAuth: limits{Scopes: []string{"read", "list"}, ClientID: "c", RedirectURL: "http://localhost:8080/callback"}}},
		{"Claude plugin", root, "plugin/.mcp.json", `{"$schema":"x","s":{"command":"${CLAUDE_PLUGIN_ROOT}"}}`,
			config.Server{Type: config.Stdio, Command: []string{filepath.Join(root, "plugin")}}},
		{"Claude keeps a path with a space", root, "claude_desktop_config.json", `{"mcpServers":{"s":{"command":"/My Tools/x"}}}`,
			config.Server{Type: config.Stdio, Command: []string{"/My Tools/x"}}},
		{"Cursor OAuth", root, ".cursor/mcp.json",
			`{"mcpServers":{"s":{"url":"u","auth":{"CLIENT_ID":"c","CLIENT_SECRET":"${env:TOKEN}","scopes":["read"]}}}}`,
			config.Server{URL: "u", OAuth: limits{Scopes: []string{"read"}, ClientID: "c", ClientSecret: "t0k"}}},
		{"Cursor command line", root, ".cursor/mcp.json",
			`{"mcpServers":{"s":{"command":"npx -y 'a b' \"c;d\" http://h/?a=1&b=(2) ${SPACED}","args":["e f"]}}}`,
			config.Server{Type: config.Stdio, Command: []string{"npx", "-y", "a b", "c;d", "http://h/?a=1&b=(2)", "x y", "e f"}, Dir: root}},
		{"Cursor keeps a file with a space", root, ".cursor/mcp.json", `{"mcpServers":{"s":{"command":"My Tools/x"}}}`,
			config.Server{Type: config.Stdio, Command: []string{"My Tools/x"}, Dir: root}},
		{"VS Code adds to PATH", root, ".vscode/mcp.json", `{"servers":{"s":{"command":"x","env":{"PATH":"more"},"envFile":"windows.env"}}}`,
			config.Server{Type: config.Stdio, Command: []string{"x"}, InheritEnv: true, Dir: root, Env: settings{
				"PATH": os.Getenv("PATH") + string(os.PathListSeparator) + "more",
				"A":    `C:\Users\me\`, "B": `C:\new`, "C": "1\n2\r" + `\t\"3`, "D": `\\host\n`,
			}}},
		{"Gemini CLI local", root, ".gemini/settings.json",
			`{"tools":{"sandbox":null},"mcpServers":{"s":{"command":"x","args":["$TOKEN/${TOKEN}","$1"],"env":{"A":"$DOLLAR"}}}}`,
			config.Server{Type: config.Stdio, Command: []string{"x", "t0k/t0k", "$1"}, Env: settings{"A": "$TOKEN"}, Dir: root}},
		{"Gemini CLI remote", home, ".gemini/settings.json",
			`{"mcpServers":{"s":{"httpUrl":"u","headers":{"K":"$TOKEN"},"oauth":{"enabled":true,"scopes":["read"],"redirectUri":"r"}}}}`,
			config.Server{Type: config.StreamableHTTP, URL: "u", Headers: settings{"K": "t0k"}, OAuth: limits{Scopes: []string{"read"}, RedirectURL: "r"}}},
		{"Windsurf", home, ".codeium/windsurf/mcp_config.json", `{"mcpServers":{"s":{"serverUrl":"u/$TOKEN"}}}`, config.Server{URL: "u/$TOKEN"}},
		{"Roo", root, ".roo/mcp.json", `{"mcpServers":{"s":{"command":"x","disabledTools":["drop"]}}}`,
			config.Server{Type: config.Stdio, Command: []string{"x"}, Dir: root, Tools: config.ToolFilter{Except: []string{"drop"}}}},
		{"mcporter", root, "mcporter.json", `{"mcpServers":{"s":{"baseUrl":"u","auth":"oauth"}}}`, config.Server{URL: "u"}},
		{"Codex local", home, ".codex/config.toml",
			"limit = inf\n[mcp_servers.s]\ncommand = 'x'\nargs = ['${TOKEN}']\nenv_vars = ['TOKEN', 'UNSET']\n[mcp_servers.s.env]\nA = 'b'",
			config.Server{Type: config.Stdio, Command: []string{"x", "${TOKEN}"}, Env: settings{"A": "b", "TOKEN": "t0k"}}},
		{"Codex remote", root, ".codex/config.toml",
			"[mcp_servers.s]\nurl = 'u'\nbearer_token_env_var = 'TOKEN'\nscopes = ['read']\n" +
				"http_headers = {A = 'b'}\nenv_http_headers = {K = 'TOKEN', L = 'UNSET'}",
			config.Server{URL: "u", Headers: settings{"Authorization": "Bearer t0k", "A": "b", "K": "t0k"}, OAuth: limits{Scopes: []string{"read"}}}},
		{"opencode local", root, "opencode.json",
			`{"mcp":{"s":{"type":"local","command":["x","{env:TOKEN}","${TOKEN}"],"environment":{"A":"{file:My Tools/x}"}}}}`,
			config.Server{Type: config.Stdio, Command: []string{"x", "t0k", "${TOKEN}"}, Env: settings{"A": "text"}, Dir: root}},
		{"opencode remote", root, "opencode.jsonc", `{"mcp":{"s":{"type":"remote","url":"u","oauth":{"scope":"a b"}}}}`,
			config.Server{URL: "u", OAuth: limits{Scopes: []string{"a", "b"}}}},
		{"mcp-remote expands its own", root, "claude_desktop_config.json",
			`{"mcpServers":{"s":{"command":"npx","args":["mcp-remote","A:${AUTH_HEADER}","B:${TOKEN}"],"env":{"AUTH_HEADER":"a","TOKEN":"b"}}}}`,
			config.Server{Type: config.Stdio, Command: []string{"npx", "mcp-remote", "A:${AUTH_HEADER}", "B:${TOKEN}"}, Env: settings{"AUTH_HEADER": "a", "TOKEN": "b"}}},
		{"another child does not", root, "claude_desktop_config.json",
			`{"mcpServers":{"s":{"command":"x","args":["${TOKEN}"],"env":{"TOKEN":"${TOKEN}"}}}}`,
			config.Server{Type: config.Stdio, Command: []string{"x", "t0k"}, Env: settings{"TOKEN": "t0k"}}},
		{"other letter case", root, "mcp.json", `{"MCPServers":{"s":{"Type":"WS","URL":"u"}}}`, config.Server{Type: config.WebSocket, URL: "u"}},
	} {
		t.Run(tc.name, func(t *testing.T) { wantServer(t, load(t, tc.dir, tc.file, tc.text), tc.want) })
	}
}

func TestEncodings(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"CRLF":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":      func(s string) string { return "\ufeff" + s },
		"UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, ".env", save("A=é\nB=2"))
			file := load(t, dir, "mcp.json", save("{\n\"servers\":{\"s\":{\"command\":\"é\",\n\"envFile\":\".env\"}}} // end"))
			wantServer(t, file, config.Server{Type: config.Stdio, Command: []string{"é"}, Env: settings{"A": "é", "B": "2"}, InheritEnv: true})
			file = load(t, dir, "config.toml", save("# é\n[mcp_servers.s]\ncommand = 'é'\n"))
			wantServer(t, file, config.Server{Type: config.Stdio, Command: []string{"é"}})
		})
	}
}

func TestABadEntryAffectsItselfAlone(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "bad.env", "KEY=\"hunter2\n")
	t.Setenv("EMPTY", "")
	for entry, want := range (settings{
		`"hunter2"`:                            "want an object",
		`{}`:                                   `"command" or a "url"`,
		`{"command":{"a":"hunter2"}}`:          `"command" holds a JSON object; want a string`,
		`{"command":"x 'hunter2"}`:             "not closed",
		`{"command":"x","disabled":"hunter2"}`: `"disabled" holds a JSON string`,
		`{"command":"x","excludeTools":"hunter2"}`:       `"excludeTools" holds a JSON string`,
		`{"url":"u","oauth":{"scopes":{"a":"hunter2"}}}`: `"oauth.scopes" holds a JSON object`,
		`{"command":"x","args":"hunter2"}`:               `"args" holds a JSON string; want a list`,
		`{"command":"x","env":{"A":["hunter2"]}}`:        `"env.A" holds a JSON array`,
		`{"command":"x","url":"u"}`:                      "both",
		`{"type":"grpc","url":"u"}`:                      `"type" is "grpc"`,
		`{"type":"sse","command":"x"}`:                   `"url" is missing`,
		`{"type":"stdio","url":"u"}`:                     `"command" is missing`,
		`{"url":"${EMPTY}"}`:                             `"url" is empty`,
		`{"command":"${EMPTY}"}`:                         `"command" is empty`,
		`{"command":"x","envFile":"absent.env"}`:         `"envFile"`,
		`{"command":"x","envFile":"bad.env"}`:            "not closed",
		`{"command":"${config:python.interpreterPath}"}`: "only the editor knows",
		`{"command":"x","sandboxEnabled":true}`:          `"sandboxEnabled"`,
		`{"url":"u","headersHelper":"x"}`:                `"headersHelper"`,
	}) {
		file := load(t, dir, "mcp.json", `{"mcpServers":{"good":{"command":"x"},"bad":`+entry+`}}`)
		if _, err := file.Server("good"); err != nil {
			t.Errorf("%s spoiled its neighbour: %v", entry, err)
		}
		_, err := file.Server("bad")
		if text := fmt.Sprint(err); !strings.Contains(text, want) || !strings.Contains(text, `server "bad"`) || strings.Contains(text, "hunter2") {
			t.Errorf("%s: got %q, want %q and no value", entry, text, want)
		}
	}
}

func TestAllMissingVariablesAreNamed(t *testing.T) {
	file := load(t, t.TempDir(), "mcp.json", `{"servers":{"s":{"command":"${UNSET_A}","args":["${env:UNSET_B}"],"env":{"K":"${input:unset-c}"}}}}`)
	_, err := file.Server("s")
	missing, ok := errors.AsType[*runtime.MissingEnvError](err)
	if !ok || !slices.Equal(missing.Names, []string{"MCP_INPUT_UNSET_C", "UNSET_A", "UNSET_B"}) {
		t.Errorf("got %v", err)
	}
}

func TestBadFilesAndNames(t *testing.T) {
	for text, want := range (settings{
		"":                            "empty",
		"{\n\"servers\": {]}":         "line 2",
		`{"s":{"colour":"x"}}`:        `no "mcpServers" or "servers"`,
		`{"mcpServers":[]}`:           `"mcpServers" holds a JSON array; want an object`,
		`{"servers":{}}`:              "no enabled server",
		`{"servers":{"a":{},"b":{}}}`: `no server "c"; it has ["a" "b"]`,
	}) {
		file, err := config.Load(write(t, t.TempDir(), "mcp.json", text))
		if err == nil {
			_, err = file.Server("c")
		}
		if got := fmt.Sprint(err); !strings.Contains(got, want) || !strings.Contains(got, "mcp.json") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestBadTOML(t *testing.T) {
	for text, want := range (settings{
		"[mcp_servers.s]\ntoken = hunter2": "line 2",
		"a = 1hunter2":                     "line 1",
		"a = thunter2":                     "line 1",
		"a = 1\rb = 2":                     "U+000D",
		"model = 'hunter2'":                "no [mcp_servers.NAME]",
		"a = " + strings.Repeat("[", 1e6):  "not valid TOML",
	}) {
		_, err := config.Load(write(t, t.TempDir(), "config.toml", text))
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%.40s: got %q, want %q", text, got, want)
		}
	}
}
