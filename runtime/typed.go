package runtime

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// A DecodeError lists the paths at which a tool's result departs from its
// schema. The call returns it together with the typed result, since the tool
// has already run. [WithLenientOutput] turns it into a log line.
type DecodeError = codec.DecodeError

// A Nullable is an argument for which null means something other than leaving
// it out. Its zero value is absent; [Null] and [Some] make the other two.
type Nullable[T any] = codec.Nullable[T]

// Null returns a [Nullable] that is sent as null.
func Null[T any]() Nullable[T] { return codec.None[T]() }

// Some returns a [Nullable] that holds v.
func Some[T any](v T) Nullable[T] { return codec.Some(v) }

// A DateTime is a "date-time" string exactly as it was written. Its Time method parses it.
type DateTime = codec.DateTime

// NewDateTime writes t as RFC 3339.
func NewDateTime(t time.Time) DateTime { return codec.NewDateTime(t) }

// TypedResult is a pointer to a generated result: a struct that embeds [ToolResult].
type TypedResult[R any] interface {
	*R
	untyped() *ToolResult
}

func (r *ToolResult) untyped() *ToolResult { return r }

// Call is the body of each generated tool method. Output is nil for a tool
// with no typed output. A result can come with an error: a [*DecodeError], or
// one that an interceptor returns beside the result.
func Call[R any, P TypedResult[R]](ctx context.Context, c Caller, name string, params any, output func(*R) codec.Output, opts ...CallOption) (*R, error) {
	res, err := c.CallTool(ctx, name, params, opts...)
	if err != nil && (res == nil || res.IsError) {
		return nil, err
	}
	typed := new(R)
	untyped := P(typed).untyped()
	if res != nil {
		*untyped = *res
	}
	if output == nil {
		return typed, err
	}
	departure := untyped.decodeOutput(name, output(typed))
	if err != nil && departure != nil {
		return typed, errors.Join(err, departure)
	}
	return typed, cmp.Or(err, departure)
}

func (r *ToolResult) decodeOutput(tool string, output codec.Output) error {
	var err error
	if wire.Value(r.Structured).Present() {
		err = output.Decode(r.Structured)
	} else {
		err = output.DecodeText(r.Text, r.payload())
	}
	if err == nil {
		return nil
	}
	departure, ok := errors.AsType[*DecodeError](err)
	if !ok {
		departure = &DecodeError{Problems: []codec.Problem{{Message: err.Error()}}}
	}
	departure.Tool = tool
	return r.tolerate(departure)
}
