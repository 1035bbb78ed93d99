package runtime

// This file finds out which era a server speaks.
//
// The client opens with "server/discover", the probe. A stateless server answers it. A server of
// the handshake era does not know it, and shows that in one of three ways:
//
//	it refuses     a JSON-RPC error, a 4xx or a 500: the client sends "initialize"
//	it dies        the client starts it again, and sends "initialize" first
//	it is silent   after two seconds the client sends "initialize" too, and leaves the probe open
//
// A 429, a 502 to 504 and a network failure say nothing about the era, and are errors.
//
// Silence is the hard case, since a stateless server that is still starting is silent too. Take a
// child that needs six seconds. Where the transport can tell that the probe is still unread, the
// two seconds do not begin, and the child sees the probe alone. Elsewhere it wakes to both messages
// and answers the probe. If it refuses "initialize", it is stateless. If it accepts, it speaks both
// eras and may now have settled on the older, so a second probe asks whether it is still stateless.
// Either way it is started only once.
//
// The calls nest in this order:
//
//	establish  picks the transport, and restores the session's state on the new link
//	negotiate  dials, and dials again if the probe spoiled the connection
//	agree      skips detectEra for a pinned version, a joined session, HTTP+SSE, or a known era
//	detectEra  sends the probe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mcpgen/mcpgen/internal/remedy"
	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/internal/httplink"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const (
	// probeSilence is how long the probe may go unanswered before a handshake is tried too.
	probeSilence = 2 * time.Second
	// unreadInterval is how often the client looks whether a starting child has read the probe.
	unreadInterval = 100 * time.Millisecond
)

// establish makes a link that is ready for calls.
func (s *Session) establish(ctx context.Context) (*link, error) {
	ctx, cancel := s.clock.withTimeout(ctx, s.config.connectTimeout, remedy.ConnectTimeout)
	defer cancel()
	l, err := s.negotiate(ctx, s.transport)
	isFirstLink := s.current.Load() == nil
	if d, ok := s.transport.(*detecting); ok && err != nil && isFirstLink {
		l, err = s.fallBack(ctx, d.fallback(err), err)
	}
	if err != nil {
		s.skipProbe = false // the server may have been upgraded
		return nil, err
	}
	s.skipProbe = !l.era().isStateless()
	l.restore(ctx)
	l.startKeepAlive()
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
	refusal, ok := errors.AsType[*HTTPError](err)
	if !ok || refusal.Method != http.MethodGet {
		return nil, err
	}
	// A web page, or a demand for credentials or for a wait, tells the user more than the first refusal.
	if refusal.StatusCode == http.StatusOK || isUnauthorized(err) || isRateLimited(err) {
		return nil, err
	}
	return nil, first
}

// negotiate dials t and agrees on terms, on a second connection if probing spoiled the first.
func (s *Session) negotiate(ctx context.Context, t Transport) (*link, error) {
	agree := (*link).agree
	for {
		l, err := s.dial(ctx, t)
		if err != nil {
			return nil, err
		}
		err = agree(l, ctx)
		if err == nil {
			return l, nil
		}
		l.abandon(errSuperseded)
		again, ok := errors.AsType[*redialError](err)
		if !ok {
			return nil, l.mask(err)
		}
		agree = again.agree
	}
}

// A redialError asks negotiate for a fresh connection, and says how to agree on that one.
type redialError struct {
	agree func(*link, context.Context) error
}

func (*redialError) Error() string { return "a fresh connection is needed" }

func (l *link) agree(ctx context.Context) error {
	pinned := l.session.config.version
	_, joining := l.sessionID()
	switch {
	case pinned == statelessVersion && (joining || l.profile.HandshakeOnly):
		return fmt.Errorf("protocol version %s has no sessions and no HTTP+SSE transport; "+
			"pin an earlier one, or none", pinned)
	case joining:
		return l.join(ctx)
	case pinned == statelessVersion:
		found := l.probe(ctx)
		if found.terms == nil {
			return fmt.Errorf("the server does not take the pinned protocol version %s: %w",
				pinned, errors.Join(found.err, found.refusal))
		}
		return l.actOnProbe(ctx, found)
	case pinned != "":
		return l.handshake(ctx, pinned)
	case l.profile.HandshakeOnly || l.session.skipProbe:
		return l.newestHandshake(ctx)
	}
	return l.detectEra(ctx)
}

// detectEra probes for the stateless era, and falls back on a handshake.
func (l *link) detectEra(ctx context.Context) error {
	probing, stopProbing := context.WithCancel(ctx)
	defer stopProbing()
	probe := &runningProbe{done: make(chan struct{}), stop: stopProbing}
	go func() {
		defer close(probe.done)
		probe.result = l.probe(probing)
	}()

	var err error
	if l.awaitProbe(probe) {
		err = l.actOnProbe(ctx, probe.result)
	} else {
		err = l.handshakeBesideProbe(ctx, probe)
	}
	serverDied := l.ctx.Err() != nil && l.session.ctx.Err() == nil
	if err != nil && serverDied && ctx.Err() == nil {
		return &redialError{(*link).newestHandshake}
	}
	return err
}

type runningProbe struct {
	stop context.CancelFunc
	// done is closed once result is set.
	done   chan struct{}
	result probeResult
}

