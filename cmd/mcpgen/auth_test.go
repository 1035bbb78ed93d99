package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"log"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

const tokenFileEnv = "MCPGEN_TOKEN_FILE"

// withoutLogins keeps the commands that tests run in this process from the user's logins and browser.
type withoutLogins struct{ *testing.M }

func (m withoutLogins) Run() int {
	dir, err := os.MkdirTemp("", "mcpgen-logins")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	_ = os.Setenv(tokenFileEnv, filepath.Join(dir, "tokens.json"))
	_ = os.Setenv("BROWSER", "browse")
	return m.M.Run()
}

// mainOnTerminal is the scripts' "mcpgen-tty" program: mcpgen with a terminal for its stderr.
func mainOnTerminal() {
	_ = os.Setenv("BROWSER", "browse")
	con := newConsole()
	con.stderrWidth = 80
	os.Exit(run(context.Background(), con, os.Args[1:]))
}

// browse is the "browse" program: a browser whose user agrees to everything.
func browse() {
	if err := oauthtest.Browse(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

// newClientKey returns a PEM key, and a check that a client assertion was signed with it.
func newClientKey() (string, func(url.Values) error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		panic(err)
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		panic(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})), func(form url.Values) error {
		_, err := jwt.Parse(form.Get("client_assertion"), func(*jwt.Token) (any, error) { return key.Public(), nil })
		return err
	}
}

// protectCommand runs a script's OAuth provider:
//
//	protect start SCOPE...  serve shop.json at $URL and $WS, behind the provider at $ISSUER, whose client
//	                        "ci" has the secret "ci-secret-1" and the key in key.pem and $KEY
//	protect expire          end every access token
//	protect end             end every login
//	protect saw COUNT KIND  the provider must have had so many requests of a kind, such as "authorize"
func protectCommand(ts *testscript.TestScript, _ bool, args []string) {
	p := ts.Value(providerKey{}).(*oauthtest.Provider)
	switch args[0] {
	case "start":
		key, check := newClientKey()
		p.Clients, p.Assertion = map[string]string{"ci": "ci-secret-1", "public": ""}, check
		p.Resource = func(doc map[string]any) { doc["scopes_supported"] = strings.Fields(strings.Join(args[1:], " ")) }
		var origin atomic.Value // of the server, which starts after the provider
		p.Middleware = func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				// Entra ID's names for the server, and Auth0's audience.
				if resource := r.Form.Get("resource"); resource == "" || resource == "api://shop" {
					r.Form.Set("resource", origin.Load().(string))
				}
				if r.Form.Has("audience") && r.Form.Get("audience") != "shop" {
					r.Form.Set("resource", "another API")
				}
				next.ServeHTTP(w, r)
			})
		}
		ts.Defer(p.Listen())
		server, err := catalogServer(ts.MkAbs("shop.json"))
		ts.Check(err)
		server.Middleware = p.Protect
		ts.Check(server.Listen("127.0.0.1:0"))
		ts.Defer(server.Close)
		origin.Store(strings.TrimSuffix(server.URL(mcptest.Streamable), "/mcp"))
		ts.Check(os.WriteFile(ts.MkAbs("key.pem"), []byte(key), 0o600))
		for name, value := range map[string]string{"URL": server.URL(mcptest.Streamable), "WS": server.URL(mcptest.WebSocket), "ISSUER": p.URL, "KEY": key} {
			ts.Setenv(name, value)
		}
	case "expire":
		p.ExpireTokens()
	case "end":
		p.EndLogins()
	default:
		if got := strconv.Itoa(len(p.Requests(args[2]))); got != args[1] {
			ts.Fatalf("the provider had %s %s requests, want %s", got, args[2], args[1])
		}
	}
}

type providerKey struct{}
