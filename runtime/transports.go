package runtime

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/sse"
	"github.com/mcpgen/mcpgen/runtime/internal/streamable"
	"github.com/mcpgen/mcpgen/runtime/internal/ws"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// A Transport is a recipe for reaching a server. Making one does nothing yet, and any number of
// sessions may share it. A mistake in it is reported by [Connect].
type Transport = transport.Transport

// StreamableHTTP reaches the server at an http or https URL over Streamable HTTP.
func StreamableHTTP(url string, opts ...HTTPOption) Transport {
	return (*streamable.Transport)(httpConfig(url, opts))
}

// SSE reaches a server over the older HTTP+SSE transport. The URL is that of the event stream,
// or the one beneath which the stream is "sse".
func SSE(url string, opts ...HTTPOption) Transport {
	return (*sse.Transport)(httpConfig(url, opts))
}

// WebSocket reaches the server at a ws or wss URL. It offers the subprotocol "mcp",
// and any that a Sec-WebSocket-Protocol header names.
func WebSocket(url string, opts ...HTTPOption) Transport {
	return (*ws.Transport)(httpConfig(url, opts))
}

// URL finds the transport that the server at url speaks: [WebSocket] for ws and wss,
// and otherwise [StreamableHTTP], then [SSE].
func URL(url string, opts ...HTTPOption) Transport {
	scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(url)), ":")
	if scheme == "ws" || scheme == "wss" {
		return WebSocket(url, opts...)
	}
	config := httpConfig(url, opts)
	return &detecting{(*streamable.Transport)(config)}
}

// detecting is Streamable HTTP, with a fallback for when the server refuses the handshake.
type detecting struct{ *streamable.Transport }

// fallback returns the transport that the failure to connect points to, or nil.
func (d *detecting) fallback(err error) Transport {
	switch status := httplink.Status(err); {
	case d.SessionID != "":
	case status.SuggestsSSE():
		return (*sse.Transport)(d.Transport)
	case status.SuggestsWebSocket():
		upgraded := ws.Transport(*d.Transport)
		upgraded.URL = "ws" + strings.TrimSpace(d.URL)[len("http"):]
		return &upgraded
	}
	return nil
}

func isCredentialsError(err error) bool {
	_, ok := errors.AsType[*httplink.CredentialsError](err)
	return ok
}

// An HTTPOption configures [StreamableHTTP], [SSE], [WebSocket] and [URL].
type HTTPOption interface{ applyToHTTP(*httplink.Config) }

// An HTTPOrCallOption applies to every request when given to a transport, and else to one call.
type HTTPOrCallOption interface {
	HTTPOption
	CallOption
}

type httpOption func(*httplink.Config)

func (o httpOption) applyToHTTP(c *httplink.Config) { o(c) }

type httpOrCallOption struct {
	httpOption
	callOption
}

func httpConfig(url string, opts []HTTPOption) *httplink.Config {
	c := &httplink.Config{URL: url, Header: http.Header{}}
	for _, opt := range opts {
		opt.applyToHTTP(c)
	}
	return c
}

// WithHeader sets an HTTP header, which goes to the server's origin alone.
// A call that is given one fails on stdio and WebSocket, which cannot carry it.
func WithHeader(name, value string) HTTPOrCallOption {
	return httpOrCallOption{
		func(c *httplink.Config) { c.Header.Set(name, value) },
		func(c *callConfig) {
			if c.header == nil {
				c.header = http.Header{}
			}
			c.header.Set(name, value)
		},
	}
}

// WithBearerToken sends token in the Authorization header. An empty token sends nothing.
func WithBearerToken(token string) HTTPOption {
	token = strings.TrimSpace(token)
	if token == "" {
		return httpOption(func(*httplink.Config) {})
	}
	return WithHeader("Authorization", "Bearer "+token)
}

// WithTokenSource asks source for a token before each request. It takes a TokenSource of
// golang.org/x/oauth2, without making every program link that package.
func WithTokenSource[T interface{ SetAuthHeader(*http.Request) }](source interface{ Token() (T, error) }) HTTPOption {
	return WithAuthorizer(tokenAuthorizer[T](source.Token))
}

type tokenAuthorizer[T interface{ SetAuthHeader(*http.Request) }] func() (T, error)

func (fetch tokenAuthorizer[T]) Authorize(
	_ *url.URL, req *http.Request, send func(*http.Request) (*http.Response, error),
) (*http.Response, error) {
	// A source takes no context, and must not hold a call past its own.
	fetched := make(chan error, 1)
	var token T
	go func() {
		var err error
		token, err = fetch()
		fetched <- err
	}()
	select {
	case <-req.Context().Done():
		return nil, context.Cause(req.Context())
	case err := <-fetched:
		if err != nil {
			return nil, fmt.Errorf("getting a token: %w", err)
		}
	}
	token.SetAuthHeader(req)
	return send(req)
}

// WithAuthorizer has a add credentials to each request. Package oauth provides authorizers.
func WithAuthorizer(a transport.Authorizer) HTTPOption {
	return httpOption(func(c *httplink.Config) { c.Authorizer = a })
}

// WithHTTPClient makes requests with client, whose Timeout, if any, also cuts long streams short.
// Redirects stay on the server's origin whatever its policy. A WebSocket takes only its cookie jar
// and its [http.Transport]'s dialer, proxy and TLS settings. By default each session has its
// own connections, and it keeps the server's cookies itself unless client has a jar.
func WithHTTPClient(client *http.Client) HTTPOption {
	return httpOption(func(c *httplink.Config) { c.Client = client })
}

// WithSessionID joins the Streamable HTTP session that [Session.ID] named, in place of starting one.
// That session is never replaced: once the server forgets it, calls fail with [ErrSessionExpired].
// There is no handshake, so the server's details stay unknown, as does the protocol version
// unless it is pinned. An empty id, which a stateless server gives, changes nothing.
func WithSessionID(id string) HTTPOption {
	return httpOption(func(c *httplink.Config) { c.SessionID = id })
}

// WithSSEEndpoint sets the path to which [SSE] posts messages, in place of the one that the server
// announces, whose query is kept. A server behind a proxy that adds a path prefix needs it.
func WithSSEEndpoint(path string) HTTPOption {
	return httpOption(func(c *httplink.Config) { c.Endpoint = path })
}
