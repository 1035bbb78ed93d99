package oauth_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

func TestLoginAndRefreshOverEveryTransport(t *testing.T) {
	for _, kind := range []mcptest.Kind{mcptest.Streamable, mcptest.StreamableJSON, mcptest.SSE, mcptest.WebSocket} {
		for scheme, opts := range map[string][]oauth.LoginOption{"Bearer": nil, "DPoP": {oauth.WithDPoP()}} {
			t.Run(string(kind)+"/"+scheme, func(t *testing.T) {
				w := newWorld(t, &oauthtest.Provider{})
				w.url = w.server.URL(kind)
				must(t, w.use(w.person(opts...)))
				w.ExpireTokens()
				must(t, w.use(w.program()))
				w.expect("authorize", 1)
				if !strings.Contains(w.saved(), `"token_type": "`+scheme) {
					t.Errorf("the saved token is not of type %s", scheme)
				}
				if len(w.Requests("refresh_token")) == 0 {
					t.Error("the expired token was not refreshed")
				}
			})
		}
	}
}

func TestNoLoginAndNoBrowser(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	err := w.use(w.program())
	wantError(t, err, "mcpgen login --url "+w.url)
	if status, ok := errors.AsType[*runtime.HTTPError](err); !errors.Is(err, oauth.ErrLoginRequired) || !ok || status.StatusCode != http.StatusUnauthorized {
		t.Errorf("%v is not both ErrLoginRequired and a 401", err)
	}
	w.expect("register", 0)
}

func TestOneLoginServesEveryURLOfItsResourceAndNoOther(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	w.login()
	shared := w.program()
	must(t, w.use(shared))
	must(t, use(t.Context(), w.server.URL(mcptest.WebSocket), shared))

	other := newServer(intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") != "" {
			t.Error("another server was sent the token")
		}
		return false
	}), w.Protect).Start(t)
	if err := use(t.Context(), other.URL(mcptest.Streamable), shared); !errors.Is(err, oauth.ErrLoginRequired) {
		t.Errorf("got %v, want ErrLoginRequired", err)
	}
}

