package stdio

import (
	"slices"
	"strings"
	"testing"
)

func TestShimArgumentsStayText(t *testing.T) {
	got, err := shimCommandLine(`C:\Program Files\nodejs\npx.cmd`, []string{"-y", "", `a & "b" | c`, `%PATH%`, `C:\dir\`})
	want := `cmd.exe /d /e:on /v:off /s /c ""C:\Program Files\nodejs\npx.cmd" "-y" "" "a & ""b"" | c" "%%cd:~,%PATH%%cd:~,%" "C:\dir\\""`
	if got != want || err != nil {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
	if _, err := shimCommandLine("a.cmd", []string{"x\ndel *"}); err == nil {
		t.Error("a line break was accepted")
	}
}

func TestChildGetsOrdinarySettingsOnly(t *testing.T) {
	t.Setenv("GOOGLE_API_KEY", "not-a-go-setting")
	t.Setenv("https_proxy", "http://127.0.0.1:1")
	env := (&Transport{Env: []string{"NAMED=1"}}).environment()
	if slices.Contains(env, "GOOGLE_API_KEY=not-a-go-setting") || !slices.Contains(env, "https_proxy=http://127.0.0.1:1") || !slices.Contains(env, "NAMED=1") {
		t.Errorf("got %q", env)
	}
}

func TestTailMasksWhatTheChildWasGiven(t *testing.T) {
	child := &Transport{
		Command: []string{"server", "--api-key", "secret-1", "--token=secret-2", "--header", "Authorization: Bearer secret-3", "postgres://u:secret-4@db/x", "/srv/data"},
		Env:     []string{"ANYTHING=secret-5"},
	}
	var log tail
	_, _ = log.Write([]byte(strings.Repeat("noise\n", 10_000) + "secret-1 secret-2 secret-3 secret-4 secret-5 /srv/data"))
	if got := log.text(child.secrets(child.environment())); strings.Contains(got, "secret") || !strings.HasSuffix(got, "/srv/data") || len(got) > shownBytes {
		t.Errorf("got %q", got)
	}
}
