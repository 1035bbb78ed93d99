package oauth

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const (
	// maxGrants caps the logins or grants that one request may cause, step-ups included.
	maxGrants = 3
	// maxSends caps its tries, which other goroutines' renewals and DPoP nonces add to.
	maxSends = 10
)

// identity is a source of tokens for one server. A nil grant with no error means that it has none
// to give.
type identity interface {
	// saved returns the grant to start with.
	saved(ctx context.Context) (*grant, error)
	// renewable reports whether renew could replace g before the server refuses it.
	renewable(g *grant) bool
	// renew replaces a grant with no person's help.
	renew(ctx context.Context, stale *grant) (*grant, error)
	// retrySave saves a renewed grant, if that has failed so far.
	retrySave(ctx context.Context, held *grant)
	// authorize gets a new grant.
	authorize(ctx context.Context, d demand) (*grant, error)
	// interactive reports whether authorize may wait for a person.
	interactive() bool
}

// demand is a server's refusal of a request.
type demand struct {
	challenge
	method string
	// held is the grant that the request carried, if any.
	held *grant
	// renewed says that held is new or could not be renewed just now, so that starting over helps
	// only if the server has moved to another issuer.
	renewed bool
}

// authorizer keeps the tokens of each server apart, since one option may be given to many transports.
type authorizer struct {
	*settings
	newIdentity func(s *settings, server *url.URL) identity
	keepers     sync.Map
}

func (a *authorizer) keeperFor(server *url.URL) *keeper {
	kept, ok := a.keepers.Load(*server)
	if !ok {
		kept, _ = a.keepers.LoadOrStore(*server, &keeper{identity: a.newIdentity(a.settings, canonical(server))})
	}
	return kept.(*keeper)
}

// Authorize sends req with a token, and again with a better one for as long as that may help.
func (a *authorizer) Authorize(
	server *url.URL, req *http.Request, send func(*http.Request) (*http.Response, error),
) (*http.Response, error) {
	if a.err != nil {
		return nil, a.err
	}
	x := exchange{keeper: a.keeperFor(server), req: req, send: send}
	if err := x.prepare(); err != nil {
		return nil, err
	}
	for {
		resp, err := x.try()
		if err != nil {
			return nil, err
		}
		refused := resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden
		if !refused || x.sends == maxSends {
			return resp, nil
		}
		c := challengeOf(resp)
		if c.needsScopes() && x.held != nil && a.cannotMeet(c, x.held) {
			_ = resp.Body.Close()
			err := fmt.Errorf("the server wants the scopes %.200q for this, and the limit set for it is %q; "+
				"widen the scopes in its entry if you mean to allow that", c.scopes, a.limits.Scopes)
			return nil, asRefusal(err, server, demand{challenge: c, method: req.Method})
		}
		again, err := x.answer(c)
		if !again && err == nil {
			return resp, nil
		}
		_ = resp.Body.Close()
		if err != nil {
			return nil, err
		}
	}
}

// asRefusal makes err also match the HTTP error that the request would have had with no authorizer.
func asRefusal(err error, server *url.URL, d demand) error {
	return transport.Mark(err, &runtime.HTTPError{Method: d.method, URL: shown(server), StatusCode: d.status})
}

// exchange is the progress of one request.
type exchange struct {
	*keeper
	req  *http.Request
	send func(*http.Request) (*http.Response, error)

	held          *grant
	sends, grants int
	// renewed is set once a renewal has yielded a new token, or has failed with renewErr.
	renewed  bool
	renewErr error
}

func (x *exchange) prepare() error {
	ctx := x.req.Context()
	held, err := x.start(ctx)
	if err != nil {
		return err
	}
	if held == nil {
		return ctx.Err()
	}
	x.held = held
	x.retrySave(ctx, held)
	if held.due() && x.renewable(held) {
		// If this fails the old token may still serve: the server is the judge of that.
		x.tryRenewal()
	}
	return ctx.Err()
}

// tryRenewal reports whether the exchange now holds another grant.
func (x *exchange) tryRenewal() bool {
	next, err := x.renewShared(x.req.Context(), x.held)
	x.renewErr = err
	x.renewed = err != nil
	if next == nil {
		return false
	}
	x.held = next
	x.renewed = x.renewed || next.fetched
	return true
}

// adopt starts afresh with g.
func (x *exchange) adopt(g *grant) {
	x.held, x.renewed, x.renewErr = g, false, nil
}

func (x *exchange) try() (*http.Response, error) {
	req := x.req.Clone(x.req.Context())
	x.sends++
	if x.sends > 1 && req.GetBody != nil {
		body, err := req.GetBody()
		if err != nil {
			return nil, err
		}
		req.Body = body
	}
	if x.held == nil {
		return x.send(req)
	}
	redact.Disclose(req.Context(), x.held.AccessToken)
	req.Header.Set("Authorization", x.held.TokenType+" "+x.held.AccessToken)
	if x.held.TokenType != dpopScheme {
		return x.send(req)
	}
	nonce, _ := x.nonce.Load().(string)
	if err := prove(req, x.held.DPoPKey, x.held.AccessToken, nonce); err != nil {
		return nil, err
	}
	resp, err := x.send(req)
	if err == nil && resp.Header.Get(dpopNonceHeader) != "" {
		x.nonce.Store(resp.Header.Get(dpopNonceHeader))
	}
	return resp, err
}

// answer does what a refusal calls for, and reports whether to send the request again. It tries the
// cheapest cure first: a new DPoP nonce, a grant that another request has got meanwhile, a renewal,
// and last a new grant, which may take a person.
func (x *exchange) answer(c challenge) (bool, error) {
	if !c.answerable(x.held) {
		return false, nil
	}
	if c.code == "use_dpop_nonce" && x.held != nil {
		return true, nil
	}
	if current := x.current.Load(); current != x.held {
		x.adopt(current)
		return true, nil
	}
	if x.held != nil && !c.needsScopes() {
		if x.grants > 0 {
			x.refusedWhenNew.Store(x.held)
			return false, nil
		}
		if !x.renewed {
			if replaced := x.tryRenewal(); replaced {
				return true, nil
			}
		}
	}
	if x.grants == maxGrants || x.onlyProbeMayBeRefused(c) {
		return false, nil
	}
	renewed := x.renewed || x.held == x.refusedWhenNew.Load()
	next, err := x.authorizeShared(x.req.Context(), demand{c, x.req.Method, x.held, renewed})
	switch {
	case next == nil && x.renewErr != nil:
		return false, x.renewErr
	case next == nil:
		return false, err
	case next.fetched:
		x.grants++
	}
	x.adopt(next)
	return true, nil
}

// onlyProbeMayBeRefused reports whether a token that cannot be renewed may still be good: some
// gateways answer 401 to a method that they do not know. The session's next request will tell.
func (x *exchange) onlyProbeMayBeRefused(c challenge) bool {
	isProbe := x.req.Header.Get("Mcp-Method") == "server/discover"
	return isProbe && c.code == "" && x.held != nil && !x.renewable(x.held) && !x.held.due()
}
