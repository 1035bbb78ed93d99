package runtime

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// An Option configures a [Session].
type Option interface{ applyToSession(*sessionConfig) }

// A CallOption configures one call.
type CallOption interface{ applyToCall(*callConfig) }

// A SessionOrCallOption applies to every call when given to [Connect], and else to one.
type SessionOrCallOption interface {
	Option
	CallOption
}

type sessionOption func(*sessionConfig)

func (o sessionOption) applyToSession(c *sessionConfig) { o(c) }

type callOption func(*callConfig)

func (o callOption) applyToCall(c *callConfig) { o(c) }

type sessionOrCallOption struct {
	sessionOption
	callOption
}

const (
	defaultConnectTimeout = time.Minute
	defaultKeepAlive      = 15 * time.Second
	defaultTimeout        = 5 * time.Minute
	defaultMaxRetries     = 3
)

type sessionConfig struct {
	version        string
	client         Implementation
	connectTimeout time.Duration
	timeout        *time.Duration
	keepAlive      time.Duration
	maxRetries     int
	logger         *slog.Logger
	logTraffic     bool
	lenient        bool
	interceptors   []Interceptor
	observers      []Observer
	extensions     wire.Object
	// err is that of an invalid option.
	err error

	progress    []func(Progress)
	log         []func(LogMessage)
	listChanged []func(List)
	roots       func(context.Context) ([]Root, error)
	sampling    func(context.Context, *SamplingRequest) (*SamplingResult, error)
	elicitation func(context.Context, *ElicitRequest) (*ElicitResult, error)
}

func newSessionConfig(opts []Option) (*sessionConfig, error) {
	c := &sessionConfig{
		client:         Implementation{Name: "mcpgen", Version: moduleVersion()},
		connectTimeout: defaultConnectTimeout,
		keepAlive:      defaultKeepAlive,
		maxRetries:     defaultMaxRetries,
		logger:         slog.Default(),
	}
	for _, opt := range opts {
		opt.applyToSession(c)
	}
	if c.version != "" && !slices.Contains(ProtocolVersions(), c.version) {
		return nil, fmt.Errorf("protocol version %q is not known; use one of %s",
			c.version, strings.Join(ProtocolVersions(), ", "))
	}
	return c, c.err
}

var moduleVersion = sync.OnceValue(func() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == "github.com/mcpgen/mcpgen" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
})

type callConfig struct {
	timeout  *time.Duration
	progress func(Progress)
	header   http.Header
	meta     wire.Object
	// started, if set, takes the task that the call creates, which is then left running.
	started *Task
	// decoder is set for a typed call.
	decoder resultDecoder
	err     error
}

func (c *callConfig) apply(opts []CallOption) error {
	for _, opt := range opts {
		if decoder, ok := opt.(resultDecoder); ok {
			c.decoder = decoder
			continue
		}
		opt.applyToCall(c)
	}
	if c.err != nil {
		return c.err
	}
	return httplink.CheckHeader(c.header)
}

// WithProtocolVersion pins one of [ProtocolVersions]: connecting fails if the server will not speak it.
// The default, "", is the newest that both sides speak.
func WithProtocolVersion(version string) Option {
	return sessionOption(func(c *sessionConfig) { c.version = version })
}

// WithClientInfo sets how the client names itself to the server. The default name is "mcpgen".
func WithClientInfo(name, version string) Option {
	return sessionOption(func(c *sessionConfig) { c.client = Implementation{Name: name, Version: version} })
}

// WithConnectTimeout bounds each attempt to connect or reconnect, apart from the time that a person
// takes to log in. The default is one minute, which a first download of a child may need,
// and 0 leaves it to the context.
func WithConnectTimeout(d time.Duration) Option {
	return sessionOption(func(c *sessionConfig) { c.connectTimeout = d })
}

