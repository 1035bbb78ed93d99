package oauth_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

// Like Notion (mcporter#226), the provider of these tests ends a login whose spent refresh token comes back.

// failingStore runs each change, and then fails to save it while broken is set.
type failingStore struct {
	oauth.Store
	broken atomic.Bool
}

func (s *failingStore) Update(ctx context.Context, change func([]byte) ([]byte, error)) error {
	return s.Store.Update(ctx, func(old []byte) ([]byte, error) {
		data, err := change(old)
		if data != nil && s.broken.Load() {
			return nil, errors.New("the keychain is locked")
		}
		return data, err
	})
}

func TestARotatedTokenOutlivesFailedSaves(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	w.login()
	before := w.saved()
	store := &failingStore{Store: oauth.FileStore(w.file)}
	session := w.connect(oauth.UserLogin(oauth.WithStore(store)))

	store.broken.Store(true)
	for range 3 {
		w.ExpireTokens()
		must(t, call(t.Context(), session))
	}
	w.ExpireTokens()
	must(t, w.use(oauth.UserLogin(oauth.WithStore(store)))) // Nor does another session replay the stored token.
	w.expect("refresh_token", 4)
	if w.saved() != before {
		t.Fatal("the store did not fail")
	}

	store.broken.Store(false)
	must(t, call(t.Context(), session))
	secrets := w.Secrets()
	if newest := secrets[len(secrets)-1]; !strings.Contains(w.saved(), newest) {
		t.Errorf("the next call did not save %s", newest)
	}
	w.staysLoggedIn()
	w.expect("authorize", 1)
}

func TestAFileThatCannotBeWrittenSpendsNoToken(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	w.login()
	// This name leaves room for the lock's ".lock", but not for a temporary file's digits. Unlike
	// permissions, that stops root too.
	long := filepath.Join(filepath.Dir(w.file), strings.Repeat("n", 250))
	if err := os.Rename(w.file, long); err != nil {
		t.Skip("this file system takes no such name:", err)
	}
	w.ExpireTokens()
	wantError(t, w.use(oauth.UserLogin(oauth.WithStore(oauth.FileStore(long)))), "saving the login")
	w.expect("refresh_token", 0)
	must(t, os.Rename(long, w.file))
	w.staysLoggedIn()
}
