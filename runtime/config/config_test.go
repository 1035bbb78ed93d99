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
)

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

type settings = map[string]string

func TestEditors(t *testing.T) {
	home, root, open := t.TempDir(), t.TempDir(), t.TempDir()
	t.Chdir(open)
	for name, value := range (settings{"HOME": home, "USERPROFILE": home, "TOKEN": "t0k", "MCP_INPUT_API_KEY": "k3y"}) {
		t.Setenv(name, value)
	}
	write(t, root, ".env", "# note\rB='two words'\rexport A=file\nC=pa$SWORD\nD=file\n")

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
				Env: settings{"A": "1", "B": "two words", "C": "pa$SWORD"}, Dir: filepath.Join(root, "sub")}},
		{"VS Code falls back to SSE", root, ".vscode/settings.json", `{"mcp":{"servers":{"s":{"type":"http","url":"u"}}}}`, config.Server{URL: "u"}},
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
			wantServer(t, file, config.Server{Type: config.Stdio, Command: []string{"é"}, Env: settings{"A": "é", "B": "2"}})
		})
	}
}

func TestABadEntryAffectsItselfAlone(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "bad.env", "KEY=\"hunter2\n")
	t.Setenv("EMPTY", "")
	for entry, want := range (settings{
		`"hunter2"`:                        "want an object",
		`{}`:                               `"command" or a "url"`,
		`{"command":["hunter2"]}`:          `"command" holds a JSON array; want a string`,
		`{"command":"x","args":"hunter2"}`: `"args" holds a JSON string; want a list`,
		`{"command":"x","env":{"A":["hunter2"]}}`:        `"env" holds a JSON array`,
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
		`{"s":{"command":"x"}}`:       `no "mcpServers" or "servers"`,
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
