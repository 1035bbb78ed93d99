package runtime

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const (
	// defaultToolsTTL is how long a listing without "ttlMs" is trusted, since not every server announces changes.
	defaultToolsTTL = time.Minute
	maxToolsTTL     = 24 * time.Hour
	// maxCachedCallers bounds the listings kept for calls with headers of their own.
	maxCachedCallers = 64
)

// ErrUnknownTool marks a name that the server does not list.
var ErrUnknownTool = errors.New("the server lists no such tool")

// A ToolListing is a whole listing of a server's tools. It never changes.
type ToolListing struct {
	tools  []listedTool
	byName map[string]int
	// err is why the server would not list, or not to the end. That need not stop anyone calling a tool.
	err error

	// generation is the cache's when the listing began.
	generation     int64
	ended, expires time.Time
	// noTTL says that "ttlMs" was 0, as it is unless a server's author has chosen a value.
	noTTL bool
	// public and private say what "cacheScope" was on every page, and on any.
	public, private bool
	// singleUse says that it is private to a caller whom the session cannot tell from others.
	singleUse bool
	// watchedBy is the open feed, if any, on which the server had promised to announce changes.
	watchedBy *feed
	// unlisted holds the names that have been called, and that listing again did not find.
	unlisted *sync.Map
}

type listedTool struct {
	Tool
	mirrored []mirroredArg
}

// Tools returns copies of the tools, in the server's order.
func (t *ToolListing) Tools() []Tool {
	tools := make([]Tool, len(t.tools))
	for i, tool := range t.tools {
		tools[i] = tool.clone()
	}
	return tools
}

// Private reports whether the server says that the listing is only for the credentials that asked for it.
func (t *ToolListing) Private() bool { return t.private }

// PerCaller reports whether the listing is private and the transport's credentials may differ from
// call to call, so that it must not be used for another call.
func (t *ToolListing) PerCaller() bool { return t.singleUse }

func (t *ToolListing) find(name string) (tool listedTool, found bool) {
	if i, ok := t.byName[name]; ok {
		return t.tools[i], true
	}
	return listedTool{}, false
}

// notePage takes in what one page says about caching.
func (t *ToolListing) notePage(page wire.Result) {
	ttl := defaultToolsTTL
	if ms := page.Get("ttlMs"); ms.Present() {
		ttl = time.Duration(min(max(ms.Float(), 0)*float64(time.Millisecond), float64(maxToolsTTL)))
	}
	t.noTTL = t.noTTL || ttl == 0
	expires := time.Now().Add(ttl)
	scope := page.Get("cacheScope").Text()
	if isFirstPage := t.expires.IsZero(); isFirstPage {
		t.expires, t.public = expires, true
	}
	if expires.Before(t.expires) {
		t.expires = expires
	}
	t.public = t.public && scope == "public"
	t.private = t.private || scope == "private"
}

// A toolCache holds the last listing of tools for each caller. Callers differ by the headers of their calls.
type toolCache struct {
	// generation grows with each change, which makes the listings begun before it stale.
	generation atomic.Int64
	// plain is for calls without headers, and for all when the server says that its listing is public.
	plain toolCacheEntry

	mu       sync.Mutex
	byCaller map[[sha256.Size]byte]*toolCacheEntry
}

type toolCacheEntry struct {
	listing atomic.Pointer[ToolListing]
	// loading is held by the one caller who lists for all.
	loading chanLock
}

func (c *toolCache) invalidate() { c.generation.Add(1) }

// perRequestHeaders differ from call to call, and say nothing of who calls.
var perRequestHeaders = map[string]bool{
	"Traceparent": true, "Tracestate": true, "Idempotency-Key": true, "X-Request-Id": true, "X-Correlation-Id": true,
}

func (c *toolCache) entryFor(header http.Header) *toolCacheEntry {
	if header == nil {
		return &c.plain
	}
	if shared := c.current(&c.plain); shared != nil && shared.public {
		return &c.plain
	}
	hash := sha256.New()
	_ = header.WriteSubset(hash, perRequestHeaders) // a hash takes any write
	key := [sha256.Size]byte(hash.Sum(nil))

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byCaller[key] != nil {
		return c.byCaller[key]
	}
	if c.byCaller == nil || len(c.byCaller) == maxCachedCallers {
		c.byCaller = map[[sha256.Size]byte]*toolCacheEntry{}
	}
	c.byCaller[key] = &toolCacheEntry{loading: newChanLock()}
	return c.byCaller[key]
}

