package redact

import (
	"context"
	"sync/atomic"
)

type (
	setsKey     struct{}
	observerKey struct{}
)

// Collect returns a context whose requests add to sets the tokens that they obtain on their way.
func Collect(ctx context.Context, sets ...*Set) context.Context {
	return context.WithValue(ctx, setsKey{}, sets)
}

// Disclose adds a token to the sets that [Collect] put in ctx, if any.
func Disclose(ctx context.Context, token string) {
	sets, _ := ctx.Value(setsKey{}).([]*Set)
	for _, set := range sets {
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
