package transport

import (
	"context"
	"net/http"
	"net/url"

	"github.com/mcpgen/mcpgen/internal/attention"
)

// An Authorizer adds credentials to the HTTP requests of a transport, the WebSocket upgrade included.
type Authorizer interface {
	// Authorize passes req to send with credentials added, and returns the response.
	// It may change req's headers. After a 401 or a 403 it may send again, with a body
	// from req.GetBody; after anything else it must not, since a tool may have run.
	// An error of its own is final, and means that the message was not delivered.
	//
	// It is called for each hop of a redirect. The server is the address that the user gave,
	// with the scheme http or https and no user part; req.URL is always on its origin.
	Authorize(
		server *url.URL, req *http.Request, send func(*http.Request) (*http.Response, error),
	) (*http.Response, error)
}

// AwaitUser stops the session's own timeouts until resume is called, so that a person has
// time to log in. Deadlines that the caller set keep running. It reports false for
// notifications, teardown and background streams, which must not start a login.
func AwaitUser(ctx context.Context) (resume func(), ok bool) {
	pause := attention.From(ctx)
	if pause == nil {
		return func() {}, false
	}
	return pause(), true
}
