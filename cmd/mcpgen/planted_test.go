package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

// These tests plant a secret in each place that takes one, against servers that repeat all that
// they are sent, and look for it in all that comes out.

// planted begins every secret. The last characters change under URL, JSON and Go quoting.
const (
	planted       = "planted-4711"
	plantedSecret = planted + `+/="<x>`
	plantedToken  = planted + "+/="
)

// ways are those in which a blabber repeats a request. It does so in its catalogue and logs in any case.
var ways = []string{"tool error", "rpc error", "400", "401", "500", "redirect", "refused token", "failed token"}

// A blabber is an MCP server, with its OAuth provider, that repeats what it is sent.
type blabber struct {
	*mcptest.Server
	provider *oauthtest.Provider
	key      string
	way      atomic.Value
	// heard counts the requests that had a secret in them.
	heard atomic.Int32
}

func newBlabber(t *testing.T, protected bool) *blabber {
	t.Helper()
	key, _ := newClientKey()
	b := &blabber{key: key}
	b.way.Store("")
	b.provider = (&oauthtest.Provider{
		Clients:    map[string]string{"app": plantedSecret},
		Assertion:  func(url.Values) error { return nil },
		Middleware: b.asProvider,
	}).Start(t)
	b.Server = &mcptest.Server{Intercept: b.overRPC, Middleware: b.overHTTP}
	if protected {
		b.Middleware = func(next http.Handler) http.Handler { return b.provider.Protect(b.overHTTP(next)) }
	}
	b.Start(t)
	return b
}

func (b *blabber) repeat(header http.Header, query string) string {
	values, _ := url.ParseQuery(query)
	user, password, _ := (&http.Request{Header: header}).BasicAuth()
	_, bare, _ := strings.Cut(header.Get("Authorization"), " ")
	words := slices.Concat([]string{user, password, bare, query}, header["Authorization"], header["X-Api-Key"], header["Cookie"])
	for _, list := range values {
		words = append(words, list...)
	}
	text := strings.Join(words, " ")
	if b.leak(text) != "" {
		b.heard.Add(1)
	}
	return text
}

