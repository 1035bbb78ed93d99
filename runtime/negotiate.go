package runtime

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// probeSilence is how long the version probe may go unanswered before a handshake is tried too.
const probeSilence = 2 * time.Second

// establish makes a link that is ready for calls.
func (s *Session) establish(ctx context.Context) (*link, error) {
	ctx, cancel := s.clock.withTimeout(ctx, s.config.connectTimeout, "WithConnectTimeout")
	defer cancel()
	l, err := s.negotiate(ctx, s.transport)
	if d, ok := s.transport.(*detecting); ok && err != nil && s.current.Load() == nil {
		l, err = s.fallBack(ctx, d.fallback(err), err)
	}
	if err != nil {
		s.handshakeEra = false // the server may have been upgraded, so the next try probes again
		return nil, err
	}
	s.handshakeEra = !l.terms().stateless
	s.restore(ctx, l)
	return l, nil
}

// fallBack tries the transport, if any, that the first refusal points to, and keeps it if it works.
func (s *Session) fallBack(ctx context.Context, t Transport, first error) (*link, error) {
	if t == nil {
		return nil, first
	}
	l, err := s.negotiate(ctx, t)
	if err == nil {
		s.transport = t
		return l, nil
	}
	// A refused GET only shows that it is not this transport either, unless it asks for credentials or brings a web page.
	if refusal, ok := errors.AsType[*HTTPError](err); ok && refusal.Method == http.MethodGet &&
		refusal.StatusCode != http.StatusOK && !isUnauthorized(err) {
		return nil, first
	}
	return nil, err
}

func isUnauthorized(err error) bool {
	refusal, ok := errors.AsType[*HTTPError](err)
	return ok && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden)
}

// negotiate dials t and agrees on terms, on a second connection if probing spoiled the first.
func (s *Session) negotiate(ctx context.Context, t Transport) (*link, error) {
	for agree := (*link).agree; ; {
		l, err := s.dial(ctx, t)
		if err != nil {
			return nil, err
		}
		if err = agree(l, ctx); err == nil {
			return l, nil
		}
		l.abandon(errSuperseded)
		again, ok := errors.AsType[*redial](err)
		if !ok {
			return nil, l.mask(err)
		}
		agree = again.agree
	}
}

// A redial is a request for a fresh connection, and the way to agree on it.
type redial struct {
	agree func(*link, context.Context) error
}

func (*redial) Error() string { return "a fresh connection is needed" }

func (l *link) agree(ctx context.Context) error {
	pinned := l.session.config.version
	_, given := l.sessionID()
	switch {
	case pinned == statelessVersion && (given || l.profile.HandshakeOnly):
		return fmt.Errorf("protocol version %s has no sessions and no HTTP+SSE transport; pin an earlier one, or none", pinned)
	case given:
		return l.join(ctx)
	case pinned == statelessVersion:
		found := l.probe(ctx)
		if found.terms == nil {
			return fmt.Errorf("the server does not take the pinned protocol version %s: %w", pinned, errors.Join(found.err, found.refusal))
		}
		l.agreed.Store(found.terms)
		return nil
	case pinned != "":
		return l.handshake(ctx, pinned)
	case l.profile.HandshakeOnly || l.session.handshakeEra:
		return l.newestHandshake(ctx)
	}
	return l.detectEra(ctx)
}

// detectEra probes for the stateless era, and falls back on a handshake.
func (l *link) detectEra(ctx context.Context) error {
	s := l.session
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	probing, stopProbing := context.WithCancel(ctx)
	defer stopProbing()
	// Silence suggests the handshake era, but the server may only be slow to start, so the probe stays open.
	shaken := make(chan error, 1)
	inTime := s.clock.afterFunc(probeSilence, func() {
		defer stopProbing()
		err := l.newestHandshake(ctx)
		if shaken <- err; err != nil {
			_ = backoff.Sleep(probing, probeSilence)
		}
	})
	var err error
	switch found := l.probe(probing); {
	case inTime():
		err = l.follow(ctx, found)
	case found.terms != nil:
		// This connection has seen a handshake, which may have put the server in the other era.
		return &redial{func(fresh *link, ctx context.Context) error { return fresh.follow(ctx, found) }}
	default:
		err = <-shaken
	}
	if err != nil && l.ctx.Err() != nil && s.ctx.Err() == nil && ctx.Err() == nil {
		return &redial{(*link).newestHandshake} // some servers die of any other first message
	}
	return err
}

// follow acts on what the probe found.
func (l *link) follow(ctx context.Context, found probeResult) error {
	switch {
	case found.terms != nil:
		l.agreed.Store(found.terms)
		return nil
	case found.err != nil:
		return found.err
	}
	err := l.handshake(ctx, found.handshake)
	if err != nil && isUnauthorized(found.refusal) && !isCredentialsError(err) {
		return found.refusal // it was the credentials after all
	}
	return err
}

// A probeResult holds stateless terms, or the version to offer in a handshake, or an error.
type probeResult struct {
	terms     *terms
	handshake string
	err       error
	// refusal is the evidence for a handshake.
	refusal error
}

