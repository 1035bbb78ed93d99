package toolset

import "fmt"

// A ServerError reports the failure of one server of a [Set].
type ServerError struct {
	Server string
	Err    error
}

func (e *ServerError) Error() string { return fmt.Sprintf("server %q: %v", e.Server, e.Err) }

// Unwrap returns the cause.
func (e *ServerError) Unwrap() error { return e.Err }

// A CollisionError reports that several tools would get one name. None of them
// is listed or called, since a call could reach the wrong one.
type CollisionError struct {
	Name string
	// Tools holds each claimant as "server/tool".
	Tools []string
}

func (e *CollisionError) Error() string {
	return fmt.Sprintf("tools %q would all be called %q, so none is offered; rename a server or a tool",
		e.Tools, e.Name)
}

// A TooManyToolsError reports more tools than a provider takes in one request.
type TooManyToolsError struct {
	Provider     string
	Count, Limit int
}

func (e *TooManyToolsError) Error() string {
	return fmt.Sprintf("there are %d tools, and %s takes at most %d; filter the list before exporting it",
		e.Count, e.Provider, e.Limit)
}
