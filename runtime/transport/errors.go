package transport

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/internal/httpstatus"
	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/internal/redact"
)

var (
	// ErrNotDelivered marks a message that provably never reached the server. The engine sends it again.
	ErrNotDelivered = errors.New("the message was not delivered")
	// ErrRejected marks a message that was turned away before the server could act on it.
	// The engine sends it again only after a 429.
	ErrRejected = errors.New("the message was rejected")
	// ErrNoReply marks a request whose response ended without answering it.
	ErrNoReply = errors.New("the server's response ended without a reply")
	// ErrTooLarge marks an incoming message past [MaxMessageSize].
	ErrTooLarge = errors.New("the server sent a message past the limit of 64 MiB; ask it for less at a time")
	// ErrInvalidURL marks a server address that cannot be used.
	ErrInvalidURL = errors.New("invalid URL")
)

// Mark returns an error that reads like err, and that [errors.Is] also matches with kind.
func Mark(err, kind error) error { return &markedError{err, kind} }

type markedError struct{ err, kind error }

func (e *markedError) Error() string   { return e.err.Error() }
func (e *markedError) Unwrap() []error { return []error{e.err, e.kind} }

// An ExitError reports that a child process has ended.
type ExitError struct {
	// Program is the command's first word.
	Program string
	// Status is the exit status, or -1 if a signal ended the process.
	Status int
	// Stderr is the end of what the process wrote to standard error, with known secrets masked.
	Stderr string
	// Err is the cause as package os/exec gives it, and nil for status 0.
	Err error
}

func (e *ExitError) Error() string {
	how := fmt.Sprintf("exited with status %d", e.Status)
	if e.Status < 0 {
		how = fmt.Sprintf("was ended by %v", e.Err)
	}
	message := fmt.Sprintf("the server %q %s", e.Program, how)
	if tail := strings.TrimSpace(e.Stderr); tail != "" {
		message += "; its stderr ends:\n" + plaintext.Block(tail)
	}
	return message
}

func (e *ExitError) Unwrap() error { return e.Err }

// An HTTPError reports an HTTP response that is not an MCP reply: an error status,
// a redirect that is not followed, or another kind of content.
type HTTPError struct {
	Method string
	// URL is the request's address, without credentials or query.
	URL        string
	StatusCode int
	Header     http.Header
	// Body is the start of the response's body, with known secrets masked.
	Body []byte
}

func (e *HTTPError) Error() string {
	message := fmt.Sprintf("%s %s: HTTP %d %s", e.Method, e.URL, e.StatusCode, http.StatusText(e.StatusCode))
	message = strings.TrimSpace(message)
	body := plaintext.Excerpt(string(e.Body), 200)
	if body != "" && !e.isHTML() && httpstatus.Compression(e.Header) == "" {
		message += ": " + body
	}
	if advice := e.advice(); advice != "" {
		message += "; " + advice
	}
	return message
}

// Is matches [ErrRejected] for a status which shows that the request was not carried out.
func (e *HTTPError) Is(target error) bool {
	return target == ErrRejected && httpstatus.Code(e.StatusCode).Rejected()
}

// RetryAfter returns how long the response's Retry-After header asks the client to wait, up to an hour, or 0.
func (e *HTTPError) RetryAfter() time.Duration { return httpstatus.RetryAfter(e.Header) }

func (e *HTTPError) isHTML() bool {
	return strings.HasPrefix(strings.ToLower(e.Header.Get("Content-Type")), "text/html")
}

func (e *HTTPError) advice() string {
	code := httpstatus.Code(e.StatusCode)
	encoding := httpstatus.Compression(e.Header)
	switch {
	case code == http.StatusUnauthorized:
		return "the server wants valid credentials"
	case code == http.StatusForbidden:
		return "the credentials do not allow this"
	case code/100 == 3:
		return fmt.Sprintf("a redirect to %q is not followed, as it loops or changes the origin or the method; "+
			"use that address if you trust it", redact.URL(e.Header.Get("Location")))
	case code < 300 && encoding != "":
		return fmt.Sprintf("the response is compressed with the encoding %.40q, which the client cannot read; "+
			"set no Accept-Encoding header, and have the server or its CDN send gzip or plain text", encoding)
	case code < 300 && e.isHTML():
		return "this is an HTML page, not an MCP server; check the URL, which often ends in /mcp or /sse"
	case code < 300:
		return fmt.Sprintf("this response, of type %q, is not an MCP reply; check the URL and the transport",
			e.Header.Get("Content-Type"))
	case code.WrongEndpoint():
		return "check the URL, which often ends in /mcp or /sse"
	case e.RetryAfter() > 0:
		return fmt.Sprintf("the server asks for a wait of %v", e.RetryAfter().Round(time.Millisecond))
	}
	return ""
}
