// Package httplink holds what the three transports over HTTP share: the server's address,
// credentials that stay on its origin, redirects, and errors without secrets.
package httplink

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/internal/httpstatus"
	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const (
	maxRedirects = 5
	maxErrorBody = 64 << 10
)

// Config is what the user said about a server.
type Config struct {
	URL        string
	Header     http.Header
	Client     *http.Client
	Authorizer transport.Authorizer
	// SessionID is a Streamable HTTP session to join.
	SessionID string
	// Endpoint replaces the address that an HTTP+SSE server announces.
	Endpoint string
}

// A Link makes the HTTP requests of one connection.
type Link struct {
	// URL is the server's address, with the scheme http or https and no user part.
	URL     *url.URL
	Secrets redact.Set
	// RoundTrip makes one request, and follows no redirect.
	RoundTrip func(*http.Request) (*http.Response, error)

	// CloseIdleConnections closes those that no request is using.
	CloseIdleConnections func()

	header     http.Header
	authorizer transport.Authorizer
	session    *Session
	// usersJar says that the user's client keeps the cookies.
	usersJar bool
	pool     *pool // nil with the user's client, whose connections are not ours to close
	// http2 says that the server has answered over HTTP/2.
	http2 atomic.Bool
}

// Open checks cfg, whose URL must have the given scheme or its secure form.
func Open(ctx context.Context, cfg Config, scheme string) (*Link, error) {
	u, err := parseURL(cfg.URL, scheme)
	if err != nil {
		return nil, err
	}
	if err := CheckHeader(cfg.Header); err != nil {
		return nil, err
	}
	l := &Link{URL: u, header: http.Header{}, authorizer: cfg.Authorizer, session: sessionFrom(ctx)}
	l.Secrets.AddURL(cfg.URL)
	if u.User != nil {
		password, _ := u.User.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		l.header.Set("Authorization", "Basic "+credentials)
		u.User = nil
	}
	maps.Copy(l.header, cfg.Header)
	for name, values := range l.header {
		for _, value := range values {
			l.Secrets.AddGiven(name, value)
		}
	}
	if cfg.Client != nil {
		client := *cfg.Client
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		l.RoundTrip = client.Do
		l.CloseIdleConnections = client.CloseIdleConnections
		l.usersJar = client.Jar != nil
		return l, nil
	}
	l.pool = newPool(l.session.KeepAlive)
	l.RoundTrip = l.pool.RoundTrip
	l.CloseIdleConnections = l.pool.CloseIdleConnections
	return l, nil
}

// Profile returns what every connection over a Link has in common.
func (l *Link) Profile() transport.Profile {
	return transport.Profile{
		Credentials:     l.authorizer != nil || len(l.header) > 0 || l.URL.RawQuery != "",
		CredentialsVary: l.authorizer != nil || l.pool == nil,
		MaskCredentials: l.Secrets.Credentials,
		Network:         "tcp",
		Address:         net.JoinHostPort(l.URL.Hostname(), port(l.URL)),
		Redact:          l.Secrets.Text,
	}
}

// Close closes the link's connections.
func (l *Link) Close() {
	if l.pool != nil {
		l.pool.close()
	}
}

// Header returns a fresh header for one request: the user's, and over it the message's own.
func (l *Link) Header(own http.Header) http.Header {
	header := make(http.Header, 8)
	maps.Copy(header, l.header)
	for name, values := range own {
		header[name] = values
		if !strings.HasPrefix(name, "Mcp-") && redact.NamesSecret(name) {
			l.Secrets.AddRotating(values[0])
		}
	}
	hideIdempotencyKeys(header)
	return header
}

