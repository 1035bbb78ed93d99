package oauth_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

func TestOnlyTheOwnerCanReadTheStore(t *testing.T) {
	if goruntime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	w := newWorld(t, &oauthtest.Provider{})
	for range 2 {
		w.login()
		for path, want := range map[string]os.FileMode{w.file: 0o600, filepath.Dir(w.file): 0o700} {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
				t.Errorf("%s: %v, %v; want mode %v", path, info.Mode(), err, want)
			}
		}
		must(t, os.Chmod(w.file, 0o644))
	}
}

func TestADamagedStoreIsNamedAndKept(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	w.login()
	good := w.saved()
	for content, want := range map[string]string{
		good[:len(good)/2]:                        "is damaged",
		`{"logins": []}`:                          "is damaged",
		`{"version": 1, "logins": [null]}`:        "is damaged",
		`{"version": 1, "logins": hunter2secret}`: "is damaged",
		"\x00\x00\x00":                            "is damaged",
		`{"version": 2, "logins": {}}`:            "version 2; update mcpgen",
	} {
		must(t, os.WriteFile(w.file, []byte(content), 0o600))
		_, logoutErr := oauth.Logout(t.Context(), w.url, w.store)
		for _, err := range []error{w.use(w.person()), oauth.Login(t.Context(), w.url, w.store, browser), logoutErr} {
			wantError(t, err, w.file, want)
			if strings.Contains(fmt.Sprint(err), "hunter2") {
				t.Errorf("the error quotes the store: %v", err)
			}
		}
		if w.saved() != content {
			t.Errorf("%q was overwritten", content)
		}
	}
	w.expect("authorize", 1)
}

// The first release wrote tokens-v1.json, at a mock provider. Every later one must open it whole.
func TestAStoreOfTheFirstRelease(t *testing.T) {
	data, err := os.ReadFile("testdata/tokens-v1.json")
	must(t, err)
	sample := strings.ReplaceAll(string(data), "\r\n", "\n")
	w := newWorld(t, &oauthtest.Provider{Clients: map[string]string{"app": "app-secret"}})
	must(t, os.MkdirAll(filepath.Dir(w.file), 0o700))
	must(t, os.WriteFile(w.file, data, 0o600))
	w.login(oauth.WithClient("app", "app-secret"))
	if _, logins, _ := strings.Cut(sample, `"logins": [`); !strings.HasSuffix(w.saved(), logins) {
		t.Errorf("another login changed those that were there:\n%s", w.saved())
	}

	secrets := w.Secrets()
	moved := strings.NewReplacer(
		"http://127.0.0.1:37763", w.URL,
		"http://127.0.0.1:38967", w.origin(),
		"refresh-PZBBYV6ZVGALQDGQM5RLYYYHD4", secrets[len(secrets)-1],
	).Replace(sample)
	must(t, os.WriteFile(w.file, []byte(moved), 0o600))
	w.staysLoggedIn()
	w.expect("authorize", 1)
}

func TestAStoreEditedInNotepad(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{Clients: map[string]string{"app": "app-secret"}})
	w.login(oauth.WithClient("app", "app-secret"))
	secrets := w.Secrets()
	clean := strings.NewReplacer("ISSUER", w.URL, "RESOURCE", strings.TrimSuffix(w.url, "/mcp"), "REFRESH", secrets[len(secrets)-1]).Replace(`{
  "version": 1,
  "logins": [{
    "issuer": "ISSUER", "resource": "RESOURCE", "servers": ["RESOURCE/mcp"], "issuer_named": true,
    "token_endpoint": "ISSUER/token", "revocation_endpoint": "ISSUER/revoke",
    "client": {"id": "app", "secret": "app-secret", "auth_method": "client_secret_post", "preregistered": true},
    "scopes": ["read"], "access_token": "expired", "token_type": "Bearer", "refresh_token": "REFRESH",
    "issued_at": "2020-01-01T00:00:00Z", "expires_at": "2020-01-01T01:00:00Z"
  }]
}`)
	notepad, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	must(t, err)
	must(t, os.WriteFile(w.file, []byte(notepad), 0o600))
	must(t, w.use(w.program()))
	w.expect("refresh_token", 1)
}

func TestAStoreOutOfReachMattersOnlyForALogin(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	must(t, os.WriteFile(filepath.Dir(w.file), nil, 0o600)) // a file where the folder should be
	must(t, use(t.Context(), newServer().Start(t).URL(mcptest.Streamable), w.person()))
	wantError(t, w.use(w.person()), filepath.Dir(w.file))
	w.expect("authorize", 0)
}

type memoryStore struct {
	mu   sync.Mutex
	data []byte
}

func (m *memoryStore) Load(context.Context) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.data, nil
}

func (m *memoryStore) Update(_ context.Context, change func([]byte) ([]byte, error)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	data, err := change(m.data)
	if data != nil && err == nil {
		m.data = data
	}
	return err
}

func TestOneCustomStoreHoldsManyLogins(t *testing.T) {
	store := oauth.WithStore(new(memoryStore))
	worlds := []*world{newWorld(t, &oauthtest.Provider{}), newWorld(t, &oauthtest.Provider{})}
	for _, w := range worlds {
		w.store = store
		w.login()
		w.ExpireTokens()
	}
	for _, w := range worlds {
		must(t, w.use(w.program()))
	}
}
