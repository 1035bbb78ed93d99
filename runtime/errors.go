package runtime

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mcpgen/mcpgen/internal/expand"
	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

var (
	// ErrInvalidURL marks a server address that cannot be used.
	ErrInvalidURL = transport.ErrInvalidURL
	// ErrOutcomeUnknown marks a tool call that was sent and never answered: the link broke,
	// the reply was unreadable, or the caller stopped waiting. The cause is wrapped too.
	ErrOutcomeUnknown = errors.New("the tool may or may not have run")
	// ErrSessionExpired marks a session that the server has forgotten and that was not renewed.
	ErrSessionExpired = errors.New("the server no longer knows this session")
	// ErrClosed marks the use of a session after [Session.Close] or [Session.Detach].
	ErrClosed = errors.New("the session is closed")
)

// An ExitError reports that a [Stdio] server has ended, with its status and the end of its stderr.
type ExitError = transport.ExitError

// An HTTPError reports an HTTP response that is not an MCP reply, with its status, headers and body.
type HTTPError = transport.HTTPError

// maxQuoted is how many characters of a server's text an error message repeats.
const maxQuoted = 1000

// A ToolError reports that a tool ran and failed: its result has isError set.
type ToolError struct {
	Tool string
	// Result is the whole reply. Its text is meant for the model that asked for the call.
	Result *ToolResult

	redact func(string) string
}

func (e *ToolError) Error() string {
	var text string
	if e.Result != nil {
		text = cmp.Or(e.Result.Text(), string(e.Result.Structured))
	}
	if text == "" {
		return fmt.Sprintf("tool %q failed", e.Tool)
	}
	if e.redact != nil {
		text = e.redact(text)
	}
	return fmt.Sprintf("tool %q failed: %s", e.Tool, plaintext.Excerpt(text, maxQuoted))
}

// The codes of an [RPCError] that JSON-RPC and the protocol define.
const (
	CodeParseError     = -32700
	CodeInvalidRequest = -32600
	CodeMethodNotFound = -32601
	// CodeInvalidParams also reports an unknown tool or prompt, and from 2026-07-28 an unknown resource.
	CodeInvalidParams = -32602
	CodeInternalError = -32603
	// CodeResourceNotFound reports an unknown resource before 2026-07-28.
	CodeResourceNotFound       = -32002
	CodeHeaderMismatch         = -32020
	CodeMissingCapability      = -32021
	CodeUnsupportedVersion     = -32022
	CodeURLElicitationRequired = -32042
	// CodeUserRejected is what a sampling handler returns when its user refuses.
	CodeUserRejected = -1
)

// An RPCError is a JSON-RPC error. A handler may return one to choose the code that the server sees.
type RPCError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *RPCError) Error() string {
	return fmt.Sprintf("%s (JSON-RPC error %d)", plaintext.Excerpt(e.Message, maxQuoted), e.Code)
}

func isRPCError(err error) bool {
	_, ok := errors.AsType[*RPCError](err)
	return ok
}

func hasCode(err error, code int) bool {
	e, ok := errors.AsType[*RPCError](err)
	return ok && e.Code == code
}

// A MissingEnvError reports environment variables that a setting refers to and that are not set.
// Its field Names lists them.
type MissingEnvError = expand.MissingEnvError
