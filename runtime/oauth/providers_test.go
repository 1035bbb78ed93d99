package oauth_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/internal/remedy"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

// Each test here is a mock of one hosted provider, written from the public reports that it cites.

// wantFlag checks that the command line would name flag as the cure, and no Go option.
func wantFlag(t *testing.T, err error, flag string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one that names %s", flag)
	}
	if message := remedy.ForCommandLine(err); !strings.Contains(message, flag) || strings.Contains(message, "oauth.With") {
		t.Errorf("got error %s\nwant one that names %s", message, flag)
	}
}

func (w *world) tryLogin(opts ...oauth.LoginOption) error {
	return oauth.Login(w.t.Context(), w.url, append(opts, w.store, browser)...)
}

// staysLoggedIn checks that a program with no options of its own can use the login and refresh it.
func (w *world) staysLoggedIn() {
	w.t.Helper()
	must(w.t, w.use(w.program()))
	for range 2 {
		w.ExpireTokens()
		must(w.t, w.use(w.program()))
	}
}

func (w *world) origin() string { return strings.TrimSuffix(w.url, "/mcp") }

func withoutPKCEOrRegistration(doc map[string]any) {
	delete(doc, "code_challenge_methods_supported")
	delete(doc, "registration_endpoint")
}

// answerAs makes a provider name another issuer in its answer to a login.
func answerAs(issuer func() string) middleware {
	return func(next http.Handler) http.Handler {
		return at("/authorize", func(w http.ResponseWriter, r *http.Request) {
			approved := httptest.NewRecorder()
			next.ServeHTTP(approved, r)
			back, _ := url.Parse(approved.Header().Get("Location"))
			oauthtest.Answer(w, r, url.Values{"code": back.Query()["code"], "iss": {issuer()}})
		})(next)
	}
}

const (
	entraAPI   = "api://0b1c2d3e"
	entraScope = entraAPI + "/tools"
)

// newEntra follows typescript-sdk#832, azure-devops-mcp#1511, mcp-remote#217 and go-oidc#245.
// resource is what the server's metadata calls it, if not its URL.
func newEntra(t *testing.T, resource string) (w *world, issuer string) {
	p := &oauthtest.Provider{Clients: map[string]string{"app": "", "job": "job-secret"}}
	p.Metadata = func(doc map[string]any) {
		withoutPKCEOrRegistration(doc)
		doc["issuer"], doc["scopes_supported"] = p.URL+"/{tenantid}/v2.0", []string{"openid", "offline_access"}
	}
	p.Resource = func(doc map[string]any) {
		doc["authorization_servers"], doc["scopes_supported"] = []string{issuer}, []string{entraScope}
		if resource != "" {
			doc["resource"] = resource
		}
	}
	p.Middleware = func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			wrongResource := r.Form.Has("resource") && r.Form.Get("resource") != entraAPI
			switch {
			case r.URL.Path == "/organizations/v2.0/.well-known/openid-configuration":
				r.URL.Path = "/.well-known/oauth-authorization-server"
			case wrongResource && r.URL.Path == "/authorize":
				oauthtest.Answer(rw, r, url.Values{"error": {"invalid_target"}, "error_description": {"AADSTS9010010"}, "iss": {p.URL + "/t1/v2.0"}})
				return
			case wrongResource:
				oauthtest.Refuse(rw, http.StatusBadRequest, "invalid_target")
				return
			case r.Form.Has("refresh_token") && !strings.Contains(r.Form.Get("scope"), entraScope):
				oauthtest.Refuse(rw, http.StatusBadRequest, "invalid_request")
				return
			}
			r.Form.Set("resource", w.origin()) // the scope has said what the token is for
			answerAs(func() string { return p.URL + "/t1/v2.0" })(next).ServeHTTP(rw, r)
		})
	}
	w = newWorld(t, p)
	issuer = p.URL + "/organizations/v2.0"
	return w, issuer
}

func TestEntraID(t *testing.T) {
	for _, resource := range []string{oauth.NoResource, entraAPI} {
		w, issuer := newEntra(t, "")
		wantFlag(t, w.tryLogin(), "--oauth-issuer")
		wantFlag(t, w.tryLogin(oauth.WithIssuer(issuer)), "--oauth-client-id")
		wantFlag(t, w.tryLogin(oauth.WithIssuer(issuer), oauth.WithClient("app", "")), "--oauth-resource")
		w.login(oauth.WithIssuer(issuer), oauth.WithClient("app", ""), oauth.WithResource(resource))
		w.staysLoggedIn()
		w.expect("refresh_token", 2)

		w.EndLogins()
		must(t, w.use(w.person())) // The next login needs none of the options again.

		wantFlag(t, w.use(oauth.ClientCredentials("job", "job-secret")), "--oauth-resource")
		must(t, w.use(oauth.ClientCredentials("job", "job-secret", oauth.WithResource(resource))))
	}
}

