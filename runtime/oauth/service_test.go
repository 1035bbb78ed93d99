package oauth_test

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

var serviceClient = map[string]string{"service": "service-secret"}

func TestClientCredentials(t *testing.T) {
	p := &oauthtest.Provider{Clients: serviceClient}
	w := newWorld(t, p, p.Protect, callsNeed(p, func() string { return "write" }))
	session := w.connect(oauth.ClientCredentials("service", "service-secret", oauth.WithScopes("read")))
	must(t, call(t.Context(), session))
	w.ExpireTokens()
	must(t, call(t.Context(), session))
	var asked []string
	for _, form := range w.Requests("client_credentials") {
		asked = append(asked, form.Get("scope"))
	}
	if got := strings.Join(asked, ", "); got != "read, read write, read write" {
		t.Errorf("asked for %q", got)
	}
}

func TestAWrongSecretIsReportedAndNotRetried(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{Clients: serviceClient})
	err := w.use(oauth.ClientCredentials("service", "wrong"))
	wantError(t, err, w.URL, "check the client's id")
	if e, ok := errors.AsType[*oauth.Error](err); !ok || e.Code != "invalid_client" || e.StatusCode != http.StatusUnauthorized {
		t.Errorf("got %#v", e)
	}
	w.expect("client_credentials", 2) // once in the header, once in the body
}

func TestTheWayToSendASecretIsLearned(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{Clients: serviceClient, Middleware: intercept(func(w http.ResponseWriter, r *http.Request) bool {
		_, _, basic := r.BasicAuth()
		if basic {
			oauthtest.Refuse(w, 401, "invalid_client")
		}
		return basic
	})})
	session := w.connect(oauth.ClientCredentials("service", "service-secret"))
	w.ExpireTokens()
	must(t, call(t.Context(), session))
	w.expect("client_credentials", 3)
}

func TestDPoPIsUsedWhenTheServerRequiresIt(t *testing.T) {
	p := &oauthtest.Provider{Clients: serviceClient, Resource: func(doc map[string]any) { doc["dpop_bound_access_tokens_required"] = true }}
	w := newWorld(t, p, p.Protect, intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.Header.Get("Authorization"), "DPoP ") {
			t.Error("the token is not bound to a key")
		}
		return false
	}))
	must(t, w.use(oauth.ClientCredentials("service", "service-secret")))
}

func TestPrivateKeyJWT(t *testing.T) {
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	ecKey, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	must(t, err)
	_, edKey, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	block := func(kind string) func([]byte, error) string {
		return func(der []byte, err error) string {
			must(t, err)
			return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
		}
	}
	for algorithm, test := range map[string]struct {
		key crypto.Signer
		pem string
	}{
		"RS256": {rsaKey, block("RSA PRIVATE KEY")(x509.MarshalPKCS1PrivateKey(rsaKey), nil)},
		"PS256": {rsaKey, block("PRIVATE KEY")(x509.MarshalPKCS8PrivateKey(rsaKey))},
		"ES384": {ecKey, block("EC PARAMETERS")([]byte{1}, nil) + block("EC PRIVATE KEY")(x509.MarshalECPrivateKey(ecKey))},
		"EdDSA": {edKey, "\ufeff" + strings.ReplaceAll(block("PRIVATE KEY")(x509.MarshalPKCS8PrivateKey(edKey)), "\n", "\r\n")},
	} {
		t.Run(algorithm, func(t *testing.T) {
			p := &oauthtest.Provider{Metadata: func(doc map[string]any) {
				doc["token_endpoint_auth_signing_alg_values_supported"] = []string{algorithm}
			}}
			seen := map[string]bool{}
			p.Assertion = func(form url.Values) error {
				var claims jwt.RegisteredClaims
				token, err := jwt.ParseWithClaims(form.Get("client_assertion"), &claims, func(*jwt.Token) (any, error) { return test.key.Public(), nil },
					jwt.WithValidMethods([]string{algorithm}), jwt.WithAudience(p.URL), jwt.WithIssuer("service"), jwt.WithSubject("service"), jwt.WithExpirationRequired())
				if err != nil || token.Header["kid"] != "key-1" || seen[claims.ID] {
					t.Errorf("bad or repeated assertion: %v", err)
				}
				seen[claims.ID] = true
				return err
			}
			// The DPoP nonce makes the client ask twice.
			must(t, newWorld(t, p).use(oauth.PrivateKeyJWT("service", []byte(test.pem), oauth.WithKeyID("key-1"), oauth.WithDPoP())))
		})
	}
	w := newWorld(t, &oauthtest.Provider{})
	wantError(t, w.use(oauth.PrivateKeyJWT("service", []byte(block("ENCRYPTED PRIVATE KEY")([]byte{1}, nil)))), "decrypt it")
}

func assertionIs(want func() string) func(url.Values) error {
	return func(form url.Values) error {
		if form.Get("assertion") != want() {
			return errors.New("wrong assertion")
		}
		return nil
	}
}

func TestWorkloadIdentityAsksForAFreshJWT(t *testing.T) {
	var generation atomic.Int32
	p := &oauthtest.Provider{Clients: map[string]string{"job": ""}}
	p.Assertion = assertionIs(func() string { return fmt.Sprint(p.URL, generation.Load()) })
	w := newWorld(t, p)
	session := w.connect(oauth.WorkloadIdentity("job", func(_ context.Context, audience string) (string, error) {
		return fmt.Sprint(audience, generation.Load(), "\n"), nil
	}))
	generation.Add(1)
	w.ExpireTokens()
	must(t, call(t.Context(), session))

	unavailable := errors.New("no token file")
	if err := w.use(oauth.WorkloadIdentity("job", func(context.Context, string) (string, error) { return "", unavailable })); !errors.Is(err, unavailable) {
		t.Errorf("got %v", err)
	}
}

func TestEnterprise(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{Clients: serviceClient, Assertion: assertionIs(func() string { return "the-grant" })})
	idp := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if r.FormValue("subject_token") != "id-token" || r.FormValue("client_id") != "app" || r.FormValue("audience") != w.URL || r.FormValue("resource")+"/mcp" != w.url {
			oauthtest.Refuse(reply, 400, "invalid_grant")
			return
		}
		oauthtest.WriteJSON(reply, 200, map[string]string{"access_token": "the-grant", "token_type": "N_A"})
	}))
	defer idp.Close()
	as := func(idToken string) error {
		return w.use(oauth.Enterprise("service", "service-secret", oauth.IdentityProvider{
			TokenURL: idp.URL, ClientID: "app", IDToken: func(context.Context) (string, error) { return idToken, nil },
		}))
	}
	must(t, as("id-token"))
	wantError(t, as("stale"), "exchanging the ID token at "+idp.URL, "invalid_grant")
}

func TestOddTokenReplies(t *testing.T) {
	for want, reply := range map[string]map[string]any{
		`"bad_code": "try later"`: {"error": "bad_code", "error_description": "try later"},
		"missing access_token":    {"token_type": "Bearer"},
		"no HTTP header can hold": {"access_token": "a\r\nInjected: yes"},
	} {
		w := newWorld(t, &oauthtest.Provider{Middleware: at("/token", func(w http.ResponseWriter, _ *http.Request) { oauthtest.WriteJSON(w, 200, reply) })})
		wantError(t, w.use(oauth.ClientCredentials("service", "service-secret")), want)
	}
}
