package oauth_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

const issuerPath = "/.well-known/oauth-authorization-server"

// moved serves the document that belongs at from only at to, and lets miss answer for the other
// well-known paths.
func moved(from, to string, miss http.HandlerFunc) middleware {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == to:
				r.URL.Path = from
			case strings.Contains(r.URL.Path, "/.well-known/"):
				miss(w, r)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

// silent answers a request that has no token with a 401 that says nothing.
var silent = intercept(func(w http.ResponseWriter, r *http.Request) bool {
	refused := r.Header.Get("Authorization") == "" && !strings.Contains(r.URL.Path, "/.well-known/")
	if refused {
		w.WriteHeader(http.StatusUnauthorized)
	}
	return refused
})

var misses = map[string]http.HandlerFunc{
	"404":  http.NotFound,
	"500":  func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
	"page": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Welcome</html>") },
	"loop": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.Path, http.StatusFound) },
}

func TestEveryPlaceOfTheResourceMetadata(t *testing.T) {
	for _, place := range []string{oauthtest.ResourcePath + "/mcp", oauthtest.ResourcePath, "/mcp" + oauthtest.ResourcePath} {
		for name, miss := range misses {
			t.Run(place+"/"+name, func(t *testing.T) {
				p := &oauthtest.Provider{}
				w := newWorld(t, p, moved(oauthtest.ResourcePath, place, miss), silent, p.Protect)
				must(t, w.use(w.person()))
			})
		}
	}
}

func TestEveryPlaceOfTheIssuerMetadata(t *testing.T) {
	for place, tenant := range map[string]string{
		"/.well-known/openid-configuration":    "",
		issuerPath + "/t1":                     "/t1",
		"/.well-known/openid-configuration/t1": "/t1",
		"/t1/.well-known/openid-configuration": "/t1/",
	} {
		t.Run(place, func(t *testing.T) {
			p := &oauthtest.Provider{Clients: serviceClient, Middleware: moved(issuerPath, place, http.NotFound)}
			p.Resource = func(doc map[string]any) { doc["authorization_servers"] = []string{p.URL + tenant} }
			p.Metadata = func(doc map[string]any) { doc["issuer"] = p.URL + strings.TrimSuffix(tenant, "/") }
			must(t, newWorld(t, p).use(oauth.ClientCredentials("service", "service-secret")))
		})
	}
}

func TestAServerThatIsItsOwnIssuer(t *testing.T) {
	for _, place := range []string{issuerPath, "/mcp" + issuerPath, "/nowhere"} {
		t.Run(place, func(t *testing.T) {
			var w *world
			p := &oauthtest.Provider{Clients: serviceClient, Metadata: func(doc map[string]any) { doc["issuer"] = strings.TrimSuffix(w.url, "/mcp") }}
			toProvider := &httputil.ReverseProxy{Transport: &http.Transport{DisableKeepAlives: true}, Rewrite: func(r *httputil.ProxyRequest) {
				target, _ := url.Parse(p.URL)
				r.SetURL(target)
			}}
			w = newWorld(t, p, moved(issuerPath, place, http.NotFound), at(issuerPath, toProvider.ServeHTTP), at("/token", toProvider.ServeHTTP), silent)
			must(t, w.use(oauth.ClientCredentials("service", "service-secret")))
			if got := w.Requests("client_credentials")[0].Get("resource"); got != w.url {
				t.Errorf("the resource is %q, want %q", got, w.url)
			}
		})
	}
}

func TestAServerWithoutOAuth(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{}, intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		http.Error(w, "wrong API key", http.StatusUnauthorized)
		return true
	}))
	wantError(t, w.use(w.person()), "401", "wrong API key")
	wantError(t, w.use(w.program()), "401", "wrong API key")
	wantError(t, oauth.Login(t.Context(), w.url, w.store, browser), "offers no OAuth login")
	wantError(t, oauth.Login(t.Context(), newServer().Start(t).URL(mcptest.Streamable), w.store, browser), "offers no OAuth login")
}