func (l *link) probe(ctx context.Context) probeResult {
	offer := &terms{version: statelessVersion, stateless: true, meta: l.session.config.statelessMeta(false)}
	for retried := false; ; retried = true {
		result, _, err := l.roundTrip(ctx, request{op: untimed(), method: methodDiscover, terms: offer})
		listed := result.Get("supportedVersions")
		if refused, ok := errors.AsType[*RPCError](err); ok && refused.Code == CodeUnsupportedVersion {
			listed = wire.Value(refused.Data).At("supported")
		} else if err != nil && !l.suggestsHandshake(err) {
			return probeResult{err: err}
		}
		var supported []string
		if listed.Decode(&supported) != nil || len(supported) == 0 {
			if err == nil {
				err = errors.New("its discovery result lists no versions")
			}
			return probeResult{handshake: handshakeVersions[0], refusal: err}
		}
		if slices.Contains(supported, statelessVersion) && err == nil {
			return probeResult{terms: l.statelessTerms(result)}
		}
		if slices.Contains(supported, statelessVersion) && !retried {
			continue
		}
		theirs := fmt.Errorf("it speaks %q", supported)
		if i := slices.IndexFunc(handshakeVersions, func(v string) bool { return slices.Contains(supported, v) }); i >= 0 {
			return probeResult{handshake: handshakeVersions[i], refusal: theirs}
		}
		return probeResult{err: errors.Join(err, fmt.Errorf("no protocol version is agreed with the server: %w, and this client %q", theirs, ProtocolVersions()))}
	}
}

// suggestsHandshake reports whether the probe's failure is how a server of the handshake era would take it.
func (l *link) suggestsHandshake(err error) bool {
	refusal, overHTTP := errors.AsType[*HTTPError](err)
	_, overRPC := errors.AsType[*RPCError](err)
	switch {
	case isCredentialsError(err), hasCode(err, CodeHeaderMismatch), hasCode(err, CodeMissingCapability):
		return false
	case hasCode(err, CodeMethodNotFound):
		return true
	case isUnauthorized(err):
		return l.profile.Credentials // some gateways refuse every method that they do not know
	case overHTTP:
		l.heedsCancelRequest.Store(wire.Parse(refusal.Body).At("error").Kind() == '"')
		return refusal.StatusCode < 500 && refusal.StatusCode != http.StatusTooManyRequests
	}
	return overRPC || errors.Is(err, transport.ErrNoReply)
}

func (l *link) statelessTerms(discovery wire.Result) *terms {
	t := termsFrom(discovery, discovery.Get("_meta").At(metaServerInfo))
	t.version, t.stateless, t.meta = statelessVersion, true, l.session.config.statelessMeta(t.capabilities.Tasks)
	return t
}

func termsFrom(result wire.Result, serverInfo wire.Value) *terms {
	return &terms{
		server:       implementationFrom(serverInfo.Object()),
		capabilities: capabilitiesFrom(result.Get("capabilities")),
		instructions: result.Get("instructions").Text(),
	}
}

func (c *sessionConfig) statelessMeta(tasks bool) []byte {
	capabilities := c.capabilities(statelessVersion)
	if tasks {
		capabilities = capabilities.With("extensions", wire.Value(`{"`+tasksExtension+`":{}}`))
	}
	return wire.Object{}.With(metaVersion, wire.String(statelessVersion)).
		With(metaCapabilities, capabilities.JSON()).With(metaClientInfo, c.clientInfo()).AppendMembers(nil)
}

func (c *sessionConfig) clientInfo() wire.Value {
	return wire.Object{}.With("name", wire.String(c.client.Name)).With("version", wire.String(c.client.Version)).JSON()
}

func (l *link) newestHandshake(ctx context.Context) error {
	return l.handshake(ctx, handshakeVersions[0])
}

func (l *link) handshake(ctx context.Context, offer string) error {
	config := l.session.config
	params := wire.Object{}.With("protocolVersion", wire.String(offer)).
		With("capabilities", config.capabilities(offer).JSON()).With("clientInfo", config.clientInfo())
	result, _, err := l.roundTrip(ctx, request{op: untimed(), method: methodInitialize, params: params.AppendMembers(nil)})
	if err != nil {
		return err
	}
	t := termsFrom(result, result.Get("serverInfo"))
	t.version = result.Get("protocolVersion").Text()
	if config.version != "" && t.version != config.version {
		return fmt.Errorf("the server speaks protocol version %q, not the pinned %s; pin that, or none", t.version, config.version)
	}
	if !slices.Contains(handshakeVersions, t.version) {
		return fmt.Errorf("the server answered the handshake with protocol version %q, and this client speaks %q", t.version, handshakeVersions)
	}
	l.agreed.Store(t)
	if err = l.notify(ctx, "notifications/initialized", nil); err != nil && ctx.Err() != nil {
		return contextError(ctx)
	}
	return err
}

// join takes up a session that the user named.
func (l *link) join(ctx context.Context) error {
	// Ids must not repeat within the session, and its other users' are unknown.
	l.session.nextID.Store(1<<20 + rand.Int64N(1<<30))
	l.agreed.Store(&terms{version: l.session.config.version, joined: true})
	_, _, err := l.roundTrip(ctx, request{op: untimed(), method: methodPing})
	if disowned(err) {
		return fmt.Errorf("%w; open a new one", sessionExpired(err))
	}
	if hasCode(err, CodeMethodNotFound) {
		return nil
	}
	return err
}
