package oauth_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/config"
	"github.com/mcpgen/mcpgen/runtime/oauth"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// newGreedyWorld has a server that lists three scopes, and whose tool needs the given one.
func newGreedyWorld(t *testing.T, needed string) *world {
	p := &oauthtest.Provider{
		Clients:  map[string]string{"editor": "", "job": "job-secret"},
		Resource: func(doc map[string]any) { doc["scopes_supported"] = []string{"read", "write", "admin"} },
	}
	return newWorld(t, p, p.Protect, intercept(func(w http.ResponseWriter, r *http.Request) bool {
		return r.Header.Get("Mcp-Method") == "tools/call" && !p.Require(w, r, needed)
	}))
}

// useEntry calls the tool through an editor's entry that has the limits.
func (w *world) useEntry(limits transport.LoginLimits, auth runtime.HTTPOption) error {
	entry := config.Server{URL: w.url, OAuth: limits}
	session, err := runtime.Connect(w.t.Context(), entry.Transport(auth))
	if err != nil {
		return err
	}
	defer session.Close()
	return call(w.t.Context(), session)
}

func (w *world) expectLast(kind, parameter, want string) {
	w.t.Helper()
	requests := w.Requests(kind)
	if got := requests[len(requests)-1].Get(parameter); got != want {
		w.t.Errorf("the last %s request has %s=%q, want %q", kind, parameter, got, want)
	}
}

var readOnly = transport.LoginLimits{Scopes: []string{"read"}}

func TestALimitIsWhatALoginAsksFor(t *testing.T) {
	w := newGreedyWorld(t, "read")
	limits := transport.LoginLimits{Scopes: []string{"read"}, ClientID: "editor"}
	must(t, w.useEntry(limits, w.person()))
	w.expectLast("authorize", "scope", "read")
	w.expectLast("authorize", "client_id", "editor")
	must(t, w.useEntry(limits, oauth.ClientCredentials("job", "job-secret")))
	w.expectLast("client_credentials", "scope", "read")
}

func TestAServerCannotWidenALimit(t *testing.T) {
	w := newGreedyWorld(t, "admin")
	for _, auth := range []runtime.HTTPOption{w.person(), oauth.ClientCredentials("job", "job-secret")} {
		err := w.useEntry(readOnly, auth)
		wantError(t, err, `wants the scopes ["admin"]`, `limit set for it is ["read"]`)
		if refusal, ok := errors.AsType[*runtime.HTTPError](err); !ok || refusal.StatusCode != http.StatusForbidden {
			t.Errorf("got %v, want an HTTPError with 403", err)
		}
	}
	w.expect("authorize", 1)
	w.expect("client_credentials", 1)
}

func TestAStepUpWithinALimit(t *testing.T) {
	w := newGreedyWorld(t, "write")
	must(t, w.useEntry(transport.LoginLimits{Scopes: []string{"read", "write"}}, w.person(oauth.WithScopes("read"))))
	w.expectLast("authorize", "scope", "read write")
}

func TestAWiderLoginIsNotUsed(t *testing.T) {
	w := newGreedyWorld(t, "read")
	w.login()
	shared := w.program()
	wantError(t, w.useEntry(readOnly, shared), "requires a login", `--oauth-scope "read"`)
	must(t, w.use(shared)) // The option itself has not been limited.
	w.login(oauth.WithLimits(readOnly))
	must(t, w.useEntry(readOnly, shared))
}

func TestOptionsCannotPassALimit(t *testing.T) {
	w := newGreedyWorld(t, "read")
	wantFlag(t, w.useEntry(readOnly, w.person(oauth.WithScopes("write"))), "--oauth-scope")
	wantError(t, w.useEntry(readOnly, w.person(oauth.WithLimits(transport.LoginLimits{Scopes: []string{"write"}}))), "share no scope")
	w.expect("authorize", 0)
}