func TestMetadataThatStopsALogin(t *testing.T) {
	set := func(key string, value any) func(map[string]any) { return func(doc map[string]any) { doc[key] = value } }
	for want, p := range map[string]*oauthtest.Provider{
		`the resource "http://127.0.0.1:1"`: {Resource: set("resource", "http://127.0.0.1:1")},
		`/mcp-other", not`:                  {Resource: func(doc map[string]any) { doc["resource"] = doc["resource"].(string) + "/mcp-other" }},
		"names no authorization server":     {Resource: set("authorization_servers", nil)},
		"is not valid":                      {Resource: set("authorization_servers", 7)},
		"over the limit of 1 MiB":           {Resource: set("padding", strings.Repeat("x", 1<<20))},
		"PKCE":                              {Metadata: set("code_challenge_methods_supported", []string{"plain"})},
		"names no token endpoint":           {Metadata: set("token_endpoint", "")},
		"--oauth-issuer":                    {Metadata: set("issuer", "https://other.example")},
		"publishes no OAuth metadata":       {Middleware: at(issuerPath, http.NotFound)},
		"try again later":                   {Middleware: at(issuerPath, misses["500"])},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t, p)
			wantError(t, w.use(w.person()), want)
			w.expect("authorize", 0)
		})
	}
}

// front serves p's metadata at another origin, as some providers do, and returns that origin.
func front(t *testing.T, p *oauthtest.Provider, tokenEndpoint http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(at("/token", tokenEndpoint)(at(issuerPath, func(w http.ResponseWriter, r *http.Request) {
		oauthtest.WriteJSON(w, 200, map[string]any{
			"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "registration_endpoint": p.URL + "/register",
			"token_endpoint": "http://" + r.Host + "/token", "code_challenge_methods_supported": []string{"S256"},
		})
	})(http.NotFoundHandler())))
	t.Cleanup(server.Close)
	return server.URL
}

func TestANamedIssuerCuresAMismatchForGood(t *testing.T) {
	p := &oauthtest.Provider{}
	advertised := front(t, p, func(w http.ResponseWriter, r *http.Request) {
		target, _ := url.Parse(p.URL)
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.Transport = &http.Transport{DisableKeepAlives: true}
		proxy.ServeHTTP(w, r)
	})
	p.Resource = func(doc map[string]any) { doc["authorization_servers"] = []string{advertised} }
	w := newWorld(t, p)
	wantError(t, w.use(w.person()), advertised, w.URL, "oauth.WithIssuer")
	w.login(oauth.WithIssuer(w.URL))
	w.ExpireTokens()
	must(t, w.use(w.program()))
	w.EndLogins()
	must(t, w.use(w.person()))
}

func TestASecretGoesOnlyToTheNamedIssuer(t *testing.T) {
	p := &oauthtest.Provider{Clients: serviceClient}
	impostor := front(t, p, func(http.ResponseWriter, *http.Request) { t.Error("the impostor got a token request") })
	p.Resource = func(doc map[string]any) { doc["authorization_servers"] = []string{impostor} }
	w := newWorld(t, p)
	must(t, w.use(oauth.ClientCredentials("service", "service-secret", oauth.WithIssuer(w.URL))))
	must(t, w.use(w.person(oauth.WithClient("service", "service-secret"), oauth.WithIssuer(w.URL))))
}

func TestTheServerMovesToAnotherIssuer(t *testing.T) {
	first, second := &oauthtest.Provider{Clients: serviceClient}, (&oauthtest.Provider{Clients: serviceClient}).Start(t)
	var current atomic.Pointer[oauthtest.Provider]
	current.Store(first)
	w := newWorld(t, first, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().Protect(next).ServeHTTP(w, r) })
	})
	service := w.connect(oauth.ClientCredentials("service", "service-secret"))
	preregistered := w.connect(w.person(oauth.WithClient("service", "service-secret")))
	registered := w.connect(w.person(oauth.WithStore(new(memoryStore))))

	current.Store(second)
	wantError(t, call(t.Context(), service), "now names", second.URL)
	wantError(t, call(t.Context(), preregistered), "now names", second.URL)
	must(t, call(t.Context(), registered))
	if len(second.Requests("register")) != 1 || len(second.Requests("authorize")) != 1 || len(second.Requests("client_credentials")) != 0 {
		t.Error("the new issuer was not treated as a stranger")
	}
}