// Do makes a request to target, which is on the server's origin, and follows redirects that
// keep both origin and method. Any status from 300 up comes back as a [transport.HTTPError].
// The header is only read.
func (l *Link) Do(
	ctx context.Context, method string, target *url.URL, header http.Header, body []byte,
) (*http.Response, error) {
	for hops := 0; ; hops++ {
		req := newRequest(ctx, method, target, header, body)
		if l.authorizer != nil || l.pool == nil {
			req.Header = header.Clone() // an authorizer or a cookie jar adds to it
		}
		l.addCookies(req)
		resp, err := l.authorize(req)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", method, redact.URL(target.String()), err)
		}
		resp.Request = req
		l.keepCookies(resp, header)
		if resp.StatusCode < 300 {
			return resp, nil
		}
		refusal := l.Refusal(resp)
		target = redirect(resp)
		if target == nil || !SameOrigin(target, l.URL) || hops == maxRedirects {
			return nil, refusal
		}
	}
}

func newRequest(ctx context.Context, method string, target *url.URL, header http.Header, body []byte) *http.Request {
	req := (&http.Request{Method: method, URL: target, Header: header, Host: header.Get("Host")}).WithContext(ctx)
	if body != nil {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	return req
}

func redirect(resp *http.Response) *url.URL {
	if !httpstatus.Code(resp.StatusCode).Redirects(resp.Request.Method) {
		return nil
	}
	target, _ := resp.Location() // without one there is nowhere to go
	return target
}

func (l *Link) authorize(req *http.Request) (*http.Response, error) {
	if l.authorizer == nil {
		return l.send(req)
	}
	var sendErr error
	resp, err := l.authorizer.Authorize(l.URL, req, func(req *http.Request) (resp *http.Response, err error) {
		l.Secrets.AddRotating(req.Header.Get("Authorization"))
		resp, sendErr = l.send(req)
		return resp, sendErr
	})
	switch {
	case err == nil:
		return resp, nil
	case sendErr != nil:
		return nil, sendErr
	}
	return nil, transport.Mark(&CredentialsError{err}, transport.ErrRejected)
}

// A CredentialsError is an authorizer's own failure. Trying another way in would repeat a login.
type CredentialsError struct{ Err error }

func (e *CredentialsError) Error() string { return e.Err.Error() }
func (e *CredentialsError) Unwrap() error { return e.Err }

// send makes one request, and marks the failures which prove that nothing was sent.
func (l *Link) send(req *http.Request) (*http.Response, error) {
	resp, err := l.roundTripOnce(req)
	if err == nil {
		return resp, nil
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // its message has the query
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		err = fmt.Errorf("%w; check the address, and that the server is running", err)
		return nil, transport.Mark(err, transport.ErrNotDelivered)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		err = fmt.Errorf("%w; if the certificate's authority is yours, add it to the system's trust store", err)
		return nil, transport.Mark(err, transport.ErrRejected)
	}
	return nil, err
}

// Status returns the status of the server's response that err reports, or 0. An authorizer's
// failure has none, whatever its own requests were answered with.
func Status(err error) httpstatus.Code {
	refusal, ok := errors.AsType[*transport.HTTPError](err)
	if _, unauthorized := errors.AsType[*CredentialsError](err); !ok || unauthorized {
		return 0
	}
	return httpstatus.Code(refusal.StatusCode)
}

// RetryAfter returns the wait that the response in err asks for, or 0.
func RetryAfter(err error) time.Duration {
	if refusal, ok := errors.AsType[*transport.HTTPError](err); ok {
		return refusal.RetryAfter()
	}
	return 0
}

// Refusal closes resp and returns it as an error.
func (l *Link) Refusal(resp *http.Response) *transport.HTTPError {
	// The status is the news: a body that never ends must not hold it back.
	defer time.AfterFunc(time.Second, func() { _ = resp.Body.Close() }).Stop()
	defer resp.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	return l.RefusalWith(resp, body)
}

// RefusalWith returns resp, whose body has been read, as an error.
func (l *Link) RefusalWith(resp *http.Response, body []byte) *transport.HTTPError {
	return &transport.HTTPError{
		Method:     resp.Request.Method,
		URL:        l.Secrets.Text(redact.URL(resp.Request.URL.String())),
		StatusCode: resp.StatusCode,
		Header:     resp.Header,
		Body:       []byte(l.Secrets.Text(string(body[:min(len(body), maxErrorBody)]))),
	}
}
