// Package attention tells an authorizer, through a request's context, whether a caller is waiting,
// and so whether a person may be asked to log in.
package attention

import "context"

// A Pause stops a session's timeouts until resume is called.
type Pause func() (resume func())

type key struct{}

// With returns a context that carries pause. A nil pause says that nobody is waiting.
func With(ctx context.Context, pause Pause) context.Context {
	return context.WithValue(ctx, key{}, pause)
}

// From returns the pause that ctx carries, or nil.
func From(ctx context.Context) Pause {
	pause, _ := ctx.Value(key{}).(Pause)
	return pause
}
