package runtime

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"time"
)

// CallSettings are what the options of one call ask for. A [Caller] that cannot honour one of them
// should fail the call.
type CallSettings struct {
	// Timeout is that of [WithTimeout], or nil.
	Timeout *time.Duration
	// Progress calls each handler of [WithProgress], or is nil.
	Progress func(Progress)
	// Header holds the headers of [WithHeader].
	Header http.Header
	// Meta holds the members of [WithMeta].
	Meta map[string]json.RawMessage
}

// ReadCallOptions returns what opts ask for, or the error of one that is invalid.
func ReadCallOptions(opts ...CallOption) (CallSettings, error) {
	var config callConfig
	if err := config.apply(opts); err != nil {
		return CallSettings{}, err
	}
	settings := CallSettings{Progress: config.progress, Header: config.header}
	if config.timeout != nil {
		settings.Timeout = new(*config.timeout)
	}
	if len(config.meta) > 0 {
		settings.Meta = make(map[string]json.RawMessage, len(config.meta))
	}
	for _, member := range config.meta {
		settings.Meta[string(member.Key)] = json.RawMessage(slices.Clone(member.Value))
	}
	return settings, nil
}

// A resultDecoder is the option that package typed adds to a typed call. Through it the result is
// decoded as soon as it arrives, so that interceptors and tracing see a [DecodeError].
type resultDecoder interface {
	// DecodeResult takes what a call to tool has returned, and gives the error to return in place of err.
	DecodeResult(tool string, res *ToolResult, err error) error
	// UseSession hands over what masks the session's secrets, and where a lenient session logs departures.
	UseSession(secrets interface{ Mask(text string) string }, lenient *slog.Logger)
}

// configureDecoder gives a typed call's decoder the settings of s.
func (s *Session) configureDecoder(decoder resultDecoder) {
	var lenient *slog.Logger
	if s.config.lenient {
		lenient = s.config.logger
	}
	decoder.UseSession(sessionSecrets{s}, lenient)
}

type sessionSecrets struct{ session *Session }

func (s sessionSecrets) Mask(text string) string { return s.session.failure("%s", text).Error() }

// decoderIn returns the innermost typed call's decoder, or nil.
func decoderIn(opts []CallOption) resultDecoder {
	for _, opt := range slices.Backward(opts) {
		if decoder, ok := opt.(resultDecoder); ok {
			return decoder
		}
	}
	return nil
}
