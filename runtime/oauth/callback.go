package oauth

import (
	"cmp"
	"context"
	"crypto/subtle"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"
)

const loginTimeout = 5 * time.Minute

var errLoginTimeout = fmt.Errorf("nobody finished the login within five minutes; if the browser showed an error "+
	"about the redirect, or 403, give the client's registered address or http://localhost:PORT/callback with %w",
	redirectSetting)

// callback is the loopback address to which the browser brings the answer to a login.
type callback struct {
	listener  net.Listener
	url, path string
}

// listenForCallback listens at redirectURL, or on a free port if that is empty.
func listenForCallback(ctx context.Context, redirectURL string) (*callback, error) {
	u, err := parseRedirect(redirectURL)
	if err != nil {
		return nil, err
	}
	host := u.Hostname()
	if _, err := netip.ParseAddr(host); err != nil {
		host = "127.0.0.1"
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, u.Port()))
	if err != nil {
		return nil, fmt.Errorf("cannot wait for the browser at the redirect URL: %w; "+
			"free its port, or give another with %w", err, redirectSetting)
	}
	if u.Port() == "0" {
		u.Host = net.JoinHostPort(u.Hostname(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return &callback{listener, u.String(), cmp.Or(u.Path, "/")}, nil
}

func (c *callback) close() { _ = c.listener.Close() }

// await opens the browser and returns the code that read finds in the answer. A request without
// our state is turned away and changes nothing, as any web page can make one.
func (c *callback) await(
	ctx context.Context, state string, read func(url.Values) (string, error), open func() error,
) (string, error) {
	type outcome struct {
		code string
		err  error
	}
	done := make(chan outcome, 1)
	finish := func(code string, err error) {
		select {
		case done <- outcome{code, err}:
		default:
		}
	}
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := r.URL.Query()
		if r.URL.Path != c.path || subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(state)) != 1 {
			respond(w, http.StatusBadRequest, "This is not the answer to the login that is in progress.")
			return
		}
		code, err := read(answer)
		if err != nil {
			respond(w, http.StatusForbidden, "The login failed. The program that started it says why.")
		} else {
			respond(w, http.StatusOK, "Done. You can close this tab and go back to the program.")
		}
		finish(code, err)
	})
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: handler}
	go func() { finish("", server.Serve(c.listener)) }()
	defer server.Close()
	go func() {
		if err := open(); err != nil {
			finish("", fmt.Errorf("opening the browser: %w", err))
		}
	}()

	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, errLoginTimeout)
	defer cancel()
	select {
	case o := <-done:
		return o.code, o.err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// respond sends the whole page at once, since the server closes as soon as it has its answer.
func respond(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}
