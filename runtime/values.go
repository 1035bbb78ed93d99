package runtime

import (
	"time"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// A DecodeError lists the paths at which a tool's result departs from its
// schema. The call returns it together with the typed result, since the tool
// has already run. [WithLenientOutput] turns it into a log line.
type DecodeError = codec.DecodeError

// A Nullable is an argument for which null means something other than leaving
// it out. Its zero value is absent; [Null] and [Some] make the other two.
type Nullable[T any] = codec.Nullable[T]

// Null returns a [Nullable] that is sent as null.
func Null[T any]() Nullable[T] { return codec.Null[T]() }

// Some returns a [Nullable] that holds v.
func Some[T any](v T) Nullable[T] { return codec.Some(v) }

// A DateTime is a "date-time" string exactly as it was written. Its Time method parses it.
type DateTime = codec.DateTime

// NewDateTime writes t as RFC 3339.
func NewDateTime(t time.Time) DateTime { return codec.NewDateTime(t) }
