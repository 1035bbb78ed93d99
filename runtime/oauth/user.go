package oauth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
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
	newUser := func(s *settings, server *url.URL) identity { return &user{settings: s, server: server} }
	return &authorizer{settings: s, newIdentity: newUser}
}

// user is the identity of a person at one server.
type user struct {
	*settings
	server *url.URL
	retry  saveRetry
}

func (u *user) interactive() bool     { return u.browser != nil }
func (*user) renewable(g *grant) bool { return g.RefreshToken != "" }

// knows reports whether g was made or used for this very server.
func (u *user) knows(g *grant) bool {
	return covers(g.Resource, u.server) && slices.Contains(g.Servers, name(u.server))
}

// usable reports whether g has a token for this server that the options allow.
func (u *user) usable(g *grant) bool {
	issuerFits := u.issuer == "" || sameIssuer(u.issuer, g.Issuer)
	clientFits := u.client.ID == "" || u.client.ID == g.Client.ID
	keyFits := !u.dpop || g.DPoPKey != nil
	optionsFit := issuerFits && clientFits && keyFits && u.metBy(g.dialect) && u.withinLimit(g)
	return g.AccessToken != "" && covers(g.Resource, u.server) && optionsFit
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
		renewedElsewhere := saved.AccessToken != stale.AccessToken && !saved.due()
		if renewedElsewhere || !u.renewable(saved) {
			next = saved
			return false
		}
		next, err = u.refresh(ctx, *saved)
		switch {
		case next != nil:
			l.putRefreshed(next)
			return true
		case refusedWith(err, "invalid_grant"):
			saved.tokens = tokens{}
			return true
		}
		return false
	})
	if saveErr != nil && next == nil {
		return nil, saveErr
	}
	if saveErr != nil {
		slog.WarnContext(ctx, "mcp: the refreshed login is kept in memory until it can be saved", "error", saveErr)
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
	send := func(scopes []string) (*grant, error) {
		form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.RefreshToken}}
		return u.redeem(ctx, g, tokenRequest{endpoint: endpoint, form: fixedForm(withScope(form, scopes))})
	}
	// Some providers refuse a refresh with a scope. Entra ID needs one to tell what the token is for,
	// above all when the resource is not the standard one. A refused request spends no token.
	first, second := []string(nil), g.Scopes
	if g.ResourceParameter != "" {
		first, second = second, first
	}
	next, err := send(first)
	mayBlameScope := refusedWith(err, "invalid_request", "invalid_scope", "invalid_target", "invalid_resource")
	if mayBlameScope && len(g.Scopes) > 0 {
		next, err = send(second)
	}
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

// guardFor goes by the options, and where they are silent by what was given for an earlier login.
func (u *user) guardFor(earlier *grant) guard {
	g := guard{u.network, u.server, u.issuer, u.dialect}
	if earlier == nil {
		return g
	}
	if u.issuer == "" && earlier.IssuerNamed {
		g.issuer = earlier.Issuer
	}
	if u.issuer == "" || sameIssuer(u.issuer, earlier.Issuer) {
		g.dialect = u.over(earlier.dialect)
	}
	return g
}

func (u *user) authorize(ctx context.Context, d demand) (*grant, error) {
	l, err := loadLogins(ctx, u.store)
	if err != nil {
		return nil, err
	}
	untried := func(g *grant) bool {
		wasRefused := d.held != nil && g.AccessToken == d.held.AccessToken
		return u.usable(g) && !wasRefused
	}
	if g := u.latest(l); g != nil && untried(g) {
		return g, nil
	}
	// Only a server that points to its metadata is known to want OAuth, and not, say, an API key.
	wantsOAuth := d.metadataURL != ""
	if wantsOAuth && !u.interactive() && !d.renewed && !d.needsScopes() && l.find(untried) == nil {
		return nil, u.loginRequired(d, nil)
	}
	p, err := u.discover(ctx, l, d.challenge)
	if err != nil && !wantsOAuth {
		err = fmt.Errorf("the server answered %d, and no login could start: %w", d.status, err)
		return nil, asRefusal(err, u.server, d)
	}
	if err != nil {
		return nil, err
	}
	// One login serves every URL of its resource, such as a server's SSE and HTTP endpoints.
	if g := l.find(func(g *grant) bool { return p.issued(g) && untried(g) }); g != nil {
		return g, u.remember(ctx, g)
	}
	switch {
	case p.isFutile(u.settings, d), p.guessed && !u.interactive() && d.held == nil:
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
	hadOwnSecret := earlier != nil && earlier.Client.Preregistered && earlier.Client.Secret != ""
	confidential := u.client.Secret != "" || hadOwnSecret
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

// loginRequired returns an error with the command that makes a login which the options allow.
func (u *user) loginRequired(d demand, p *provider) error {
	err := ErrLoginRequired
	if d.held != nil && !u.renewable(d.held) && !d.needsScopes() {
		err = fmt.Errorf("%w (the last one came with no refresh token; for one from Google, "+
			"add --oauth-param access_type=offline --oauth-param prompt=consent)", err)
	}
	command := "mcpgen login --url " + shown(u.server)
	scopes := u.limits.Scopes
	if p != nil && d.needsScopes() {
		scopes = p.scopesFor(u.settings, d)
	}
	if len(scopes) > 0 {
		// The command is there to be pasted into a shell, and the scopes are the server's text.
		scopes = slices.DeleteFunc(slices.Clone(scopes), shellSyntax.MatchString)
		command += fmt.Sprintf(" --oauth-scope %.500q", strings.Join(scopes, " "))
	}
	if u.client.ID != "" || u.issuer != "" || !u.metBy(dialect{}) {
		command += " with the same client, issuer, resource and parameters as here"
	}
	return asRefusal(fmt.Errorf("%w: run %s", err, command), u.server, d)
}