func TestConcurrentCallsShareOneLogin(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	session := w.connect(w.person())
	w.EndLogins()
	var callers sync.WaitGroup
	for range 32 {
		callers.Go(func() {
			if err := call(t.Context(), session); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	w.expect("authorize", 2)
}

func TestGivingUpStartsNoSecondLogin(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	w.login()
	ctx, giveUp := context.WithCancel(t.Context())
	var prompts atomic.Int32
	session := w.connect(w.person(oauth.WithBrowser(func(string) error {
		prompts.Add(1)
		giveUp()
		return nil
	})), runtime.WithProtocolVersion("2025-11-25"))
	w.EndLogins()
	if err := call(ctx, session); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
	_ = session.Close()
	if prompts.Load() != 1 {
		t.Errorf("the browser opened %d times", prompts.Load())
	}
}

func TestAnswersThatAreNotUsed(t *testing.T) {
	for name, test := range map[string]struct {
		answer func(issuer string) url.Values
		want   string
	}{
		"denied":         {func(iss string) url.Values { return url.Values{"iss": {iss}, "error": {"access_denied"}} }, `"access_denied"`},
		"no code":        {func(iss string) url.Values { return url.Values{"iss": {iss}} }, "no authorization code"},
		"no issuer":      {func(string) url.Values { return url.Values{"code": {"c"}} }, "does not name its issuer"},
		"trailing slash": {func(iss string) url.Values { return url.Values{"iss": {iss + "/"}, "code": {"c"}} }, "came from the issuer"},
		"two issuers":    {func(iss string) url.Values { return url.Values{"iss": {iss, "other"}, "code": {"c"}} }, "came from the issuer"},
		"foreign error":  {func(string) url.Values { return url.Values{"iss": {"other"}, "error": {"untrusted"}} }, "came from the issuer"},
	} {
		t.Run(name, func(t *testing.T) {
			p := &oauthtest.Provider{}
			p.Middleware = at("/authorize", func(w http.ResponseWriter, r *http.Request) { oauthtest.Answer(w, r, test.answer(p.URL)) })
			w := newWorld(t, p)
			err := w.use(w.person())
			wantError(t, err, test.want)
			if strings.Contains(fmt.Sprint(err), "untrusted") {
				t.Errorf("another issuer's error was shown: %v", err)
			}
			w.expect("authorize", 1)
			w.expect("authorization_code", 0)
		})
	}
}

func TestAForgedAnswerDoesNotDisturbALogin(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	must(t, w.use(w.person(oauth.WithBrowser(func(address string) error {
		page, err := url.Parse(address)
		if err != nil {
			return err
		}
		forged := page.Query().Get("redirect_uri") + "?code=forged&state=guess&iss=" + url.QueryEscape(w.URL)
		wantError(t, oauthtest.Browse(forged), "400")
		return oauthtest.Browse(address)
	}))))
	w.expect("authorization_code", 1)
}

func TestScopes(t *testing.T) {
	listing := func(scopes ...string) func(map[string]any) {
		return func(doc map[string]any) { doc["scopes_supported"] = scopes }
	}
	for name, test := range map[string]struct {
		resource, issuer, option []string
		want                     string
	}{
		"none":                  {issuer: []string{"offline_access"}},
		"the resource's":        {resource: []string{"a", "b"}, issuer: []string{"a", "b", "c"}, want: "a b"},
		"with a refresh token":  {resource: []string{"a"}, issuer: []string{"offline_access"}, want: "a offline_access"},
		"the user's come first": {resource: []string{"a"}, option: []string{"x y", "z"}, want: "x y z"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, &oauthtest.Provider{Resource: listing(test.resource...), Metadata: listing(test.issuer...)})
			w.login(oauth.WithScopes(test.option...))
			if got := w.Requests("authorize")[0].Get("scope"); got != test.want {
				t.Errorf("asked for %q, want %q", got, test.want)
			}
		})
	}
}

// callsNeed demands of each tool call the scope that scope returns.
func callsNeed(p *oauthtest.Provider, scope func() string) middleware {
	return intercept(func(w http.ResponseWriter, r *http.Request) bool {
		return r.Header.Get("Mcp-Method") == "tools/call" && !p.Require(w, r, scope())
	})
}

func TestStepUp(t *testing.T) {
	p := &oauthtest.Provider{}
	w := newWorld(t, p, p.Protect, callsNeed(p, func() string { return "write" }))
	w.login(oauth.WithScopes("read"))
	wantError(t, w.use(w.program()), `--oauth-scope "read write"`)
	must(t, w.use(w.person()))
	if got := w.Requests("authorize")[1].Get("scope"); got != "read write" {
		t.Errorf("the second login asked for %q", got)
	}
	must(t, w.use(w.program()))
}

func TestAdviceHoldsNoShellSyntax(t *testing.T) {
	p := &oauthtest.Provider{}
	w := newWorld(t, p, p.Protect, callsNeed(p, func() string { return "files:write $(date) `date`" }))
	w.login()
	wantError(t, w.use(w.program()), `--oauth-scope "files:write"`)
}

func TestLoginsAreCapped(t *testing.T) {
	refuseTokens := func(status int, header string) middleware {
		return intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if r.Header.Get("Mcp-Method") == "tools/call" {
				w.Header().Set("WWW-Authenticate", header)
				w.WriteHeader(status)
			}
			return r.Header.Get("Mcp-Method") == "tools/call"
		})
	}
	for name, test := range map[string]struct {
		refuse         middleware
		noRefresh      bool
		status, logins int
	}{
		"a scope that never suffices": {refuseTokens(403, `Bearer error="insufficient_scope", scope="admin"`), false, 403, 2},
		"a plain 403":                 {refuseTokens(403, ""), false, 403, 1},
		"a 401 for a refreshed token": {refuseTokens(401, "Bearer"), false, 401, 1},
		"a 401 for a new login":       {refuseTokens(401, "Bearer"), true, 401, 2},
		"a 401 for a password":        {refuseTokens(401, `Basic realm="x"`), true, 401, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := &oauthtest.Provider{NoRefresh: test.noRefresh}
			w := newWorld(t, p, p.Protect, test.refuse)
			session := w.connect(w.person())
			for range 3 {
				if e, ok := errors.AsType[*runtime.HTTPError](call(t.Context(), session)); !ok || e.StatusCode != test.status {
					t.Fatalf("got %v, want status %d", e, test.status)
				}
			}
			w.expect("authorize", test.logins)
		})
	}
	t.Run("a new scope every time", func(t *testing.T) {
		p := &oauthtest.Provider{}
		var n atomic.Int32
		w := newWorld(t, p, p.Protect, callsNeed(p, func() string { return fmt.Sprint("scope", n.Add(1)) }))
		wantError(t, w.use(w.person()), "403")
		w.expect("authorize", 1+3)
	})
}

