package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// UserLogin authorizes a transport as the person who logged in with "mcpgen login" or [Login], and
// keeps that login fresh. Processes that share a store can use one login at the same time.
//
// When the server wants a login and there is none, the request fails with [ErrLoginRequired];
// with [WithBrowser], it waits for the person to log in.
func UserLogin(opts ...LoginOption) runtime.HTTPOption {
	return runtime.WithAuthorizer(userAuthorizer(loginSettings(opts)))
}

func userAuthorizer(s *settings) *authorizer {
	return &authorizer{settings: s, newIdentity: func(server *url.URL) identity { return &user{s, server} }}
}

// user is the identity of a person at one server.
type user struct {
	*settings
	server *url.URL
}

func (u *user) interactive() bool     { return u.browser != nil }
func (*user) renewable(g *grant) bool { return g.RefreshToken != "" }

// knows reports whether g was made or used for this very server.
func (u *user) knows(g *grant) bool {
	return covers(g.Resource, u.server) && slices.Contains(g.Servers, name(u.server))
}

// usable reports whether g has a token for this server that the options allow.
func (u *user) usable(g *grant) bool {
	return g.AccessToken != "" && covers(g.Resource, u.server) &&
		(u.issuer == "" || sameIssuer(u.issuer, g.Issuer)) &&
		(u.client.ID == "" || u.client.ID == g.Client.ID) &&
		(!u.dpop || g.DPoPKey != nil)
}

func (u *user) latest(l *logins) *grant {
	return l.find(func(g *grant) bool { return u.knows(g) && u.usable(g) })
}

func (u *user) saved(ctx context.Context) (*grant, error) {
	l, err := loadLogins(ctx, u.store)
	switch {
	case errors.Is(err, errUnreadable):
		return nil, err
	case err != nil:
		return nil, nil //nolint:nilerr // A store that is out of reach matters only if the server wants a login.
	}
	return u.latest(l), nil
}

// renew holds the store's lock from reading the refresh token until its successor is saved, so
// that of all processes only one spends it, and the others find the result.
func (u *user) renew(ctx context.Context, stale *grant) (next *grant, err error) {
	if !u.renewable(stale) {
		return nil, nil
	}
	saveErr := updateLogins(ctx, u.store, func(l *logins) bool {
		saved := l.find(func(g *grant) bool { return stale.sameLogin(g) && u.usable(g) })
		if saved == nil {
			return false
		}
		if saved.AccessToken != stale.AccessToken && !saved.due() || !u.renewable(saved) {
			next = saved
			return false
		}
		next, err = u.refresh(ctx, *saved)
		switch {
		case next != nil:
			l.put(next)
			return true
		case refusedWith(err, "invalid_grant"):
			saved.tokens = tokens{}
			return true
		}
		return false
	})
	if saveErr != nil {
		return nil, saveErr
	}
	if _, refused := refusal(err); refused {
		return nil, nil
	}
	return next, err
}

func (u *user) refresh(ctx context.Context, g grant) (*grant, error) {
	if u.client.Secret != "" {
		g.Client.Secret = u.client.Secret
	}
	endpoint, err := u.savedEndpoint(&g, g.TokenEndpoint)
	if err != nil {
		return nil, err
	}
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.RefreshToken}}
	next, err := u.redeem(ctx, g, tokenRequest{endpoint: endpoint, form: fixedForm(form)})
	if err != nil {
		return nil, fmt.Errorf("refreshing the login at %s: %w", origin(endpoint.URL), err)
	}
	return next, nil
}

// savedEndpoint holds an endpoint of a saved login to the rules that it met at discovery.
func (u *user) savedEndpoint(g *grant, raw string) (target, error) {
	issuer, err := parseURL(g.Issuer)
	if err != nil {
		return target{}, fmt.Errorf("the saved login's issuer: %w", err)
	}
	return u.guardFor(g).vet(issuer, raw)
}

// guardFor trusts the issuer that the options name, or else one that was named for earlier.
func (u *user) guardFor(earlier *grant) guard {
	if u.issuer == "" && earlier != nil && earlier.IssuerNamed {
		return guard{u.network, u.server, earlier.Issuer}
	}
	return guard{u.network, u.server, u.issuer}
}

func (u *user) authorize(ctx context.Context, d demand) (*grant, error) {
	l, err := loadLogins(ctx, u.store)
	if err != nil {
		return nil, err
	}
	untried := func(g *grant) bool { return u.usable(g) && (d.held == nil || g.AccessToken != d.held.AccessToken) }
	if g := u.latest(l); g != nil && untried(g) {
		return g, nil
	}
	// Only a server that points to its metadata is known to want OAuth, and not, say, an API key.
	certain := d.metadataURL != ""
	if certain && !u.interactive() && !d.renewed && !d.needsScopes() && l.find(untried) == nil {
		return nil, u.loginRequired(d, nil)
	}
	p, err := u.discover(ctx, l, d.challenge)
	if err != nil && !certain {
		err = u.refused(d, fmt.Errorf("the server answered %d, and no login could start: %w", d.status, err))
	}
	if err != nil {
		return nil, err
	}
	// One login serves every URL of its resource, such as a server's SSE and HTTP endpoints.
	if g := l.find(func(g *grant) bool { return p.issued(g) && untried(g) }); g != nil {
		return g, u.remember(ctx, g)
	}
	switch {
	case p.futile(u.settings, d), p.guessed && !u.interactive() && d.held == nil:
		return nil, nil
	case !u.interactive():
		return nil, u.loginRequired(d, p)
	}
	g, err := u.login(ctx, l, p, d)
	if errors.Is(err, errNoOAuth) {
		return nil, nil // The server's own refusal says more.
	}
	return g, err
}

func (u *user) discover(ctx context.Context, l *logins, c challenge) (*provider, error) {
	earlier := l.find(u.knows)
	confidential := u.client.Secret != "" || earlier != nil && earlier.Client.Preregistered && earlier.Client.Secret != ""
	return u.guardFor(earlier).discover(ctx, c, confidential)
}

// remember notes in the store that g serves this server.
func (u *user) remember(ctx context.Context, g *grant) error {
	return updateLogins(ctx, u.store, func(l *logins) bool {
		saved := l.find(g.sameLogin)
		if saved != nil {
			saved.Servers = union(saved.Servers, []string{name(u.server)})
			l.put(saved)
		}
		return saved != nil
	})
}

var shellSyntax = regexp.MustCompile(`[^\w:/.@+-]`)

func (u *user) loginRequired(d demand, p *provider) error {
	err := fmt.Errorf("%w: run mcpgen login --url %s", ErrLoginRequired, name(u.server))
	if p != nil && d.needsScopes() {
		// The command is there to be pasted into a shell, and the scopes are the server's text.
		scopes := slices.DeleteFunc(slices.Clone(p.scopesFor(u.settings, d)), shellSyntax.MatchString)
		err = fmt.Errorf("%w --oauth-scope %.500q", err, strings.Join(scopes, " "))
	}
	return u.refused(d, err)
}

// refused makes err also match the HTTP error that the request would have had with no login.
func (u *user) refused(d demand, err error) error {
	return transport.Mark(err, &runtime.HTTPError{Method: d.method, URL: name(u.server), StatusCode: d.status})
}
