package redact

import (
	"context"
	"sync/atomic"
)

type (
	setKey      struct{}
	observerKey struct{}
)

// Collect returns a context whose requests add to set the tokens that they obtain on their way.
func Collect(ctx context.Context, set *Set) context.Context {
	return context.WithValue(ctx, setKey{}, set)
}

// Disclose adds a token to the set that [Collect] put in ctx, if any.
func Disclose(ctx context.Context, token string) {
	if set, ok := ctx.Value(setKey{}).(*Set); ok {
		set.AddRotating(token)
	}
}

type observer = atomic.Pointer[func(string) string]

// Observe returns a context for one call, and a function that masks the credentials of the
// connection that carried it. Until a session has sent the call, that function changes nothing.
func Observe(ctx context.Context) (_ context.Context, known func(string) string) {
	offered := new(observer)
	return context.WithValue(ctx, observerKey{}, offered), func(text string) string {
		if mask := offered.Load(); mask != nil {
			return (*mask)(text)
		}
		return text
	}
}

// Offer gives a connection's way to mask its credentials to whoever called [Observe], if anyone did.
func Offer(ctx context.Context, mask func(string) string) {
	if offered, ok := ctx.Value(observerKey{}).(*observer); ok && mask != nil {
		kept := mask // only an observed call pays for the allocation
		offered.Store(&kept)
	}
}
