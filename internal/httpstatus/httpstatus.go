// Package httpstatus holds every judgement that the client makes of an HTTP status.
//
// Four questions sound like "is it temporary?", and differ in what a wrong answer costs:
//
//	                             3xx  400  404  408  409  429  500  502-504
//	Rejected: it did not run     yes  yes  yes   -   yes  yes   -    -
//	RateLimited: send any again   -    -    -    -    -   yes   -    -
//	Transient: repeat a read      -    -    -   yes  yes  yes  yes  yes
//	Outage: no hint of the era    -    -    -    -    -   yes   -   yes
package httpstatus

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A Code is an HTTP status. Zero stands for no response, and every method reports false for it.
type Code int

// Rejected reports whether the status proves that the request was not carried out.
func (c Code) Rejected() bool {
	// A 303 is how a server reports work that it has done, and a 408 how some gateways report a slow one.
	if c == http.StatusSeeOther || c == http.StatusRequestTimeout {
		return false
	}
	return c >= 300 && c < 500
}

// RateLimited reports whether the request did not run and may be sent again later, even a tool call.
func (c Code) RateLimited() bool { return c == http.StatusTooManyRequests }

// Transient reports whether the same request may succeed later. It may have run, so only one that
// changes nothing is repeated: a poll, a subscription or the opening of a stream.
func (c Code) Transient() bool {
	return c.ServerError() || c.RateLimited() || c.StreamTaken() || c == http.StatusRequestTimeout
}

// Outage reports whether the status says that the server is out of reach, and so nothing about the
// revisions that it speaks. A plain 500 is not one: the Java SDK answers any unknown method with it.
func (c Code) Outage() bool {
	if c == http.StatusInternalServerError || c == http.StatusNotImplemented {
		return false
	}
	return c.ServerError() || c.RateLimited()
}

// ServerError reports whether the status is a 5xx.
func (c Code) ServerError() bool { return c >= 500 }

// Unauthorized reports whether the status is about the credentials.
func (c Code) Unauthorized() bool { return c == http.StatusUnauthorized || c == http.StatusForbidden }

// UnknownSession reports whether a server may answer so for a session that it has forgotten.
// The specification says 404, and many say 400.
func (c Code) UnknownSession() bool { return c.NotFound() || c.BadRequest() }

// RefusesListing reports whether the server will not give this caller a listing, now or later.
func (c Code) RefusesListing() bool {
	return c.Rejected() && c >= 400 && c != http.StatusUnauthorized && !c.RateLimited()
}

// StreamTaken reports whether the server believes that the session's one GET stream is still open.
func (c Code) StreamTaken() bool { return c == http.StatusConflict }

// NotFound reports whether the status is 404.
func (c Code) NotFound() bool { return c == http.StatusNotFound }

// BadRequest reports whether the status is 400, which adds nothing to a JSON-RPC error in the body.
func (c Code) BadRequest() bool { return c == http.StatusBadRequest }

// WrongEndpoint reports whether nothing at the URL takes this HTTP method.
func (c Code) WrongEndpoint() bool { return c.NotFound() || c == http.StatusMethodNotAllowed }

// SuggestsSSE reports whether an HTTP+SSE server may answer a Streamable HTTP handshake so.
func (c Code) SuggestsSSE() bool { return c == http.StatusOK || c.BadRequest() || c.WrongEndpoint() }

// SuggestsWebSocket reports whether the server demands an upgrade.
func (c Code) SuggestsWebSocket() bool { return c == http.StatusUpgradeRequired }

// Redirects reports whether the status sends a request of this method elsewhere with its method kept.
func (c Code) Redirects(method string) bool {
	if c == http.StatusTemporaryRedirect || c == http.StatusPermanentRedirect {
		return true
	}
	return method == http.MethodGet && c >= 300 && c <= http.StatusSeeOther
}

// maxRetryAfter keeps a mistaken header from silencing a subscription for days.
const maxRetryAfter = time.Hour

// RetryAfter returns the wait that a response asks for, in seconds or as a date, or 0.
func RetryAfter(header http.Header) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The server's own date corrects for a clock that differs from ours.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(at.Sub(now), 0), maxRetryAfter)
}

// Compression returns the Content-Encoding of a response whose body net/http has not decoded, or "".
func Compression(header http.Header) string {
	values := header["Content-Encoding"]
	if len(values) == 0 {
		return ""
	}
	switch encoding := strings.ToLower(strings.Join(values, ", ")); encoding {
	case "identity", "none", "utf-8", "utf8": // some servers put the character set here
		return ""
	default:
		return encoding
	}
}