func TestEntraIDWithItsOwnNameInTheMetadata(t *testing.T) {
	w, issuer := newEntra(t, entraAPI)
	wantFlag(t, w.tryLogin(oauth.WithIssuer(issuer), oauth.WithClient("app", "")), "--oauth-resource")
	w.login(oauth.WithIssuer(issuer), oauth.WithClient("app", ""), oauth.WithResource(entraAPI))
	w.staysLoggedIn()

	// Another server that claims the same name does not get the token.
	other := newServer(w.Protect).Start(t)
	err := use(t.Context(), other.URL(mcptest.Streamable), oauth.UserLogin(w.store, oauth.WithResource(entraAPI)))
	if !errors.Is(err, oauth.ErrLoginRequired) {
		t.Errorf("got %v, want ErrLoginRequired", err)
	}
}

func TestARefreshFindsOutWhetherItNeedsAScope(t *testing.T) {
	for _, needsScope := range []bool{false, true} {
		w := newWorld(t, &oauthtest.Provider{Middleware: intercept(func(w http.ResponseWriter, r *http.Request) bool {
			refuse := r.Form.Has("refresh_token") && r.Form.Has("scope") != needsScope
			if refuse {
				oauthtest.Refuse(w, http.StatusBadRequest, "invalid_request")
			}
			return refuse
		})})
		w.login(oauth.WithScopes("read"))
		w.staysLoggedIn()
		w.login(oauth.WithScopes("read"), oauth.WithResource(w.origin()))
		w.staysLoggedIn()
	}
}

// TestCognito follows csharp-sdk#730.
func TestCognito(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{Clients: map[string]string{"app": "app-secret"}, Metadata: withoutPKCEOrRegistration})
	wantFlag(t, w.tryLogin(oauth.WithClient("app", "app-secret")), "--oauth-issuer")
	w.expect("authorize", 0)
	w.login(oauth.WithClient("app", "app-secret"), oauth.WithIssuer(w.URL))
	w.staysLoggedIn()
}

func TestNamingTheIssuerDoesNotExcusePlainPKCE(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{Metadata: func(doc map[string]any) { doc["code_challenge_methods_supported"] = []string{"plain"} }})
	wantError(t, w.tryLogin(oauth.WithIssuer(w.URL)), "does not offer PKCE")
}

// TestGoogle follows onyx#13924.
func TestGoogle(t *testing.T) {
	p := &oauthtest.Provider{Clients: map[string]string{"app": "app-secret"}}
	p.Middleware = intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/authorize" {
			p.NoRefresh = r.Form.Get("access_type") != "offline"
		}
		return false
	})
	w := newWorld(t, p)
	w.login(oauth.WithClient("app", "app-secret"))
	w.ExpireTokens()
	wantFlag(t, w.use(w.program()), "--oauth-param access_type=offline")
	w.login(oauth.WithParameter("access_type", "offline"))
	w.staysLoggedIn()
}

// TestAuth0 follows LibreChat#13401: with no audience, a login's token is for Auth0's own API.
func TestAuth0(t *testing.T) {
	const audience = "https://shop.example/api"
	var w *world
	audiences := map[string]string{}
	w = newWorld(t, &oauthtest.Provider{
		Clients: map[string]string{"job": "job-secret"},
		Middleware: intercept(func(rw http.ResponseWriter, r *http.Request) bool {
			client, _, _ := r.BasicAuth()
			switch {
			case r.URL.Path == "/authorize":
				client = r.Form.Get("client_id")
				audiences[client] = r.Form.Get("audience")
			case client == "job" && !r.Form.Has("audience"):
				oauthtest.WriteJSON(rw, http.StatusForbidden, map[string]string{
					"error": "access_denied", "error_description": "No audience parameter was provided",
				})
				return true
			case client == "job":
				audiences[client] = r.Form.Get("audience")
			}
			if audiences[client] != audience {
				r.Form.Set("resource", w.URL+"/userinfo")
			}
			return false
		}),
	})
	err := w.use(w.person()) // The command line adds its advice to this.
	if refusal, ok := errors.AsType[*runtime.HTTPError](err); !ok || refusal.StatusCode != http.StatusUnauthorized {
		t.Errorf("got %v, want an HTTPError with 401", err)
	}
	must(t, w.use(w.person(oauth.WithParameter("audience", audience)))) // The saved login is not this one.
	w.staysLoggedIn()

	wantFlag(t, w.use(oauth.ClientCredentials("job", "job-secret")), "--oauth-param")
	must(t, w.use(oauth.ClientCredentials("job", "job-secret", oauth.WithParameter("audience", audience))))
}

