package oauth

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime"
)

// Here every name resolves to 127.0.0.1 and every port is a mock's, so a guard that failed would
// reach nothing but the trap.

// loopbackResolver answers from memory: 127.0.0.1 for every A query, and nothing for others.
var loopbackResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	go func() {
		defer server.Close()
		var size uint16
		_ = binary.Read(server, binary.BigEndian, &size)
		query := make([]byte, size)
		if _, err := io.ReadFull(server, query); err != nil || size == 0 {
			return
		}
		const headerSize = 12
		questionEnd := headerSize + strings.IndexByte(string(query[headerSize:]), 0) + 5
		reply := append([]byte{query[0], query[1], 0x85, 0x80, 0, 1, 0, 0, 0, 0, 0, 0}, query[headerSize:questionEnd]...)
		if typeA := query[questionEnd-3] == 1; typeA {
			reply[7] = 1
			reply = append(reply, 0xc0, headerSize, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, 1)
		}
		_, _ = server.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
	}()
	return client, nil
}}

// newTrap returns the port of a server that nothing may connect to.
func newTrap(t *testing.T) string {
	t.Helper()
	trap := httptest.NewUnstartedServer(http.NotFoundHandler())
	trap.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("the trap was reached") }
	trap.Start()
	t.Cleanup(trap.Close)
	_, port, _ := net.SplitHostPort(trap.Listener.Addr().String())
	return port
}

// remote is an MCP server and its authorization server under a public name. Whatever it says that
// has a key of steer is replaced by the value.
type remote struct {
	origin string
	steer  map[string]string
	opts   []LoginOption

	askedForToken atomic.Bool
}

var errBrowserOpened = errors.New("the browser was opened")

func newRemote(t *testing.T, steer map[string]string) *remote {
	t.Helper()
	r := &remote{steer: steer}
	server := httptest.NewTLSServer(r)
	t.Cleanup(server.Close)
	r.origin = strings.Replace(server.URL, "127.0.0.1", "example.com", 1) // the name in httptest's certificate
	r.opts = []LoginOption{
		WithStore(FileStore(filepath.Join(t.TempDir(), "tokens.json"))),
		WithTLSConfig(&tls.Config{RootCAs: server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}),
		loginOption(func(s *settings) { s.resolver, s.proxy = loopbackResolver, http.ProxyURL(nil) }),
		WithBrowser(func(address string) error {
			page, err := url.Parse(address)
			if err != nil || !strings.HasPrefix(address, r.origin+"/authorize?") {
				return errBrowserOpened
			}
			return oauthtest.Browse(page.Query().Get("redirect_uri") + "?code=c&state=" + page.Query().Get("state"))
		}),
	}
	return r
}

func (r *remote) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	says := func(key, path string) string {
		if steered, ok := r.steer[key]; ok {
			return steered
		}
		return r.origin + path
	}
	if to, ok := r.steer["redirect "+req.URL.Path]; ok {
		w.Header().Set("Location", to)
		w.WriteHeader(http.StatusTemporaryRedirect)
		return
	}
	switch req.URL.Path {
	case "/mcp":
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+says("resource_metadata", "/resource")+`"`)
		w.WriteHeader(http.StatusUnauthorized)
	case "/resource":
		oauthtest.WriteJSON(w, 200, map[string]any{"resource": r.origin, "authorization_servers": []string{says("issuer", "")}})
	case issuerWellKnown:
		oauthtest.WriteJSON(w, 200, map[string]any{
			"issuer": r.origin, "code_challenge_methods_supported": []string{"S256"}, "authorization_endpoint": says("authorization", "/authorize"),
			"token_endpoint": says("token", "/token"), "registration_endpoint": says("registration", "/register"), "revocation_endpoint": says("revocation", "/revoke"),
		})
	case "/token":
		r.askedForToken.Store(true)
		fallthrough
	default:
		oauthtest.WriteJSON(w, 200, map[string]any{"client_id": "id", "access_token": "token"})
	}
}

func (r *remote) login(t *testing.T, opts ...LoginOption) error {
	t.Helper()
	return Login(t.Context(), r.origin+"/mcp", append(r.opts, opts...)...)
}

func TestARemoteServerCannotSteerTheClient(t *testing.T) {
	if err := newRemote(t, nil).login(t); err != nil {
		t.Fatalf("an honest server is refused: %v", err)
	}
	port := newTrap(t)
	for _, address := range []string{
		"http://127.0.0.1:" + port, "https://127.0.0.1:" + port, "https://localhost:" + port,
		"http://as.example.com:" + port, "https://as.example.com:" + port, "ftp://127.0.0.1:" + port,
	} {
		for _, place := range []string{"resource_metadata", "issuer", "registration", "authorization", "token", "redirect /resource", "redirect " + issuerWellKnown} {
			if err := newRemote(t, map[string]string{place: address}).login(t); !errors.Is(err, errUnsafeAddress) {
				t.Errorf("%s = %s: got %v", place, address, err)
			}
		}
	}
}

