package runtime

// This file arranges the feeds of subscribed resources in the stateless era.
//
// A subscriptions/listen cannot be changed, and over HTTP/1.1 it holds a connection. A new
// subscription gets a request of its own, so that the server's answer is about it alone. Once there
// are 16 of those, one request replaces them, together with an earlier shared one that has room.
// So 3,000 subscriptions end as 11 requests for 256 resources, one for 176, and 8 for one each.
//
// That is done only over HTTP, and only while the server takes it. On other transports the requests
// share a connection anyway, and a server may end a resource's subscription with either of two
// requests that name it on one connection.

import (
	"context"
	"errors"
	"slices"
)

const (
	maxSingleFeeds = 16
	maxFeedURIs    = 256
)

// followResource makes sure that a feed for uri is open.
func (l *link) followResource(ctx context.Context, op *operation, uri string) error {
	fs := &l.feeds
	fs.mu.Lock()
	f := fs.byURI[uri]
	if f == nil {
		f = l.addFeed([]string{uri})
	}
	fs.mu.Unlock()
	if err := l.session.await(ctx, op, f.ready); err != nil {
		return err
	}
	if f.err != nil && !f.isOpen.Load() {
		return f.err
	}
	l.mergeFeeds(ctx)
	return nil
}

// followResources starts the feeds for the subscriptions that a new link inherits.
func (l *link) followResources(uris []string) []*feed {
	l.feeds.mu.Lock()
	defer l.feeds.mu.Unlock()
	size := maxFeedURIs
	if len(uris) < maxSingleFeeds || l.feeds.unshared {
		size = 1
	}
	var started []*feed
	for group := range slices.Chunk(uris, size) {
		f := l.addFeed(group)
		f.inherited = true
		started = append(started, f)
	}
	return started
}

// addFeed starts a feed for uris. The caller holds the lock.
func (l *link) addFeed(uris []string) *feed {
	f := l.startFeed(uris, false)
	f.followed = len(uris)
	l.feeds.running[f] = true
	for _, uri := range uris {
		l.feeds.byURI[uri] = f
	}
	return f
}

// unfollowResource stops the feed of uri, unless others share it. Then uri is left out when it is next opened.
func (l *link) unfollowResource(uri string) {
	fs := &l.feeds
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f := fs.byURI[uri]
	if f == nil || l.session.subscriptions.has(uri) {
		return
	}
	delete(fs.byURI, uri)
	f.followed--
	if f.followed == 0 {
		fs.remove(f)
	}
}

// mergeFeeds replaces the feeds of single resources by a shared one, if there are enough of them.
func (l *link) mergeFeeds(ctx context.Context) {
	uris, old := l.feeds.mergeable()
	if len(old) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, steadyAfter)
	defer cancel()
	err := l.replaceFeeds(ctx, uris, old...)
	if refusesFeed(err) || errors.Is(err, context.DeadlineExceeded) {
		l.feeds.mu.Lock()
		defer l.feeds.mu.Unlock()
		l.feeds.unshared = true
	}
}

// mergeable returns the feeds that one could replace, and their resources, or nothing if it is too soon.
func (fs *feeds) mergeable() (uris []string, old []*feed) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.unshared {
		return nil, nil
	}
	var withRoom *feed
	for f := range fs.running {
		switch {
		case f.isGeneral() || !f.isOpen.Load():
		case len(f.uris) == 1 && len(old) < maxSingleFeeds:
			old = append(old, f)
		case len(f.uris) > 1 && f.followed <= maxFeedURIs-maxSingleFeeds:
			withRoom = f
		}
	}
	if len(old) < maxSingleFeeds {
		return nil, nil
	}
	if withRoom != nil {
		old = append(old, withRoom)
	}
	for _, f := range old {
		uris = append(uris, fs.followedBy(f)...)
	}
	return uris, old
}

// followedBy returns the resources that still depend on f. The caller holds the lock.
func (fs *feeds) followedBy(f *feed) []string {
	return slices.DeleteFunc(slices.Clone(f.uris), func(uri string) bool { return fs.byURI[uri] != f })
}

// splitFeed gives each resource of a refused feed its own, since the refusal may be about only one.
func (l *link) splitFeed(f *feed) {
	fs := &l.feeds
	fs.mu.Lock()
	defer fs.mu.Unlock()
	delete(fs.running, f)
	for _, uri := range fs.followedBy(f) {
		single := l.addFeed([]string{uri})
		single.inherited = true
		single.late.Store(true)
	}
}

// feedRefused forgets a feed that the server will not open. A general one is not asked for again.
func (l *link) feedRefused(f *feed, err error) {
	fs := &l.feeds
	fs.mu.Lock()
	delete(fs.running, f)
	uris := fs.followedBy(f)
	for _, uri := range uris {
		delete(fs.byURI, uri)
	}
	inherited := f.inherited
	fs.mu.Unlock()
	for _, uri := range uris {
		if inherited { // otherwise Subscribe returns the error
			l.session.warnNotRestored(uri, l.mask(err))
		}
	}
}
