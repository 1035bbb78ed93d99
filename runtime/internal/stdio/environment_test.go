package stdio

import (
	"slices"
	"strings"
	"testing"
)

func TestChildGetsOrdinarySettingsOnly(t *testing.T) {
	passed := map[string]bool{
		"https_proxy": true, "DISPLAY": true, "WAYLAND_DISPLAY": true, "KUBECONFIG": true, "AWS_PROFILE": true,
		"CLOUDSDK_CORE_PROJECT": true, "GOOGLE_APPLICATION_CREDENTIALS": true, "AZURE_TENANT_ID": true, "PGHOST": true,
		"GOOGLE_API_KEY": false, "AWS_SECRET_ACCESS_KEY": false, "AWS_SESSION_TOKEN": false, "PGPASSWORD": false,
		"AZURE_CLIENT_SECRET": false, "CLOUDSDK_AUTH_ACCESS_TOKEN": false, "LC_SECRET": false,
	}
	for name := range passed {
		t.Setenv(name, "set")
	}
	passed["NAMED"] = true
	env := (&Transport{Env: []string{"NAMED=set"}}).environment()
	for name, want := range passed {
		if got := slices.Contains(env, name+"=set"); got != want {
			t.Errorf("the child has %s: %v, want %v", name, got, want)
		}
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