// current returns the entry's listing, unless the server has announced a change since, or nil.
func (c *toolCache) current(entry *toolCacheEntry) *ToolListing {
	if listing := entry.listing.Load(); listing != nil && listing.generation == c.generation.Load() {
		return listing
	}
	return nil
}

// store keeps a listing that a call with the given header has made.
func (c *toolCache) store(header http.Header, listing *ToolListing) {
	if listing.public {
		c.plain.listing.Store(listing)
		return
	}
	if shared := c.plain.listing.Load(); shared != nil && shared.public {
		c.plain.listing.CompareAndSwap(shared, nil)
	}
	c.entryFor(header).listing.Store(listing)
}

// walkTools lists the tools that can be called. Unless visit stops it, it caches and returns the listing.
func (s *Session) walkTools(ctx context.Context, op *operation, visit func(Tool) bool) (*ToolListing, error) {
	listing := &ToolListing{
		byName:     map[string]int{},
		generation: s.tools.generation.Load(),
		unlisted:   new(sync.Map),
		watchedBy:  s.current.Load().toolsFeed(),
	}
	last := s.tools.current(s.tools.entryFor(op.header))
	if last != nil && time.Since(last.ended) < defaultToolsTTL {
		listing.unlisted = last.unlisted
	}
	stopped := false
	w := &walker{session: s, op: op, list: toolListing, onPage: listing.notePage}
	err := w.walk(ctx, func(entry wire.Object) bool {
		tool, callable := s.readListedTool(entry)
		if callable {
			listing.byName[tool.Name] = len(listing.tools)
			listing.tools = append(listing.tools, tool)
			stopped = !visit(tool.Tool)
		}
		return !stopped
	})
	if stopped || (err != nil && !refusesListing(err)) {
		return nil, err
	}
	if !errors.Is(err, errNoListing) {
		listing.err = err
	}
	listing.ended = time.Now()
	listing.singleUse = listing.private && s.current.Load().profile.CredentialsVary
	s.tools.store(op.header, listing)
	return listing, err
}

func (s *Session) readListedTool(entry wire.Object) (tool listedTool, callable bool) {
	tool.Tool = toolFrom(entry)
	if !s.toolFilter.allows(tool.Name) {
		return tool, false
	}
	if l := s.current.Load(); !l.era().mirrorsArgs(l) {
		return tool, true
	}
	mirrored, err := mirroredArgs(wire.Value(tool.InputSchema))
	if err != nil {
		s.config.logger.Warn("mcp: a tool is left out of the listing", "tool", tool.Name, "error", err)
	}
	tool.mirrored = mirrored
	return tool, err == nil
}

// refusesListing reports whether the server will not give the whole listing, however often it is asked.
func refusesListing(err error) bool {
	if status := httplink.Status(err); status != 0 {
		return status.RefusesListing() && !errors.Is(err, ErrSessionExpired)
	}
	return isRPCError(err) || errors.Is(err, ErrIncompleteListing)
}

// loadTools returns a listing for op's caller other than rejected, which may be nil. Callers who ask
// at the same time share one.
func (s *Session) loadTools(ctx context.Context, op *operation, rejected *ToolListing) (*ToolListing, error) {
	asked := time.Now()
	entry := s.tools.entryFor(op.header)
	if last := entry.listing.Load(); last == nil || !last.singleUse {
		if err := s.await(ctx, op, entry.loading); err != nil {
			return nil, fmt.Errorf("listing tools: %w", err)
		}
		defer entry.loading.release()
	}
	other := s.tools.current(s.tools.entryFor(op.header))
	if other != nil && other != rejected && !other.singleUse {
		// One that arrived while this caller waited will do, even with a TTL of 0.
		if other.isFresh() || other.ended.After(asked) {
			return other, nil
		}
	}
	listing, err := s.walkTools(ctx, op.sibling(), func(Tool) bool { return true })
	if listing == nil {
		return nil, fmt.Errorf("listing tools: %w", err)
	}
	return listing, nil
}