// awaitProbe reports whether the probe ended before its silence did.
func (l *link) awaitProbe(probe *runningProbe) bool {
	for l.profile.Unread != nil {
		select {
		case <-probe.done:
			return true
		case <-time.After(unreadInterval):
		}
		if !l.profile.Unread() {
			break
		}
	}
	silent := make(chan struct{})
	stop := l.session.clock.afterFunc(probeSilence, func() { close(silent) })
	defer stop()
	select {
	case <-probe.done:
		return true
	case <-silent:
		return false
	}
}

// handshakeBesideProbe sends "initialize" while the probe is still open, and agrees by both answers.
// Unless it accepts the handshake, the server has probeSilence after one answer to give the other.
func (l *link) handshakeBesideProbe(ctx context.Context, probe *runningProbe) error {
	handshaking, stopHandshaking := context.WithCancel(ctx)
	defer stopHandshaking()
	go func() {
		<-probe.done
		if probe.result.terms != nil {
			_ = backoff.Sleep(handshaking, probeSilence)
			stopHandshaking()
		}
	}()
	agreed, err := l.initialize(handshaking, handshakeVersions[0])
	if err != nil {
		l.awaitProbe(probe) // a stateless server refuses the handshake, and may yet answer the probe
	}
	probe.stop()
	<-probe.done

	found := probe.result
	switch {
	case found.terms == nil && err != nil:
		return err
	case found.terms == nil:
		return l.finishHandshake(ctx, agreed)
	case l.profile.Network == "tcp": // a fresh connection costs little, and has seen no handshake
		return &redialError{func(fresh *link, ctx context.Context) error { return fresh.actOnProbe(ctx, found) }}
	case err != nil:
		return l.actOnProbe(ctx, found)
	}
	probing, cancel := context.WithTimeout(ctx, probeSilence)
	defer cancel()
	if again := l.probe(probing); again.terms != nil {
		return l.actOnProbe(ctx, again)
	}
	return l.finishHandshake(ctx, agreed)
}

// actOnProbe takes the stateless terms that the probe found, or shakes hands, or returns its error.
func (l *link) actOnProbe(ctx context.Context, found probeResult) error {
	if found.terms != nil {
		l.agreed.Store(found.terms)
		return nil
	}
	if found.err != nil {
		return found.err
	}
	err := l.handshake(ctx, found.offer)
	if err == nil || isCredentialsError(err) {
		return err
	}
	if isUnauthorized(found.refusal) {
		return found.refusal // it was the credentials after all
	}
	if httplink.Status(found.refusal).ServerError() && !httplink.Status(err).ServerError() {
		return fmt.Errorf("%w; before that, the version probe failed: %w", err, found.refusal)
	}
	return err
}

// A probeResult holds stateless terms, or the version to offer in a handshake, or an error.
type probeResult struct {
	terms *terms
	offer string
	err   error
	// refusal is the evidence for a handshake.
	refusal error
}

func (l *link) probe(ctx context.Context) probeResult {
	result, supported, err := l.discover(ctx)
	if err != nil && slices.Contains(supported, statelessVersion) {
		result, supported, err = l.discover(ctx) // some servers refuse a version once, and list it
	}
	switch {
	case err == nil && slices.Contains(supported, statelessVersion):
		return probeResult{terms: l.session.config.statelessTerms(result)}
	case len(supported) > 0:
		return chooseHandshake(supported, err)
	case err == nil:
		refusal := errors.New("its discovery result lists no versions")
		return probeResult{offer: handshakeVersions[0], refusal: refusal}
	case l.suggestsHandshake(err):
		l.session.quirks.noteProbeRefusal(err)
		return probeResult{offer: handshakeVersions[0], refusal: err}
	}
	return probeResult{err: err}
}

// discover sends the probe once. The versions come from its result, or from its refusal.
func (l *link) discover(ctx context.Context) (result wire.Result, supported []string, err error) {
	offer := l.session.config.statelessTerms(wire.Result{})
	result, _, err = l.roundTrip(ctx, request{op: untimed(), method: methodDiscover, terms: offer})
	listed := result.Get("supportedVersions")
	if refused, ok := errors.AsType[*RPCError](err); ok && refused.Code == CodeUnsupportedVersion {
		listed = wire.Value(refused.Data).At("supported")
	}
	supported, _ = textsFrom(listed) // anything but a list of versions names none
	return result, supported, err
}

// chooseHandshake picks the newest revision of the handshake era among those that the server lists.
func chooseHandshake(supported []string, refusal error) probeResult {
	theirs := fmt.Errorf("it speaks %q", supported)
	for _, version := range handshakeVersions {
		if slices.Contains(supported, version) {
			return probeResult{offer: version, refusal: theirs}
		}
	}
	err := fmt.Errorf("no protocol version is agreed with the server: %w, and this client %q",
		theirs, ProtocolVersions())
	return probeResult{err: errors.Join(refusal, err)}
}

// suggestsHandshake reports whether the probe's failure is how a server of the handshake era would take it.
func (l *link) suggestsHandshake(err error) bool {
	status := httplink.Status(err)
	switch {
	case isCredentialsError(err), isStatelessRefusal(err):
		return false
	case hasCode(err, CodeMethodNotFound):
		return true
	case status.Unauthorized():
		return l.profile.Credentials // some gateways refuse every method that they do not know
	case status != 0:
		return !status.Outage()
	}
	return isRPCError(err) || errors.Is(err, transport.ErrNoReply)
}
