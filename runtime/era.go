package runtime

import (
	"context"
	"net/http"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// An era is a family of protocol revisions. Up to 2025-11-25 a client shakes hands, and the server
// keeps a session ([handshakeEra]). From 2026-07-28 every request stands alone ([statelessEra]).
// All that differs between the two is behind this interface, apart from finding out which one a
// server speaks: that is in negotiate.go.
type era interface {
	// isStateless is for transports, which keep no session id and resume no stream in that era.
	isStateless() bool
	// pingMethod is a request that every server answers and that changes nothing.
	pingMethod() string
	// appendMeta adds what every request carries to the "_meta" object that data has begun.
	appendMeta(data []byte, l *link, t *terms) []byte
	// header returns the HTTP headers of r.
	header(l *link, r request) http.Header
	// answersRequests reports whether the client may send responses.
	answersRequests() bool
	// isForgotten reports whether r failed because the link's terms no longer hold, so that r did not run.
	isForgotten(ctx context.Context, l *link, r request, err error) bool

	// checkComplete refuses a result that is not final, for a request that has no rounds.
	checkComplete(result wire.Result) error
	// nullIsAValue reports whether null is a tool's structured content, rather than the lack of any.
	nullIsAValue() bool
	// mirrorsArgs reports whether arguments marked "x-mcp-header" travel as headers too.
	mirrorsArgs(l *link) bool
	// prepareToolCall adds to r what the tool's definition demands.
	prepareToolCall(ctx context.Context, l *link, r request) (request, error)
	// advanceTask acts on a task that is neither working nor cancelled. Unless done, it is polled again.
	advanceTask(ctx context.Context, w *taskWatch, state wire.Object) (result wire.Result, done bool, err error)

	// wantsGeneralFeed reports whether any handler needs the feed that belongs to no resource.
	wantsGeneralFeed(l *link) bool
	// openFeed holds f open once, and reports whether anything arrived on it.
	openFeed(ctx context.Context, l *link, f *feed, opened func(resumed bool)) (progressed bool, err error)
	subscribe(ctx context.Context, l *link, op *operation, uri string) error
	unsubscribe(l *link, uri string)
	// restoreSubscriptions gives a new link the subscriptions of the last.
	restoreSubscriptions(ctx context.Context, l *link, uris []string)
	// setLevelRequest returns the request that sets the log level, if there is one to send.
	setLevelRequest(op *operation, level LogLevel) (r request, needed bool)
	notifyRootsChanged(ctx context.Context, l *link) error
}

// terms are what a link's two ends have agreed.
type terms struct {
	era     era
	version string
	// meta holds the members that every stateless request carries.
	meta         []byte
	server       Implementation
	capabilities Capabilities
	instructions string
	// joined says that there was no handshake, so the capabilities are unknown.
	joined bool
}

// noTerms are those of a link that has agreed nothing yet.
var noTerms = &terms{era: handshakeEra{}}

func (l *link) terms() *terms { return l.agreed.Load() }

func (l *link) era() era { return l.terms().era }

func termsFrom(e era, version string, result wire.Result, serverInfo wire.Value) *terms {
	return &terms{
		era:          e,
		version:      version,
		server:       implementationFrom(serverInfo.Object()),
		capabilities: capabilitiesFrom(result.Get("capabilities")),
		instructions: result.Get("instructions").Text(),
	}
}