func (t *ToolListing) isFresh() bool {
	if t.singleUse {
		return false
	}
	if t.noTTL && t.watchedBy != nil && t.watchedBy.isOpen.Load() {
		return time.Since(t.ended) < defaultToolsTTL
	}
	return time.Now().Before(t.expires)
}

// toolsFeed returns the open feed on which the server announces changes to its tools, or nil.
func (l *link) toolsFeed() *feed {
	l.feeds.mu.Lock()
	defer l.feeds.mu.Unlock()
	if f := l.feeds.general; f != nil && f.isOpen.Load() && l.terms().capabilities.ToolsListChanged {
		return f
	}
	return nil
}

// definitionForCall returns what a call must know of its tool, or nothing if that is not listed.
// The listing may be past its TTL: all that a stale definition can cause is a refusal, after
// which the tools are listed again. For the same reason, a listing that fails stops no call.
func (s *Session) definitionForCall(ctx context.Context, op *operation) (listedTool, error) {
	cached := s.tools.current(s.tools.entryFor(op.header))
	if cached != nil {
		if tool, found := cached.find(op.name); found {
			return tool, nil
		}
		if _, searched := cached.unlisted.Load(op.name); searched {
			return listedTool{}, nil
		}
	}
	listing, err := s.loadTools(ctx, op, cached)
	if httplink.Status(err).ServerError() {
		return listedTool{}, nil
	}
	if err != nil {
		return listedTool{}, err
	}
	tool, found := listing.find(op.name)
	if !found {
		listing.unlisted.Store(op.name, true)
	}
	return tool, nil
}

// CachedTools returns the server's tools, and lists them only if the last listing is stale. Until
// then it returns the same pointer. A server that has no listing gives an empty one.
//
// A listing is stale after its "ttlMs", or a minute if it has none, and when the server announces a
// change or is reconnected. A TTL of 0 counts as none while a list handler hears such announcements.
//
// Unless its "cacheScope" is public, a listing is kept apart for each set of
// [WithHeader] options. A private one is never reused if the transport has an authorizer, a token
// source or an HTTP client of yours, since the credentials may then differ from call to call.
func (s *Session) CachedTools(ctx context.Context, opts ...CallOption) (*ToolListing, error) {
	listing, err := s.freshTools(ctx, opts, func(*ToolListing) bool { return true })
	if err == nil && listing.err != nil {
		return nil, s.failure("listing tools: %w", listing.err)
	}
	return listing, err
}

// Tool returns the server's description of one tool, or [ErrUnknownTool]. It uses the listing of
// [Session.CachedTools], and lists again for a name that is not in it.
func (s *Session) Tool(ctx context.Context, name string, opts ...CallOption) (Tool, error) {
	if !s.toolFilter.allows(name) {
		return Tool{}, transport.Mark(fmt.Errorf("%q: %w", name, ErrToolDisabled), ErrUnknownTool)
	}
	listing, err := s.freshTools(ctx, opts, func(cached *ToolListing) bool {
		_, found := cached.find(name)
		return found
	})
	if err != nil {
		return Tool{}, err
	}
	if tool, found := listing.find(name); found {
		return tool.clone(), nil
	}
	if errors.Is(listing.err, ErrIncompleteListing) {
		return Tool{}, s.failure("looking for tool %q: %w", name, listing.err)
	}
	return Tool{}, fmt.Errorf("%w: %q", ErrUnknownTool, name)
}

// freshTools returns the caller's cached listing if it is fresh and will do, and else a new one.
func (s *Session) freshTools(
	ctx context.Context, opts []CallOption, willDo func(*ToolListing) bool,
) (*ToolListing, error) {
	op := new(operation)
	if err := op.apply(opts); err != nil {
		return nil, err
	}
	cached := s.tools.current(s.tools.entryFor(op.header))
	if cached != nil && cached.isFresh() && willDo(cached) {
		return cached, nil
	}
	listing, err := s.loadTools(ctx, op, cached)
	if err != nil {
		return nil, s.failure("%w", err)
	}
	return listing, nil
}
