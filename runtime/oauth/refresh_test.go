package oauth_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

const (
	crowdServerEnv = "OAUTH_TEST_SERVER"
	crowdStoreEnv  = "OAUTH_TEST_STORE"
	crowdSize      = 64
)

// crowd is a process that makes one call, says so, and at the end of stdin makes many calls at once.
func crowd(url, file string) error {
	ctx := context.Background()
	session, err := runtime.Connect(ctx, runtime.URL(url, oauth.UserLogin(oauth.WithStore(oauth.FileStore(file)))))
	if err != nil {
		return err
	}
	defer session.Close()
	if err := call(ctx, session); err != nil {
		return err
	}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
	failures := make([]error, crowdSize)
	var callers sync.WaitGroup
	for i := range failures {
		callers.Go(func() { failures[i] = call(ctx, session) })
	}
	callers.Wait()
	return errors.Join(failures...)
}

func TestTwoProcessesShareOneRefresh(t *testing.T) {
	const processes = 2
	// The first refresh is held until every caller has been refused, so that all of them want one.
	var armed atomic.Bool
	var refused atomic.Int32
	allRefused := make(chan struct{})
	p := &oauthtest.Provider{Middleware: intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Form.Get("grant_type") == "refresh_token" {
			select {
			case <-allRefused:
			case <-r.Context().Done():
			}
		}
		return false
	})}
	w := newWorld(t, p, intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if armed.Load() && r.Header.Get("Mcp-Method") == "tools/call" && refused.Add(1) == processes*crowdSize {
			close(allRefused)
		}
		return false
	}), p.Protect)
	w.login()

	var children []*exec.Cmd
	var triggers []io.Closer
	for range processes {
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env = append(os.Environ(), crowdServerEnv+"="+w.url, crowdStoreEnv+"="+w.file)
		child.Stderr = new(bytes.Buffer)
		stdin, err := child.StdinPipe()
		must(t, err)
		stdout, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
			t.Fatalf("%v: %s", child.Wait(), child.Stderr)
		}
		children, triggers = append(children, child), append(triggers, stdin)
	}
	w.ExpireTokens()
	armed.Store(true)
	for _, trigger := range triggers {
		must(t, trigger.Close())
	}
	for _, child := range children {
		if err := child.Wait(); err != nil {
			t.Errorf("%v: %s", err, child.Stderr)
		}
	}
	w.expect("refresh_token", 1)

	// The saved refresh token is still the live one.
	w.ExpireTokens()
	must(t, w.use(w.program()))
	w.expect("authorize", 1)
}

// age makes the saved token look expired, though the provider still takes it.
func (w *world) age() {
	w.t.Helper()
	aged := regexp.MustCompile(`"(issued|expires)_at": "\d+`).ReplaceAllString(w.saved(), `"${1}_at": "2004`)
	must(w.t, os.WriteFile(w.file, []byte(aged), 0o600))
}

func TestRefreshComesBeforeExpiry(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	w.login()
	must(t, w.use(w.program()))
	w.expect("refresh_token", 0)
	w.age()
	must(t, w.use(w.program()))
	w.expect("refresh_token", 1)
}

func TestAnOutageLogsNobodyOut(t *testing.T) {
	var down atomic.Bool
	w := newWorld(t, &oauthtest.Provider{Middleware: intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return down.Load()
	})})
	w.login()
	w.age()
	down.Store(true)
	must(t, w.use(w.person())) // The old token still serves.
	w.ExpireTokens()
	wantError(t, w.use(w.person()), "refreshing the login", "503")
	down.Store(false)
	must(t, w.use(w.program()))
	w.expect("authorize", 1)
}

func TestADeadRefreshTokenMeansANewLogin(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{})
	w.login()
	w.EndLogins()
	if err := w.use(w.program()); !errors.Is(err, oauth.ErrLoginRequired) {
		t.Errorf("got %v, want ErrLoginRequired", err)
	}
	must(t, w.use(w.person()))
	w.expect("refresh_token", 1)
}

func TestAForgottenClientMeansANewRegistration(t *testing.T) {
	w := newWorld(t, &oauthtest.Provider{Middleware: intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Form.Has("refresh_token") {
			oauthtest.Refuse(w, http.StatusUnauthorized, "invalid_client")
		}
		return r.Form.Has("refresh_token")
	})})
	w.login()
	w.ExpireTokens()
	must(t, w.use(w.person()))
	w.expect("register", 2)
}

func TestARunningProgramPicksUpANewLogin(t *testing.T) {
	for _, noRefresh := range []bool{false, true} {
		w := newWorld(t, &oauthtest.Provider{NoRefresh: noRefresh})
		w.login()
		session := w.connect(w.program())
		w.EndLogins()
		w.login()
		must(t, call(t.Context(), session))
		w.expect("refresh_token", 0)
	}
}

func TestACancelledCallDoesNotLoseTheRefresh(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	returned := make(chan struct{})
	w := newWorld(t, &oauthtest.Provider{Middleware: intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Form.Has("refresh_token") {
			cancel()
			<-returned
		}
		return false
	})})
	w.login()
	session := w.connect(w.program())
	w.ExpireTokens()
	err := call(ctx, session)
	close(returned)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
	must(t, w.use(w.program()))
	w.expect("refresh_token", 1)
}
