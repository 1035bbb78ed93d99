package runtime

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgen/mcpgen/internal/redact"
)

// subscriptions are the resources that the user follows, whatever becomes of a link.
type subscriptions struct {
	// turn keeps a subscribe from overtaking the unsubscribe before it.
	turn turn

	mu    sync.Mutex
	byURI map[string]*handlers[string]
}

func (subs *subscriptions) add(uri string, handler func(string)) (remove func() (last bool)) {
	subs.mu.Lock()
	defer subs.mu.Unlock()
	if subs.byURI == nil {
		subs.byURI = map[string]*handlers[string]{}
	}
	if subs.byURI[uri] == nil {
		subs.byURI[uri] = new(handlers[string])
	}
	followers := subs.byURI[uri]
	removeHandler := followers.add(handler)
	return func() bool {
		subs.mu.Lock()
		defer subs.mu.Unlock()
		if removeHandler(); !followers.any() {
			delete(subs.byURI, uri)
		}
		return !followers.any()
	}
}

func (subs *subscriptions) uris() []string {
	subs.mu.Lock()
	defer subs.mu.Unlock()
	return slices.Sorted(maps.Keys(subs.byURI))
}

// Subscribe calls handler with a resource's URI each time that the resource at uri, or one beneath
// it, changes. Changes in quick succession are reported once. The subscription survives
// reconnecting, and lasts until unsubscribe is called: ctx bounds only the subscribing.
func (s *Session) Subscribe(ctx context.Context, uri string, handler func(uri string)) (unsubscribe func(), err error) {
	op := new(operation)
	if err := s.await(ctx, op, s.subscriptions.turn); err != nil {
		return nil, err
	}
	defer s.subscriptions.turn.release()
	l, err := s.ready(ctx, op)
	remove := s.subscriptions.add(uri, handler)
	if err == nil {
		err = l.subscribe(ctx, op, uri)
		if err != nil && !l.usable() && ctx.Err() == nil {
			if l, err = s.ready(ctx, op); err == nil {
				err = l.subscribe(ctx, op, uri)
			}
		}
	}
	if err != nil {
		remove()
		s.current.Load().tuneFeeds()
		return nil, s.failure("subscribing to %q: %w", redact.URL(uri), err)
	}
	return sync.OnceFunc(func() {
		if remove() {
			s.unsubscribe(uri)
		}
	}), nil
}

func (l *link) subscribe(ctx context.Context, op *operation, uri string) error {
	s := l.session
	if !l.terms().stateless {
		l.awaitFeeds(ctx)
		_, err := s.request(ctx, subscribeRequest(op, uri))
		return err
	}
	f := l.tuneFeeds()[feedKey{uri: uri}]
	if err := s.await(ctx, op, f.ready); err != nil {
		return err
	}
	return f.err
}

func subscribeRequest(op *operation, uri string) request {
	return request{op: op, method: methodSubscribe, params: member("uri", uri), subject: uri}
}

// unsubscribe tells the server, as a courtesy, that nobody follows uri any more.
func (s *Session) unsubscribe(uri string) {
	l := s.current.Load()
	if l.tuneFeeds(); l.terms().stateless {
		return
	}
	ctx, cancel := context.WithTimeout(l.ctx, cancelTimeout)
	defer cancel()
	if s.await(ctx, untimed(), s.subscriptions.turn) != nil {
		return
	}
	defer s.subscriptions.turn.release()
	if !slices.Contains(s.subscriptions.uris(), uri) {
		_, _, _ = l.roundTrip(ctx, request{op: untimed(), method: methodUnsubscribe, params: member("uri", uri), subject: uri})
	}
}

// reportUpdate tells the subscribers of a changed resource. Unless the stream has named
// the subscription, that is the one for uri itself, and any for what uri lies beneath.
func (s *Session) reportUpdate(uri, subscribed string) {
	subs := &s.subscriptions
	subs.mu.Lock()
	defer subs.mu.Unlock()
	for followed, followers := range subs.byURI {
		if followed != subscribed && (subscribed != "" || !within(uri, followed)) {
			continue
		}
		e := &event{size: len(uri), run: func() { followers.emit(s, uri) }}
		if uri == followed { // a server can make up any number of URIs beneath it
			e.key = eventKey{"update", uri}
		}
		s.events.add(e)
	}
}

func within(uri, parent string) bool {
	rest, ok := strings.CutPrefix(uri, strings.TrimSuffix(parent, "/"))
	return ok && (rest == "" || strings.ContainsRune("/?#", rune(rest[0])))
}

// awaitsNotifications reports whether a broken link matters before the next call.
func (s *Session) awaitsNotifications() bool {
	return s.listeners.listChanged.any() || len(s.subscriptions.uris()) > 0
}

// restore gives a new link the log level and the subscriptions that the user has asked for.
func (s *Session) restore(ctx context.Context, l *link) {
	l.awaitFeeds(ctx)
	l.askForLogs(ctx)
	for _, uri := range s.subscriptions.uris() {
		var err error
		if !l.terms().stateless {
			_, _, err = l.roundTrip(ctx, subscribeRequest(untimed(), uri))
		} else if f := l.tuneFeeds()[feedKey{uri: uri}]; f != nil {
			err = f.refusal()
		}
		if err != nil && l.ctx.Err() == nil {
			s.config.logger.Warn("mcp: a subscription was not restored", "uri", redact.URL(uri), "error", err)
		}
	}
}

// askForLogs sets the log level on a link of the handshake era. A server that refuses still works.
func (l *link) askForLogs(ctx context.Context) {
	ls := &l.session.listeners
	if level := ls.logLevel(); level != "" && !l.terms().stateless && (l.terms().capabilities.Logging || ls.level.Load() != nil) {
		_, _, _ = l.roundTrip(ctx, setLevelRequest(untimed(), level))
	}
}

// listening makes the server send what a new handler wants, and returns a remover that undoes both.
func (s *Session) listening(remove func()) func() {
	if l := s.current.Load(); l.usable() {
		l.awaitFeeds(l.ctx)
		ctx, cancel := context.WithTimeout(l.ctx, cancelTimeout)
		defer cancel()
		l.askForLogs(ctx)
	} else if s.awaitsNotifications() && s.config.maxRetries > 0 {
		s.replace(l, 0, false)
	}
	return func() {
		remove()
		s.current.Load().tuneFeeds()
	}
}
