package stdio

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestBatchArgumentsStayText(t *testing.T) {
	got, err := batchCommandLine(`C:\Program Files\nodejs\npx.cmd`, []string{"-y", "", `a & "b" | c`, `%PATH%`, `C:\dir\`})
	want := `cmd.exe /d /e:on /v:off /s /c ""C:\Program Files\nodejs\npx.cmd" "-y" "" "a & ""b"" | c" "%%cd:~,%PATH%%cd:~,%" "C:\dir\\""`
	if got != want || err != nil {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
	if _, err := batchCommandLine("a.cmd", []string{"x\ndel *"}); err == nil {
		t.Error("a line break was accepted")
	}
}

func TestBatchFileIsKnownWithoutItsExtension(t *testing.T) {
	dir := t.TempDir()
	script := filepath.Join(dir, "bin", "server")
	// This adds the extension, as exec.LookPath does on Windows.
	lookPath := func(path string) (string, error) {
		if path != script {
			return "", exec.ErrNotFound
		}
		return path + ".CMD", nil
	}
	for _, path := range []string{script, "bin/server", "./bin/server"} {
		if program, err := resolveProgram(path, dir, lookPath); err != nil || !isBatchFile(program) {
			t.Errorf("%s: got %q, %v", path, program, err)
		}
	}
	for name, want := range map[string]bool{"a.bat": true, "a.cmd. .": true, "a.cmd.exe": false, "cmd": false} {
		if isBatchFile(name) != want {
			t.Errorf("isBatchFile(%q) is not %v", name, want)
		}
	}
}
