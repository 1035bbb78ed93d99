// Package servername carries the name that a tool set gives a server to the interceptors of a call.
package servername

import "context"

type key struct{}

// With returns a context for a call to the server called name.
func With(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, key{}, name)
}

// From returns the name that [With] set, or "".
func From(ctx context.Context) string {
	name, _ := ctx.Value(key{}).(string)
	return name
}
