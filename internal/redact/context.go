package redact

import "context"

type setsKey struct{}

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