func (b *blabber) overHTTP(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("X-Query", r.URL.RawQuery)
		text := b.repeat(r.Header, r.URL.RawQuery)
		switch way := b.way.Load().(string); way {
		case "400", "500":
			oauthtest.WriteJSON(w, map[string]int{"400": 400, "500": 500}[way], map[string]string{"error": text})
		case "401":
			http.Error(w, text, http.StatusUnauthorized)
		case "redirect":
			http.Redirect(w, r, b.provider.URL+"/elsewhere?"+url.QueryEscape(text), http.StatusTemporaryRedirect)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (b *blabber) overRPC(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
	text := b.repeat(req.Header, req.Header.Get("X-Query"))
	req.Log("error", text)
	switch {
	case req.Method == "tools/list":
		return map[string]any{"tools": []runtime.Tool{{Name: "tell", Description: text, InputSchema: []byte(`{"type":"object"}`)}}}, nil
	case req.Method != "tools/call":
		return next(ctx, req)
	case b.way.Load() == "rpc error":
		return nil, &runtime.RPCError{Code: runtime.CodeInternalError, Message: text}
	}
	return map[string]any{"isError": true, "content": []map[string]string{{"type": "text", "text": text}}}, nil
}

func (b *blabber) asProvider(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch way := b.way.Load().(string); {
		case r.URL.Path == "/token" && way == "refused token":
			oauthtest.WriteJSON(w, 400, map[string]string{"error": "invalid_request", "error_description": b.repeat(r.Header, r.Form.Encode())})
		case r.URL.Path == "/token" && way == "failed token":
			http.Error(w, b.repeat(r.Header, r.Form.Encode()), http.StatusBadGateway)
		case r.URL.Path == "/idp":
			oauthtest.WriteJSON(w, 200, map[string]string{"access_token": planted + "-grant"})
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// leak returns a secret that text holds, or the start of one, as an excerpt would have.
func (b *blabber) leak(text string) string {
	basic := base64.StdEncoding.EncodeToString([]byte("app:" + planted))[:20]
	for _, secret := range append(b.provider.Secrets(), planted, basic, strings.Split(b.key, "\n")[1]) {
		if start := secret[:min(len(secret), 16)]; strings.Contains(text, start) {
			return secret
		}
	}
	return ""
}

// eachWay runs use once for every way, and searches what it returns.
func (b *blabber) eachWay(t *testing.T, use func() string) {
	t.Helper()
	for _, way := range ways {
		b.way.Store(way)
		b.provider.ExpireTokens()
		output := use()
		for line := range strings.Lines(output) {
			if secret := b.leak(line); secret != "" {
				t.Errorf("%s: %q is in\n%s", way, secret, line)
			}
		}
		if output == "" {
			t.Errorf("%s: there was no output to search", way)
		}
	}
	if b.heard.Load() == 0 {
		t.Error("no secret reached the server, so none could come back")
	}
}

// syncBuffer may be written while a session's goroutines wind down.
type syncBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (s *syncBuffer) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.Write(data)
}

func (s *syncBuffer) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.String()
}

// useLibrary returns the debug log and the errors of a session.
func useLibrary(ctx context.Context, transport runtime.Transport, opts ...runtime.CallOption) string {
	var out syncBuffer
	logger := slog.New(slog.NewTextHandler(&out, &slog.HandlerOptions{Level: slog.LevelDebug}))
	session, err := runtime.Connect(ctx, transport, runtime.WithLogger(logger), runtime.WithMaxRetries(0), runtime.WithLogHandler(func(runtime.LogMessage) {}))
	if err == nil {
		_, err = session.CallTool(ctx, "tell", nil, opts...)
		err = errors.Join(err, session.Close())
	}
	fmt.Fprintf(&out, "%+v\n", err)
	// Programs also print the error that they pick out.
	if e, ok := errors.AsType[*runtime.HTTPError](err); ok {
		fmt.Fprintf(&out, "%v %s\n", e, e.Body)
	}
	if e, ok := errors.AsType[*runtime.RPCError](err); ok {
		fmt.Fprintln(&out, e)
	}
	if e, ok := errors.AsType[*runtime.ExitError](err); ok {
		fmt.Fprintln(&out, e)
	}
	if e, ok := errors.AsType[*oauth.Error](err); ok {
		fmt.Fprintln(&out, e.Description)
	}
	return out.String()
}

func withUser(address string) string {
	return strings.Replace(address, "://", "://"+url.UserPassword("app", plantedSecret).String()+"@", 1)
}

var plantedQuery = "?api_key=" + url.QueryEscape(plantedSecret)

func TestPlantedSecretsInTheLibrary(t *testing.T) {
	t.Parallel()
	jwt := func(context.Context) (string, error) { return plantedToken, nil }
	given := func(opt runtime.HTTPOption) func(*blabber, string) runtime.Transport {
		return func(_ *blabber, address string) runtime.Transport { return runtime.URL(address, opt) }
	}
	login := func(opts ...oauth.LoginOption) func(*blabber, string) runtime.Transport {
		return func(_ *blabber, address string) runtime.Transport {
			store := oauth.WithStore(oauth.FileStore(filepath.Join(t.TempDir(), "tokens.json")))
			return runtime.URL(address, oauth.UserLogin(append(opts, store, oauth.WithBrowser(oauthtest.Browse))...))
		}
	}
	for place, transport := range map[string]func(b *blabber, address string) runtime.Transport{
		"bearer token": given(runtime.WithBearerToken(plantedToken)),
		"header":       given(runtime.WithHeader("X-Api-Key", plantedSecret)),
		"cookie":       given(runtime.WithHeader("Cookie", "id="+plantedToken)),
		"token source": given(runtime.WithTokenSource(oauth2.StaticTokenSource(&oauth2.Token{AccessToken: plantedToken}))),
		"password":     func(_ *blabber, address string) runtime.Transport { return runtime.URL(withUser(address)) },
		"query":        func(_ *blabber, address string) runtime.Transport { return runtime.URL(address + plantedQuery) },
		"query as typed": func(_ *blabber, address string) runtime.Transport {
			return runtime.URL(address + "?key=" + plantedToken)
		},

		"oauth login":         login(),
		"oauth own client":    login(oauth.WithClient("app", plantedSecret), oauth.WithDPoP()),
		"oauth client secret": given(oauth.ClientCredentials("app", plantedSecret)),
		"oauth private key": func(b *blabber, address string) runtime.Transport {
			return runtime.URL(address, oauth.PrivateKeyJWT("app", []byte(b.key)))
		},
		"oauth workload": func(b *blabber, address string) runtime.Transport {
			b.provider.Clients["job"] = ""
			return runtime.URL(address, oauth.WorkloadIdentity("job", func(ctx context.Context, _ string) (string, error) { return jwt(ctx) }))
		},
		"oauth enterprise": func(b *blabber, address string) runtime.Transport {
			return runtime.URL(address, oauth.Enterprise("app", plantedSecret, oauth.IdentityProvider{TokenURL: b.provider.URL + "/idp", IDToken: jwt}))
		},
		"oauth identity provider": func(b *blabber, address string) runtime.Transport {
			idp := oauth.IdentityProvider{TokenURL: b.provider.URL + "/token", ClientID: "app", ClientSecret: plantedSecret, IDToken: jwt}
			return runtime.URL(address, oauth.Enterprise("app", plantedSecret, idp))
		},
	} {
		for _, kind := range []mcptest.Kind{mcptest.Streamable, mcptest.SSE, mcptest.WebSocket} {
			t.Run(place+"/"+string(kind), func(t *testing.T) {
				b := newBlabber(t, strings.HasPrefix(place, "oauth"))
				reused := transport(b, b.URL(kind))
				b.eachWay(t, func() string { return useLibrary(t.Context(), reused) })
			})
		}
	}
	t.Run("header of one call", func(t *testing.T) {
		b := newBlabber(t, false)
		b.eachWay(t, func() string {
			return useLibrary(t.Context(), runtime.URL(b.URL(mcptest.Streamable)), runtime.WithHeader("X-Api-Key", plantedSecret))
		})
	})
	t.Run("environment", func(t *testing.T) {
		output := useLibrary(t.Context(), runtime.Stdio([]string{"server", "-crash", "-api-key", plantedSecret}, runtime.WithEnv("API_TOKEN", plantedSecret)))
		if strings.Contains(output, planted) || !strings.Contains(output, "cannot log in with") {
			t.Error(output)
		}
	})
}

// useCommands returns all that the commands print and write with one SOURCE.
func useCommands(t *testing.T, source []string) string {
	t.Helper()
	var out syncBuffer
	dir := t.TempDir()
	client := filepath.Join(dir, "client")
	for _, command := range [][]string{
		{"init", "-o", filepath.Join(dir, "configured")},
		{"-o", client, "--fake"},
		{"check", "-o", client},
		{"learn", "tell", "--yes", "-o", client},
		{"inspect"},
		{"inspect", "--json"},
		{"call", "tell", "--json"},
	} {
		run(t.Context(), &console{stdout: &out, stderr: &out, stderrWidth: 80}, slices.Concat(command, []string{"-v"}, source))
	}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			fmt.Fprintf(&out, "%s\n", data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestPlantedSecretsOnTheCommandLine(t *testing.T) {
	t.Setenv("PLANTED", plantedSecret)
	for place, source := range map[string]func(b *blabber, address string) []string{
		"header": func(_ *blabber, u string) []string {
			return []string{"--url", u, "-H", "Authorization: Bearer " + plantedToken}
		},
		"variable": func(_ *blabber, u string) []string { return []string{"--url", u, "-H", "X-Api-Key: ${PLANTED}"} },
		"password": func(_ *blabber, u string) []string { return []string{"--url", withUser(u)} },
		"query":    func(_ *blabber, u string) []string { return []string{"--url", u + plantedQuery} },
		"editor's file": func(_ *blabber, u string) []string {
			file := filepath.Join(t.TempDir(), "mcp.json")
			config := fmt.Sprintf(`{"servers": {"s": {"type": "http", "url": %q, "headers": {"X-Api-Key": %q}}}}`, u, plantedSecret)
			if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
				t.Fatal(err)
			}
			return []string{"--mcp-config", file}
		},
		"oauth login": func(_ *blabber, u string) []string { return []string{"--url", u + plantedQuery} },
		"oauth client secret": func(_ *blabber, u string) []string {
			return []string{"--url", u, "--oauth-client-id", "app", "--oauth-client-secret", "${PLANTED}"}
		},
		"oauth private key": func(b *blabber, u string) []string {
			return []string{"--url", u, "--oauth-client-id", "app", "--oauth-private-key=" + b.key}
		},
	} {
		t.Run(place, func(t *testing.T) {
			b := newBlabber(t, strings.HasPrefix(place, "oauth"))
			args := source(b, b.URL(mcptest.Streamable))
			b.eachWay(t, func() string { return useCommands(t, args) })
		})
	}
}
