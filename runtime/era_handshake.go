package runtime

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"

	"github.com/mcpgen/mcpgen/internal/remedy"
	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// handshakeEra is the revisions up to 2025-11-25. The client opens with "initialize", the server
// keeps a session, and either side may send requests.
type handshakeEra struct{}

func (handshakeEra) isStateless() bool                                { return false }
func (handshakeEra) pingMethod() string                               { return methodPing }
func (handshakeEra) appendMeta(data []byte, _ *link, _ *terms) []byte { return data }
func (handshakeEra) header(_ *link, r request) http.Header            { return r.op.header }
func (handshakeEra) answersRequests() bool                            { return true }
func (handshakeEra) checkComplete(wire.Result) error                  { return nil }
func (handshakeEra) nullIsAValue() bool                               { return false }
func (handshakeEra) mirrorsArgs(*link) bool                           { return false }

func (l *link) newestHandshake(ctx context.Context) error {
	return l.handshake(ctx, handshakeVersions[0])
}

func (l *link) handshake(ctx context.Context, offer string) error {
	agreed, err := l.initialize(ctx, offer)
	if err != nil {
		return err
	}
	return l.finishHandshake(ctx, agreed)
}

// initialize makes the first half of the handshake.
func (l *link) initialize(ctx context.Context, offer string) (*terms, error) {
	result, err := l.offerCapabilities(ctx, offer)
	if err != nil {
		return nil, err
	}
	version, pinned := result.Get("protocolVersion").Text(), l.session.config.version
	if pinned != "" && version != pinned {
		return nil, fmt.Errorf("the server speaks protocol version %q, not the pinned %s; pin that, or none",
			version, pinned)
	}
	if !slices.Contains(handshakeVersions, version) {
		return nil, fmt.Errorf("the server answered the handshake with protocol version %q, and this client speaks %q",
			version, handshakeVersions)
	}
	return termsFrom(handshakeEra{}, version, result, result.Get("serverInfo")), nil
}

func (l *link) sendInitialize(ctx context.Context, offer string, capabilities wire.Value) (wire.Result, error) {
	params := wire.Object{}.
		With("protocolVersion", wire.String(offer)).
		With("capabilities", capabilities).
		With("clientInfo", l.session.config.clientInfo())
	r := request{op: untimed(), method: methodInitialize, params: params.AppendMembers(nil)}
	result, _, err := l.roundTrip(ctx, r)
	return result, err
}

func (l *link) finishHandshake(ctx context.Context, agreed *terms) error {
	l.agreed.Store(agreed)
	err := l.notify(ctx, "notifications/initialized", nil)
	if err != nil && ctx.Err() != nil {
		return contextError(ctx)
	}
	return err
}

// join takes up a session that the user named.
func (l *link) join(ctx context.Context) error {
	// Ids must not repeat within the session, and its other users' are unknown.
	l.session.nextID.Store(1<<20 + rand.Int64N(1<<30))
	l.agreed.Store(&terms{era: handshakeEra{}, version: l.session.config.version, joined: true})
	_, _, err := l.roundTrip(ctx, request{op: untimed(), method: methodPing})
	if isUnknownSession(err) {
		return fmt.Errorf("%w; open a new one", sessionExpired(err))
	}
	if hasCode(err, CodeMethodNotFound) {
		return nil
	}
	return err
}

// isForgotten reports whether the server has forgotten the session.
func (handshakeEra) isForgotten(ctx context.Context, l *link, r request, err error) bool {
	if !isUnknownSession(err) {
		return false
	}
	if id, _ := l.sessionID(); id == "" && l.profile.Exchanges {
		return false // this server keeps no sessions
	}
	if r.method == methodPing {
		return true // a ping can only be about the session
	}
	refusal, _ := errors.AsType[*HTTPError](err)
	_, echoesID := wire.Parse(refusal.Body).At("id").Int()
	if httplink.Status(err).NotFound() && !echoesID {
		return true // the request was turned away unread
	}
	// The status may be about the request, even from a tool that ran, so ask.
	_, _, err = l.roundTrip(ctx, request{op: r.op.sibling(), method: methodPing})
	return isUnknownSession(err) || l.retired.Load()
}

