package replay

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/mcpgen/mcpgen/internal/recording"
	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime"
)

// sentinels are the errors that errors.Is finds in replay too, by their names in a recording.
var sentinels = map[string]error{
	"context.Canceled":         context.Canceled,
	"context.DeadlineExceeded": context.DeadlineExceeded,
	"ErrCannotList":            runtime.ErrCannotList,
	"ErrClosed":                runtime.ErrClosed,
	"ErrIncompleteListing":     runtime.ErrIncompleteListing,
	"ErrOutcomeUnknown":        runtime.ErrOutcomeUnknown,
	"ErrSessionExpired":        runtime.ErrSessionExpired,
	"ErrTaskCancelled":         runtime.ErrTaskCancelled,
	"ErrToolDisabled":          runtime.ErrToolDisabled,
	"ErrUnknownTool":           runtime.ErrUnknownTool,
}

// savedHeaders tell a caller what to do next, and hold no credential.
var savedHeaders = []string{"Content-Type", "Retry-After"}

func saveError(err error, known func(string) string) *recording.Error {
	if err == nil {
		return nil
	}
	mask := func(text string) string { return redact.Text(known(text)) }
	saved := &recording.Error{Message: mask(err.Error())}
	for _, name := range slices.Sorted(maps.Keys(sentinels)) {
		if errors.Is(err, sentinels[name]) {
			saved.Is = append(saved.Is, name)
		}
	}
	if e, ok := errors.AsType[*runtime.RPCError](err); ok {
		data, _ := redact.JSON(e.Data, known) // nil if there is none
		saved.RPC = &recording.RPCError{Code: e.Code, Message: mask(e.Message), Data: data}
	}
	if e, ok := errors.AsType[*runtime.HTTPError](err); ok {
		header := e.Header.Clone()
		maps.DeleteFunc(header, func(name string, _ []string) bool { return !slices.Contains(savedHeaders, name) })
		saved.HTTP = &recording.HTTPError{
			Method: e.Method, URL: mask(e.URL), Status: e.StatusCode, Header: header, Body: mask(string(e.Body)),
		}
	}
	if e, ok := errors.AsType[*runtime.ExitError](err); ok {
		saved.Exit = &recording.ExitError{Program: e.Program, Status: e.Status, Stderr: mask(e.Stderr)}
	}
	return saved
}

func restoreError(saved *recording.Error) error {
	if saved == nil {
		return nil
	}
	restored := &replayedError{message: saved.Message}
	add := func(cause error) { restored.causes = append(restored.causes, cause) }
	for _, name := range saved.Is {
		if sentinel := sentinels[name]; sentinel != nil {
			add(sentinel)
		}
	}
	if e := saved.RPC; e != nil {
		add(&runtime.RPCError{Code: e.Code, Message: e.Message, Data: e.Data})
	}
	if e := saved.HTTP; e != nil {
		header := http.Header(e.Header).Clone()
		add(&runtime.HTTPError{Method: e.Method, URL: e.URL, StatusCode: e.Status, Header: header, Body: []byte(e.Body)})
	}
	if e := saved.Exit; e != nil {
		add(&runtime.ExitError{Program: e.Program, Status: e.Status, Stderr: e.Stderr})
	}
	return restored
}

// A replayedError has the recorded error's words and causes.
type replayedError struct {
	message string
	causes  []error
}

func (e *replayedError) Error() string   { return e.message }
func (e *replayedError) Unwrap() []error { return e.causes }