func TestCredentialsFollowNoRedirectToAnotherOrigin(t *testing.T) {
	trap := "https://as.example.com:" + newTrap(t)
	for _, path := range []string{"/register", "/token"} {
		err := newRemote(t, map[string]string{"redirect " + path: trap}).login(t)
		if e, ok := errors.AsType[*Error](err); !ok || e.StatusCode != http.StatusTemporaryRedirect {
			t.Errorf("%s: got %v", path, err)
		}
	}
	for _, place := range []string{"revocation", "redirect /revoke"} {
		r := newRemote(t, map[string]string{place: trap})
		if err := r.login(t); err != nil {
			t.Fatal(err)
		}
		if had, err := Logout(t.Context(), r.origin+"/mcp", r.opts...); !had || err != nil {
			t.Errorf("Logout = %v, %v", had, err)
		}
	}
}

func TestARefreshIsGuardedToo(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tokens.json")
	saved := `{"version":1,"logins":[{"issuer":"https://as.example.com","resource":"https://example.com","access_token":"a","refresh_token":"r",
		"token_endpoint":"https://as.example.com:` + newTrap(t) + `"}]}`
	if err := os.WriteFile(file, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	u, l, err := openUser(t.Context(), "https://example.com", append(newRemote(t, nil).opts, WithStore(FileStore(file))))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := u.renew(t.Context(), l.Grants[0]); !errors.Is(err, errUnsafeAddress) {
		t.Errorf("got %v", err)
	}
}

func TestANamedIssuerMayBeInside(t *testing.T) {
	p := (&oauthtest.Provider{}).Start(t)
	r := newRemote(t, map[string]string{"issuer": p.URL})
	if err := r.login(t, WithBrowser(oauthtest.Browse)); !errors.Is(err, errUnsafeAddress) || !strings.Contains(err.Error(), "WithIssuer") {
		t.Errorf("got %v", err)
	}
	if err := r.login(t, WithBrowser(oauthtest.Browse), WithIssuer(p.URL)); err != nil {
		t.Error(err)
	}
}

func TestAProxyIsReachedButDoesNotLiftTheGuard(t *testing.T) {
	var tunnels atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		tunnels.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer proxy.Close()
	address := "https://as.example.com:" + newTrap(t)
	noNames := &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("no DNS") }}
	for resolver, wantTunnels := range map[*net.Resolver]int32{loopbackResolver: 0, noNames: 1} {
		tunnels.Store(0)
		g := guard{network: network{resolver: resolver, proxy: http.ProxyURL(mustParse(t, proxy.URL))}, server: mustParse(t, "https://example.com")}
		_, _, err := g.fetchDocument(t.Context(), g.server, address)
		if errors.Is(err, errUnsafeAddress) != (wantTunnels == 0) || tunnels.Load() != wantTunnels {
			t.Errorf("got %v after %d tunnels, want %d", err, tunnels.Load(), wantTunnels)
		}
	}
}

func TestARemoteServerCannotChooseWhereASecretGoes(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	der, _ := x509.MarshalPKCS8PrivateKey(key)
	jwt := func(context.Context, string) (string, error) { return "jwt", nil }
	asService := func(identity func(...ServiceOption) runtime.HTTPOption) func(*remote, string) error {
		return func(r *remote, issuer string) error {
			network := loginSettings(r.opts).network
			client := &http.Client{Transport: &http.Transport{
				DialContext: (&net.Dialer{Resolver: loopbackResolver}).DialContext, TLSClientConfig: network.tls, DisableKeepAlives: true,
			}}
			auth := identity(WithIssuer(issuer), serviceOption(func(s *settings) { s.network = network }))
			_, err := runtime.Connect(t.Context(), runtime.StreamableHTTP(r.origin+"/mcp", runtime.WithHTTPClient(client), auth))
			return err // this server takes no token
		}
	}
	for name, c := range map[string]struct {
		use       func(r *remote, issuer string) error
		hasSecret bool
	}{
		"client credentials": {asService(func(o ...ServiceOption) runtime.HTTPOption { return ClientCredentials("id", "secret", o...) }), true},
		"workload":           {asService(func(o ...ServiceOption) runtime.HTTPOption { return WorkloadIdentity("id", jwt, o...) }), true},
		"private key": {asService(func(o ...ServiceOption) runtime.HTTPOption {
			return PrivateKeyJWT("id", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), o...)
		}), false},
		"login": {func(r *remote, issuer string) error {
			return r.login(t, WithClient("id", "secret"), WithIssuer(issuer))
		}, true},
		"public login": {func(r *remote, issuer string) error { return r.login(t, WithClient("id", ""), WithIssuer(issuer)) }, false},
	} {
		r := newRemote(t, nil)
		err := c.use(r, "")
		if advised := err != nil && strings.Contains(err.Error(), "WithIssuer"); advised != c.hasSecret || r.askedForToken.Swap(false) == c.hasSecret {
			t.Errorf("%s, with no issuer named: got %v", name, err)
		}
		if err := c.use(r, r.origin); !r.askedForToken.Load() {
			t.Errorf("%s, with the issuer named: got %v", name, err)
		}
	}
}