// prepareToolCall asks for a task if the tool requires one, or allows one that the caller wants.
func (handshakeEra) prepareToolCall(ctx context.Context, l *link, r request) (request, error) {
	s := l.session
	wantsTask := r.op.started != nil
	if t := l.terms(); !t.capabilities.Tasks && !t.joined {
		if wantsTask {
			return r, errNoTasks
		}
		return r, nil
	}
	tool, err := s.definitionForCall(ctx, r.op)
	if err != nil {
		return r, err
	}
	if tool.Execution != nil {
		support := tool.Execution.TaskSupport
		r.asTask = support == "required" || (support == "optional" && wantsTask)
	}
	if wantsTask && !r.asTask {
		return r, errors.New("the server does not run this tool as a task; use CallTool")
	}
	if r.asTask && r.op.token == 0 {
		r.op.token = s.nextID.Add(1)
		s.tracked.Store(r.op.token, r.op)
		if r.op.progress != nil || s.listeners.progress.any() {
			s.awaitsTaskProgress.Store(true)
			l.awaitGeneralFeed(ctx)
		}
	}
	return r, nil
}

// advanceTask asks for the task's result. That request blocks, and the server's own requests arrive meanwhile.
func (handshakeEra) advanceTask(ctx context.Context, w *taskWatch, state wire.Object) (wire.Result, bool, error) {
	l := w.session.current.Load()
	status := state.Get("status").Text()
	result, err := w.request(ctx, taskRequest(w.op, methodTaskResult, w.id))
	if status == taskInputRequired && errors.Is(err, remedy.Timeout) {
		return wire.Result{}, false, nil // it may be working on its input, which a poll will show
	}
	// From a server that was restarted meanwhile, an error says only that the task is lost.
	w.ended = isRPCError(err) && l == w.session.current.Load()
	if message := state.Get("statusMessage").Text(); w.ended && status == taskFailed && message != "" {
		err = fmt.Errorf("the task failed: %q: %w", message, err)
	}
	return result, true, err
}

// wantsGeneralFeed is false for every transport but Streamable HTTP, since the others have one stream for all.
func (handshakeEra) wantsGeneralFeed(l *link) bool {
	if _, hasStream := l.conn.(transport.SessionConn); !hasStream {
		return false
	}
	s := l.session
	answersServer := s.config.roots != nil || s.config.sampling != nil || s.config.elicitation != nil
	return answersServer || s.awaitsNotifications() || s.listeners.log.any() || s.awaitsTaskProgress.Load()
}

func (handshakeEra) openFeed(ctx context.Context, l *link, _ *feed, opened func(resumed bool)) (bool, error) {
	return l.conn.(transport.SessionConn).Listen(ctx, opened)
}

func (handshakeEra) subscribe(ctx context.Context, l *link, op *operation, uri string) error {
	l.awaitGeneralFeed(ctx)
	_, err := l.session.request(ctx, resourceRequest(op, methodSubscribe, uri))
	return err
}

// unsubscribe tells the server, as a courtesy, that nobody follows uri any more.
func (handshakeEra) unsubscribe(l *link, uri string) {
	s := l.session
	ctx, cancel := context.WithTimeout(l.ctx, cancelTimeout)
	defer cancel()
	if err := s.await(ctx, untimed(), s.subscribing); err != nil {
		return
	}
	defer s.subscribing.release()
	if !s.subscriptions.has(uri) {
		_, _, _ = l.roundTrip(ctx, resourceRequest(untimed(), methodUnsubscribe, uri))
	}
}

// restoreSubscriptions subscribes again. What fails only for now is tried in the background until it works.
func (handshakeEra) restoreSubscriptions(ctx context.Context, l *link, uris []string) {
	left, err := l.resubscribe(ctx, uris, false)
	if len(left) == 0 {
		return
	}
	l.session.work.run(func() {
		for failures := 1; len(left) > 0; failures++ {
			if stopped := backoff.Sleep(l.ctx, retryDelay(failures, err)); stopped != nil {
				return
			}
			left, err = l.resubscribe(l.ctx, left, true)
		}
	})
}

// resubscribe subscribes to uris until one fails only for now. It returns the rest, with that one last.
func (l *link) resubscribe(ctx context.Context, uris []string, late bool) (left []string, err error) {
	s := l.session
	op := &operation{background: true}
	for i, uri := range uris {
		if !s.subscriptions.has(uri) {
			continue
		}
		_, _, err := l.roundTrip(ctx, resourceRequest(op, methodSubscribe, uri))
		switch {
		case err == nil && late:
			s.reportUpdate(uri, uri)
		case err == nil:
		case refusesFeed(err):
			s.warnNotRestored(uri, err)
		default:
			return slices.Concat(uris[i+1:], []string{uri}), err
		}
	}
	return nil, nil
}

func (handshakeEra) setLevelRequest(op *operation, level LogLevel) (request, bool) {
	return request{op: op, method: "logging/setLevel", params: member("level", string(level))}, true
}

func (handshakeEra) notifyRootsChanged(ctx context.Context, l *link) error {
	err := l.notify(ctx, "notifications/roots/list_changed", nil)
	if isUnknownSession(err) {
		return l.session.Ping(ctx) // renews the session, and a new one starts by asking
	}
	return err
}
