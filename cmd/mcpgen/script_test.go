package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
)

func TestMain(m *testing.M) {
	testscript.Main(withoutLogins{m}, map[string]func(){"mcpgen": main, "server": stdioServer, "mcpgen-tty": mainOnTerminal, "browse": browse})
}

// TestScripts runs each story in testdata/script. Every script starts with testdata/shop.json in
// its folder, and has these commands beside testscript's own:
//
//	exits CODE PROGRAM [ARG...]   run a program, which must exit with that code
//	serve [FLAG...] CATALOG       serve a catalogue at $HTTP, $JSON, $SSE and $WS; see serveCommand
//	protect ACTION                serve shop.json behind OAuth at $URL; see protectCommand
//	capture NAME                  set a variable to the last stdout
//	same DIR DIR                  the folders must hold the same files
//	snapshot DIR COPY             copy a folder, for a later "same"
//	windows utf8|utf16 FILE...    save files again with a byte-order mark and CRLF
//
// The program "server CATALOG" serves a catalogue over stdio.
func TestScripts(t *testing.T) {
	goEnv, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("GOCACHE", strings.TrimSpace(string(goEnv)))
			env.Setenv(tokenFileEnv, filepath.Join(env.WorkDir, "tokens.json"))
			env.Values[providerKey{}] = new(oauthtest.Provider)
			env.Setenv("GOPROXY", "off")
			env.Setenv("GOTOOLCHAIN", "local")
			shop, err := os.ReadFile("testdata/shop.json")
			return errors.Join(err, os.WriteFile(filepath.Join(env.WorkDir, "shop.json"), shop, 0o666))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":    exitsCommand,
			"serve":    serveCommand,
			"protect":  protectCommand,
			"capture":  captureCommand,
			"same":     sameCommand,
			"snapshot": snapshotCommand,
			"windows":  windowsCommand,
		},
	})
}

func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

func captureCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

func sameCommand(ts *testscript.TestScript, _ bool, args []string) {
	read := func(dir string) map[string]string {
		files := map[string]string{}
		ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(dir)), ".", func(path string, entry fs.DirEntry, err error) error {
			if files[path] = ""; err == nil && !entry.IsDir() {
				files[path] = ts.ReadFile(filepath.Join(dir, path))
			}
			return err
		}))
		return files
	}
	if diff := cmp.Diff(read(args[0]), read(args[1])); diff != "" {
		ts.Fatalf("the folders differ:\n%s", diff)
	}
}

func snapshotCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.RemoveAll(ts.MkAbs(args[1])))
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}

func windowsCommand(ts *testscript.TestScript, _ bool, args []string) {
	saveAs := unicode.UTF8BOM
	if args[0] == "utf16" {
		saveAs = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	for _, name := range args[1:] {
		text, err := saveAs.NewEncoder().String(strings.ReplaceAll(ts.ReadFile(name), "\n", "\r\n"))
		ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(name), []byte(text), 0o666)))
	}
}
