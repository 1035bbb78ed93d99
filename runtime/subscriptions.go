package runtime

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/internal/redact"
)

// Subscribe calls handler with a resource's URI each time that the resource at uri, or one beneath
// it, changes. Changes in quick succession are reported once. The subscription survives
// reconnecting, and lasts until unsubscribe is called: ctx bounds only the subscribing.
// After a gap in which a change may have been missed, handler is called with uri.
func (s *Session) Subscribe(ctx context.Context, uri string, handler func(uri string)) (unsubscribe func(), err error) {
	op := new(operation)
	if err := s.await(ctx, op, s.subscribing); err != nil {
		return nil, err
	}
	defer s.subscribing.release()
	l, err := s.ready(ctx, op)
	if err != nil {
		return nil, s.failure("subscribing to %q: %w", redact.URL(uri), err)
	}
	remove := s.subscriptions.add(uri, handler)
	err = l.era().subscribe(ctx, l, op, uri)
	if err != nil && !l.usable() && ctx.Err() == nil {
		err = s.subscribeOnNewLink(ctx, op, uri)
	}
	if err != nil {
		remove()
		s.current.Load().unfollowResource(uri)
		s.current.Load().tuneGeneralFeed()
		return nil, s.failure("subscribing to %q: %w", redact.URL(uri), err)
	}
	return sync.OnceFunc(func() {
		if wasLast := remove(); wasLast {
			l := s.current.Load()
			l.tuneGeneralFeed()
			l.era().unsubscribe(l, uri)
		}
	}), nil
}

func (s *Session) subscribeOnNewLink(ctx context.Context, op *operation, uri string) error {
	l, err := s.ready(ctx, op)
	if err != nil {
		return err
	}
	return l.era().subscribe(ctx, l, op, uri)
}

func resourceRequest(op *operation, method, uri string) request {
	return request{op: op, method: method, params: member("uri", uri), subject: uri}
}

// stillSubscribed returns those of uris that someone follows.
func (s *Session) stillSubscribed(uris []string) []string {
	return slices.DeleteFunc(slices.Clone(uris), func(uri string) bool { return !s.subscriptions.has(uri) })
}

// routeUpdate finds the subscriptions that a changed resource concerns: its own, and those of what it
// lies beneath. If the update came on a feed for certain resources, it concerns only them, and if
// it lies beneath none of them, all.
func (s *Session) routeUpdate(uri string, feedURIs []string) {
	concerned := s.subscriptionsAbove(uri)
	if feedURIs != nil {
		concerned = slices.DeleteFunc(concerned, func(parent string) bool { return !slices.Contains(feedURIs, parent) })
		isAbove := func(parent string) bool { return within(uri, parent) }
		if len(concerned) == 0 && !slices.ContainsFunc(feedURIs, isAbove) {
			concerned = feedURIs
		}
	}
	for _, subscribed := range concerned {
		s.reportUpdate(uri, subscribed)
	}
}

// subscriptionsAbove returns the subscribed URIs that uri is [within]. It looks up each prefix of
// uri, so its cost does not grow with their number.
func (s *Session) subscriptionsAbove(uri string) (found []string) {
	for end := range min(len(uri), s.subscriptions.longestKey()) + 1 {
		if end < len(uri) && !isURIBoundary(uri[end]) {
			continue
		}
		for _, parent := range []string{uri[:end], uri[:end] + "/"} {
			if s.subscriptions.has(parent) && !slices.Contains(found, parent) {
				found = append(found, parent)
			}
		}
	}
	return found
}

func within(uri, parent string) bool {
	rest, ok := strings.CutPrefix(uri, strings.TrimSuffix(parent, "/"))
	return ok && (rest == "" || isURIBoundary(rest[0]))
}

func isURIBoundary(c byte) bool { return c == '/' || c == '?' || c == '#' }

// reportUpdate tells the handlers of one subscription that uri has changed.
func (s *Session) reportUpdate(uri, subscribed string) {
	followers := s.subscriptions.get(subscribed)
	if followers == nil {
		return
	}
	e := &event{size: len(uri), run: func() { followers.emit(s, uri) }}
	if uri == subscribed { // a server can make up any number of URIs beneath it
		e.key = eventKey{"update", uri}
	}
	s.events.add(e)
}

// awaitsNotifications reports whether a broken link matters before the next call.
func (s *Session) awaitsNotifications() bool {
	return s.listeners.listChanged.any() || s.subscriptions.any() || s.listeners.byMethod.any()
}

// restore gives a new link the feeds, the log level and the subscriptions that the user has asked for.
func (l *link) restore(ctx context.Context) {
	l.awaitGeneralFeed(ctx)
	l.askForLogs(ctx)
	l.era().restoreSubscriptions(ctx, l, l.session.subscriptions.keys())
}

func (s *Session) warnNotRestored(uri string, err error) {
	s.config.logger.Warn("mcp: a subscription was not restored", "uri", redact.URL(uri), "error", err)
}

// askForLogs sets the log level, where that takes a request. A server that refuses still works.
func (l *link) askForLogs(ctx context.Context) {
	ls := &l.session.listeners
	level := ls.logLevel()
	userSetLevel := ls.level.Load() != nil
	if level == "" || (!l.terms().capabilities.Logging && !userSetLevel) {
		return
	}
	if r, needed := l.era().setLevelRequest(untimed(), level); needed {
		_, _, _ = l.roundTrip(ctx, r)
	}
}

// handlerWait is how long adding a handler waits for the server to be told of it.
const handlerWait = 250 * time.Millisecond

// listening makes the server send what a new handler wants, and returns a remover that undoes both.
// The server is told in the background, and the caller waits for that no longer than wait.
func (s *Session) listening(wait time.Duration, remove func()) func() {
	if l := s.current.Load(); l.usable() {
		l.startSetup(wait)
	} else if s.mayReconnect() {
		s.stayConnected(l)
	}
	return func() {
		remove()
		s.current.Load().tuneGeneralFeed()
	}
}

func (l *link) startSetup(wait time.Duration) {
	f := l.tuneGeneralFeed()
	done := make(chan struct{})
	earlier := l.setup.Swap(&done)
	l.session.work.run(func() {
		defer close(done)
		defer l.setup.CompareAndSwap(&done, nil)
		ctx, cancel := context.WithTimeout(l.ctx, cancelTimeout)
		defer cancel()
		l.awaitGeneralFeed(ctx)
		l.askForLogs(ctx)
		if earlier != nil {
			<-*earlier
		}
	})
	if wait == 0 {
		return
	}
	select {
	case <-done:
	case <-time.After(wait):
		if f != nil {
			f.late.Store(true) // the caller goes on, and may cause a change that the feed misses
		}
	}
}

// awaitSetup holds a request back until the server has been told of the latest handler, or that has timed out.
func (l *link) awaitSetup(ctx context.Context) {
	if done := l.setup.Load(); done != nil {
		select {
		case <-*done:
		case <-ctx.Done():
		}
	}
}
