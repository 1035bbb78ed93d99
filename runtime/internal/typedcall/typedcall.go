// Package typedcall names what a session shares with the decoder of a typed call.
package typedcall

import (
	"log/slog"
	"slices"
)

// A Masker hides a session's secrets in the server's text.
type Masker interface{ Mask(text string) string }

// A Decoder is the call option that package typed adds to a typed call. Through it the result, of
// type R, is decoded as soon as it arrives, so that interceptors and tracing see a DecodeError.
type Decoder[R any] interface {
	// DecodeResult takes what a call to tool has returned, and gives the error to return in place of err.
	DecodeResult(tool string, res R, err error) error
	// UseSession hands over the session's secrets, and where it logs departures if it is lenient.
	// Either may be nil.
	UseSession(secrets Masker, lenient *slog.Logger)
	// Lenient reports whether departures are logged.
	Lenient() bool
}

// In returns the decoder among a call's options, or nil. Of several, the last is the innermost call's.
func In[R, O any](opts []O) Decoder[R] {
	for _, opt := range slices.Backward(opts) {
		if decoder, ok := any(opt).(Decoder[R]); ok {
			return decoder
		}
	}
	return nil
}
