package project

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/templates"
)

func TestConfigKeepsSpellingOrderAndLines(t *testing.T) {
	got, err := parseConfig("f", []byte(`---
server:
  command: [run, 010, true]
  env: {PORT: 080, EMPTY: ""}
  protocol_version: 2025-06-18
  timeout: 90s
include: only_*
exclude:
bind:
  z.id: &id int64
  "*.id": *id
fake: yes
`))
	want := Config{
		Server: &Server{
			Command: []string{"run", "010", "true"}, Env: map[string]string{"PORT": "080", "EMPTY": ""},
			ProtocolVersion: "2025-06-18", Timeout: 90 * time.Second, Base: ".", Where: "f:3",
		},
		Generate: codegen.Config{
			Include:  []codegen.Pattern{{Glob: "only_*", Where: "f:7"}},
			Bindings: []codegen.Binding{{Glob: "z.id", Type: "int64", Where: "f:10"}, {Glob: "*.id", Type: "int64", Where: "f:11"}},
			Fake:     true,
		},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Config{})); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestConfigMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"fake: true\ninclde: [a]":                     `f:2: unknown key "inclde"; did you mean "include"?`,
		"trimPrefix: a":                               `f:1: unknown key "trimPrefix"; did you mean "trim_prefix"?`,
		"paginate:\n  t:\n    size: 3":                `f:3: unknown key "size"; the keys here are argument, first, items, more, next`,
		"zzz: 1\nyyy: 2":                              `f:2: unknown key "yyy"`,
		"include: a\ninclude: b":                      `f:2: "include" is already set on line 1`,
		"fake:\u00a0true\npackage: a":                 "f:1: this line has a no-break space",
		"fake: maybe":                                 "f:1: want true or false",
		"bind: [a]":                                   `f:1: want lines of "key: value"`,
		"bind:\n  a: [b]":                             "f:2: want one value",
		"bind:\n  *.id: int64":                        "f:2: not valid YAML",
		"server:\n\turl: x":                           "f:2: not valid YAML",
		"server:\n  timeout: 30\n  url: x":            "f:2: want a duration with its unit",
		"server:\n  command: npx -y server":           "f:2: no shell splits the command",
		"server:\n  url: x\n  command: [y]":           "f:2: the server needs exactly one of",
		"fake: true\n---\ninclude: a":                 "f:2: a second YAML document",
		"server: &s\n  url: x\n  headers:\n    a: *s": "f:4: want one value",
	} {
		if _, err := parseConfig("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestStarterExamplesAreValidOnceUncommented(t *testing.T) {
	text := regexp.MustCompile(`(?m)^#( |$)`).ReplaceAllString(templates.StarterConfig, "")
	config, err := parseConfig("f", []byte(text))
	if err != nil || config.Server == nil || len(config.Generate.Paginate) != 1 {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestStartedConfigReadsBack(t *testing.T) {
	dir := t.TempDir()
	server := &Server{Command: []string{"run", "${A}", "yes", "a: b", "*"}, Env: map[string]string{"B": "${B}"}, Cwd: "..", Timeout: time.Minute}
	if err := (&Folder{Dir: dir}).StartConfig(t.Context(), server, codegen.Flags{}); err != nil {
		t.Fatal(err)
	}
	folder, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(server, folder.Config.Server, cmpopts.IgnoreFields(Server{}, "Base", "Where")); diff != "" {
		t.Error(diff)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestPackageName(t *testing.T) {
	for dir, want := range map[string]string{
		"client": "client", "a/My-Server_2": "myserver2", "1password": "password", "github/v2": "github",
		"bücher": "bücher", "type": "", "main": "", "123": "",
	} {
		if got := packageName(dir); got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}