func TestPreregisteredClientIsRemembered(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	redirect := fmt.Sprintf("http://localhost:%d/back", free.Addr().(*net.TCPAddr).Port)
	w := newWorld(t, &oauthtest.Provider{
		Clients:  map[string]string{"my app": "s3cret:&+"},
		Metadata: func(doc map[string]any) { delete(doc, "registration_endpoint") },
	})
	wantError(t, w.use(w.person()), "--oauth-client-id")
	client := []oauth.LoginOption{oauth.WithClient("my app", "s3cret:&+"), oauth.WithRedirectURL(redirect)}
	wantError(t, w.use(w.person(client...)), "cannot wait for the browser")

	must(t, free.Close())
	w.login(client...)
	w.ExpireTokens()
	must(t, w.use(w.program()))
	w.EndLogins()
	must(t, w.use(w.person()))
	if got := w.Requests("authorize")[1]; got.Get("client_id") != "my app" || got.Get("redirect_uri") != redirect {
		t.Errorf("the second login asked with %v", got)
	}
}

func TestClientMetadataURL(t *testing.T) {
	const id = "https://app.example/client.json"
	for supported, registrations := range map[bool]int{true: 0, false: 1} {
		w := newWorld(t, &oauthtest.Provider{
			Clients:  map[string]string{id: ""},
			Metadata: func(doc map[string]any) { doc["client_id_metadata_document_supported"] = supported },
		})
		must(t, w.use(w.person(oauth.WithClientMetadataURL(id))))
		w.expect("register", registrations)
	}
}

func TestRedirectFallsBackToLocalhost(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{Middleware: intercept(func(w http.ResponseWriter, r *http.Request) bool {
		body, _ := io.ReadAll(r.Body)
		refused := r.URL.Path == "/register" && !strings.Contains(string(body), "//localhost:")
		if refused {
			oauthtest.Refuse(w, 400, "invalid_redirect_uri")
		}
		return refused
	})})
	must(t, w.use(w.person()))
	w.expect("register", 2)
}

func TestLogout(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	running := w.connect(w.person())
	for _, want := range []bool{true, false} {
		if had, err := oauth.Logout(t.Context(), w.url+"/?key=value", w.store); had != want || err != nil {
			t.Errorf("Logout = %v, %v; want %v", had, err, want)
		}
	}
	if strings.Contains(w.saved(), "token\"") {
		t.Errorf("a token is still saved:\n%s", w.saved())
	}
	if err := w.use(w.program()); !errors.Is(err, oauth.ErrLoginRequired) {
		t.Errorf("got %v, want ErrLoginRequired", err)
	}
	must(t, call(t.Context(), running))
	w.expect("authorize", 2) // The running session's token was revoked.
}

func TestMistakesInOptions(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	for want, auth := range map[string]runtime.HTTPOption{
		"the issuer":           w.person(oauth.WithIssuer("example.com")),
		"client id is empty":   w.person(oauth.WithClient("", "secret")),
		"client metadata URL":  w.person(oauth.WithClientMetadataURL("https://app.example")),
		"the redirect URL":     w.person(oauth.WithRedirectURL("https://app.example/back")),
		"client id and a":      oauth.ClientCredentials("id", ""),
		"found no PEM block":   oauth.PrivateKeyJWT("id", []byte("key")),
		"returns its JWT":      oauth.WorkloadIdentity("id", nil),
		"provider's TokenURL:": oauth.Enterprise("id", "secret", oauth.IdentityProvider{}),
	} {
		wantError(t, w.use(auth), want)
	}
	wantError(t, oauth.Login(t.Context(), w.url, w.store), "WithBrowser")
	if err := oauth.Login(t.Context(), "example.com/mcp", w.store, browser); !errors.Is(err, runtime.ErrInvalidURL) {
		t.Errorf("got %v, want ErrInvalidURL", err)
	}
}

func TestAGatewayThatRefusesOnlyTheProbe(t *testing.T) {
	for _, noRefresh := range []bool{false, true} {
		p := &oauthtest.Provider{NoRefresh: noRefresh}
		w := newWorld(t, p, p.Protect, intercept(func(w http.ResponseWriter, r *http.Request) bool {
			probe := r.Header.Get("Mcp-Method") == "server/discover"
			if probe {
				w.WriteHeader(http.StatusUnauthorized)
			}
			return probe
		}))
		must(t, w.use(w.person()))
		must(t, w.use(w.person()))
		must(t, w.use(w.program()))
		w.expect("authorize", 1)
	}
}
