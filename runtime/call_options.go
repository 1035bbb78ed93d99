package runtime

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/typedcall"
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

// A resultDecoder is the option that package typed adds to a typed call.
type resultDecoder = typedcall.Decoder[*ToolResult]

func decoderIn(opts []CallOption) resultDecoder { return typedcall.In[*ToolResult](opts) }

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
