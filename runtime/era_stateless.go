package runtime

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/mcpgen/mcpgen/internal/remedy"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// statelessEra is the revisions from 2026-07-28. Each request carries the version and the client's
// capabilities, the server sends no requests, and notifications come on subscriptions/listen.
type statelessEra struct{}

func (statelessEra) isStateless() bool        { return true }
func (statelessEra) pingMethod() string       { return methodDiscover }
func (statelessEra) answersRequests() bool    { return false }
func (statelessEra) nullIsAValue() bool       { return true }
func (statelessEra) mirrorsArgs(l *link) bool { return l.profile.Headers }

// setLevelRequest has nothing to send, since each request names the level.
func (statelessEra) setLevelRequest(*operation, LogLevel) (request, bool) { return request{}, false }

// notifyRootsChanged has nothing to send, since the server asks whenever it needs the roots.
func (statelessEra) notifyRootsChanged(context.Context, *link) error { return nil }

func (c *sessionConfig) statelessTerms(discovery wire.Result) *terms {
	t := termsFrom(statelessEra{}, statelessVersion, discovery, discovery.Get("_meta").At(metaServerInfo))
	declared := c.capabilities(declaration{version: statelessVersion, tasks: t.capabilities.Tasks})
	t.meta = wire.Object{}.
		With(metaVersion, wire.String(statelessVersion)).
		With(metaCapabilities, declared.JSON()).
		With(metaClientInfo, c.clientInfo()).
		AppendMembers(nil)
	return t
}

func (statelessEra) appendMeta(data []byte, l *link, t *terms) []byte {
	data = append(data, t.meta...)
	if level := l.session.listeners.logLevel(); level != "" {
		data = appendMembers(data, []byte(`"`+metaLogLevel+`":`))
		data = wire.AppendString(data, string(level))
	}
	return data
}

func (statelessEra) header(l *link, r request) http.Header {
	if !l.profile.Headers {
		return nil
	}
	header := make(http.Header, 4)
	maps.Copy(header, r.op.header)
	setRoutingHeaders(header, &r)
	return header
}

func (statelessEra) checkComplete(result wire.Result) error {
	if !isComplete(result) {
		return unknownResultType(result)
	}
	return nil
}

// isForgotten reports whether a server of the handshake era has taken this one's place.
func (statelessEra) isForgotten(ctx context.Context, l *link, _ request, err error) bool {
	s := l.session
	if s.config.version != "" || !isUnknownSession(err) {
		return false
	}
	if hasCode(err, CodeInvalidParams) || isStatelessRefusal(err) {
		return false
	}
	ctx, cancel := s.clock.withTimeout(ctx, s.config.connectTimeout, remedy.ConnectTimeout)
	defer cancel()
	found := l.probe(ctx)
	rolledBack := found.offer != "" && !isUnauthorized(found.refusal)
	return rolledBack || l.retired.Load()
}

// isStatelessRefusal reports whether err has a code that only a stateless server gives.
func isStatelessRefusal(err error) bool {
	return hasCode(err, CodeHeaderMismatch) || hasCode(err, CodeMissingCapability)
}

// prepareToolCall finds the arguments that must travel as headers. The server alone decides on a task.
func (e statelessEra) prepareToolCall(ctx context.Context, l *link, r request) (request, error) {
	if r.op.started != nil && !l.terms().capabilities.Tasks {
		return r, errNoTasks
	}
	if !e.mirrorsArgs(l) {
		return r, nil
	}
	tool, err := l.session.definitionForCall(ctx, r.op)
	r.mirrored = tool.mirrored
	return r, err
}

// advanceTask supplies the input that the task asks for, or else takes the outcome from its last state.
func (statelessEra) advanceTask(ctx context.Context, w *taskWatch, state wire.Object) (wire.Result, bool, error) {
	status := state.Get("status").Text()
	if status == taskInputRequired {
		err := w.supplyInput(ctx, state.Get("inputRequests").Object())
		w.lacksInput = err != nil
		return wire.Result{}, err != nil, err
	}
	w.ended = true
	if failure := state.Get("error"); failure.Present() {
		return wire.Result{}, true, w.session.current.Load().rpcError(failure)
	}
	if !state.Get("result").Present() {
		message := state.Get("statusMessage").Text()
		return wire.Result{}, true, fmt.Errorf("the task ended as %q with no result: %q", status, message)
	}
	result, err := wire.SplitResult(state.Get("result"))
	return result, true, err
}

func (statelessEra) wantsGeneralFeed(l *link) bool { return l.session.listeners.listChanged.any() }

func (statelessEra) subscribe(ctx context.Context, l *link, op *operation, uri string) error {
	return l.followResource(ctx, op, uri)
}

func (statelessEra) unsubscribe(l *link, uri string) { l.unfollowResource(uri) }

func (statelessEra) restoreSubscriptions(ctx context.Context, l *link, uris []string) {
	l.awaitFeeds(ctx, l.followResources(uris)...)
}

var (
	errListenEnded = errors.New("the server ended the subscription")
	errNotGranted  = errors.New("the server does not offer these notifications")
)

// openFeed sends a subscriptions/listen, which the server acknowledges and then leaves unanswered.
func (statelessEra) openFeed(ctx context.Context, l *link, f *feed, opened func(resumed bool)) (bool, error) {
	filter := `{"toolsListChanged":true,"resourcesListChanged":true,"promptsListChanged":true}`
	uris := l.session.stillSubscribed(f.uris)
	if !f.isGeneral() {
		list, _ := codec.Append(nil, uris) // strings always encode
		filter = fmt.Sprintf(`{"resourceSubscriptions":%s}`, list)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var progressed atomic.Bool
	r := request{op: untimed(), method: methodListen, keepsAlive: true, params: []byte(`"notifications":` + filter)}
	r.onNotify = func(method string, params wire.Object) {
		switch {
		case method == methodCancelled:
			cancel(errListenEnded)
		case method != "notifications/subscriptions/acknowledged":
			progressed.Store(true)
			f.quietTicks.Store(0)
			l.session.reportChange(method, params, f.uris)
		case grants(params.Get("notifications"), uris):
			opened(false)
		default:
			cancel(errNotGranted)
		}
	}
	_, _, err := l.roundTrip(ctx, r)
	if err == nil {
		err = errListenEnded
	}
	if cause := context.Cause(ctx); errors.Is(cause, errNotGranted) {
		err = cause
	}
	return progressed.Load(), err
}

// grants reports whether an acknowledgement is good enough. One for several resources must name
// them all. Otherwise anything will do, since a server may respell a URI, or have no prompts.
func grants(granted wire.Value, uris []string) bool {
	named, _ := textsFrom(granted.At("resourceSubscriptions")) // anything but a list of URIs names none
	if len(uris) > 1 {
		return !slices.ContainsFunc(uris, func(uri string) bool { return !slices.Contains(named, uri) })
	}
	return len(named) > 0 || slices.ContainsFunc(granted.Object(), func(m wire.Member) bool { return m.Value.Bool() })
}