// WithTimeout fails a call, with [context.DeadlineExceeded], once the server has sent neither
// a reply nor progress for d. Time spent in a sampling or elicitation handler does not count,
// and 0 turns the limit off. A task may run for as long as its server answers each poll in time.
// For a limit that nothing can extend, give the context a deadline.
//
// The default is 5 minutes for a call whose context has no deadline, and none for one that has.
func WithTimeout(d time.Duration) SessionOrCallOption {
	return sessionOrCallOption{
		func(c *sessionConfig) { c.timeout = &d },
		func(c *callConfig) { c.timeout = &d },
	}
}

// WithKeepAlive sets how long a connection may be quiet before the session checks that it still works,
// and how long it then waits for the answer. The default is 15 seconds, and 0 turns the checks off.
// A server that ignores pings, or that is busy with a call, is not dropped.
func WithKeepAlive(d time.Duration) Option {
	return sessionOption(func(c *sessionConfig) { c.keepAlive = max(d, 0) })
}

// WithMaxRetries sets how many times in a row the session tries to restart or reconnect, or resends
// a request that did not run, before the waiting call fails. A later call tries afresh, and while a
// subscription waits the session never stops trying. The default is 3. With 0, a broken link ends the session.
func WithMaxRetries(n int) Option {
	return sessionOption(func(c *sessionConfig) { c.maxRetries = max(n, 0) })
}

// WithLogger sends the session's warnings to logger, and at debug level its traffic, with
// credentials masked. By default warnings go to [slog.Default], and traffic is not logged.
func WithLogger(logger *slog.Logger) Option {
	return sessionOption(func(c *sessionConfig) {
		if logger != nil {
			c.logger, c.logTraffic = logger, true
		}
	})
}

// WithLenientOutput makes a typed call log a warning, in place of returning a DecodeError,
// when the result departs from its schema. A reply that is really a failure stays an error.
func WithLenientOutput() Option {
	return sessionOption(func(c *sessionConfig) { c.lenient = true })
}

// WithInterceptor puts interceptors around every call, typed or not. The first given is outermost.
func WithInterceptor(interceptors ...Interceptor) Option {
	return sessionOption(func(c *sessionConfig) { c.interceptors = append(c.interceptors, interceptors...) })
}

// WithProgress adds a handler for the progress of one call, or of all. See [Session.OnProgress].
func WithProgress(handler func(Progress)) SessionOrCallOption {
	return sessionOrCallOption{
		func(c *sessionConfig) { c.progress = append(c.progress, handler) },
		func(c *callConfig) {
			earlier := c.progress
			c.progress = func(p Progress) {
				if earlier != nil {
					earlier(p)
				}
				handler(p)
			}
		},
	}
}

// WithLogHandler adds a handler for the server's log messages. See [Session.OnLog].
func WithLogHandler(handler func(LogMessage)) Option {
	return sessionOption(func(c *sessionConfig) { c.log = append(c.log, handler) })
}

// WithListChanged adds a handler for changes to the server's listings. See [Session.OnListChanged].
func WithListChanged(handler func(List)) Option {
	return sessionOption(func(c *sessionConfig) { c.listChanged = append(c.listChanged, handler) })
}

// WithMeta adds a member to the "_meta" of one call, such as "traceparent".
// The keys that the protocol itself uses are refused.
func WithMeta(key string, value any) CallOption {
	encoded, err := codec.Append(nil, value)
	if isReservedMetaKey(key) {
		err = errMetaReserved
	}
	return callOption(func(c *callConfig) {
		if err != nil {
			c.err = fmt.Errorf("WithMeta(%q): %w", key, err)
		}
		c.meta = setMember(c.meta, key, encoded)
	})
}

// setMember adds a member to o, in place of any of the same name.
func setMember(o wire.Object, key string, value wire.Value) wire.Object {
	return slices.DeleteFunc(o, func(m wire.Member) bool { return string(m.Key) == key }).With(key, value)
}

func isReservedMetaKey(key string) bool {
	return slices.Contains([]string{"progressToken", metaVersion, metaCapabilities, metaClientInfo, metaLogLevel}, key)
}

var errMetaReserved = errors.New("the session sets this key itself")
