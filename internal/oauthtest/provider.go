// Package oauthtest is a strict OAuth provider on loopback, for the tests of the library and of the
// command. It rotates refresh tokens, and ends a login whose spent refresh token comes back.
package oauthtest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Provider is an authorization server that approves every valid request. Set its fields before Start.
type Provider struct {
	// URL is the issuer, once started.
	URL string
	// Clients are the preregistered clients' secrets by id; empty for a public client.
	Clients map[string]string
	// NoRefresh makes logins come without a refresh token.
	NoRefresh bool
	// Metadata, if set, edits the provider's metadata.
	Metadata func(doc map[string]any)
	// Resource, if set, edits a protected server's metadata.
	Resource func(doc map[string]any)
	// Assertion, if set, judges a request's client assertion or JWT grant.
	Assertion func(form url.Values) error
	// Middleware, if set, wraps the provider's handler. The request's form is parsed already.
	Middleware func(next http.Handler) http.Handler

	mu      sync.Mutex
	codes   map[string]url.Values
	access  map[string]*login
	refresh map[string]*login
	forms   map[string][]url.Values
	secrets []string
}

// login is a family of tokens.
type login struct {
	client, resource, scope string
	// dpopKey is the thumbprint of the key that the tokens are bound to.
	dpopKey      string
	refreshToken string
	ended        bool
}

// Start serves until the test ends, and returns p.
func (p *Provider) Start(tb testing.TB) *Provider {
	tb.Helper()
	tb.Cleanup(p.Listen())
	return p
}

// Listen serves until stop is called.
func (p *Provider) Listen() (stop func()) {
	p.codes = map[string]url.Values{}
	p.access = map[string]*login{}
	p.refresh = map[string]*login{}
	p.forms = map[string][]url.Values{}
	clients := map[string]string{}
	maps.Copy(clients, p.Clients)
	p.Clients = clients

	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/oauth-authorization-server", p.describe)
	handlers := map[string]http.HandlerFunc{
		"POST /register": p.register,
		"GET /authorize": p.authorize,
		"POST /token":    p.token,
		"POST /revoke":   p.revoke,
	}
	for pattern, handler := range handlers {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			p.mu.Lock()
			defer p.mu.Unlock()
			handler(w, r)
		})
	}
	var handler http.Handler = mux
	if p.Middleware != nil {
		handler = p.Middleware(mux)
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		p.record(r)
		handler.ServeHTTP(w, r)
	}))
	p.URL = "http://" + server.Listener.Addr().String()
	server.Start()
	return server.Close
}

func (p *Provider) record(r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	kind := strings.TrimPrefix(r.URL.Path, "/")
	if kind == "token" {
		kind = r.Form.Get("grant_type")
	}
	p.forms[kind] = append(p.forms[kind], r.Form)
	for _, key := range []string{"code_verifier", "client_assertion"} {
		if r.Form.Has(key) {
			p.secrets = append(p.secrets, r.Form.Get(key))
		}
	}
}

// Requests returns the parameters of the requests of one kind: "register", "authorize", "revoke",
// or a grant type such as "refresh_token".
func (p *Provider) Requests(kind string) []url.Values {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.forms[kind])
}

// Secrets returns every token, code, verifier, assertion and client secret that was made so far.
func (p *Provider) Secrets() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.secrets)
}

// ExpireTokens ends every access token.
func (p *Provider) ExpireTokens() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.access)
}

// EndLogins ends every access token and refresh token.
func (p *Provider) EndLogins() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.access)
	clear(p.refresh)
}

func (p *Provider) newSecret(kind string) string {
	secret := kind + "-" + rand.Text()
	p.secrets = append(p.secrets, secret)
	return secret
}

func (p *Provider) describe(w http.ResponseWriter, _ *http.Request) {
	doc := map[string]any{
		"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
		"registration_endpoint": p.URL + "/register", "revocation_endpoint": p.URL + "/revoke",
		"code_challenge_methods_supported": []string{"S256"}, "authorization_response_iss_parameter_supported": true,
		"token_endpoint_auth_methods_supported": []string{"client_secret_basic", "client_secret_post"},
	}
	if p.Metadata != nil {
		p.Metadata(doc)
	}
	WriteJSON(w, http.StatusOK, doc)
}

func (p *Provider) register(w http.ResponseWriter, _ *http.Request) {
	id := "client-" + rand.Text()
	p.Clients[id] = p.newSecret("secret")
	WriteJSON(w, http.StatusCreated, map[string]any{"client_id": id, "client_secret": p.Clients[id]})
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	_, known := p.Clients[r.Form.Get("client_id")]
	if !known || r.Form.Get("code_challenge_method") != "S256" || r.Form.Get("response_type") != "code" {
		http.Error(w, "bad authorization request", http.StatusBadRequest)
		return
	}
	code := p.newSecret("code")
	p.codes[code] = r.Form
	Answer(w, r, url.Values{"code": {code}, "iss": {p.URL}})
}

func (p *Provider) revoke(w http.ResponseWriter, r *http.Request) {
	client, ok := p.authenticate(r)
	if l := p.refresh[r.Form.Get("token")]; ok && l != nil && l.client == client {
		l.ended = true
		return
	}
	Refuse(w, http.StatusBadRequest, "invalid_request")
}

// Answer sends the browser of an authorization request back to the client, with its state.
func Answer(w http.ResponseWriter, r *http.Request, answer url.Values) {
	answer.Set("state", r.Form.Get("state"))
	http.Redirect(w, r, r.Form.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

// Browse does what a browser does with a login's address when the person agrees. It goes nowhere
// but to loopback.
func Browse(address string) error {
	loopbackOnly := func(r *http.Request) (*url.URL, error) {
		if host := r.URL.Hostname(); host != "127.0.0.1" && host != "localhost" {
			return nil, fmt.Errorf("the test browser was sent to %q", host)
		}
		return nil, nil
	}
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, Proxy: loopbackOnly}}
	resp, err := client.Get(address) //nolint:noctx // A browser has no context.
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	page, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK && resp.StatusCode != http.StatusForbidden {
		return fmt.Errorf("the browser shows %s: %s", resp.Status, page)
	}
	return err
}

// WriteJSON answers with a JSON body.
func WriteJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// Refuse answers with an OAuth error.
func Refuse(w http.ResponseWriter, status int, code string) {
	WriteJSON(w, status, map[string]string{"error": code})
}
