// Package oauth gets and renews the tokens that a protected MCP server asks for.
//
// Each of these says who the client is, and is passed to an HTTP, SSE or WebSocket transport:
//
//   - [UserLogin]: a person, who logs in with "mcpgen login", with [Login], or on demand.
//   - [ClientCredentials] and [PrivateKeyJWT]: a service with a secret or a key.
//   - [WorkloadIdentity]: a service whose platform vouches for it.
//   - [Enterprise]: a user whom a company's identity provider vouches for.
//
// The package finds the authorization server from the MCP server's refusal, renews a token before
// it expires, and asks for more scopes when a call needs them. Concurrent calls share one renewal.
//
// A token goes only to the server that it was issued for. A remote server cannot send the client or
// the browser to anything but a public HTTPS address; [WithIssuer] names an exception.
package oauth

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// requestTimeout bounds one request to an authorization server.
const requestTimeout = 30 * time.Second

// ErrLoginRequired means that the server wants a person to log in, that no saved login serves, and
// that no browser was given with [WithBrowser].
var ErrLoginRequired = errors.New("the server requires a login")

// Error is a refusal by an authorization server.
type Error struct {
	// Code is the OAuth error code, such as "invalid_client" or "access_denied". It is empty when
	// the reply gave none.
	Code string
	// Description is the server's explanation, with any credential that it repeats removed.
	Description string
	// StatusCode is the reply's HTTP status, or 0 for a refusal that came through the browser.
	StatusCode int
}

// Error quotes the server's words.
func (e *Error) Error() string {
	switch {
	case e.Code == "":
		return fmt.Sprintf("the authorization server answered %d %s", e.StatusCode, http.StatusText(e.StatusCode))
	case e.Description == "":
		return fmt.Sprintf("the authorization server answered %.100q", e.Code)
	default:
		return fmt.Sprintf("the authorization server answered %.100q: %.500q", e.Code, e.Description)
	}
}

// refusal returns the [Error] in err if asking again would get the same answer.
func refusal(err error) (*Error, bool) {
	e, ok := errors.AsType[*Error](err)
	if !ok || temporary(e.StatusCode) || e.Code == "temporarily_unavailable" || e.Code == "server_error" {
		return nil, false
	}
	return e, true
}

func refusedWith(err error, codes ...string) bool {
	e, ok := refusal(err)
	return ok && slices.Contains(codes, e.Code)
}

func temporary(status int) bool {
	return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}
