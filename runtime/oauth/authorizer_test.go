package oauth

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/internal/attention"
	"github.com/mcpgen/mcpgen/internal/oauthtest"
)

func TestALoginStartsOnlyWhileTheSessionsTimeoutsStandStill(t *testing.T) {
	p := new(oauthtest.Provider).Start(t)
	server := httptest.NewServer(p.Protect(http.NotFoundHandler()))
	defer server.Close()
	var paused atomic.Bool
	a := userAuthorizer(loginSettings([]LoginOption{
		WithStore(FileStore(filepath.Join(t.TempDir(), "tokens.json"))),
		WithBrowser(func(address string) error {
			if !paused.Load() {
				t.Error("the browser opened with the timeouts running")
			}
			return oauthtest.Browse(address)
		}),
	}))
	status := func(ctx context.Context) int {
		req, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL, nil)
		resp, err := a.Authorize(req.URL, req, server.Client().Do)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		return resp.StatusCode
	}
	if got := status(t.Context()); got != http.StatusUnauthorized {
		t.Errorf("a request that nobody waits for got %d", got)
	}
	awaited := attention.With(t.Context(), func() func() {
		paused.Store(true)
		return func() { paused.Store(false) }
	})
	if got := status(awaited); got != http.StatusNotFound || paused.Load() {
		t.Errorf("got %d, and the timeouts stand still: %v", got, paused.Load())
	}
}