func TestParametersOfTheProtocolCannotBeSet(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	for name, flag := range map[string]string{"scope": "--oauth-scope", "resource": "--oauth-resource", "state": "--oauth-param"} {
		wantFlag(t, w.tryLogin(oauth.WithParameter(name, "x")), flag)
	}
	w.expect("authorize", 0)
}

// TestOkta follows php-openid-client#25.
func TestOkta(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	p := &oauthtest.Provider{}
	p.Assertion = func(form url.Values) error {
		key := func(*jwt.Token) (any, error) { return public, nil }
		_, err := jwt.Parse(form.Get("client_assertion"), key, jwt.WithAudience(p.URL+"/token"))
		return err
	}
	w := newWorld(t, p)
	session := w.connect(oauth.PrivateKeyJWT("job", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
	w.expect("client_credentials", 2)
	w.ExpireTokens()
	must(t, call(t.Context(), session))
	w.expect("client_credentials", 3) // The audience that worked is kept.
}

// refuseRegistrations answers 403 with reply to each registration for which refuse reports true.
func refuseRegistrations(reply map[string]string, refuse func(scope, redirect string) bool) middleware {
	return intercept(func(w http.ResponseWriter, r *http.Request) bool {
		var request struct {
			Scope     string   `json:"scope"`
			Redirects []string `json:"redirect_uris"`
		}
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		_ = json.Unmarshal(body, &request)
		if r.URL.Path != "/register" || !refuse(request.Scope, request.Redirects[0]) {
			return false
		}
		oauthtest.WriteJSON(w, http.StatusForbidden, reply)
		return true
	})
}

// TestKeycloak follows keycloak#7339 and #43654.
func TestKeycloak(t *testing.T) {
	reply := map[string]string{"error": "insufficient_scope", "error_description": "Policy 'Allowed Client Scopes' rejected request"}
	w := newWorld(t, &oauthtest.Provider{Middleware: refuseRegistrations(reply, func(scope, _ string) bool { return scope != "" })})
	w.login(oauth.WithScopes("openid", "mcp:tools"))
	w.staysLoggedIn()
	if got := w.Requests("authorize")[0].Get("scope"); got != "openid mcp:tools" {
		t.Errorf("the login asked for %q", got)
	}

	closed := newWorld(t, &oauthtest.Provider{Middleware: refuseRegistrations(reply, func(string, string) bool { return true })})
	wantFlag(t, closed.tryLogin(oauth.WithScopes("openid")), "--oauth-client-id")
	closed.expect("register", 2)
}

// TestAWSFirewall follows opencode#31033.
func TestAWSFirewall(t *testing.T) {
	hasAddress := func(_, redirect string) bool { return strings.Contains(redirect, "127.0.0.1") }
	w := newWorld(t, &oauthtest.Provider{Middleware: refuseRegistrations(map[string]string{"message": "Forbidden"}, hasAddress)})
	w.login()
	w.staysLoggedIn()
	if got := w.Requests("authorize")[0].Get("redirect_uri"); !strings.HasPrefix(got, "http://localhost:") {
		t.Errorf("the login returns to %q", got)
	}
}

// TestAtlassian follows atlassian-mcp-server#205. Slack, PagerDuty and Salesforce are alike.
func TestAtlassian(t *testing.T) {
	p := &oauthtest.Provider{}
	p.Metadata = func(doc map[string]any) { doc["issuer"] = p.URL + "/other-name" }
	p.Middleware = answerAs(func() string { return p.URL + "/other-name" })
	w := newWorld(t, p)
	wantFlag(t, w.tryLogin(), "--oauth-issuer")
	w.login(oauth.WithIssuer(p.URL + "/other-name"))
	w.staysLoggedIn()
}

func TestAKeyInTheServersPathStaysOutOfErrors(t *testing.T) {
	const key = "abcdefghij0123456789abcdefghij"
	p := &oauthtest.Provider{Metadata: withoutPKCEOrRegistration}
	w := newWorld(t, p)
	w.url = w.origin() + "/s/" + key + "/mcp"
	for _, err := range []error{w.use(w.program()), w.tryLogin(oauth.WithIssuer(p.URL))} {
		if err == nil || strings.Contains(err.Error(), key) {
			t.Errorf("got %v", err)
		}
	}
}
