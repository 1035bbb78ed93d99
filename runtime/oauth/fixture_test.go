package oauth_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

func TestMain(m *testing.M) {
	if server := os.Getenv(crowdServerEnv); server != "" {
		if err := crowd(server, os.Getenv(crowdStoreEnv)); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	// Not even a test that forgets its store may reach the user's own logins.
	home, err := os.MkdirTemp("", "oauth-home")
	if err != nil {
		panic(err)
	}
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		_ = os.Setenv(name, home)
	}
	_ = os.Unsetenv("MCPGEN_TOKEN_FILE")
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		_ = os.RemoveAll(home)
		os.Exit(code)
	}))
}

type middleware = func(http.Handler) http.Handler

// world is a provider, an MCP server that it protects, and a token store.
type world struct {
	*oauthtest.Provider
	t      *testing.T
	server *mcptest.Server
	url    string
	file   string
	store  oauth.LoginOption
}

// newWorld starts p, and a server behind protect, or else behind p alone.
func newWorld(t *testing.T, p *oauthtest.Provider, protect ...middleware) *world {
	t.Helper()
	p.Start(t)
	if len(protect) == 0 {
		protect = []middleware{p.Protect}
	}
	server := newServer(protect...).Start(t)
	file := filepath.Join(t.TempDir(), "config", "tokens.json")
	return &world{p, t, server, server.URL(mcptest.Streamable), file, oauth.WithStore(oauth.FileStore(file))}
}

// newServer returns a server with one tool. The first middleware is the outermost.
func newServer(chain ...middleware) *mcptest.Server {
	server := &mcptest.Server{Middleware: func(next http.Handler) http.Handler {
		for _, wrap := range slices.Backward(chain) {
			next = wrap(next)
		}
		return next
	}}
	server.AddTool(runtime.Tool{Name: "hello"}, func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
		return runtime.TextResult("hello"), nil
	})
	return server
}

// intercept answers the requests for which answer reports true.
func intercept(answer func(w http.ResponseWriter, r *http.Request) bool) middleware {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !answer(w, r) {
				next.ServeHTTP(w, r)
			}
		})
	}
}

// at answers the requests for one path.
func at(path string, handler http.HandlerFunc) middleware {
	return intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == path {
			handler(w, r)
		}
		return r.URL.Path == path
	})
}

var browser = oauth.WithBrowser(oauthtest.Browse)

// person is a login that may open the browser.
func (w *world) person(opts ...oauth.LoginOption) runtime.HTTPOption {
	return oauth.UserLogin(append([]oauth.LoginOption{w.store, browser}, opts...)...)
}

// program is a login that may not.
func (w *world) program() runtime.HTTPOption { return oauth.UserLogin(w.store) }

func (w *world) login(opts ...oauth.LoginOption) {
	w.t.Helper()
	must(w.t, oauth.Login(w.t.Context(), w.url, append(opts, w.store, browser)...))
}

func (w *world) connect(auth runtime.HTTPOption, opts ...runtime.Option) *runtime.Session {
	w.t.Helper()
	session, err := runtime.Connect(w.t.Context(), runtime.URL(w.url, auth), opts...)
	must(w.t, err)
	w.t.Cleanup(func() { _ = session.Close() })
	return session
}

// use connects, calls the tool and closes.
func (w *world) use(auth runtime.HTTPOption) error {
	return use(w.t.Context(), w.url, auth)
}

func use(ctx context.Context, url string, auth runtime.HTTPOption) error {
	session, err := runtime.Connect(ctx, runtime.URL(url, auth))
	if err != nil {
		return err
	}
	defer session.Close()
	return call(ctx, session)
}

func call(ctx context.Context, session *runtime.Session) error {
	result, err := session.CallTool(ctx, "hello", nil)
	if err == nil && result.Text() != "hello" {
		return fmt.Errorf("the tool said %q", result.Text())
	}
	return err
}

func (w *world) expect(kind string, want int) {
	w.t.Helper()
	if got := len(w.Requests(kind)); got != want {
		w.t.Errorf("the provider got %d %s requests, want %d", got, kind, want)
	}
}

func (w *world) saved() string {
	w.t.Helper()
	data, err := os.ReadFile(w.file)
	must(w.t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v\nwant one with %q", err, part)
		}
	}
}
